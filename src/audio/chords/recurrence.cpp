#include <algorithm>
#include <cmath>

#include "audio/chords/chroma.hpp"
#include "audio/chords/kernels.hpp"
#include "core/features.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

constexpr std::size_t frames_per_step = 4;
constexpr std::size_t passage_radius = 16;  // In steps: a passage extends 3 s in each direction.
constexpr std::size_t passage_steps = 2 * passage_radius + 1;
constexpr std::size_t max_repeat_count = 4;
constexpr float max_blend_weight = 1.0F / 3;     // Preserves a chord that occurs in only one repeat.
constexpr std::size_t max_section_steps = 1600;  // Per section, within which all pairs are compared.

/// Returns the self-similarity matrix: the cosine similarity of mean-centered chroma for all step pairs.
Matrix compute_self_similarity(MatrixView<const float> chroma) {
  const std::size_t count = chroma.rows / frames_per_step;
  Matrix steps(count, chroma.columns);
  Vector mean(chroma.columns);
  for (std::size_t frame = 0; frame < count * frames_per_step; ++frame) {
    add_scaled(steps.row(frame / frames_per_step), 1, chroma.row(frame));
    add_scaled(mean, 1.0F / count, chroma.row(frame));
  }
  for (std::size_t step = 0; step < count; ++step) {
    const std::span<float> row = steps.row(step);
    add_scaled(row, -1, mean);
    const float scale = 1 / std::sqrt(dot(row, row) + 1e-6F);
    for (float& value : row) value *= scale;
  }
  return multiply_transposed(steps.view(), steps.view());
}

void smooth_section(MatrixView<float> chroma) {
  const Matrix similarity = compute_self_similarity(chroma);
  const std::size_t count = similarity.rows();
  const std::size_t width = frames_per_step * chroma.columns;
  const Matrix original(count, width, {chroma.data, chroma.data + count * width});

  // Passage similarity is a running sum along each diagonal of the self-similarity matrix.
  Vector diagonals(2 * count);
  const auto get_diagonal_sums = [&](std::size_t step) {
    return std::span(diagonals).subspan(count - step, count);
  };
  for (std::size_t step = 0; step < std::min(passage_radius, count); ++step)
    add_scaled(get_diagonal_sums(step), 1, similarity.row(step));
  Vector passages(count);
  Vector repeats(width);
  const auto exclude_neighborhood = [&](std::size_t step) {
    std::fill(passages.data() + step - std::min(step, passage_radius),
              passages.data() + std::min(step + passage_radius + 1, count), 0);
  };
  for (std::size_t step = 0; step < count; ++step) {
    if (step + passage_radius < count)
      add_scaled(get_diagonal_sums(step + passage_radius), 1, similarity.row(step + passage_radius));
    if (step > passage_radius)
      add_scaled(get_diagonal_sums(step - passage_radius - 1), -1, similarity.row(step - passage_radius - 1));
    std::ranges::copy(get_diagonal_sums(step), passages.begin());
    exclude_neighborhood(step);

    std::ranges::fill(repeats, 0);
    float total = 0;
    for (std::size_t repeat = 0; repeat < max_repeat_count; ++repeat) {
      const std::size_t other = find_argmax(passages);
      const float weight = passages[other] / passage_steps * std::max(similarity(step, other), 0.0F);
      add_scaled(repeats, weight, original.row(other));
      total += weight;
      exclude_neighborhood(other);
    }
    if (total <= 0) continue;
    const std::span<float> blend(chroma.data + step * width, width);
    const float blend_weight = std::min(total / (1 + total), max_blend_weight);
    for (float& value : blend) value *= 1 - blend_weight;
    add_scaled(blend, blend_weight / total, repeats);
  }
}

}  // namespace

void smooth_with_recurrence(MatrixView<float> chroma) {
  assert(chroma.stride == chroma.columns);
  const std::size_t sections = chroma.rows / (max_section_steps * frames_per_step) + 1;
  for (std::size_t section = 0; section < sections; ++section) {
    const std::size_t first = chroma.rows * section / sections;
    smooth_section(chroma.slice_rows(first, chroma.rows * (section + 1) / sections - first));
  }
}

}  // namespace genrekit::audio
