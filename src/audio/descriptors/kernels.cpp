#include "audio/descriptors/kernels.hpp"

#include <algorithm>

#include "audio/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "audio/descriptors/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace genrekit::audio::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

std::size_t count_sign_changes_kernel(const float* samples, std::size_t count) {
  constexpr float zero = -1e-10F;
  const hn::ScalableTag<float> d;
  std::size_t changes = 0;
  std::size_t i = 1;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) {
    changes += hn::CountTrue(d, hn::Xor(hn::Lt(hn::LoadU(d, samples + i), hn::Set(d, zero)),
                                        hn::Lt(hn::LoadU(d, samples + i - 1), hn::Set(d, zero))));
  }
  for (; i < count; ++i) changes += (samples[i] < zero) != (samples[i - 1] < zero) ? 1 : 0;
  return changes;
}

void autocorrelate_kernel(std::span<double> sums, std::span<const float> frame, const float* weights,
                          std::vector<double>& scratch) {
  constexpr std::size_t lags_per_pass = 6;  // Lags that share each load.
  const hn::CappedTag<double, 8> d;
  scratch.resize(frame.size() + sums.size() + lags_per_pass + hn::Lanes(d));
  double* windowed = scratch.data();
  for (std::size_t i = 0; i < frame.size(); ++i) windowed[i] = double{frame[i]} * weights[i];
  std::fill(windowed + frame.size(), windowed + scratch.size(), 0);
  for (std::size_t first = 0; first < sums.size(); first += lags_per_pass) {
    hn::Vec<decltype(d)> lanes[lags_per_pass];
    for (auto& sum : lanes) sum = hn::Zero(d);
    for (std::size_t i = 0; i < frame.size(); i += hn::Lanes(d)) {
      const auto current = hn::LoadU(d, windowed + i);
#pragma GCC unroll 6
      for (std::size_t k = 0; k < lags_per_pass; ++k)
        lanes[k] = hn::MulAdd(current, hn::LoadU(d, windowed + i + first + k), lanes[k]);
    }
#pragma GCC unroll 6
    for (std::size_t k = 0; k < lags_per_pass; ++k) {
      if (first + k < sums.size()) sums[first + k] = hn::GetLane(hn::SumOfLanes(d, lanes[k]));
    }
  }
}

SpectrumSums update_magnitudes_kernel(std::span<float> magnitudes, const float* power) {
  const hn::CappedTag<float, simd_width> d;
  auto total = hn::Zero(d), bin_weighted = total, changes = total;
  auto bins = hn::Iota(d, 0);
  for (std::size_t i = 0; i < magnitudes.size(); i += hn::Lanes(d)) {
    const auto current = hn::Sqrt(hn::LoadU(d, power + i));
    const auto change = hn::Sub(current, hn::LoadU(d, &magnitudes[i]));
    hn::StoreU(current, d, &magnitudes[i]);
    total = hn::Add(total, current);
    bin_weighted = hn::MulAdd(current, bins, bin_weighted);
    changes = hn::MulAdd(change, change, changes);
    bins = hn::Add(bins, hn::Set(d, hn::Lanes(d)));
  }
  return {hn::GetLane(hn::SumOfLanes(d, total)), hn::GetLane(hn::SumOfLanes(d, bin_weighted)),
          hn::GetLane(hn::SumOfLanes(d, changes))};
}

}  // namespace genrekit::audio::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace genrekit::audio {

HWY_EXPORT(count_sign_changes_kernel);
HWY_EXPORT(autocorrelate_kernel);
HWY_EXPORT(update_magnitudes_kernel);

std::size_t count_sign_changes(std::span<const float> samples) {
  return HWY_DYNAMIC_DISPATCH(count_sign_changes_kernel)(samples.data(), samples.size());
}

void autocorrelate(std::span<double> sums, std::span<const float> frame, std::span<const float> weights,
                   std::vector<double>& scratch) {
  HWY_DYNAMIC_DISPATCH(autocorrelate_kernel)(sums, frame, weights.data(), scratch);
}

SpectrumSums update_magnitudes(std::span<float> magnitudes, const float* power) {
  assert(magnitudes.size() == pad_to_simd_width(magnitudes.size()));
  return HWY_DYNAMIC_DISPATCH(update_magnitudes_kernel)(magnitudes, power);
}

}  // namespace genrekit::audio
#endif
