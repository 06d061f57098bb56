#include "audio/chords/templates.hpp"

#include <cmath>

#include "audio/chords/chroma.hpp"
#include "core/kernels.hpp"

namespace genrekit::audio {
namespace {

constexpr float no_chord_scale = 0.77F;

std::vector<std::optional<Chord>> make_states() {
  std::vector<std::optional<Chord>> states{std::nullopt};
  const auto add = [&](Quality quality, std::size_t bass) {
    for (std::size_t root = 0; root < 12; ++root) states.emplace_back(Chord{root, quality, bass});
  };
  for (std::size_t quality = 0; quality < qualities.size(); ++quality) add(static_cast<Quality>(quality), 0);
  for (const std::size_t bass : {4, 7}) add(Quality::maj, bass);
  for (const std::size_t bass : {3, 7}) add(Quality::min, bass);
  for (const std::size_t bass : {4, 7, 10}) add(Quality::seventh, bass);
  return states;
}

Matrix make_templates() {
  Matrix templates(0, chroma_columns);
  for (const std::optional<Chord>& chord : get_chord_states()) {
    std::array<float, chroma_columns> row{};
    for (std::size_t note = 0; note < 12; ++note) {
      row[12 + note] = !chord || chord->contains(note) ? 1 : 0;
      row[note] = chord && get_interval(chord->root, note) == chord->bass ? 1 : row[12 + note] / 2;
    }
    const float scale = (chord ? 1 : no_chord_scale) * std::sqrt(chroma_columns / dot(row, row));
    for (float& weight : row) weight *= scale;
    templates.append_row(row);
  }
  return templates;
}

}  // namespace

const std::vector<std::optional<Chord>>& get_chord_states() {
  static const auto states = make_states();
  return states;
}

const Matrix& get_chord_templates() {
  static const Matrix templates = make_templates();
  return templates;
}

}  // namespace genrekit::audio
