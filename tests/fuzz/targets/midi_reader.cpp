#include <algorithm>

#include "fuzz/midi_seeds.hpp"
#include "fuzz/target.hpp"
#include "midi/fingerprint.hpp"
#include "midi/io/reader.hpp"
#include "midi/score.hpp"
#include "midi/segmenter.hpp"

namespace genrekit::fuzz {

std::vector<std::string> make_seeds() { return make_midi_seeds(); }

void consume_input(std::string_view bytes) {
  const midi::Score score = midi::parse_midi(bytes);
  check_invariant(std::ranges::is_sorted(score.notes, {}, &midi::Note::start), "notes are in order");
  for (const midi::Note& note : score.notes) {
    check_invariant(note.start >= Ticks(0) && note.length >= Ticks(0), "times are not negative");
    check_invariant(note.pitch < 128 && note.program < 128 && note.velocity > 0 && note.velocity < 128 &&
                        note.channel < midi::channel_count && note.track < score.track_count,
                    "a note's numbers are in range");
  }
  check_invariant(score.compute_duration() >= Seconds(0), "the duration is a number");
  midi::compute_content_hash(score);
  midi::compute_canonical_hash(score);
  midi::compute_fingerprint(score);

  midi::Segmenter segmenter(score);
  for (const double fraction : {0.0, 0.3, 0.9}) {
    const Seconds start = score.compute_duration() * fraction;
    for (const midi::Note& note : segmenter.read_segment(start, start + Seconds(12)).notes)
      check_invariant(note.start >= Ticks(0) && note.length >= Ticks(0),
                      "a segment's times are not negative");
  }
}

}  // namespace genrekit::fuzz
