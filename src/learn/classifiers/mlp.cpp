#include "learn/classifiers/mlp.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/kernels.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "learn/classifiers/label_mode.hpp"
#include "learn/classifiers/lbfgs.hpp"
#include "learn/classifiers/one_vs_rest.hpp"
#include "learn/classifiers/softmax.hpp"
#include "learn/transforms/inputs.hpp"

// The layers are narrow, so activations have shape (units, rows) and the inner loops run over rows. Each
// layer's input ends with a constant 1, whose weight is the bias.

namespace genrekit::learn {
namespace {

struct MlpLayout {
  std::size_t inputs;
  std::size_t hidden;
  std::size_t outputs;

  [[nodiscard]] std::size_t weight_count() const { return hidden * (inputs + 1) + outputs * (hidden + 1); }

  template <class Number>
  [[nodiscard]] MatrixView<Number> first_layer(Number* weights) const {
    return {weights, hidden, inputs + 1, inputs + 1};
  }
  template <class Number>
  [[nodiscard]] MatrixView<Number> second_layer(Number* weights) const {
    return {weights + hidden * (inputs + 1), outputs, hidden + 1, hidden + 1};
  }
};

Matrix append_bias_column(const Matrix& rows) {
  Matrix result(rows.rows(), rows.columns() + 1, Vector(rows.rows() * (rows.columns() + 1), 1));
  for (std::size_t i = 0; i < rows.rows(); ++i) std::ranges::copy(rows.row(i), result.row(i).begin());
  return result;
}

/// Returns shape (hidden units + 1, rows); the last unit is the constant.
Matrix compute_hidden_activations(MatrixView<const float> first_layer, const Matrix& inputs) {
  constexpr float saturation_limit = 30;
  Matrix hidden(first_layer.rows + 1, inputs.rows());
  add_product_transposed(hidden.view().slice_rows(0, first_layer.rows), 2, first_layer, inputs.view());
  for (float& value : hidden.values()) value = std::min(std::max(value, -saturation_limit), saturation_limit);
  exponentiate(hidden.values());
  for (float& value : hidden.values()) value = 1 - 2 / (value + 1);
  std::ranges::fill(hidden.row(first_layer.rows), 1);
  return hidden;
}

/// A slice of the training rows, processed as one task in each iteration.
struct Batch {
  Matrix inputs;  ///< Shape (rows, inputs).
  Matrix transposed_inputs;
  Indices targets;  ///< The target output index of each row.
};

/// Returns the cross-entropy, and overwrites `scores`, of shape (outputs, rows), with its gradient.
double compute_cross_entropy(Matrix& scores, const Indices& targets) {
  constexpr float min_logit = -40;  // Avoids subnormal numbers, which are slow.
  const std::size_t rows = scores.columns();
  Vector max_scores(rows, negative_infinity);
  for (std::size_t k = 0; k < scores.rows(); ++k) {
    for (std::size_t i = 0; i < rows; ++i) max_scores[i] = std::max(max_scores[i], scores(k, i));
  }
  double loss = 0;
  for (std::size_t i = 0; i < rows; ++i) loss += max_scores[i] - scores(targets[i], i);
  Vector totals(rows);
  for (std::size_t k = 0; k < scores.rows(); ++k) {
    for (std::size_t i = 0; i < rows; ++i) scores(k, i) = std::max(scores(k, i) - max_scores[i], min_logit);
    exponentiate(scores.row(k));
    add_scaled(totals, 1, scores.row(k));
  }
  for (std::size_t k = 0; k < scores.rows(); ++k) {
    for (std::size_t i = 0; i < rows; ++i) scores(k, i) /= totals[i];
  }
  for (std::size_t i = 0; i < rows; ++i) {
    loss += std::log(totals[i]);
    --scores(targets[i], i);
  }
  return loss;
}

/// Returns the batch's cross-entropy, and accumulates its gradient into `gradient`.
double backpropagate(const MlpLayout& layout, const Vector& weights, const Batch& batch, Vector& gradient) {
  const auto second = layout.second_layer(weights.data());
  const Matrix hidden = compute_hidden_activations(layout.first_layer(weights.data()), batch.inputs);
  Matrix output_deltas(layout.outputs, hidden.columns());
  for (std::size_t k = 0; k < layout.outputs; ++k) {
    for (std::size_t h = 0; h < hidden.rows(); ++h)
      add_scaled(output_deltas.row(k), second.row(k)[h], hidden.row(h));
  }
  const double loss = compute_cross_entropy(output_deltas, batch.targets);
  add_product_transposed(layout.second_layer(gradient.data()), 1, output_deltas.view(), hidden.view());

  Matrix hidden_deltas(layout.hidden, hidden.columns());
  for (std::size_t h = 0; h < layout.hidden; ++h) {
    for (std::size_t k = 0; k < layout.outputs; ++k)
      add_scaled(hidden_deltas.row(h), second.row(k)[h], output_deltas.row(k));
    for (std::size_t i = 0; i < hidden_deltas.columns(); ++i)
      hidden_deltas(h, i) *= 1 - hidden(h, i) * hidden(h, i);
  }
  add_product_transposed(layout.first_layer(gradient.data()), 1, hidden_deltas.view(),
                         batch.transposed_inputs.view());
  return loss;
}

class MlpClassifier final : public Classifier {
 public:
  MlpClassifier(std::size_t class_count, Indices classes, MlpLayout layout, Vector weights)
      : class_count_(class_count),
        classes_(std::move(classes)),
        layout_(layout),
        weights_(std::move(weights)) {}

