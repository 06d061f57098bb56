#include "audio/auto_features.hpp"

#include <cmath>

#include "audio/auto/analysis.hpp"
#include "audio/io/decoder.hpp"

namespace genrekit::audio {
namespace {

constexpr Seconds max_clip_duration(45);
constexpr std::size_t excerpt_count = 6;
constexpr std::size_t min_excerpt_count = 5;  // 30 s of audible audio.
constexpr Seconds excerpt_length(6.1);        // One analysis window.

Vector analyze_full_stream(Decoder& decoder, std::vector<std::string>& warnings) {
  AutoFeatureExtractor analysis;
  while (const auto block = decoder.read()) analysis.feed(*block);
  decoder.append_warnings(decoder.position(), warnings);
  return analysis.finish();
}

/// Returns whether the audio ends near `length`; the duration in a header may be wrong.
bool is_duration_correct(Decoder& decoder, Seconds length) {
  constexpr Seconds tolerance(0.4);
  decoder.skip_to(length - tolerance);
  if (!decoder.read()) return false;
  while (decoder.read()) {
    if (decoder.position() > length + tolerance) return false;
  }
  return true;
}

/// Analyzes one window from the middle of each of `excerpt_count` equal segments. Returns nullopt if `length`
/// is wrong or too many segments are silent.
std::optional<Vector> analyze_excerpts(Decoder& decoder, Seconds length, std::vector<std::string>& warnings) {
  // The duration is rounded to whole seconds, so codec padding rarely moves the excerpts.
  const Seconds segment_duration(std::floor(length.value + 0.25) / excerpt_count);
  AutoFeatureExtractor analysis;
  for (std::size_t index = 0; index < excerpt_count; ++index) {
    const Seconds start = segment_duration * (index + 0.5) - excerpt_length * 0.5;
    const Seconds limit = std::min(start + segment_duration, length - Seconds(1));
    const std::size_t previous_count = analysis.window_count();
    decoder.skip_to(start);
    // Silent frames do not count toward a window, so decoding continues through them.
    while (analysis.window_count() == previous_count && decoder.position() < limit) {
      const auto block = decoder.read();
      if (!block) return std::nullopt;
      analysis.feed(*block);
    }
    analysis.mark_discontinuity();
  }
  if (analysis.window_count() < min_excerpt_count || !is_duration_correct(decoder, length))
    return std::nullopt;
  decoder.append_warnings(decoder.position(), warnings);
  return analysis.finish();
}

}  // namespace

Vector extract_auto_features(const Input& input, Coverage coverage, std::vector<std::string>& warnings) {
  std::optional<Decoder> decoder(input);
  const auto try_excerpts = [&](Seconds length) -> std::optional<Vector> {
    if (length <= max_clip_duration) return std::nullopt;
    auto features = analyze_excerpts(*decoder, length, warnings);
    if (!features) decoder.emplace(input);
    return features;
  };
  const std::optional<Seconds> declared_duration = decoder->get_declared_duration();
  if (coverage == Coverage::excerpts && !(declared_duration && *declared_duration <= max_clip_duration)) {
    if (auto features = try_excerpts(declared_duration.value_or(Seconds(0)))) return *std::move(features);
    if (auto features = try_excerpts(measure_duration(input))) return *std::move(features);
  }
  return analyze_full_stream(*decoder, warnings);
}

const std::vector<std::string>& get_auto_columns() {
  static const std::vector<std::string> names = AutoFeatureExtractor::make_column_names();
  return names;
}

}  // namespace genrekit::audio
