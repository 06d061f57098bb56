#include "midi/io/track_parser.hpp"

#include "core/error.hpp"
#include "midi/io/messages.hpp"
#include "midi/io/reader.hpp"

namespace genrekit::midi {
namespace {

constexpr std::uint8_t top_bit = 0x80;
constexpr std::uint8_t data_bits = 0x7F;

// The length of an active note is negative and encodes a link to the next note in its key's queue.
Ticks encode_link(std::uint32_t next) { return Ticks(~std::int64_t{next}); }
std::uint32_t decode_link(const Note& note) { return static_cast<std::uint32_t>(~note.length.value); }

}  // namespace

inline std::uint8_t TrackParser::read_byte() {
  const auto byte = static_cast<std::uint8_t>(remaining_.front());
  remaining_.remove_prefix(1);
  return byte;
}

inline std::uint8_t TrackParser::read_data_byte() {
  const std::uint8_t byte = read_byte();
  if (byte < top_bit) [[likely]]
    return byte;
  events_.repairs.add(RepairType::data_byte);
  return data_bits;
}

inline std::uint32_t TrackParser::read_variable_length() {
  std::uint32_t number = 0;
  for (int count = 0; count < 4; ++count) {
    if (remaining_.empty()) return number;
    const std::uint8_t byte = read_byte();
    number = number << 7U | (byte & data_bits);
    if (byte < top_bit) return number;
  }
  events_.repairs.add(RepairType::overlong_quantity);
  return number;
}

inline void TrackParser::start_note(MessageOrigin origin, std::uint8_t pitch, std::uint8_t velocity) {
  std::vector<Note>& notes = events_.notes;
  if (notes.size() == max_note_count) throw Error("has more than the limit of {} notes", max_note_count);
  Note& note = notes.emplace_back();  // Constructed in place to avoid a store-forwarding stall.
  note.start = origin.start;
  note.length = encode_link(0);
  note.track = origin.track;
  note.channel = origin.channel;
  note.pitch = pitch;
  note.velocity = velocity;

  const auto number = static_cast<std::uint32_t>(notes.size());
  Queue& active = get_queue(origin.channel, pitch);
  if (active.oldest == 0) {
    active.oldest = number;
  } else {
    notes[active.newest - 1].length = encode_link(number);
  }
  active.newest = number;
}

inline void TrackParser::end_note(Queue& queue) {
  if (queue.oldest == 0) return;
  Note& note = events_.notes[queue.oldest - 1];
  queue.oldest = decode_link(note);
  note.length = now_ - note.start;
}

void TrackParser::end_active_notes(std::size_t first_note) {
  for (Note& note : std::span(events_.notes).subspan(first_note)) {
    if (note.length >= Ticks(0)) continue;
    note.length = clock_.resolution;
    get_queue(note.channel, note.pitch) = {};
    events_.repairs.add(RepairType::unreleased_note);
  }
}

void TrackParser::handle_control_change(MessageOrigin origin, std::uint8_t number, std::uint8_t value) {
  using enum Controller;
  const auto controller = static_cast<Controller>(number);
  if (number == bank_select) {
    events_.patches.add_bank(origin, value);
  } else if (controller == modulation || controller == volume || controller == expression ||
             controller == pedal || controller == portamento) {
    events_.controls.push_back({origin.start, controller, origin.channel, value});
  }
}

[[gnu::always_inline]] inline TrackParser::ParseStatus TrackParser::read_channel_message() {
  const unsigned message_type = running_status_ & 0xF0U;
  const std::size_t size = message_type == message::program || message_type == message::pressure ? 1 : 2;
  if (remaining_.size() < size) return ParseStatus::truncated;
  const std::uint8_t first = read_data_byte();
  const std::uint8_t second = size == 2 ? read_data_byte() : 0;
  const MessageOrigin origin{now_, track_,
                             static_cast<std::uint16_t>(first_channel_ + (running_status_ & 0x0FU))};

  if (message_type == message::note_on && second > 0) {
    start_note(origin, first, second);
  } else if (message_type <= message::note_on) {
    end_note(get_queue(origin.channel, first));
  } else if (message_type == message::control) {
    handle_control_change(origin, first, second);
  } else if (message_type == message::bend) {
    events_.controls.push_back(
        {now_, Controller::bend, origin.channel, (second << 7U | first) - bend_center});
  } else if (message_type == message::pressure) {
    events_.controls.push_back({now_, Controller::pressure, origin.channel, first});
  } else if (message_type == message::program) {
    events_.patches.add_program(origin, first);
  }
  return ParseStatus::in_progress;
}

void TrackParser::handle_meta_event(std::uint8_t type, std::string_view data) {
  const auto byte = [&](std::size_t index) { return static_cast<std::uint8_t>(data[index]); };
  if (type == meta::port && !data.empty()) {
    first_channel_ = byte(0) * channels_per_port % channel_count;
  } else if (type == meta::tempo) {
    const std::size_t microseconds = data.size() < 3 ? 0 : read_big_endian(data.substr(0, 3));
    if (microseconds == 0) return events_.repairs.add(RepairType::tempo);
    events_.tempos.push_back({.start = now_, .beat = Seconds(static_cast<double>(microseconds) / 1e6)});
  } else if (type == meta::time_signature) {
    constexpr std::uint8_t max_exponent = 6;  // Sixty-fourth notes.
    if (data.size() < 2 || byte(0) == 0 || byte(1) > max_exponent)
      return events_.repairs.add(RepairType::meter);
    events_.meters.push_back({.start = now_, .signature = {byte(0), 1 << byte(1)}});
  }
}

TrackParser::ParseStatus TrackParser::read_system_message(std::uint8_t status) {
  if (status != message::meta && status != message::system_exclusive && status != message::escape) {
    events_.repairs.add(RepairType::realtime_message);
    const std::size_t size = status == message::song_position                                 ? 2
                             : status == message::time_code || status == message::song_select ? 1
                                                                                              : 0;
    remaining_.remove_prefix(std::min(size, remaining_.size()));
    return ParseStatus::in_progress;
  }
  const std::uint8_t type = status == message::meta && !remaining_.empty() ? read_byte() : 0;
  if (remaining_.empty()) return ParseStatus::truncated;
  const std::size_t size = read_variable_length();
  if (type == meta::end) return ParseStatus::ended;
  if (size > remaining_.size()) return ParseStatus::truncated;
  const std::string_view data = remaining_.substr(0, size);
  remaining_.remove_prefix(size);
  if (status == message::meta) handle_meta_event(type, data);
  if (status == message::system_exclusive)
    events_.patches.add_system_exclusive({now_, track_, first_channel_}, data);
  return ParseStatus::in_progress;
}

inline TrackParser::ParseStatus TrackParser::read_event() {
  now_ += clock_.step * read_variable_length();
  if (remaining_.empty()) return ParseStatus::truncated;
  const auto first_byte = static_cast<std::uint8_t>(remaining_.front());
  // Running status persists across system messages. The standard forbids this, but sequencers write it.
  if (first_byte >= message::system_exclusive) return read_system_message(read_byte());
  if (first_byte >= top_bit) running_status_ = read_byte();
  if (running_status_ != 0) [[likely]]
    return read_channel_message();
  // Resynchronizes at the next status byte.
  events_.repairs.add(RepairType::missing_status);
  std::size_t data = 1;
  while (data < remaining_.size() && static_cast<std::uint8_t>(remaining_[data]) < top_bit) ++data;
  remaining_.remove_prefix(std::max<std::size_t>(data - 1, 1));
  return ParseStatus::in_progress;
}

std::size_t TrackParser::parse(std::string_view body, Ticks start) {
  remaining_ = body;
  now_ = start;
  first_channel_ = 0;
  running_status_ = 0;
  const std::size_t first_note = events_.notes.size();

  ParseStatus result = ParseStatus::in_progress;
  while (result == ParseStatus::in_progress && !remaining_.empty()) {
    result = read_event();
    if (result == ParseStatus::ended && remaining_.ends_with(end_of_track) &&
        !remaining_.starts_with(track_tag)) {
      events_.repairs.add(RepairType::early_end);
      result = ParseStatus::in_progress;
    }
  }
  if (result == ParseStatus::truncated) events_.repairs.add(RepairType::truncated_event);
  if (result == ParseStatus::in_progress) events_.repairs.add(RepairType::missing_end);
  end_active_notes(first_note);
  ++track_;
  return result == ParseStatus::ended ? body.size() - remaining_.size() : body.size();
}

}  // namespace genrekit::midi
