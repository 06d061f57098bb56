#include "midi/fingerprint.hpp"

#include <algorithm>
#include <array>

#include "core/argmax.hpp"
#include "core/hash.hpp"

namespace genrekit::midi {
namespace {

constexpr std::size_t sketch_size = 256;
constexpr std::size_t shingle_length = 4;
constexpr std::size_t pitch_count = 128;

/// The recent onsets of one pitch on one channel. Unlike the notes of a chord, they keep their order when
/// times are rounded to another resolution.
struct PitchHistory {
  Ticks last;
  std::array<std::int32_t, shingle_length> gaps{};
  std::int32_t velocity = 0;
  std::size_t onset_count = 0;
};

/// Quantizes to sixteenths, starting at 1. The rounding boundary lies between a triplet and a thirty-second,
/// where few intervals fall.
std::int32_t quantize_gap(Beats gap) {
  return static_cast<std::int32_t>(std::min(gap.value * 4 + 1.58, 1e6));
}

void add_shingles(const Score& score, const std::vector<const Note*>& channel, Ticks origin,
                  std::vector<std::uint32_t>& shingles) {
  std::vector<PitchHistory> histories(pitch_count, PitchHistory{origin});
  for (const Note* note : channel) ++histories[note->pitch].onset_count;
  const std::size_t modal_pitch = argmax(histories, &PitchHistory::onset_count);
  for (const Note* note : channel) {
    PitchHistory& history = histories[note->pitch];
    std::shift_right(history.gaps.begin(), history.gaps.end(), 1);
    history.gaps.front() = quantize_gap(score.to_beats(note->start - history.last));
    history.last = note->start;
    std::uint64_t hash = hash_values<std::int32_t>(history.gaps, note->pitch - modal_pitch);
    if (note->drum) {
      // Many drum tracks share a pattern, so the velocities are needed to distinguish them.
      hash = hash_values<std::int32_t>(std::array<std::int32_t, 2>{history.velocity, note->velocity}, hash);
      history.velocity = note->velocity;
    }
    shingles.push_back(static_cast<std::uint32_t>(hash));
  }
}

}  // namespace

std::vector<std::uint32_t> compute_fingerprint(const Score& score) {
  // Drums are normally excluded, because different songs share stock drum parts.
  const bool is_drum_solo =
      std::ranges::count(score.notes, false, &Note::drum) * 10 < std::ssize(score.notes);
  std::vector<std::vector<const Note*>> channels(channel_count);
  Ticks origin(INT64_MAX);
  for (const Note& note : score.notes) {
    if (note.drum && !is_drum_solo) continue;
    channels[note.channel].push_back(&note);
    origin = std::min(origin, note.start);
  }
  std::vector<std::uint32_t> shingles;
  for (const auto& channel : channels) {
    if (!channel.empty()) add_shingles(score, channel, origin, shingles);
  }
  std::ranges::sort(shingles);
  shingles.erase(std::unique(shingles.begin(), shingles.end()), shingles.end());
  shingles.resize(std::min(shingles.size(), sketch_size));
  return shingles;
}

bool is_same_sequence(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b) {
  // Requires over half of the shingles, plus a margin against chance matches of short, simple pieces.
  constexpr std::size_t margin = 6;
  std::size_t shared = 0;
  std::size_t unshared = 0;
  std::size_t i = 0;
  std::size_t j = 0;
  // The smallest hashes of the union are a uniform sample of it, and the sketches contain them all.
  while ((i < a.size() || j < b.size()) && shared + unshared < sketch_size && 2 * unshared <= sketch_size) {
    const bool in_a = j == b.size() || (i < a.size() && a[i] <= b[j]);
    const bool in_b = i == a.size() || (j < b.size() && b[j] <= a[i]);
    ++(in_a && in_b ? shared : unshared);
    i += in_a ? 1 : 0;
    j += in_b ? 1 : 0;
  }
  return shared >= unshared + margin || (shared > 0 && unshared == 0);
}

}  // namespace genrekit::midi
