#include "audio/overview.hpp"

#include "audio/descriptors/stream.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

constexpr std::size_t bands = 72;
constexpr std::size_t max_frame_count = 800;

Matrix downsample_by_two(const Matrix& levels) {
  Matrix result(levels.rows() / 2, bands);
  for (std::size_t i = 0; i < levels.rows(); ++i) add_scaled(result.row(i / 2), 0.5F, levels.row(i));
  return result;
}

}  // namespace

SpectrogramOverview compute_overview(const Input& input) {
  DescriptorSettings settings = get_librosa_descriptor_settings();
  settings.mfcc.bands.count = bands;
  settings.mfcc.dynamic_range.reset();
  const DescriptorSet mel({Descriptor::mel}, settings);
  Matrix levels(0, bands);
  std::size_t pool_size = 1;
  std::size_t pooled_count = 0;
  std::vector<std::string> warnings;
  stream_frames(make_sample_stream(input, warnings), mel,
                [&](std::span<const float> row, FrameActivity /*level*/) {
                  if (pooled_count == 0 && levels.rows() == max_frame_count) {
                    levels = downsample_by_two(levels);
                    pool_size *= 2;
                  }
                  if (pooled_count == 0) levels.append_row(Vector(bands));
                  const std::span<float> mean = levels.row(levels.rows() - 1);
                  ++pooled_count;
                  for (std::size_t band = 0; band < bands; ++band)
                    mean[band] += (row[band] - mean[band]) / static_cast<float>(pooled_count);
                  pooled_count %= pool_size;
                });
  const std::vector<Hertz> frequencies = compute_mel_frequencies(settings.mfcc.bands);
  return {{std::move(levels), mel.hop() * static_cast<double>(pool_size)},
          {frequencies.begin() + 1, frequencies.end() - 1}};
}

}  // namespace genrekit::audio
