#include "audio/filter_bank.hpp"

#include <algorithm>
#include <cmath>

namespace genrekit::audio {
namespace {

constexpr double slaney_knee_hertz = 1000;
constexpr double slaney_knee_mels = 15;
constexpr double slaney_log_step = 0.06875177742094912;  // log(6.4) / 27

double to_mels(MelScale scale, double hertz) {
  if (scale == MelScale::htk) return 2595 * std::log10(1 + hertz / 700);
  const double ratio = hertz / slaney_knee_hertz;
  return ratio < 1 ? slaney_knee_mels * ratio : slaney_knee_mels + std::log(ratio) / slaney_log_step;
}

double to_hertz(MelScale scale, double mels) {
  if (scale == MelScale::htk) return 700 * (std::pow(10, mels / 2595) - 1);
  if (mels < slaney_knee_mels) return slaney_knee_hertz * mels / slaney_knee_mels;
  return slaney_knee_hertz * std::exp(slaney_log_step * (mels - slaney_knee_mels));
}

}  // namespace

FilterBank::FilterBank(const Matrix& weights) : input_size_(weights.columns() + simd_width) {
  for (std::size_t band = 0; band < weights.rows(); ++band) {
    std::span<const float> row = weights.row(band);
    while (!row.empty() && row.back() == 0) row = row.first(row.size() - 1);
    const auto first = std::ranges::find_if(row, [](float weight) { return weight != 0; });
    filters_.push_back({static_cast<std::size_t>(first - row.begin()), pad_to_simd_width(row.end() - first)});
    weights_.insert(weights_.end(), first, row.end());
    weights_.resize(pad_to_simd_width(weights_.size()));
  }
}

void FilterBank::apply(std::span<const float> bins, std::span<float> bands) const {
  assert(bins.size() >= input_size_);
  apply_filters(bands, filters_, weights_.data(), bins.data());
}

std::vector<Hertz> compute_mel_frequencies(const MelBands& bands) {
  const double low = to_mels(bands.scale, bands.min_frequency.value);
  const double step = (to_mels(bands.scale, bands.max_frequency.value) - low) / (bands.count + 1);
  std::vector<Hertz> frequencies(bands.count + 2);
  for (std::size_t i = 0; i < frequencies.size(); ++i)
    frequencies[i] = Hertz(to_hertz(bands.scale, low + step * i));
  return frequencies;
}

Matrix make_mel_filters(const MelBands& bands, std::size_t bins, Hertz spacing) {
  const std::vector<Hertz> frequencies = compute_mel_frequencies(bands);
  Matrix weights(bands.count, bins);
  for (std::size_t band = 0; band < bands.count; ++band) {
    const double low = frequencies[band].value / spacing.value;
    const double peak = frequencies[band + 1].value / spacing.value;
    const double high = frequencies[band + 2].value / spacing.value;
    const double height = bands.scale == MelScale::slaney ? 2 / ((high - low) * spacing.value) : 1;
    for (auto bin = static_cast<std::size_t>(std::ceil(low)); bin < bins && bin < high; ++bin) {
      weights(band, bin) = height * std::min((bin - low) / (peak - low), (high - bin) / (high - peak));
    }
  }
  return weights;
}

}  // namespace genrekit::audio
