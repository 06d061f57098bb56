#include "midi/io/reader.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "midi/io/messages.hpp"
#include "midi/io/track_parser.hpp"
#include "midi/order.hpp"

namespace genrekit::midi {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t chunk_header_size = 8;  // A tag and a length.
constexpr std::size_t header_data_size = 6;

bool has_tag_at(std::string_view bytes, std::size_t offset, std::string_view tag) {
  return offset <= bytes.size() && bytes.substr(offset).starts_with(tag);
}

bool is_rmid(std::string_view bytes) { return bytes.starts_with("RIFF") && has_tag_at(bytes, 8, "RMID"); }

bool is_macbinary(std::string_view bytes) {
  return bytes.starts_with('\0') && has_tag_at(bytes, 128, header_tag);
}

/// Returns the Standard MIDI File inside a wrapper. The wrapper's length is trusted unless tracks follow it.
std::string_view unwrap_container(std::string_view bytes) {
  const std::size_t start = is_macbinary(bytes) ? 128 : bytes.find(header_tag);
  if (start == npos) throw Error("is an RMID file without an MThd chunk");
  if (start == 0) return bytes;
  std::string length(bytes.substr(is_rmid(bytes) ? start - 4 : 83, 4));
  if (is_rmid(bytes)) std::ranges::reverse(length);
  const std::string_view remaining = bytes.substr(start);
  const std::string_view inside = remaining.substr(0, read_big_endian(length));
  return inside.ends_with(end_of_track) && remaining.find(track_tag, inside.size()) == npos ? inside
                                                                                            : remaining;
}

/// Returns the total size of a complete chunk at the start of `bytes`, or 0 if there is none.
std::size_t get_complete_chunk_size(std::string_view bytes) {
  const auto printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (bytes.size() < chunk_header_size || !std::ranges::all_of(bytes.substr(0, 4), printable)) return 0;
  const std::size_t size = chunk_header_size + read_big_endian(bytes.substr(4, 4));
  return size <= bytes.size() ? size : 0;
}

/// Returns the event data of the track chunk at the start of `bytes`. If the declared length is invalid, the
/// data ends at the next track tag.
std::string_view get_track_data(std::string_view bytes, Repairs& repairs) {
  const std::size_t declared = read_big_endian(bytes.substr(4, 4));
  bytes.remove_prefix(chunk_header_size);
  if (declared <= bytes.size()) {
    const std::string_view body = bytes.substr(0, declared);
    const std::string_view after = bytes.substr(declared);
    if (after.empty() || after.starts_with(track_tag) || body.ends_with(end_of_track) ||
        get_complete_chunk_size(after) > 0)
      return body;
  }
  repairs.add(RepairType::track_length);
  return bytes.substr(0, bytes.find(track_tag));
}

void read_tracks(std::string_view remaining, int format, TrackParser& parser, Repairs& repairs) {
  while (!remaining.empty()) {
    std::size_t size = get_complete_chunk_size(remaining);
    if (remaining.starts_with(track_tag) && remaining.size() >= chunk_header_size) {
      if (parser.track_count() == max_track_count)
        throw Error("has more than the limit of {} tracks", max_track_count);
      const std::string_view body = get_track_data(remaining, repairs);
      size = chunk_header_size + parser.parse(body, format == 2 ? parser.now() : Ticks(0));
      if (size < chunk_header_size + body.size() && has_tag_at(remaining, size, track_tag))
        repairs.add(RepairType::track_length);
    } else if (size == 0 || remaining.substr(0, size).find(track_tag) != npos) {
      repairs.add(RepairType::extraneous_bytes);
      size = std::min(remaining.find(track_tag, 1), remaining.size());
    }
    remaining.remove_prefix(size);
  }
}

struct Timing {
  Clock clock;
  Seconds fixed_beat{};  ///< Zero unless the division is in SMPTE frames, which ignore tempo events.
};

Timing read_division(std::size_t division, Repairs& repairs) {
  const bool in_frames = division >= 0x8000;
  const auto frames = static_cast<std::int64_t>(256 - (division >> 8U));
  const bool drop_frame = frames == 29;  // 29 encodes 29.97 frames per second.
  const auto ticks =
      static_cast<std::int64_t>(in_frames ? (drop_frame ? 30 : frames) * (division & 0xFFU) : division);
  if (ticks == 0) {
    repairs.add(RepairType::resolution);
    return {{Ticks(480)}};
  }
  if (!in_frames) return {{Ticks(ticks)}};
  // SMPTE files have no beats. Doubling every delta makes half a second an integer number of ticks.
  return {{.resolution = Ticks(ticks), .step = Ticks(2)}, Seconds(drop_frame ? 0.5005 : 0.5)};
}

void assemble_score(TrackEvents& events, Score& score) {
  sort_by_start(events.tempos);
  for (const Tempo& tempo : events.tempos) score.add_tempo(tempo.start, tempo.beat);
  sort_by_start(events.meters);
  for (const Meter& meter : events.meters) score.add_meter(meter.start, meter.signature);
  score.controls = std::move(events.controls);
  sort_by_start(score.controls);
  score.notes = std::move(events.notes);
  sort_by_start(score.notes);
  events.patches.apply(score.notes, score.track_count);
  sort_notes(score.notes);
  score.repairs = events.repairs.format_messages();
}

}  // namespace

