#include "audio/mfcc.hpp"

#include "audio/descriptors/stream.hpp"

namespace genrekit::audio {

MfccSettings get_librosa_mfcc_settings() {
  return {.rate = Hertz(22050),
          .framing = {.length = 2048, .hop = 512},
          .padding = FramePadding::centered,
          .window = WindowFunction::hann,
          .bands = {.scale = MelScale::slaney,
                    .count = 128,
                    .min_frequency = Hertz(0),
                    .max_frequency = Hertz(11025)},
          .unit = LogUnit::decibels,
          .dynamic_range = 80,
          .first_coefficient = 0,
          .coefficient_count = 13};
}

MfccSettings get_classic_mfcc_settings() {
  return {.rate = Hertz(22050),
          .pre_emphasis = 0.97F,
          .framing = {.length = 551, .hop = 220},
          .padding = FramePadding::none,
          .window = WindowFunction::hamming,
          .bands = {.scale = MelScale::htk,
                    .count = 40,
                    .min_frequency = Hertz(0),
                    .max_frequency = Hertz(11025)},
          .unit = LogUnit::natural,
          .dynamic_range = std::nullopt,
          .first_coefficient = 1,
          .coefficient_count = 12};
}

Frames compute_mfcc(Samples samples, const MfccSettings& settings) {
  return collect_frames(make_sample_stream(samples), DescriptorSet({Descriptor::mfcc}, {settings}));
}

Frames compute_mfcc(const Input& input, const MfccSettings& settings, std::vector<std::string>& warnings) {
  return collect_frames(make_sample_stream(input, warnings), DescriptorSet({Descriptor::mfcc}, {settings}));
}

}  // namespace genrekit::audio
