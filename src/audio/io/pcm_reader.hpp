#pragma once

#include <cstdint>

#include "audio/io/ffmpeg.hpp"
#include "core/input.hpp"

namespace genrekit::audio {

/// Presents samples in memory as FFmpeg frames, without copying. The frames have the size of FFmpeg's WAV
/// packets, so the results equal those for a 32-bit float WAV file of the same samples.
class PcmReader {
 public:
  /// Throws Error unless `pcm` holds a whole number of samples for each channel.
  explicit PcmReader(PcmBuffer pcm);

  /// Returns null at the end. The frame is valid until the next call.
  const AVFrame* read_frame();

  /// Makes the next frame start at `time`.
  void seek(Seconds time);

  [[nodiscard]] Seconds position() const { return to_seconds(offset_); }
  [[nodiscard]] Seconds duration() const { return to_seconds(pcm_.samples.size()); }

 private:
  [[nodiscard]] Seconds to_seconds(std::size_t offset) const;

  PcmBuffer pcm_;
  FfmpegPtr<AVFrame> frame_;
  std::size_t offset_ = 0;  ///< An index into `pcm_.samples`.
};

/// Returns the content hash of a 32-bit float WAV file of these samples. Models store this hash.
std::uint64_t hash_pcm(const PcmBuffer& pcm);

}  // namespace genrekit::audio
