#include "midi/io/writer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <optional>

#include "midi/io/messages.hpp"
#include "midi/io/patches.hpp"
#include "midi/order.hpp"

namespace genrekit::midi {
namespace {

struct Message {
  Ticks start;
  std::size_t port = 0;
  std::string bytes;
};

using Track = std::vector<Message>;

std::string to_big_endian(std::size_t number, std::size_t width) {
  std::string bytes(width, '\0');
  for (std::size_t index = width; index-- > 0; number >>= 8U) bytes[index] = static_cast<char>(number);
  return bytes;
}

std::string make_meta_event(std::uint8_t type, const std::string& data) {
  return std::string{static_cast<char>(message::meta), static_cast<char>(type),
                     static_cast<char>(data.size())} +
         data;
}

Message make_channel_message(Ticks start, std::size_t channel, std::uint8_t message_type,
                             std::initializer_list<int> data) {
  std::string bytes(1, static_cast<char>(message_type | channel % channels_per_port));
  for (const int byte : data) bytes += static_cast<char>(byte);
  return {start, channel / channels_per_port, bytes};
}

Message make_control_message(const Control& control) {
  if (control.controller == Controller::pressure)
    return make_channel_message(control.start, control.channel, message::pressure, {control.value});
  if (control.controller == Controller::bend) {
    const int bend = control.value + bend_center;
    return make_channel_message(control.start, control.channel, message::bend, {bend % 128, bend / 128});
  }
  return make_channel_message(control.start, control.channel, message::control,
                              {static_cast<int>(control.controller), control.value});
}

void add_conductor_events(const Score& score, Track& track) {
  for (const Tempo& tempo : score.tempos) {
    const auto microseconds = static_cast<std::size_t>(std::lround(tempo.beat.value * 1e6));
    track.push_back({tempo.start, 0, make_meta_event(meta::tempo, to_big_endian(microseconds, 3))});
  }
  for (const Meter& meter : score.meters) {
    constexpr char clocks_per_click = 24;
    constexpr char thirty_seconds_per_beat = 8;
    const auto exponent = std::countr_zero(static_cast<unsigned>(meter.signature.denominator));
    const std::string data{static_cast<char>(meter.signature.numerator), static_cast<char>(exponent),
                           clocks_per_click, thirty_seconds_per_beat};
    track.push_back({meter.start, 0, make_meta_event(meta::time_signature, data)});
  }
}

/// Notes are sorted by start, so at any tick the note-offs of earlier notes precede the note-ons.
void add_notes(const std::vector<Note>& notes, std::vector<Track>& tracks) {
  std::array<std::optional<Note>, channel_count> previous{};
  for (const Note& note : notes) {
    Track& track = tracks[note.track];
    const auto send = [&](Ticks start, std::uint8_t message_type, std::initializer_list<int> data) {
      track.push_back(make_channel_message(start, note.channel, message_type, data));
    };
    std::optional<Note>& last = previous[note.channel];
    const bool changes_bank =
        note.drum != (last ? last->drum : note.channel % channels_per_port == drum_channel);
    if (changes_bank)
      send(note.start, message::control, {bank_select, note.drum ? gm2_drum_bank : gm2_melodic_bank});
    if (changes_bank || !last || last->program != note.program || last->track != note.track)
      send(note.start, message::program, {note.program});
    send(note.start, message::note_on, {note.pitch, note.velocity});
    send(note.end(), message::note_off, {note.pitch, 0});
    last = note;
  }
}

void append_delta(std::string& bytes, Ticks delta) {
  constexpr Ticks max_delta{0x0FFFFFFF};
  for (; delta > max_delta; delta = delta - max_delta) {
    append_delta(bytes, max_delta);
    bytes += make_meta_event(meta::marker, "");
  }
  for (int shift = 21; shift > 0; shift -= 7) {
    if (delta.value >> shift != 0) bytes += static_cast<char>(delta.value >> shift | 0x80);
  }
  bytes += static_cast<char>(delta.value & 0x7F);
}

std::string serialize_track(Track& track) {
  std::ranges::stable_sort(track, {}, &Message::start);
  std::string body;
  Ticks now;
  std::size_t port = 0;
  for (const Message& message : track) {
    append_delta(body, message.start - now);
    now = message.start;
    if (message.port != port) {
      port = message.port;
      body += make_meta_event(meta::port, to_big_endian(port, 1));
      append_delta(body, Ticks(0));
    }
    body += message.bytes;
  }
  append_delta(body, Ticks(0));
  body += end_of_track;
  return std::string(track_tag) + to_big_endian(body.size(), 4) + body;
}

}  // namespace

std::string write_midi(const Score& score) {
  assert(score.resolution > Ticks(0) && score.resolution < Ticks(0x8000));
  std::vector<Note> notes = score.notes;
  sort_notes(notes);
  std::size_t track_count = std::max<std::size_t>(score.track_count, 1);
  for (const Note& note : notes) track_count = std::max<std::size_t>(track_count, note.track + 1);

  std::vector<Track> tracks(track_count);
  add_conductor_events(score, tracks.front());
  for (const Control& control : score.controls) tracks.front().push_back(make_control_message(control));
  add_notes(notes, tracks);

  const std::string header = to_big_endian(1, 2) + to_big_endian(track_count, 2) +
                             to_big_endian(static_cast<std::size_t>(score.resolution.value), 2);
  std::string bytes = std::string(header_tag) + to_big_endian(header.size(), 4) + header;
  for (Track& track : tracks) bytes += serialize_track(track);
  return bytes;
}

}  // namespace genrekit::midi
