// A network with one hidden layer over some columns of `auto`. models/gate.md is its model card.

#include "model/music_detector.hpp"

#include <algorithm>
#include <charconv>

#include "core/argmax.hpp"
#include "core/kernels.hpp"
#include "core/text.hpp"
#include "learn/classifiers/softmax.hpp"
#include "model/bundled.hpp"

namespace genrekit::model {
namespace {

/// Each line of the weights file holds a role, a name and values, separated by tabs.
struct WeightRow {
  std::string name;
  Vector values;
};

struct MusicDetector {
  float uncertain_below = 0;  ///< Thresholds on the probability of music.
  float not_music_below = 0;
  float clip_limit = 0;            ///< In standard deviations.
  Vector biases;                   ///< Of the hidden units.
  std::vector<WeightRow> inputs;   ///< A column's mean and deviation, then its weight in each hidden unit.
  std::vector<WeightRow> outputs;  ///< A bias, then a weight for each hidden unit. Music is first.
};

MusicDetector parse_detector(std::string_view text) {
  MusicDetector detector;
  for (const std::string& row : split(text, '\n')) {
    if (row.empty()) continue;
    const std::vector<std::string> cells = split(row, '\t');
    WeightRow line{cells.at(1), {}};
    for (const std::string& cell : std::span(cells).subspan(2))
      std::from_chars(cell.data(), cell.data() + cell.size(), line.values.emplace_back());
    if (cells[0] == "input") detector.inputs.push_back(line);
    if (cells[0] == "output") detector.outputs.push_back(line);
    if (line.name == "biases") detector.biases = line.values;
    if (line.name == "clip") detector.clip_limit = line.values.at(0);
    if (line.name == "uncertain") detector.uncertain_below = line.values.at(0);
    if (line.name == "not-music") detector.not_music_below = line.values.at(0);
  }
  return detector;
}

MusicDetection classify_row(const MusicDetector& detector, const Vector& inputs) {
  Vector hidden = detector.biases;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::span values(detector.inputs[i].values);
    const float score = (inputs[i] - values[0]) / values[1];
    add_scaled(hidden, std::clamp(score, -detector.clip_limit, detector.clip_limit), values.subspan(2));
  }
  for (float& unit : hidden) unit = std::max(unit, 0.0F);
  Matrix scores(1, detector.outputs.size());
  for (std::size_t i = 0; i < detector.outputs.size(); ++i) {
    const std::span values(detector.outputs[i].values);
    scores(0, i) = values[0] + dot(values.subspan(1), hidden);
  }
  const Matrix probabilities = learn::softmax(std::move(scores));
  const auto class_probabilities = probabilities.row(0);
  if (class_probabilities[0] >= detector.uncertain_below) return {};
  return {class_probabilities[0] < detector.not_music_below ? MusicDetection::Outcome::not_music
                                                            : MusicDetection::Outcome::uncertain,
          detector.outputs[1 + argmax(class_probabilities.subspan(1))].name};
}

}  // namespace

std::vector<MusicDetection> detect_music(const features::FeatureUnion& feature_union,
                                         const learn::Rows& rows) {
  std::vector<MusicDetection> detections(rows.size());
  if (feature_union.modality() != features::Modality::audio ||
      feature_union.feature_type() != FeatureType::vector)
    return detections;
  static const MusicDetector detector = parse_detector(get_bundled_detector_weights());
  // The detector lists its columns in the extractor's order, so one pass usually finds them all.
  const std::vector<std::string>& columns = feature_union.columns();
  learn::Indices indices;
  auto found = columns.begin();
  for (const WeightRow& input : detector.inputs) {
    found = std::find(found, columns.end(), input.name);
    if (found == columns.end()) found = std::ranges::find(columns, input.name);
    if (found == columns.end()) return detections;
    indices.push_back(found - columns.begin());
  }
  for (std::size_t row = 0; row < rows.size(); ++row)
    detections[row] = classify_row(detector, learn::select_items(std::get<Vector>(*rows[row]), indices));
  return detections;
}

}  // namespace genrekit::model
