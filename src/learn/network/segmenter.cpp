#include "learn/network/segmenter.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels.hpp"
#include "learn/classifiers/softmax.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

const Matrix& get_frames(const Row& song) { return get_features<Frames>(*song).values; }

struct IndexRange {
  std::size_t first;
  std::size_t count;
};

/// Returns a random range covering up to a fifth of `length`.
IndexRange sample_range(std::size_t length, Random& random) {
  const std::size_t count = random.uniform_index(length / 5 + 1);
  return {random.uniform_index(length - count + 1), count};
}

void blend_with_next(std::span<float> values, const Vector& fractions) {
  const std::size_t size = values.size() / fractions.size();
  for (std::size_t item = 0; item + 1 < fractions.size(); ++item) {
    const std::span<float> current = values.subspan(item * size, size);
    for (float& value : current) value *= 1 - fractions[item];
    add_scaled(current, fractions[item], values.subspan((item + 1) * size, size));
  }
}

}  // namespace

Segmenter::Segmenter(const Rows& rows, std::size_t frames) : frames_(frames) {
  const std::size_t bands = get_frames(rows.front()).columns();
  std::vector<double> sums(bands);
  std::vector<double> squares(bands);
  double count = 0;
  for (const Row& row : rows) {
    const Matrix& values = get_frames(row);
    count += values.rows();
    for (std::size_t frame = 0; frame < values.rows(); ++frame) {
      for (std::size_t band = 0; band < bands; ++band) {
        const double value = values(frame, band);
        sums[band] += value;
        squares[band] += value * value;
      }
    }
  }
  for (std::size_t band = 0; band < bands; ++band) {
    const double mean = sums[band] / count;
    const double variance = squares[band] / count - mean * mean;
    means_.push_back(mean);
    scales_.push_back(variance > 1e-8 ? 1 / std::sqrt(variance) : 1);
  }
}

Segmenter::Segmenter(Reader& reader)
    : frames_(reader.read<std::size_t>()), means_(reader.read<Vector>()), scales_(reader.read<Vector>()) {
  constexpr std::size_t max_frames = 1 << 16;
  Reader::expect_at_least("the segment frame count", frames_, 1);
  Reader::expect_at_most("the segment frame count", frames_, max_frames);
  Reader::expect_at_least("the band count", means_.size(), 1);
  Reader::expect_equal("the scale count", scales_.size(), means_.size());
}

void Segmenter::save(Writer& writer) const {
  writer.write(frames_);
  writer.write(means_);
  writer.write(scales_);
}

neural::Segments Segmenter::allocate_segments(std::size_t count) const {
  return {Matrix(count * frames_, bands()), frames_};
}

void Segmenter::extract_segment(const Row& song, double position, neural::Segments& target,
                                std::size_t index) const {
  const Matrix& values = get_frames(song);
  check_column_count(values.columns(), bands());
  const std::size_t first = std::lround(position * (values.rows() - std::min(frames_, values.rows())));
  for (std::size_t frame = 0; frame < frames_; ++frame) {
    const auto source = values.row((first + frame) % values.rows());
    const auto destination = target.values.row(index * frames_ + frame);
    for (std::size_t band = 0; band < destination.size(); ++band)
      destination[band] = (source[band] - means_[band]) * scales_[band];
  }
}

neural::Segments Segmenter::extract_even_segments(const Row& song, std::size_t max_count) const {
  const std::size_t count = std::min(max_count, (get_frames(song).rows() + frames_ - 1) / frames_);
  neural::Segments segments = allocate_segments(count);
  for (std::size_t index = 0; index < count; ++index)
    extract_segment(song, get_even_position(index, count), segments, index);
  return segments;
}

double get_even_position(std::size_t index, std::size_t count) {
  return count > 1 ? static_cast<double>(index) / (count - 1) : 0.5;
}

void apply_mixstyle(neural::Segments& batch, Random& random) {
  const auto segment = [&](std::size_t index) {
    return batch.values.view().slice_rows(index * batch.frames, batch.frames);
  };
  for (std::size_t index = 0; index + 1 < batch.count(); ++index) {
    Vector change = compute_mean_row(segment(index + 1));
    add_scaled(change, -1, compute_mean_row(segment(index)));
    const float fraction = random.uniform();
    for (std::size_t frame = 0; frame < batch.frames; ++frame)
      add_scaled(segment(index).row(frame), fraction, change);
  }
}

void apply_spec_augment(neural::Segments& batch, Random& random) {
  for (std::size_t segment = 0; segment < batch.count(); ++segment) {
    const MatrixView<float> current = batch.values.view().slice_rows(segment * batch.frames, batch.frames);
    const IndexRange frames = sample_range(current.rows, random);
    const IndexRange bands = sample_range(current.columns, random);
    for (const auto region :
         {current.slice_rows(frames.first, frames.count), current.slice_columns(bands.first, bands.count)}) {
      for (std::size_t row = 0; row < region.rows; ++row) std::ranges::fill(region.row(row), 0.0F);
    }
  }
}

void apply_mixup(neural::Segments& batch, Matrix& targets, Random& random) {
  Vector fractions(batch.count());
  for (float& fraction : fractions) fraction = std::pow(random.uniform(), 2) / 2;
  blend_with_next(batch.values.values(), fractions);
  blend_with_next(targets.values(), fractions);
}

Vector compute_mean_row(MatrixView<const float> rows) {
  Vector mean(rows.columns);
  for (std::size_t row = 0; row < rows.rows; ++row) add_scaled(mean, 1.0F / rows.rows, rows.row(row));
  return mean;
}

Vector to_probabilities(Vector scores, float temperature, LabelMode label_mode, const Indices& class_sizes) {
  for (std::size_t label = 0; label < scores.size(); ++label) {
    scores[label] = class_sizes[label] > 0 ? scores[label] / temperature : negative_infinity;
  }
  if (label_mode == LabelMode::single_label)
    return compute_mean_row(softmax(Matrix(1, scores.size(), scores)).view());
  for (float& score : scores) score = 1 / (1 + std::exp(-score));
  return scores;
}

}  // namespace genrekit::learn
