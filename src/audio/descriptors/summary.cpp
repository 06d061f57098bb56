#include "audio/descriptors/summary.hpp"

#include <algorithm>

#include "audio/samples.hpp"
#include "core/error.hpp"

namespace genrekit::audio {

using Spread = SummarySettings::Spread;

FrameStatistics::FrameStatistics(std::size_t columns, SummarySettings settings)
    : settings_(settings),
      offsets_(columns),
      sums_(columns),
      products_(settings.spread == Spread::variances ? columns : columns * (columns + 1) / 2) {}

void FrameStatistics::add(std::span<const float> row, FrameActivity level) {
  assert(row.size() == sums_.size());
  if (level == FrameActivity::audible) ++audible_count_;
  if (level == FrameActivity::silent && settings_.silence == SummarySettings::Silence::skipped) return;
  if (frame_count_++ == 0) origin_.assign(row.begin(), row.end());
  for (std::size_t i = 0; i < row.size(); ++i) sums_[i] += offsets_[i] = double{row[i]} - origin_[i];
  if (settings_.spread == Spread::variances) {
    for (std::size_t i = 0; i < row.size(); ++i) products_[i] += offsets_[i] * offsets_[i];
    return;
  }
  double* products = products_.data();
  for (std::size_t i = 0; i < row.size(); products += ++i) {
    const double offset = offsets_[i];
    for (std::size_t j = 0; j <= i; ++j) products[j] += offset * offsets_[j];
  }
}

Gaussian FrameStatistics::finish(Seconds hop) const {
  if (audible_count_ == 0) throw NoPrediction(Status::silent, "is silent");
  if (const Seconds audible = hop * audible_count_; audible < settings_.min_duration)
    throw_too_short(audible, settings_.min_duration);
  const std::size_t columns = sums_.size();
  const auto count = static_cast<double>(frame_count_);
  const bool full = settings_.spread == Spread::covariances;
  Gaussian result{origin_, Matrix(full ? columns : 1, columns)};
  const double* product = products_.data();
  for (std::size_t i = 0; i < columns; ++i) {
    const auto covariance = [&](std::size_t j) { return (*product++ - sums_[i] * sums_[j] / count) / count; };
    result.mean[i] += sums_[i] / count;
    for (std::size_t j = 0; full && j < i; ++j)
      result.covariance(i, j) = result.covariance(j, i) = covariance(j);
    result.covariance(full ? i : 0, i) = std::max(covariance(i), 0.0);
  }
  return result;
}

}  // namespace genrekit::audio
