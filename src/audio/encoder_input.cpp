#include "audio/encoder_input.hpp"

#include <cmath>
#include <numbers>

#include "audio/filter_bank.hpp"
#include "audio/framer.hpp"
#include "audio/io/decoder.hpp"
#include "audio/io/resampler.hpp"
#include "audio/mfcc.hpp"
#include "audio/spectrum.hpp"
#include "core/error.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

constexpr Hertz rate(16000);
constexpr Framing framing{.length = 400, .hop = 160};
constexpr std::size_t bins = framing.length / 2 + 1;
constexpr float silent_band_level = -60;  // In decibels; above 16-bit dither.

/// Returns the windowed DFT basis: cosine rows, then sine rows. FFmpeg has no fast FFT of this length, and a
/// matrix product is fast enough.
const Matrix& get_dft_basis() {
  static const Matrix basis = [] {
    const Vector weights = make_window(WindowFunction::hann, framing.length);
    Matrix rows(2 * bins, framing.length);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      for (std::size_t i = 0; i < framing.length; ++i) {
        const double angle = 2 * std::numbers::pi * bin * i / framing.length;
        rows(bin, i) = weights[i] * std::cos(angle);
        rows(bins + bin, i) = weights[i] * std::sin(angle);
      }
    }
    return rows;
  }();
  return basis;
}

/// Splits a stream into excerpts, skips silence, and keeps an evenly spaced subset in bounded memory.
class ExcerptSampler {
 public:
  ExcerptSampler(std::size_t length, std::size_t target_count)
      : length_(length), target_count_(target_count) {}

  void feed(std::span<const float> samples) {
    for (const float sample : samples) {
      if (current_.empty() && !is_audible(sample)) continue;
      current_.push_back(sample);
      if (current_.size() == length_) end_excerpt();
    }
  }

  std::vector<Vector> finish() {
    while (!current_.empty() && !is_audible(current_.back())) current_.pop_back();
    if (excerpts_.empty()) return {current_};
    if (stride_ == 1 && excerpts_.size() < target_count_ && current_.size() >= length_ / 2) {
      // A short final excerpt is extended backward to overlap the previous one.
      current_.insert(current_.begin(), excerpts_.back().begin() + std::ssize(current_),
                      excerpts_.back().end());
      excerpts_.push_back(current_);
    }
    const std::size_t count = std::min(target_count_, excerpts_.size());
    std::vector<Vector> selected;
    selected.reserve(count);
    for (std::size_t i = 0; i < count; ++i)
      selected.push_back(excerpts_[((2 * i + 1) * excerpts_.size() - 1) / (2 * count)]);
    return selected;
  }

 private:
  void end_excerpt() {
    if (excerpt_count_++ % stride_ == 0) excerpts_.push_back(current_);
    current_.clear();
    if (excerpts_.size() < 8 * target_count_) return;
    for (std::size_t i = 1; 2 * i < excerpts_.size(); ++i) excerpts_[i] = std::move(excerpts_[2 * i]);
    excerpts_.resize(excerpts_.size() / 2);
    stride_ *= 2;
  }

  std::size_t length_;
  std::size_t target_count_;
  std::size_t excerpt_count_ = 0;
  std::size_t stride_ = 1;
  Vector current_;
  std::vector<Vector> excerpts_;
};

void require_min_duration(Seconds audible, Seconds total) {
  if (audible == Seconds(0) && total >= min_audible_duration) throw NoPrediction(Status::silent, "is silent");
  if (audible < min_audible_duration - Seconds(0.01)) throw_too_short(audible, min_audible_duration);
}

