#pragma once

#include <string>
#include <vector>

#include "audio/auto/frame_features.hpp"
#include "audio/io/resampler.hpp"
#include "core/features.hpp"

namespace genrekit::audio {

/// Computes the `auto` features of a stream in constant memory, as a weighted mean over overlapping windows.
class AutoFeatureExtractor {
 public:
  /// Accepts blocks of any size and sample rate.
  void feed(Samples samples);

  /// Marks a discontinuity between the previous samples and the next.
  void mark_discontinuity();

  /// The completed window count. The first needs 6 s of audible audio, and each further one 3 s.
  [[nodiscard]] std::size_t window_count() const { return window_count_; }

  /// Ends the stream. Throws NoPrediction if it was silent or too short.
  Vector finish();

  static std::vector<std::string> make_column_names();

 private:
  void process_samples(std::span<const float> samples);
  void add_frame(const FrameFeatures& frame);
  void accumulate_window();

  Resampler resampler_{auto_rate, Passband::lower_two_thirds};
  Framer framer_{auto_framing};
  FrameAnalyzer analyzer_;
  std::vector<FrameFeatures> frames_;  ///< The incomplete window.
  std::vector<FrameFeatures>
      silent_frames_;        ///< Silent frames, appended to the window only if sound resumes soon.
  bool is_audible_ = false;  ///< Whether an audible sample followed the last discontinuity.
  Seconds input_duration_;
  std::vector<double> sums_;
  double weight_sum_ = 0;
  std::size_t window_count_ = 0;
};

}  // namespace genrekit::audio
