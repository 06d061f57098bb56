#pragma once

#include "audio/descriptors/temporal_filter.hpp"

namespace genrekit::audio {

struct SummarySettings {
  enum class Spread : std::uint8_t { variances, covariances };
  enum class Silence : std::uint8_t { skipped, kept };

  Spread spread = Spread::variances;
  Silence silence = Silence::skipped;
  Seconds min_duration{};  ///< Minimum audible duration.
};

/// Online mean and covariance of frames. Variances are normalized by the frame count.
class FrameStatistics {
 public:
  FrameStatistics(std::size_t columns, SummarySettings settings);

  void add(std::span<const float> row, FrameActivity level);

  /// With `Spread::variances`, the covariance has one row: the diagonal. Throws NoPrediction if the audible
  /// frames, which are `hop` apart, are absent or too few.
  [[nodiscard]] Gaussian finish(Seconds hop) const;

 private:
  SummarySettings settings_;
  std::size_t frame_count_ = 0;
  std::size_t audible_count_ = 0;
  Vector origin_;  ///< The first row. Shifting by it avoids cancellation when the mean is large.
  std::vector<double> offsets_;
  std::vector<double> sums_;
  std::vector<double> products_;  ///< The diagonal, or the lower triangle row by row.
};

}  // namespace genrekit::audio