/// Appends `select_row(cepstrum, levels)` for each audible frame. The full-length DCT is orthonormal, so its
/// transpose recovers the mel levels.
template <class SelectRow>
Frames select_audible_frames(const Input& input, std::size_t band_count, std::size_t columns,
                             std::vector<std::string>& warnings, SelectRow select_row) {
  MfccSettings settings = get_librosa_mfcc_settings();
  settings.bands.count = settings.coefficient_count = band_count;
  const auto [cepstra, hop] = compute_mfcc(input, settings, warnings);
  const Matrix inverse = transpose_matrix(make_dct_basis(0, band_count, band_count).view());

  Matrix selected(0, columns);
  constexpr std::size_t frames_per_batch = 64;
  for (std::size_t first = 0; first < cepstra.rows(); first += frames_per_batch) {
    const auto batch = cepstra.view().slice_rows(first, std::min(frames_per_batch, cepstra.rows() - first));
    Matrix levels(batch.rows, band_count);
    add_product_transposed(levels.view(), 1, batch, inverse.view());
    for (std::size_t row = 0; row < batch.rows; ++row) {
      if (std::ranges::max(levels.row(row)) > silent_band_level)
        selected.append_row(select_row(batch.row(row), levels.row(row)));
    }
  }
  require_min_duration(hop * selected.rows(), hop * cepstra.rows());
  return {std::move(selected), hop};
}

}  // namespace

Frames compute_network_mfcc(const Input& input, std::vector<std::string>& warnings) {
  const MfccSettings defaults = get_librosa_mfcc_settings();
  return select_audible_frames(
      input, defaults.bands.count, defaults.coefficient_count, warnings,
      [&](auto cepstrum, auto /*levels*/) { return cepstrum.first(defaults.coefficient_count); });
}

Frames compute_network_log_mel(const Input& input, std::size_t band_count,
                               std::vector<std::string>& warnings) {
  return select_audible_frames(input, band_count, band_count, warnings,
                               [](auto /*cepstrum*/, auto levels) { return levels; });
}

Matrix compute_whisper_spectrogram(std::span<const float> samples, std::size_t band_count) {
  constexpr std::ptrdiff_t margin = framing.length / 2;
  assert(std::ssize(samples) > margin);
  Vector reflect_padded(samples.rend() - margin - 1, samples.rend() - 1);
  reflect_padded.insert(reflect_padded.end(), samples.begin(), samples.end());
  reflect_padded.insert(reflect_padded.end(), samples.rbegin() + 1, samples.rbegin() + margin + 1);

  const std::size_t frames = samples.size() / framing.hop;
  Matrix transform(frames, 2 * bins);
  add_product_transposed(transform.view(), 1, {reflect_padded.data(), frames, framing.length, framing.hop},
                         get_dft_basis().view());
  const FilterBank bank(
      make_mel_filters({.count = band_count, .min_frequency = Hertz(0), .max_frequency = rate * 0.5}, bins,
                       rate * (1.0 / framing.length)));
  Matrix result(frames, band_count);
  Vector power(bank.input_size());
  for (std::size_t frame = 0; frame < frames; ++frame) {
    for (std::size_t bin = 0; bin < bins; ++bin) {
      power[bin] = transform(frame, bin) * transform(frame, bin) +
                   transform(frame, bins + bin) * transform(frame, bins + bin);
    }
    bank.apply(power, result.row(frame));
  }
  compute_logs(result.values(), {.floor = 1e-10F});
  // Converts to log10, clips at 8 below the maximum, and scales to about [-1, 1].
  constexpr float bel = std::numbers::ln10_v<float>;
  const float floor = std::ranges::max(result.values()) - 8 * bel;
  for (float& value : result.values()) value = (std::max(value, floor) / bel + 4) / 4;
  return result;
}

std::vector<Matrix> compute_whisper_input(const Input& input, ExcerptSettings excerpts,
                                          std::size_t band_count, std::vector<std::string>& warnings) {
  Decoder decoder(input);
  Resampler resampler(rate, Passband::full);
  ExcerptSampler sampler(std::lround(excerpts.length.value * rate.value), excerpts.max_count);
  while (const auto block = decoder.read()) sampler.feed(resampler.convert(*block).values);
  sampler.feed(resampler.finish().values);
  decoder.append_warnings(decoder.position(), warnings);

  const std::vector<Vector> selected = sampler.finish();
  require_min_duration(Samples{selected.front(), rate}.duration(), decoder.position());
  std::vector<Matrix> spectrograms;
  spectrograms.reserve(selected.size());
  for (const Vector& excerpt : selected)
    spectrograms.push_back(compute_whisper_spectrogram(excerpt, band_count));
  return spectrograms;
}

}  // namespace genrekit::audio
