#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "audio/kernels.hpp"
#include "core/units.hpp"

namespace genrekit::audio {

/// A sparse linear map from spectrum bins to bands.
class FilterBank {
 public:
  /// `weights` has one row per band and one column per bin.
  explicit FilterBank(const Matrix& weights);

  [[nodiscard]] std::size_t band_count() const { return filters_.size(); }

  /// The number of finite values that `apply` reads: the bins followed by padding.
  [[nodiscard]] std::size_t input_size() const { return input_size_; }

  void apply(std::span<const float> bins, std::span<float> bands) const;

 private:
  std::vector<BinRange> filters_;
  std::vector<float> weights_;
  std::size_t input_size_;
};

/// `slaney` is linear up to 1 kHz, with filters of equal area. `htk` is 2595 log10(1 + f / 700), with
/// filters of equal height.
enum class MelScale : std::uint8_t { slaney, htk };

struct MelBands {
  MelScale scale = MelScale::slaney;
  std::size_t count = 0;
  Hertz min_frequency;
  Hertz max_frequency;
};

/// Returns the `count` + 2 vertex frequencies of the triangular filters. Band i peaks at index i + 1.
std::vector<Hertz> compute_mel_frequencies(const MelBands& bands);

/// Returns triangular filters over `bins` FFT bins that are `spacing` apart.
Matrix make_mel_filters(const MelBands& bands, std::size_t bins, Hertz spacing);

}  // namespace genrekit::audio
