#include "learn/blend/blend_classifier.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "core/argmax.hpp"
#include "core/kernels.hpp"
#include "core/random.hpp"
#include "learn/blend/blend.hpp"
#include "learn/metrics.hpp"

namespace genrekit::learn {
namespace {

/// Limits the rows of the cubic-cost kernel and of the calibration. The linear model uses every row.
constexpr std::size_t max_landmarks = 4000;

BlendClassifier::Parameters read_parameters(Reader& reader, Landmarks::Kernel kernel) {
  const auto read_discriminant = [&] { return Discriminant{reader.read<Matrix>(), reader.read<Vector>()}; };
  BlendClassifier::Parameters parameters{{read_label_mode(reader)},
                                         Scaling::load(reader),
                                         Landmarks::load(reader, kernel),
                                         read_discriminant(),
                                         read_discriminant()};
  const std::size_t class_count = parameters.linear.biases.size();
  const Landmarks& landmarks = parameters.landmarks;
  Reader::expect_at_least("class_count", class_count, 1);
  Reader::expect_equal("the scaling column count", parameters.scaling.means.size(), landmarks.columns());
  Reader::expect_shape("linear.weights", parameters.linear.weights, class_count, landmarks.columns());
  Reader::expect_shape("kernel.weights", parameters.kernel.weights, class_count, landmarks.rows());
  Reader::expect_equal("the kernel bias count", parameters.kernel.biases.size(), class_count);
  return parameters;
}

}  // namespace

Matrix standardize_and_clip(const Scaling& scaling, const Rows& rows) {
  Matrix inputs = scaling.apply(rows);
  for (float& value : inputs.values())
    value = std::clamp(value, -Landmarks::clip_limit, Landmarks::clip_limit);
  return inputs;
}

Indices select_landmark_rows(const Labels& labels, std::uint64_t seed) {
  Indices rows = make_index_range(labels.row_classes.size());
  if (rows.size() <= max_landmarks) return rows;
  constexpr std::size_t min_rows_per_class = 10;
  Random(seed).shuffle(rows);
  const Indices sizes = labels.count_class_sizes();
  Indices sampled_counts(sizes.size());
  std::vector<double> priority(rows.size());
  for (const std::size_t row : rows) {
    const std::size_t label =
        std::ranges::min(labels.row_classes[row], {}, [&](std::size_t index) { return sizes[index]; });
    priority[row] = ++sampled_counts[label] <= min_rows_per_class
                        ? 0
                        : static_cast<double>(sampled_counts[label]) / sizes[label];
  }
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return priority[row]; });
  rows.resize(max_landmarks);
  return rows;
}

Matrix compute_class_distances(const Matrix& distances, const std::vector<Indices>& members) {
  Matrix result(distances.rows(), members.size());
  for (std::size_t row = 0; row < distances.rows(); ++row) {
    for (std::size_t label = 0; label < members.size(); ++label) {
      std::array<float, 3> nearest{INFINITY, INFINITY, INFINITY};
      for (const std::size_t member : members[label]) {
        float distance = distances(row, member);
        if (distance >= nearest.back()) continue;
        for (float& slot : nearest) {
          if (distance < slot) std::swap(distance, slot);
        }
      }
      const auto finite_count = static_cast<float>(std::ranges::find(nearest, INFINITY) - nearest.begin());
      for (const float distance : nearest)
        result(row, label) += std::isfinite(distance) ? distance / finite_count : 0;
    }
  }
  return result;
}

Matrix BlendClassifier::compute_probabilities(const Matrix& inputs, Matrix distances) const {
  Matrix log_odds = parameters_.linear.decision_function(inputs);
  add_scaled(log_odds.values(), 1,
             parameters_.kernel.decision_function(Landmarks::apply_kernel(std::move(distances))).values());
  return parameters_.link.compute_probabilities(std::move(log_odds));
}

Matrix BlendClassifier::predict(const Rows& rows) const {
  const Matrix inputs = standardize_and_clip(parameters_.scaling, rows);
  return compute_probabilities(inputs, parameters_.landmarks.compute_distances(inputs));
}

DistancePredictions BlendClassifier::predict_with_distances(const Rows& rows) const {
  const Matrix inputs = standardize_and_clip(parameters_.scaling, rows);
  Matrix distances = parameters_.landmarks.compute_distances(inputs);
  Matrix distances_to_classes = parameters_.members.empty()
                                    ? Matrix(rows.size(), parameters_.linear.biases.size())
                                    : compute_class_distances(distances, parameters_.members);
  return {compute_probabilities(inputs, std::move(distances)), std::move(distances_to_classes)};
}

Indices BlendClassifier::get_exemplar_indices(const TrainingSet& training) const {
  return select_landmark_rows(training.labels, training.seed);
}

std::vector<Neighbor> BlendClassifier::find_nearest(const Row& row, std::size_t count) const {
  const Matrix distances =
      parameters_.landmarks.compute_distances(standardize_and_clip(parameters_.scaling, {row}));
  const Matrix similarities = Landmarks::apply_kernel(distances);
  std::vector<Neighbor> neighbors;
  for (const std::size_t landmark : argsort_descending(similarities.row(0))) {
    if (neighbors.size() < count) neighbors.push_back({landmark, std::max(distances(0, landmark), 0.0F)});
  }
  return neighbors;
}

std::string_view BlendClassifier::type() const {
  return parameters_.members.empty() ? "blend" : "laplacian-blend";
}

void BlendClassifier::save(Writer& writer) const {
  writer.write(parameters_.link.label_mode);
  parameters_.scaling.save(writer);
  parameters_.landmarks.save(writer);
  for (const Discriminant* discriminant : {&parameters_.linear, &parameters_.kernel}) {
    writer.write(discriminant->weights);
    writer.write(discriminant->biases);
  }
  if (parameters_.members.empty()) return;
  writer.write(parameters_.link.coupling);
  writer.write(parameters_.link.offset);
  for (const Indices& members : parameters_.members) writer.write(members);
}

std::vector<std::string> BlendClassifier::describe(const DisplayNames& /*names*/) const {
  return {std::format(
      "Calibrated blend of linear discriminants on {} features and kernel discriminants on {} rows",
      parameters_.landmarks.columns(), parameters_.landmarks.rows())};
}

FittedClassifier load_gaussian_blend(Reader& reader) {
  return std::make_shared<const BlendClassifier>(read_parameters(reader, Landmarks::Kernel::gaussian));
}

FittedClassifier load_blend(Reader& reader) {
  BlendClassifier::Parameters parameters = read_parameters(reader, Landmarks::Kernel::laplacian);
  parameters.link.coupling = reader.read<float>();
  parameters.link.offset = reader.read<float>();
  parameters.members.resize(parameters.linear.biases.size());
  for (Indices& members : parameters.members) members = read_classes(reader, parameters.landmarks.rows());
  return std::make_shared<const BlendClassifier>(std::move(parameters));
}

}  // namespace genrekit::learn
