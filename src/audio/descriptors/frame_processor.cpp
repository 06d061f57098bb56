#include "audio/descriptors/frame_processor.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "audio/descriptors/kernels.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

/// Tests the peak-to-peak amplitude, so that a DC offset also counts as silence.
bool is_frame_audible(std::span<const float> frame) {
  constexpr float min_peak_to_peak = 2e-4F;  // A sine at -80 dBFS.
  float low = frame.front();
  float high = low;
  for (const float sample : frame) {
    low = std::min(low, sample);
    high = std::max(high, sample);
    if (high - low > min_peak_to_peak) return true;
  }
  return false;
}

}  // namespace

FrameLayout::FrameLayout(const DescriptorSet& descriptors)
    : lpc{scalar_count, descriptors.has_any({Descriptor::lpc}) ? descriptors.settings().lpc_order : 0},
      bands{lpc.end(), descriptors.needs_mel_bands() ? descriptors.settings().mfcc.bands.count : 0},
      cepstrum{bands.end(),
               descriptors.needs_cepstrum() ? descriptors.settings().mfcc.coefficient_count : 0} {}

FrameProcessor::FrameProcessor(const DescriptorSet& descriptors)
    : descriptors_(descriptors),
      layout_(descriptors),
      needs_shape_(descriptors.has_any({Descriptor::centroid, Descriptor::flux, Descriptor::roll_off})),
      bin_count_(std::bit_ceil(descriptors.settings().mfcc.framing.length) / 2 + 1),
      spacing_(descriptors.settings().mfcc.rate * (0.5 / (bin_count_ - 1))),
      window_(make_window(descriptors.settings().mfcc.window, descriptors.settings().mfcc.framing.length)),
      ones_(bin_count_, 1) {
  if (descriptors.needs_mel_bands())
    bank_.emplace(make_mel_filters(descriptors.settings().mfcc.bands, bin_count_, spacing_));
  if (bank_ || needs_shape_) spectrum_.emplace(window_, 2 * (bin_count_ - 1));
  power_.resize(bank_ ? bank_->input_size() : pad_to_simd_width(bin_count_));
}

void FrameProcessor::measure_frame(std::span<const float> samples, std::span<float> row) {
  const std::span<const float> frame = samples.subspan(1);
  const auto length = static_cast<float>(frame.size());
  row[FrameLayout::audible] = is_frame_audible(frame) ? 1 : 0;
  if (descriptors_.has_any({Descriptor::zero_crossings}))
    row[FrameLayout::zero_crossings] = static_cast<float>(count_sign_changes(frame)) / length;
  if (descriptors_.has_any({Descriptor::energy})) row[FrameLayout::energy] = dot(frame, frame) / length;
  if (layout_.lpc.count > 0) compute_lpc(frame, row.subspan(layout_.lpc.first, layout_.lpc.count));
  if (needs_shape_) {
    compute_spectrum(frame);
    measure_spectral_shape(row);
  }
  if (bank_) measure_mel_bands(samples, row.subspan(layout_.bands.first, layout_.bands.count));
}

void FrameProcessor::compute_spectrum(std::span<const float> frame) {
  spectrum_->compute(frame, std::span(power_).first(bin_count_));
}

/// Levinson-Durbin recursion. Once the prediction error vanishes, the remaining coefficients are zero.
void FrameProcessor::compute_lpc(std::span<const float> frame, std::span<float> coefficients) {
  constexpr double min_relative_error = 1e-12;
  std::array<double, max_lpc_order + 1> sums{};
  std::array<double, max_lpc_order + 1> weights{};  // Indexed by lag, from 1.
  autocorrelate(std::span(sums).first(coefficients.size() + 1), frame, window_, scratch_);
  double error = sums[0];
  for (std::size_t order = 1; order <= coefficients.size() && error > min_relative_error * sums[0]; ++order) {
    double residual = sums[order];
    for (std::size_t lag = 1; lag < order; ++lag) residual -= weights[lag] * sums[order - lag];
    const double reflection = std::clamp(residual / error, -1.0, 1.0);
    for (std::size_t low = 1, high = order - 1; low <= high; ++low, --high) {
      const double lower = weights[low] - reflection * weights[high];
      weights[high] -= reflection * weights[low];
      weights[low] = lower;
    }
    weights[order] = reflection;
    error *= 1 - reflection * reflection;
  }
  std::copy_n(&weights[1], coefficients.size(), coefficients.begin());
}

void FrameProcessor::measure_spectral_shape(std::span<float> row) {
  const bool first = magnitudes_.empty();
  magnitudes_.resize(pad_to_simd_width(bin_count_));
  const SpectrumSums sums = update_magnitudes(magnitudes_, power_.data());
  if (sums.magnitudes > 0) row[FrameLayout::centroid] = spacing_.value * sums.bin_weighted / sums.magnitudes;
  if (!first) row[FrameLayout::flux] = std::sqrt(sums.changes);
  if (descriptors_.has_any({Descriptor::roll_off}))
    row[FrameLayout::roll_off] =
        spacing_.value * find_roll_off_bin(descriptors_.settings().roll_off * sums.magnitudes);
}

/// Returns the first bin at which the cumulative magnitude is at least `sum`.
std::size_t FrameProcessor::find_roll_off_bin(float sum) const {
  std::size_t bin = 0;
  for (const std::size_t stride : {128, 16}) {
    for (; bin + stride < bin_count_; bin += stride) {
      const float partial_sum =
          dot(std::span(magnitudes_).subspan(bin, stride), std::span(ones_).first(stride));
      if (partial_sum >= sum) break;
      sum -= partial_sum;
    }
  }
  for (; bin + 1 < bin_count_ && magnitudes_[bin] < sum; ++bin) sum -= magnitudes_[bin];
  return bin;
}

void FrameProcessor::measure_mel_bands(std::span<const float> samples, std::span<float> bands) {
  constexpr float min_power = 1e-10F;
  if (const float emphasis = descriptors_.settings().mfcc.pre_emphasis; emphasis != 0) {
    emphasized_.assign(samples.begin() + 1, samples.end());
    add_scaled(emphasized_, -emphasis, samples.first(emphasized_.size()));
    compute_spectrum(emphasized_);
  } else if (!needs_shape_) {
    compute_spectrum(samples.subspan(1));
  }
  bank_->apply(power_, bands);
  compute_logs(bands, {.floor = min_power});
}

}  // namespace genrekit::audio
