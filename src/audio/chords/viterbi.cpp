#include "audio/chords/viterbi.hpp"

#include <algorithm>

#include "audio/chords/kernels.hpp"

namespace genrekit::audio {

ViterbiDecoder::ViterbiDecoder(std::size_t state_count, float change_cost)
    : change_cost_(change_cost),
      log_likelihoods_(pad_to_simd_width(state_count), -1e30F),  // Padding states are never the maximum.
      scores_(log_likelihoods_.size()),
      starts_(log_likelihoods_.size()) {
  assert(state_count > 0 && change_cost >= 0);
}

void ViterbiDecoder::add_frame(std::span<const float> log_likelihoods) {
  assert(pad_to_simd_width(log_likelihoods.size()) == log_likelihoods_.size());
  std::ranges::copy(log_likelihoods, log_likelihoods_.begin());
  const float restart = backpointers_.empty() ? 0 : scores_[backpointers_.back().state] - change_cost_;
  extend_paths(scores_, starts_, log_likelihoods_, restart, static_cast<std::int32_t>(backpointers_.size()));
  const std::size_t best = find_argmax(scores_);
  backpointers_.push_back({static_cast<std::uint32_t>(best), static_cast<std::uint32_t>(starts_[best])});
}

std::vector<StateSegment> ViterbiDecoder::get_best_path() const {
  std::vector<StateSegment> segments;
  for (std::size_t end = backpointers_.size(); end > 0; end = segments.back().first)
    segments.push_back({backpointers_[end - 1].state, backpointers_[end - 1].start_frame, end});
  std::ranges::reverse(segments);
  return segments;
}

}  // namespace genrekit::audio
