#include <algorithm>

#include "audio/chords/chord.hpp"

namespace genrekit::audio {
namespace {

constexpr float tonic = 1;
constexpr float primary = 0.7F;
constexpr float diatonic = 0.55F;
constexpr float borrowed = 0.25F;

struct HarmonicFunction {
  std::size_t degree;
  Quality triad;
  float affinity;
};

using enum Quality;
constexpr HarmonicFunction major_functions[]{{0, maj, tonic},     {5, maj, primary},   {7, maj, primary},
                                             {2, min, diatonic},  {4, min, diatonic},  {9, min, diatonic},
                                             {11, dim, diatonic}, {10, maj, borrowed}, {2, maj, borrowed},
                                             {4, maj, borrowed},  {9, maj, borrowed},  {5, min, borrowed}};
constexpr HarmonicFunction minor_functions[]{{0, min, tonic},     {5, min, primary},  {7, maj, primary},
                                             {7, min, diatonic},  {3, maj, diatonic}, {8, maj, diatonic},
                                             {10, maj, diatonic}, {2, dim, diatonic}, {5, maj, borrowed},
                                             {2, min, borrowed},  {11, dim, borrowed}};

}  // namespace

float get_key_affinity(const Chord& chord, Key key) {
  using Functions = std::span<const HarmonicFunction>;
  for (const HarmonicFunction& function :
       key.mode == Mode::major ? Functions(major_functions) : Functions(minor_functions)) {
    if (function.degree == get_interval(key.tonic, chord.root) &&
        function.triad == chord.get_definition().triad)
      return function.affinity;
  }
  return 0;
}

std::optional<Key> estimate_key(std::span<const TimedChord> chords) {
  const auto first_chord =
      std::ranges::find_if(chords, [](const TimedChord& timed) { return timed.chord.has_value(); });
  if (first_chord == chords.end()) return std::nullopt;
  std::optional<Key> best;
  double best_score = 0;
  for (std::size_t index = 0; index < 24; ++index) {
    // Ties go to the first candidate, so the search starts at the root of the first chord.
    const Key key{(first_chord->chord->root + index) % 12, index < 12 ? Mode::major : Mode::minor};
    double score = 0;
    for (const auto& [start, end, chord] : chords) {
      // The small bonus for a root on the tonic assigns a key even to augmented chords.
      if (chord)
        score +=
            (end - start).value * (get_key_affinity(*chord, key) + (chord->root == key.tonic ? 0.01 : 0));
    }
    if (score > best_score * (1 + 1e-9)) {
      best = key;
      best_score = score;
    }
  }
  return best;
}

}  // namespace genrekit::audio
