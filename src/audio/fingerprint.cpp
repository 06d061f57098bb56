#include "audio/fingerprint.hpp"

#include <array>
#include <bit>
#include <numeric>

#include "audio/filter_bank.hpp"
#include "audio/framer.hpp"
#include "audio/io/decoder.hpp"
#include "audio/io/resampler.hpp"
#include "audio/spectrum.hpp"
#include "core/features.hpp"

namespace genrekit::audio {
namespace {

using Fingerprint = std::vector<std::uint32_t>;

constexpr Seconds analyzed_duration(30);
constexpr Hertz signature_rate(6000);
/// The large overlap makes the fingerprint insensitive to frame alignment.
constexpr Framing signature_framing{.length = 2048, .hop = 300};
constexpr std::size_t word_bits = 32;
constexpr MelBands signature_band_count{MelScale::htk, word_bits + 1, Hertz(200), Hertz(2000)};
constexpr std::size_t signature_bin_count = 700;  // Covers the highest band.
constexpr std::size_t difference_lag = 4;

constexpr std::size_t words_per_second = 20;
constexpr std::size_t sufficient_overlap = 10 * words_per_second;
constexpr std::size_t segment_length = words_per_second;
/// Limits on the bit error rate, which is 0.5 for unrelated audio.
constexpr double max_bit_error_rate = 0.2;
constexpr double max_segment_bit_error_rate = 0.3;

class Fingerprinter {
 public:
  void feed(Samples samples) {
    while (!samples.values.empty()) {
      framer_.feed(resampler_.convert(samples.take_block()).values,
                   [&](std::span<const float> frame) { add_frame(frame); });
    }
  }

  [[nodiscard]] const Fingerprint& words() const { return words_; }

 private:
  using Levels = std::array<float, pad_to_simd_width(signature_band_count.count)>;

  static const FilterBank& get_filter_bank() {
    static const FilterBank filters(make_mel_filters(signature_band_count, signature_bin_count,
                                                     Hertz(signature_rate.value / signature_framing.length)));
    return filters;
  }

  static const Vector& get_window() {
    static const Vector hann = make_window(WindowFunction::hann, signature_framing.length);
    return hann;
  }

  void add_frame(std::span<const float> frame) {
    constexpr float silence_power =
        1e-9F * signature_framing.length * signature_framing.length / 8;  // About -90 dB.
    constexpr float codec_noise = 1e-5F;                                  // Relative to the frame power.
    spectrum_.compute(frame, std::span(power_).first(signature_bin_count));
    Levels current{};
    get_filter_bank().apply(power_, std::span(current).first(signature_band_count.count));
    const float total = std::accumulate(current.begin(), current.end(), 0.0F);
    compute_logs(current, {.offset = total * codec_noise, .floor = silence_power * codec_noise});
    Levels& previous = history_[frame_count_ % difference_lag];
    if (frame_count_++ >= difference_lag) {
      std::uint32_t word = 0;
      for (std::size_t band = 0; band < word_bits; ++band) {
        word =
            word << 1U | (current[band] - current[band + 1] > previous[band] - previous[band + 1] ? 1U : 0U);
      }
      words_.push_back(total > silence_power ? word : 0);
    }
    previous = current;
  }

  Resampler resampler_{signature_rate, Passband::lower_two_thirds};
  Framer framer_{signature_framing};
  PowerSpectrum spectrum_{get_window(), signature_framing.length};
  Vector power_ = Vector(get_filter_bank().input_size());
  std::array<Levels, difference_lag> history_{};
  std::size_t frame_count_ = 0;
  Fingerprint words_;
};

/// The result is short or empty if the audio is much shorter than `length`.
Fingerprint fingerprint_middle(Decoder& decoder, Seconds length) {
  const Seconds start = std::max((length - analyzed_duration) * 0.5, Seconds(0));
  decoder.skip_to(start);
  Fingerprinter fingerprinter;
  for (Seconds consumed; consumed < analyzed_duration;) {
    const auto block = decoder.read();
    if (!block) break;
    fingerprinter.feed(*block);
    consumed += block->duration();
  }
  return fingerprinter.words();
}

}  // namespace

Fingerprint compute_fingerprint(const Input& input) {
  Decoder decoder(input);
  const std::optional<Seconds> declared_duration = decoder.get_declared_duration();
  if (!declared_duration) return fingerprint_middle(decoder, measure_duration(input));
  Fingerprint words = fingerprint_middle(decoder, *declared_duration);
  if (*declared_duration <= analyzed_duration ||
      words.size() + segment_length >= analyzed_duration.value * words_per_second)
    return words;
  // The declared duration exceeds the actual one.
  Decoder reopened(input);
  return fingerprint_middle(reopened, measure_duration(input));
}

bool is_same_recording(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b,
                       std::ptrdiff_t shift) {
  if (shift < 0) return is_same_recording(b, a, -shift);
  const std::size_t min_overlap =
      std::clamp(std::min(a.size(), b.size()) * 9 / 10, segment_length, sufficient_overlap);
  a = a.subspan(std::min<std::size_t>(shift, a.size()));
  const std::size_t overlap = std::min(a.size(), b.size());
  if (overlap < min_overlap) return false;

  // Songs that share a loop or a chord match only locally. A copy differs only at clicks and dropouts.
  std::size_t allowed_mismatches = overlap / segment_length / 8;
  std::size_t words = 0;
  std::size_t errors = 0;
  for (std::size_t first = 0; first < overlap; first += segment_length) {
    const std::size_t start = std::min(first, overlap - segment_length);
    std::size_t segment_errors = 0;
    for (std::size_t i = start; i < start + segment_length; ++i) {
      if (a[i] == 0 || b[i] == 0) continue;
      segment_errors += std::popcount(a[i] ^ b[i]);
      ++words;
    }
    if (segment_errors > max_segment_bit_error_rate * segment_length * word_bits && allowed_mismatches-- == 0)
      return false;
    errors += segment_errors;
  }
  return 2 * words >= min_overlap && errors <= max_bit_error_rate * words * word_bits;
}

}  // namespace genrekit::audio
