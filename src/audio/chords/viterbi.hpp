#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace genrekit::audio {

/// A run of frames [first, end) in one state.
struct StateSegment {
  std::size_t state = 0;
  std::size_t first = 0;
  std::size_t end = 0;
  bool operator==(const StateSegment&) const = default;
};

/// Viterbi decoder for a uniform state-change cost. Any state change starts from the best path so far, so a
/// step is linear in the state count and only that path's last segment is stored per frame.
class ViterbiDecoder {
 public:
  /// `change_cost` is the log-probability of a self-transition minus that of any other; it is not negative.
  ViterbiDecoder(std::size_t state_count, float change_cost);

  /// Advances by one frame, given the log-likelihood of each state.
  void add_frame(std::span<const float> log_likelihoods);

  [[nodiscard]] std::vector<StateSegment> get_best_path() const;

 private:
  struct Backpointer {
    std::uint32_t state;
    std::uint32_t start_frame;
  };

  float change_cost_;
  std::vector<float> log_likelihoods_;
  std::vector<float> scores_;
  std::vector<std::int32_t> starts_;
  std::vector<Backpointer> backpointers_;
};

}  // namespace genrekit::audio