bool has_midi_signature(std::string_view first_bytes) {
  return first_bytes.starts_with(header_tag) || is_rmid(first_bytes) || is_macbinary(first_bytes);
}

Score parse_midi(std::string_view bytes) {
  if (bytes.empty()) throw Error("is empty");
  if (bytes.size() > max_file_bytes) throw Error("is larger than the limit of {} MB", max_file_bytes >> 20U);
  if (!has_midi_signature(bytes)) throw Error("is not a MIDI file: it does not begin with MThd");
  bytes = unwrap_container(bytes);
  if (bytes.size() < chunk_header_size + header_data_size)
    throw Error("has a truncated MIDI header: {} bytes, expected at least {}", bytes.size(),
                chunk_header_size + header_data_size);
  const auto field = [&](std::size_t index) {
    return read_big_endian(bytes.substr(chunk_header_size + 2 * index, 2));
  };

  TrackEvents events;
  Repairs& repairs = events.repairs;
  std::size_t header_size = get_complete_chunk_size(bytes);
  if (header_size != chunk_header_size + header_data_size &&
      (header_size < chunk_header_size + header_data_size || !has_tag_at(bytes, header_size, track_tag))) {
    repairs.add(RepairType::header_length);
    header_size = chunk_header_size + header_data_size;
  }
  Score score;
  if (field(0) > 2) repairs.add(RepairType::format);
  score.format = field(0) > 2 ? 1 : static_cast<int>(field(0));
  const Timing timing = read_division(field(2), repairs);
  score.resolution = timing.clock.resolution;

  constexpr std::size_t typical_note_bytes = 6;
  events.notes.reserve(std::min(bytes.size() / typical_note_bytes, max_note_count));
  TrackParser parser(events, timing.clock);
  read_tracks(bytes.substr(header_size), score.format, parser, repairs);
  score.track_count = parser.track_count();
  if (score.track_count == 0 && field(1) > 0)
    throw Error("is a corrupt MIDI file: the header's track count is {}, but no MTrk chunk was found",
                field(1));
  if (score.track_count != field(1)) repairs.add(RepairType::track_count);

  if (timing.fixed_beat != Seconds(0)) events.tempos = {{.beat = timing.fixed_beat}};
  assemble_score(events, score);
  return score;
}

Score read_midi(const Path& path) { return parse_midi(read_file(path, max_file_bytes)); }

}  // namespace genrekit::midi
