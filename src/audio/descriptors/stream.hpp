#pragma once

// Computes any number of descriptors in one pass over the audio.

#include "audio/descriptors/temporal_filter.hpp"

namespace genrekit::audio {

/// A restartable stream: each call passes all blocks, from the start, to the callback.
using SampleStream = std::function<void(const std::function<void(Samples)>&)>;

SampleStream make_sample_stream(Samples samples);

/// Recoverable decoding errors are appended to `warnings`, which must outlive the result.
SampleStream make_sample_stream(const Input& input, std::vector<std::string>& warnings);

/// Passes the row of each frame to `sink`, in bounded memory. Throws NoPrediction if there is no full frame.
void stream_frames(const SampleStream& stream, const DescriptorSet& descriptors, const FrameSink& sink);

/// Collects the rows of `stream_frames`. Throws Error as soon as they would exceed `max_value_count` values.
Frames collect_frames(const SampleStream& stream, const DescriptorSet& descriptors,
                      std::size_t max_value_count = SIZE_MAX);

}  // namespace genrekit::audio
