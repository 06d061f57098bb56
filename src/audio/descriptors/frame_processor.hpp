#pragma once

// Per-frame measurements that depend neither on later frames nor on the maximum level of the stream.

#include "audio/descriptors/descriptors.hpp"

namespace genrekit::audio {

/// Column offsets in a row of measurements. Columns that no descriptor needs may be omitted.
struct FrameLayout {
  struct ColumnRange {
    std::size_t first = 0;
    std::size_t count = 1;

    [[nodiscard]] std::size_t end() const { return first + count; }
  };
  enum ScalarColumn : std::uint8_t {
    audible,
    zero_crossings,
    energy,
    centroid,
    flux,
    roll_off,
    scalar_count
  };

  explicit FrameLayout(const DescriptorSet& descriptors);

  [[nodiscard]] std::size_t size() const { return cepstrum.end(); }

  ColumnRange lpc;
  ColumnRange bands;     ///< Natural logarithms of power.
  ColumnRange cepstrum;  ///< Filled by a later stage.
};

/// Measures the consecutive frames of one stream. `descriptors` must outlive this object.
class FrameProcessor {
 public:
  explicit FrameProcessor(const DescriptorSet& descriptors);

  /// `samples` is one preceding sample followed by the frame.
  void measure_frame(std::span<const float> samples, std::span<float> row);

 private:
  void compute_lpc(std::span<const float> frame, std::span<float> coefficients);
  void measure_spectral_shape(std::span<float> row);
  [[nodiscard]] std::size_t find_roll_off_bin(float sum) const;
  void measure_mel_bands(std::span<const float> samples, std::span<float> bands);
  void compute_spectrum(std::span<const float> frame);

  const DescriptorSet& descriptors_;
  FrameLayout layout_;
  bool needs_shape_;
  std::size_t bin_count_;
  Hertz spacing_;
  Vector window_;
  std::optional<PowerSpectrum> spectrum_;
  std::optional<FilterBank> bank_;
  Vector power_;
  Vector magnitudes_;  ///< Empty before the first frame.
  Vector ones_;
  Vector emphasized_;
  std::vector<double> scratch_;
};

}  // namespace genrekit::audio
