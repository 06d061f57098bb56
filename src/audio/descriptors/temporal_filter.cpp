#include "audio/descriptors/temporal_filter.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace genrekit::audio {
namespace {

using Filter = TemporalFilter::Filter;

/// Savitzky-Golay filter for the derivative of order `degree` (1 or 2) of a polynomial of that degree. The
/// derivative is constant, so its value repeats at the ends, where librosa fits a single polynomial.
Filter make_savitzky_golay_filter(FrameLayout::ColumnRange source, std::ptrdiff_t lag, int degree) {
  Filter filter{source, {}, lag};
  const double mean_square = lag * (lag + 1) / 3.0;
  double norm = 0;
  for (std::ptrdiff_t offset = -lag; offset <= lag; ++offset) {
    const double basis = degree == 1 ? offset : offset * offset - mean_square;
    filter.taps.push_back({offset, static_cast<float>(basis)});
    norm += basis * basis;
  }
  for (TemporalFilter::Tap& tap : filter.taps) tap.weight *= degree / norm;
  return filter;
}

std::vector<Filter> make_descriptor_filters(Descriptor descriptor, const DescriptorSettings& settings,
                                            const FrameLayout& layout) {
  const auto make_difference = [&](std::ptrdiff_t center, std::ptrdiff_t lag) {
    return Filter{layout.cepstrum, {{center + lag, 1}, {center - lag, -1}}};
  };
  const auto make_identity = [](FrameLayout::ColumnRange source) { return std::vector{Filter{source}}; };
  const auto lag = static_cast<std::ptrdiff_t>(settings.lag);
  const bool use_regression = settings.rule == DeltaRule::regression;
  std::vector<Filter> blocks;
  switch (descriptor) {
    case Descriptor::mfcc:
      return make_identity(layout.cepstrum);
    case Descriptor::mel:
      return make_identity(layout.bands);
    case Descriptor::deltas:
      return {use_regression ? make_savitzky_golay_filter(layout.cepstrum, lag, 1) : make_difference(0, lag)};
    case Descriptor::double_deltas:
      return {use_regression ? make_savitzky_golay_filter(layout.cepstrum, lag, 2)
                             : Filter{layout.cepstrum, {{2 * lag, 1}, {0, -2}, {-2 * lag, 1}}}};
    case Descriptor::lpc:
      return make_identity(layout.lpc);
    case Descriptor::zero_crossings:
      return make_identity({FrameLayout::zero_crossings});
    case Descriptor::energy:
      return make_identity({FrameLayout::energy});
    case Descriptor::centroid:
      return make_identity({FrameLayout::centroid});
    case Descriptor::flux:
      return make_identity({FrameLayout::flux});
    case Descriptor::roll_off:
      return make_identity({FrameLayout::roll_off});
    case Descriptor::shifted_deltas:
      for (std::size_t i = 0; i < settings.shifted.blocks; ++i)
        blocks.push_back(make_difference(i * settings.shifted.shift, settings.shifted.lag));
  }
  return blocks;
}

std::vector<Filter> make_filters(const DescriptorSet& descriptors) {
  std::vector<Filter> filters;
  for (const Descriptor descriptor : descriptors.list()) {
    for (Filter& filter :
         make_descriptor_filters(descriptor, descriptors.settings(), FrameLayout(descriptors)))
      filters.push_back(std::move(filter));
  }
  return filters;
}

std::ptrdiff_t compute_filter_radius(const std::vector<Filter>& filters) {
  std::ptrdiff_t radius = 0;
  for (const Filter& filter : filters) {
    for (const TemporalFilter::Tap& tap : filter.taps)
      radius = std::max(radius, std::abs(tap.offset) + filter.margin);
  }
  return radius;
}

}  // namespace

TemporalFilter::TemporalFilter(const DescriptorSet& descriptors, FrameSink sink)
    : filters_(make_filters(descriptors)),
      radius_(compute_filter_radius(filters_)),
      ring_(std::bit_ceil<std::size_t>(2 * radius_ + 1), FrameLayout(descriptors).size()),
      row_(descriptors.get_column_names().size()),
      sink_(std::move(sink)) {}

void TemporalFilter::add(std::span<const float> measurements) {
  std::ranges::copy(measurements, get_buffered_row(input_count_++).begin());
  if (input_count_ > radius_) emit_row();
}

void TemporalFilter::finish() {
  while (output_count_ < input_count_) emit_row();
}

void TemporalFilter::emit_row() {
  const std::ptrdiff_t last = input_count_ - 1;
  std::ranges::fill(row_, 0.0F);
  float* target = row_.data();
  for (const auto& [source, taps, margin] : filters_) {
    const std::ptrdiff_t center =
        last < 2 * margin ? output_count_ : std::clamp(output_count_, margin, last - margin);
    for (const auto [offset, weight] : taps) {
      const float* values =
          &get_buffered_row(std::clamp<std::ptrdiff_t>(center + offset, 0, last))[source.first];
      for (std::size_t i = 0; i < source.count; ++i) target[i] += weight * values[i];
    }
    target += source.count;
  }
  sink_(row_, get_buffered_row(output_count_++)[FrameLayout::audible] > 0 ? FrameActivity::audible
                                                                          : FrameActivity::silent);
}

}  // namespace genrekit::audio
