// Compares the optimized spectral kernels with reference implementations.

#include "audio/spectrum.hpp"

#include <cmath>
#include <complex>
#include <numbers>

#include "audio/filter_bank.hpp"
#include "audio/fixtures.hpp"
#include "audio/framer.hpp"

namespace genrekit::audio {
namespace {

TEST(Spectrum, MatchesDirectDft) {
  for (const auto& [length, size] :
       {std::pair<std::size_t, std::size_t>{4, 4}, {13, 16}, {64, 64}, {551, 1024}}) {
    const Vector frame = make_noise(length, size);
    const Vector weights = make_window(WindowFunction::hamming, length);
    Vector power(size / 2 + 1);
    PowerSpectrum(weights, size).compute(frame, power);
    for (std::size_t bin = 0; bin < power.size(); ++bin) {
      std::complex<double> sum;
      for (std::size_t i = 0; i < length; ++i) {
        sum += std::polar(1.0, -2 * std::numbers::pi * bin * i / size) *
               static_cast<double>(frame[i] * weights[i]);
      }
      ASSERT_NEAR(std::sqrt(power[bin]), std::abs(sum), 1e-4) << size << " " << bin;
    }
  }
}

TEST(Spectrum, FramesAreIndependentOfBlockSize) {
  const Vector samples = make_noise(40'000, 1);
  for (const Framing framing : {Framing{100, 30}, Framing{9000, 4000}, Framing{10, 9000}}) {
    for (const std::size_t block : {50, 40'000}) {
      Framer framer(framing);
      std::size_t start = 0;
      for (std::size_t first = 0; first < samples.size(); first += block) {
        framer.feed(std::span(samples).subspan(first, block), [&](std::span<const float> frame) {
          ASSERT_TRUE(std::ranges::equal(frame, std::span(samples).subspan(start, framing.length)));
          start += framing.hop;
        });
      }
      EXPECT_EQ(start / framing.hop, (samples.size() - framing.length) / framing.hop + 1);
    }
  }
}

TEST(Spectrum, FilterBankMatchesDenseProduct) {
  // With this many bands, some lie between two bins.
  const Matrix weights = make_mel_filters({MelScale::htk, 60, Hertz(0), Hertz(4000)}, 65, Hertz(62.5));
  const FilterBank bank(weights);
  const Vector bins = make_noise(bank.input_size(), 2);
  Vector bands(bank.band_count());
  bank.apply(bins, bands);
  for (std::size_t band = 0; band < bands.size(); ++band) {
    double sum = 0;
    for (std::size_t bin = 0; bin < weights.columns(); ++bin) sum += weights(band, bin) * bins[bin];
    EXPECT_NEAR(bands[band], sum, 1e-5);
  }
}

TEST(Kernels, SortColumnsMatchesStdSort) {
  for (const std::size_t rows : {1, 2, 256}) {
    Matrix matrix(rows, 32, make_noise(rows * 32, rows));
    Matrix expected = transpose_matrix(matrix.view());
    for (std::size_t row = 0; row < expected.rows(); ++row) std::ranges::sort(expected.row(row));
    sort_columns(matrix.view());
    EXPECT_EQ(transpose_matrix(matrix.view()), expected);
  }
}

TEST(Kernels, LogsAndRootsMatchScalarReference) {
  const Vector values = make_noise(53, 3);
  const AffineClamp mapping{.scale = 3, .offset = 1, .floor = 0.01F};
  Vector logs = values;
  Vector roots(values.size());
  compute_logs(logs, mapping);
  compute_square_roots(roots, values, mapping);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double mapped = std::max(3.0 * values[i] + 1, 0.01);
    EXPECT_NEAR(logs[i], std::log(mapped), 1e-5);
    EXPECT_NEAR(roots[i], std::sqrt(mapped), 1e-5);
  }
}

TEST(Kernels, MagnitudeSumsMatchScalarReference) {
  const Matrix spectra(4, 64, make_noise(256, 4));
  const auto get_row = [&](std::size_t row) { return &spectra.row(row)[1]; };
  const SpectrumHistory history{get_row(0), get_row(1), get_row(2), get_row(3)};
  for (const int count : {3, 16, 41}) {
    const auto sum = [&](auto term) {
      double total = 0;
      for (int bin = 0; bin < count; ++bin) total += term(bin);
      return total;
    };
    const auto m = [&](int bin) { return history.current[bin]; };
    const auto change = [&](int bin) { return m(bin) - history.previous[bin]; };
    const auto slope = [&](int bin) {
      return m(bin + 1) + history.previous[bin + 1] - m(bin - 1) - history.previous[bin - 1];
    };
    const MagnitudeSums sums = sum_magnitudes(history, count);
    EXPECT_NEAR(sums.magnitudes, sum(m), 1e-4);
    EXPECT_NEAR(sums.squares, sum([&](int bin) { return std::pow(m(bin), 2); }), 1e-4);
    EXPECT_NEAR(sums.fourth_powers, sum([&](int bin) { return std::pow(m(bin), 4); }), 1e-4);
    EXPECT_NEAR(sums.short_lag_products, sum([&](int bin) { return m(bin) * history.short_lag[bin]; }), 1e-4);
    EXPECT_NEAR(sums.long_lag_products, sum([&](int bin) { return m(bin) * history.long_lag[bin]; }), 1e-4);
    EXPECT_NEAR(sums.changes, sum([&](int bin) { return std::pow(change(bin), 2); }), 1e-4);
    EXPECT_NEAR(sums.slopes, sum([&](int bin) { return std::pow(slope(bin), 2); }), 1e-4);
    EXPECT_NEAR(sums.change_slope, sum([&](int bin) { return change(bin) * slope(bin); }), 1e-4);
  }
}

}  // namespace
}  // namespace genrekit::audio
