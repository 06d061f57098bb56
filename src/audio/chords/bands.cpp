#include "audio/chords/bands.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "audio/io/resampler.hpp"
#include "audio/spectrum.hpp"
#include "core/error.hpp"

namespace genrekit::audio {
namespace {

double bin_to_hertz(double bin) {
  return 440 * std::exp2((lowest_bin_pitch + bin / bins_per_semitone - 69) / 12);
}

/// Each band is the mean of the interpolated spectrum under a raised cosine that ends at the adjacent bands.
Matrix make_log_frequency_weights(Hertz spacing, double gain) {
  Matrix weights(pitch_bins, static_cast<std::size_t>(bin_to_hertz(pitch_bins) / spacing.value) + 2);
  for (std::size_t band = 0; band < pitch_bins; ++band) {
    const int steps = 8 * static_cast<int>(1 + (bin_to_hertz(band + 1) - bin_to_hertz(band)) / spacing.value);
    for (int step = 1 - steps; step < steps; ++step) {
      const double offset = static_cast<double>(step) / steps;
      const double position = bin_to_hertz(band + offset) / spacing.value;
      const auto below = static_cast<std::size_t>(position);
      const double weight = gain * evaluate_raised_cosine(offset) / steps;
      const double fraction = evaluate_raised_cosine(position - below);
      weights(band, below) += weight * fraction;
      weights(band, below + 1) += weight * (1 - fraction);
    }
  }
  return weights;
}

/// Each bin is distributed over the nearest pitch classes and weighted by a Gaussian centered on 880 Hz, with
/// a standard deviation of two octaves.
Matrix make_pitch_class_weights(std::size_t size) {
  const auto semitones_above_a0 = [&](std::size_t bin) {
    // 0 Hz has no pitch, so bin 0 is placed 1.5 octaves below bin 1.
    return 12 * std::log2(std::max<double>(bin, std::exp2(-1.5)) * pitch_sample_rate.value / size / 27.5);
  };
  Matrix weights(12, size / 2 + 1);
  for (std::size_t bin = 0; bin < weights.columns(); ++bin) {
    const double pitch = semitones_above_a0(bin);
    const double width = std::max(semitones_above_a0(bin + 1) - pitch, 1.0);
    double squares = 0;
    for (std::size_t note = 0; note < 12; ++note) {
      weights(note, bin) = std::exp(-2 * std::pow(std::remainder(pitch - 3 - note, 12) / width, 2));
      squares += weights(note, bin) * weights(note, bin);
    }
    const double scale = std::exp(-std::pow(pitch / 12 - 5, 2) / 8) / std::sqrt(squares);
    for (std::size_t note = 0; note < 12; ++note) {
      // The tails are truncated because they would produce slow subnormal products.
      weights(note, bin) = weights(note, bin) < 1e-9F ? 0 : weights(note, bin) * scale;
    }
  }
  return weights;
}

void normalize_by_maximum(std::span<float> values) {
  const float peak = std::ranges::max(values);
  if (peak < std::numeric_limits<float>::min()) return;
  for (float& value : values) value /= peak;
}

}  // namespace

double evaluate_raised_cosine(double position) {
  return std::abs(position) < 1 ? 0.5 + 0.5 * std::cos(std::numbers::pi * position) : 0;
}

BlockReader make_block_reader(Samples samples) {
  return [samples]() mutable -> std::optional<Samples> {
    if (samples.values.empty()) return std::nullopt;
    return samples.take_block();
  };
}

PitchBands PitchBands::make_log_frequency(Framing framing) {
  validate_framing(framing, min_pitch_frame_length);
  Hertz rate = pitch_sample_rate;
  if (framing.length % 2 == 0 && framing.hop % 2 == 0) {
    // The highest band is at 3,520 Hz, so half the sample rate gives the same bins at half the cost.
    rate = rate * 0.5;
    framing = {framing.length / 2, framing.hop / 2};
  }
  const Hertz spacing = rate * (1.0 / std::bit_ceil(framing.length));
  return {rate, framing, Scaling::magnitude, make_log_frequency_weights(spacing, 4.0 / framing.length)};
}

PitchBands PitchBands::make_pitch_classes(Framing framing) {
  validate_framing(framing, min_pitch_frame_length);
  return {pitch_sample_rate, framing, Scaling::normalized_power,
          make_pitch_class_weights(std::bit_ceil(framing.length))};
}

Seconds PitchBands::stream_frames(const BlockReader& read_block,
                                  const std::function<void(std::span<const float>)>& on_frame) const {
  Resampler resampler(rate_, rate_ < pitch_sample_rate ? Passband::lower_two_thirds : Passband::full);
  Framer framer(framing_);
  PowerSpectrum spectrum(make_window(WindowFunction::hann, framing_.length), std::bit_ceil(framing_.length));
  Vector input(bank_.input_size());
  Vector bands(bank_.band_count());
  const std::span<float> bins = std::span(input).first(bin_count_);
  const auto feed = [&](std::span<const float> samples) {
    framer.feed(samples, [&](std::span<const float> frame) {
      spectrum.compute(frame, bins);
      if (scaling_ == Scaling::magnitude) compute_square_roots(bins, bins, {});
      bank_.apply(input, bands);
      if (scaling_ == Scaling::normalized_power) normalize_by_maximum(bands);
      on_frame(bands);
    });
  };
  feed(Vector(framing_.length / 2));
  Seconds length;
  while (const std::optional<Samples> block = read_block()) {
    length += block->duration();
    feed(resampler.convert(*block).values);
  }
  if (length == Seconds(0)) throw NoPrediction(Status::too_short, "contains no samples");
  feed(resampler.finish().values);
  feed(Vector(framing_.length - framing_.length / 2));
  return length;
}

Frames PitchBands::compute_frames(const BlockReader& read_block) const {
  constexpr std::size_t max_value_count = 1 << 24;
  Frames result{Matrix(0, bank_.band_count()), hop()};
  stream_frames(read_block, [&](std::span<const float> bands) {
    if (result.values.values().size() >= max_value_count) {
      throw Error("is too long: its frames exceed the limit of 64 MB after {:.0f} minutes; increase the hop",
                  result.hop.value * result.values.rows() / 60);
    }
    result.values.append_row(bands);
  });
  return result;
}

}  // namespace genrekit::audio
