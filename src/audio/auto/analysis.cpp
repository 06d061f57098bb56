#include "audio/auto/analysis.hpp"

#include <cmath>

#include "audio/auto/window.hpp"
#include "core/error.hpp"

namespace genrekit::audio {
namespace {

/// FrameFeatures::power of white noise at -90 dB.
constexpr float silence_power = 1e-9F * auto_framing.length * auto_framing.length * 3 / 16;
/// Shorter silences are kept as musical rests, because they contribute to the rhythm.
constexpr auto max_rest_frames = static_cast<std::size_t>(2 * auto_frame_rate);

void extract_window_features(const AnalysisWindow& window, FeatureWriter& writer) {
  extract_timbre_features(window, writer);
  extract_texture_features(window, writer);
  extract_glide_features(window, writer);
  extract_dynamics_features(window, writer);
  extract_modulation_features(window, writer);
  extract_rhythm_features(window, writer);
  extract_harmony_features(window, writer);
}

}  // namespace

void AutoFeatureExtractor::feed(Samples samples) {
  input_duration_ += samples.duration();
  while (!samples.values.empty()) process_samples(resampler_.convert(samples.take_block()).values);
}

void AutoFeatureExtractor::process_samples(std::span<const float> samples) {
  if (!is_audible_) {
    // Framing starts at the first audible sample, so leading silence does not change the frame alignment.
    const auto first = std::ranges::find_if(samples, is_audible);
    samples = samples.subspan(first - samples.begin());
    is_audible_ = !samples.empty();
  }
  framer_.feed(samples, [&](std::span<const float> frame) { add_frame(analyzer_.analyze_frame(frame)); });
}

void AutoFeatureExtractor::add_frame(const FrameFeatures& frame) {
  const bool is_silent = frame.power < silence_power;
  if (is_silent) {
    if (!frames_.empty() && silent_frames_.size() < max_rest_frames) silent_frames_.push_back(frame);
    return;
  }
  if (silent_frames_.size() == max_rest_frames) silent_frames_.clear();
  frames_.insert(frames_.end(), silent_frames_.begin(), silent_frames_.end());
  silent_frames_.clear();
  frames_.push_back(frame);
  if (frames_.size() >= frames_per_window) {
    accumulate_window();
    frames_.erase(frames_.begin(), frames_.begin() + frames_per_window / 2);
  }
}

void AutoFeatureExtractor::accumulate_window() {
  const AnalysisWindow window{std::span(frames_).first(frames_per_window)};
  FeatureWriter writer;
  extract_window_features(window, writer);
  // The weight attenuates fades and noise, and a global gain change scales all weights equally.
  const double weight = std::pow(window.power, 0.25);
  sums_.resize(writer.values().size());
  for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] += weight * writer.values()[i];
  weight_sum_ += weight;
  ++window_count_;
}

void AutoFeatureExtractor::mark_discontinuity() {
  resampler_.finish();
  framer_.reset();
  frames_.clear();
  silent_frames_.clear();
  is_audible_ = false;
}

Vector AutoFeatureExtractor::finish() {
  process_samples(resampler_.finish().values);
  if (window_count_ == 0) {
    const std::size_t frame_count = frames_.size();
    const Seconds audible(frame_count == 0 ? 0
                                           : ((frame_count - 1) * auto_framing.hop + auto_framing.length) /
                                                 auto_rate.value);
    if (input_duration_ == Seconds(0)) throw NoPrediction(Status::too_short, "contains no samples");
    // Framing drops up to one hop, and rounding slightly more.
    const Seconds threshold = min_audible_duration - Seconds(0.05);
    if (input_duration_ < threshold) {
      throw NoPrediction(Status::too_short, "has a duration of {:.3f} s, and at least {} s are needed",
                         input_duration_.value, min_audible_duration.value);
    }
    if (frame_count == 0) throw NoPrediction(Status::silent, "is silent");
    if (audible < threshold) throw_too_short(audible, min_audible_duration);
    // A clip shorter than a window is looped.
    while (frames_.size() < frames_per_window) frames_.push_back(frames_[frames_.size() - frame_count]);
    accumulate_window();
  }
  Vector features(sums_.size());
  for (std::size_t i = 0; i < features.size(); ++i) features[i] = static_cast<float>(sums_[i] / weight_sum_);
  return features;
}

std::vector<std::string> AutoFeatureExtractor::make_column_names() {
  const std::vector<FrameFeatures> silence(frames_per_window,
                                           FrameAnalyzer().analyze_frame(Vector(auto_framing.length)));
  std::vector<std::string> names;
  FeatureWriter writer(&names);
  extract_window_features(AnalysisWindow(silence), writer);
  return names;
}

}  // namespace genrekit::audio
