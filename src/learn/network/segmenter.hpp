#pragma once

// Segmentation and augmentation of a song's frames, and conversion of its logits to probabilities.

#include "core/neural.hpp"
#include "core/random.hpp"
#include "learn/classifiers/label_mode.hpp"

namespace genrekit::learn {

/// Extracts fixed-length segments, with each band standardized.
class Segmenter {
 public:
  /// Computes each band's mean and standard deviation from rows of Frames.
  Segmenter(const Rows& rows, std::size_t frames);
  explicit Segmenter(Reader& reader);
  void save(Writer& writer) const;

  [[nodiscard]] std::size_t frames() const { return frames_; }
  [[nodiscard]] std::size_t bands() const { return means_.size(); }

  /// Returns a zero-filled batch of `count` segments.
  [[nodiscard]] neural::Segments allocate_segments(std::size_t count) const;

  /// `position` ranges from 0 (start of the song) to 1 (end). A song shorter than a segment is looped.
  void extract_segment(const Row& song, double position, neural::Segments& target, std::size_t index) const;

  /// Returns enough evenly spaced segments to cover the song, up to `max_count`.
  [[nodiscard]] neural::Segments extract_even_segments(const Row& song, std::size_t max_count) const;

 private:
  std::size_t frames_;
  Vector means_;
  Vector scales_;
};

/// Returns the position of segment `index` among `count` evenly spaced segments.
double get_even_position(std::size_t index, std::size_t count);

/// Interpolates each segment's band means toward those of the next, so that the recording's frequency
/// response is less predictive of the class. Based on Freq-MixStyle (Schmid et al.), which also mixes the
/// deviations.
void apply_mixstyle(neural::Segments& batch, Random& random);

/// Zeroes a range of frames and a range of bands in each segment, as in Park et al., "SpecAugment".
void apply_spec_augment(neural::Segments& batch, Random& random);

/// Interpolates each segment and its target with the next, as in Zhang et al., "mixup".
void apply_mixup(neural::Segments& batch, Matrix& targets, Random& random);

Vector compute_mean_row(MatrixView<const float> rows);

/// Converts a song's mean logits to probabilities. A class of size 0 gets probability 0.
Vector to_probabilities(Vector scores, float temperature, LabelMode label_mode, const Indices& class_sizes);

}  // namespace genrekit::learn