  [[nodiscard]] Matrix predict(const Rows& rows) const override {
    Matrix scores(rows.size(), class_count_, Vector(rows.size() * class_count_, negative_infinity));
    if (rows.empty()) return scores;
    const Matrix by_unit = compute_hidden_activations(
        layout_.first_layer(weights_.data()), append_bias_column(stack_checked_rows(rows, layout_.inputs)));
    const Matrix hidden = transpose_matrix(by_unit.view());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t k = 0; k < classes_.size(); ++k) {
        scores(i, classes_[k]) = dot(hidden.row(i), layout_.second_layer(weights_.data()).row(k));
      }
    }
    return softmax(std::move(scores));
  }

  [[nodiscard]] std::string_view type() const override { return "small-net"; }

  void save(Writer& writer) const override {
    writer.write(class_count_);
    writer.write(classes_);
    writer.write(layout_);
    writer.write(weights_);
  }

  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& /*names*/) const override {
    return {std::format("A neural net with {} inputs, {} hidden units and {} outputs", layout_.inputs,
                        layout_.hidden, layout_.outputs)};
  }

 private:
  std::size_t class_count_;
  Indices classes_;  ///< The class of each output.
  MlpLayout layout_;
  Vector weights_;
};

std::vector<Batch> make_batches(const TrainingSet& training, const Indices& classes) {
  constexpr std::size_t rows_per_batch = 1024;
  std::vector<Batch> batches((training.rows.size() + rows_per_batch - 1) / rows_per_batch);
  parallel_ranges(training.rows.size(), rows_per_batch, [&](std::size_t first, std::size_t count) {
    Batch& batch = batches[first / rows_per_batch];
    Rows rows;
    for (std::size_t i = first; i < first + count; ++i) {
      rows.push_back(training.rows[i]);
      batch.targets.push_back(std::ranges::find(classes, training.labels.row_classes[i].front()) -
                              classes.begin());
    }
    batch.inputs = append_bias_column(stack_rows(rows));
    batch.transposed_inputs = transpose_matrix(batch.inputs.view());
  });
  return batches;
}

FittedClassifier fit_mlp(const TrainingSet& training, const MlpSettings& settings) {
  const Indices classes = find_present_classes(training.labels);
  const std::vector<Batch> batches = make_batches(training, classes);
  const MlpLayout layout{batches.front().inputs.columns() - 1, settings.hidden_units, classes.size()};

  // Glorot uniform initialization. Biases start at 0 and are not regularized.
  Random random(training.seed);
  Vector initial_weights(layout.weight_count());
  Vector penalties(initial_weights.size());
  for (const auto layer :
       {layout.first_layer(initial_weights.data()), layout.second_layer(initial_weights.data())}) {
    const double bound = std::sqrt(6 / static_cast<double>(layer.rows + layer.columns));
    for (std::size_t unit = 0; unit < layer.rows; ++unit) {
      for (float& weight : layer.row(unit).first(layer.columns - 1)) {
        weight = static_cast<float>(bound * (2 * random.uniform() - 1));
        penalties[&weight - initial_weights.data()] = static_cast<float>(settings.penalty);
      }
    }
  }

  std::vector<Vector> gradients(batches.size());
  std::vector<double> losses(batches.size());
  const auto objective = [&](const Vector& weights, Vector& gradient) {
    parallel_for(batches.size(), [&](std::size_t b) {
      gradients[b].assign(weights.size(), 0);
      losses[b] = backpropagate(layout, weights, batches[b], gradients[b]);
    });
    std::ranges::transform(weights, penalties, gradient.begin(), std::multiplies());
    double loss = dot(weights, gradient) / 2;
    for (std::size_t b = 0; b < batches.size(); ++b) {
      loss += losses[b];
      add_scaled(gradient, 1, gradients[b]);
    }
    return loss;
  };
  return std::make_shared<const MlpClassifier>(
      training.labels.class_count, classes, layout,
      minimize_lbfgs(objective, std::move(initial_weights), settings.max_iterations));
}

}  // namespace

Estimator make_mlp(MlpSettings settings) {
  constexpr std::size_t max_units = 4096;
  if (settings.hidden_units == 0 || settings.hidden_units > max_units) {
    throw UsageError("hidden_units must be from 1 to {}, not {}", max_units, settings.hidden_units);
  }
  if (!(settings.penalty >= 0))
    throw UsageError("penalty must be at least 0, not {}", format_number(settings.penalty));
  return make_one_vs_rest(
      {"the small net", FeatureType::vector, std::bind(fit_mlp, std::placeholders::_1, settings)});
}

FittedClassifier load_mlp(Reader& reader) {
  const std::size_t class_count = read_class_count(reader);
  Indices classes = read_classes(reader, class_count);
  const auto layout = reader.read<MlpLayout>();
  auto weights = reader.read<Vector>();
  Reader::expect_below("the largest layer size", std::max(layout.inputs, layout.hidden), weights.size());
  Reader::expect_equal("the output count", layout.outputs, classes.size());
  Reader::expect_equal("the weight count", weights.size(), layout.weight_count());
  return std::make_shared<const MlpClassifier>(class_count, std::move(classes), layout, std::move(weights));
}

}  // namespace genrekit::learn
