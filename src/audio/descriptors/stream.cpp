#include "audio/descriptors/stream.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

#include "audio/io/decoder.hpp"
#include "audio/io/resampler.hpp"
#include "core/error.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

constexpr std::size_t frames_per_batch = 64;
constexpr std::size_t max_buffered_values = 9 << 20;  // 36 MB, or 25 minutes of librosa's MFCCs.

/// Calls `on_frame` with each frame, preceded by one sample.
template <class OnFrame>
void for_each_frame(const SampleStream& stream, const MfccSettings& settings, OnFrame on_frame) {
  Resampler resampler(settings.rate, Passband::full);
  Framer framer({settings.framing.length + 1, settings.framing.hop});
  const std::size_t padding = settings.padding == FramePadding::centered ? settings.framing.length / 2 : 0;
  framer.feed(Vector(padding + 1), on_frame);
  bool has_samples = false;
  stream([&](Samples block) {
    has_samples |= !block.values.empty();
    framer.feed(resampler.convert(block).values, on_frame);
  });
  if (!has_samples) throw NoPrediction(Status::too_short, "contains no samples");
  framer.feed(resampler.finish().values, on_frame);
  framer.feed(Vector(padding), on_frame);
}

/// Clips the mel levels and computes the cepstrum. The floor depends on the global maximum, so rows are
/// buffered until the end. If the buffer overflows, the pass only finds the maximum and a second is needed.
class CepstralStage {
 public:
  CepstralStage(const DescriptorSet& descriptors, TemporalFilter& filter)
      : settings_(descriptors.settings().mfcc),
        layout_(descriptors),
        filter_(filter),
        basis_(make_dct_basis(settings_.first_coefficient, layout_.cepstrum.count, layout_.bands.count)),
        floor_known_(!settings_.dynamic_range || layout_.bands.count == 0),
        max_levels_(layout_.bands.count, std::numeric_limits<float>::lowest()) {}

  void add(std::span<const float> row) {
    if (layout_.bands.count == 0) return filter_.add(row);
    if (!floor_known_) {
      const float* bands = &row[layout_.bands.first];
      for (std::size_t i = 0; i < max_levels_.size(); ++i)
        max_levels_[i] = std::max(max_levels_[i], bands[i]);
      overflowed_ = batches_.size() * frames_per_batch * row.size() > max_buffered_values;
      if (overflowed_) return;
    }
    if (batches_.empty() || batches_.back().size() == frames_per_batch * row.size()) {
      if (floor_known_) flush_batches();
      batches_.emplace_back().reserve(frames_per_batch * row.size());
    }
    batches_.back().insert(batches_.back().end(), row.begin(), row.end());
  }

  /// Ends a pass over the input, and returns whether it was the last.
  bool end_pass() {
    floor_known_ = true;
    if (std::exchange(overflowed_, false)) {
      batches_.clear();
      return false;
    }
    flush_batches();
    return true;
  }

 private:
  void flush_batches() {
    const float unit = settings_.unit == LogUnit::decibels ? 10 / std::numbers::ln10_v<float> : 1;
    const std::size_t width = layout_.size();
    for (Vector& batch : batches_) {
      const float floor = std::ranges::max(max_levels_) - settings_.dynamic_range.value_or(0) / unit;
      const MatrixView<float> rows{batch.data(), batch.size() / width, width, width};
      const MatrixView<float> bands = rows.slice_columns(layout_.bands.first, layout_.bands.count);
      for (std::size_t i = 0; i < rows.rows; ++i) {
        for (float& band : bands.row(i)) band = unit * std::max(band, floor);
      }
      add_product_transposed(rows.slice_columns(layout_.cepstrum.first, layout_.cepstrum.count), 1, bands,
                             basis_.view());
      for (std::size_t i = 0; i < rows.rows; ++i) filter_.add(rows.row(i));
    }
    batches_.clear();
  }

  const MfccSettings& settings_;
  FrameLayout layout_;
  TemporalFilter& filter_;
  Matrix basis_;
  bool floor_known_;
  bool overflowed_ = false;
  Vector max_levels_;
  std::vector<Vector> batches_;
};

void stream_with_limit(std::size_t max_frame_count, const SampleStream& stream,
                       const DescriptorSet& descriptors, const FrameSink& sink) {
  TemporalFilter filter(descriptors, sink);
  CepstralStage stage(descriptors, filter);
  Vector row(FrameLayout(descriptors).size());
  do {
    FrameProcessor processor(descriptors);
    std::size_t frame_count = 0;
    for_each_frame(stream, descriptors.settings().mfcc, [&](std::span<const float> samples) {
      if (++frame_count > max_frame_count) {
        throw Error(
            "gives more than {} frames of these features ({:.0f} s); raise the hop, or ask for their "
            "`summary`",
            max_frame_count, descriptors.hop().value * max_frame_count);
      }
      std::ranges::fill(row, 0.0F);
      processor.measure_frame(samples, row);
      stage.add(row);
    });
    if (frame_count == 0) throw NoPrediction(Status::too_short, "is shorter than one frame");
  } while (!stage.end_pass());
  filter.finish();
}

}  // namespace

SampleStream make_sample_stream(Samples samples) {
  return [samples](const auto& on_block) {
    for (Samples rest = samples; !rest.values.empty();) on_block(rest.take_block());
  };
}

SampleStream make_sample_stream(const Input& input, std::vector<std::string>& warnings) {
  return [input, &warnings, initial_count = warnings.size()](const auto& on_block) {
    Decoder decoder(input);
    while (const std::optional<Samples> block = decoder.read()) on_block(*block);
    warnings.resize(initial_count);  // A second pass repeats the same warnings.
    decoder.append_warnings(decoder.position(), warnings);
  };
}

void stream_frames(const SampleStream& stream, const DescriptorSet& descriptors, const FrameSink& sink) {
  stream_with_limit(SIZE_MAX, stream, descriptors, sink);
}

Frames collect_frames(const SampleStream& stream, const DescriptorSet& descriptors,
                      std::size_t max_value_count) {
  Frames frames{Matrix(0, descriptors.get_column_names().size()), descriptors.hop()};
  stream_with_limit(
      max_value_count / frames.values.columns(), stream, descriptors,
      [&](std::span<const float> row, FrameActivity /*level*/) { frames.values.append_row(row); });
  return frames;
}

}  // namespace genrekit::audio
