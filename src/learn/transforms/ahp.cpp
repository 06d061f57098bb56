#include "learn/transforms/ahp.hpp"

#include <algorithm>
#include <numeric>

#include "core/argmax.hpp"
#include "core/error.hpp"
#include "learn/transforms/exponential.hpp"
#include "learn/transforms/inputs.hpp"
#include "learn/transforms/moments.hpp"
#include "learn/transforms/standard_scaler.hpp"

namespace genrekit::learn {
namespace {

/// Returns the rows of each non-empty class, with columns shifted to be non-negative for the exponential fit.
std::vector<Matrix> split_by_class(const Matrix& rows, const Labels& labels) {
  Vector minima(rows.columns());
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t j = 0; j < minima.size(); ++j) minima[j] = std::min(minima[j], rows(i, j));
  }
  std::vector<Matrix> samples;
  for (const Indices& members : group_rows_by_class(labels)) {
    if (!members.empty()) samples.push_back(center_rows(select_rows(rows, members), minima));
  }
  return samples;
}

/// Returns, for each column, the number of classes in which it passes the exponential goodness-of-fit test.
Indices count_exponential_classes(const Matrix& rows, const Labels& labels) {
  Indices pass_counts(rows.columns());
  for (const Matrix& sample : split_by_class(rows, labels)) {
    const Matrix columns = transpose_matrix(sample.view());
    for (std::size_t j = 0; j < pass_counts.size(); ++j) {
      if (test_exponential_fit(columns.row(j)).is_exponential()) ++pass_counts[j];
    }
  }
  return pass_counts;
}

struct AhpParameters {
  Scaling scaling;
  std::vector<double> weights;
  Indices exponential_counts;
  Indices kept;  ///< The selected columns, in ascending order.
};

class AhpTransform final : public Transform {
 public:
  explicit AhpTransform(AhpParameters weighting) : parameters_(std::move(weighting)) {}

  [[nodiscard]] Rows apply(const Rows& rows) const override {
    Rows result = unstack_rows(parameters_.scaling.apply(rows));
    for (Row& row : result) row = make_row(select_items(std::get<Vector>(*row), parameters_.kept));
    return result;
  }

  [[nodiscard]] std::vector<std::string> get_output_columns(
      const std::vector<std::string>& input) const override {
    const DisplayNames names{input, {}};
    std::vector<std::string> output(parameters_.kept.size());
    for (std::size_t i = 0; i < output.size(); ++i) output[i] = get_column_name(names, parameters_.kept[i]);
    return output;
  }

  [[nodiscard]] AhpWeights weights() const { return {parameters_.weights, parameters_.kept}; }

  [[nodiscard]] std::string_view type() const override { return "ahp"; }
  [[nodiscard]] bool is_supervised() const override { return true; }

  void save(Writer& writer) const override {
    parameters_.scaling.save(writer);
    writer.write(parameters_.weights);
    writer.write(parameters_.exponential_counts);
    writer.write(parameters_.kept);
  }

  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& names) const override {
    std::vector<std::string> lines{std::format("AHP weights of {} features, {} of them kept",
                                               parameters_.weights.size(), parameters_.kept.size())};
    for (const std::size_t j : argsort_descending(parameters_.weights)) {
      lines.push_back(std::format("  {}: {:.5f}{} (classes where it passes for exponential: {})",
                                  get_column_name(names, j), parameters_.weights[j],
                                  std::ranges::binary_search(parameters_.kept, j) ? "" : ", dropped",
                                  parameters_.exponential_counts[j]));
    }
    return lines;
  }

 private:
  AhpParameters parameters_;
};

FittedTransform fit_ahp(const TrainingSet& training, const AhpSettings& settings) {
  const Matrix rows = stack_rows(training.rows);
  const std::vector<double> weights = compute_ahp_weights(rows, training.labels);
  Indices kept = argsort_descending(weights);
  if (settings.select)
    kept.resize(count_to_reach_fraction(select_items(weights, kept), settings.weight_fraction));
  std::ranges::sort(kept);
  Scaling scaling = Scaling::fit_standard(rows);
  if (settings.apply_weights) {
    // Scaling the weights to a mean of 1 preserves neighbor rankings and keeps inputs well scaled for an MLP.
    const auto fractions = compute_priorities(select_items(weights, kept));
    for (std::size_t i = 0; i < kept.size(); ++i) {
      scaling.factors[kept[i]] *= static_cast<float>(fractions[i] * static_cast<double>(kept.size()));
    }
  }
  return std::make_shared<const AhpTransform>(AhpParameters{
      std::move(scaling), weights, count_exponential_classes(rows, training.labels), std::move(kept)});
}

}  // namespace

std::vector<double> compute_priorities(std::vector<double> scores) {
  const double total = std::accumulate(scores.begin(), scores.end(), 0.0);
  for (double& score : scores) score = total > 0 ? score / total : 1 / static_cast<double>(scores.size());
  return scores;
}

std::vector<double> compute_ahp_weights(const Matrix& rows, const Labels& labels) {
  const std::vector<Matrix> samples = split_by_class(rows, labels);
  std::vector<Vector> means(samples.size());
  std::ranges::transform(samples, means.begin(), compute_column_means);
  std::vector<double> weights(rows.columns());
  std::vector<double> separations(rows.columns());
  for (std::size_t a = 0; a < samples.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      for (std::size_t j = 0; j < separations.size(); ++j)
        separations[j] = 1 - compute_exponential_overlap(means[a][j], means[b][j]);
      const auto pair_size = static_cast<double>(samples[a].rows() + samples[b].rows());
      const auto pair_priorities = compute_priorities(separations);
      for (std::size_t j = 0; j < separations.size(); ++j) weights[j] += pair_size * pair_priorities[j];
    }
  }
  return compute_priorities(weights);
}

Transformer make_ahp(AhpSettings settings) {
  check_fraction("weight_fraction", settings.weight_fraction);
  return {"AHP", FeatureType::vector, FeatureType::vector,
          std::bind(fit_ahp, std::placeholders::_1, settings)};
}

AhpWeights get_ahp_weights(const Transform& step) {
  const auto* fitted = dynamic_cast<const AhpTransform*>(&step);
  return fitted != nullptr ? fitted->weights() : AhpWeights();
}

FittedTransform load_ahp(Reader& reader) {
  AhpParameters fitted{Scaling::load(reader), reader.read<std::vector<double>>(), reader.read<Indices>(),
                       reader.read<Indices>()};
  const std::size_t columns = fitted.scaling.means.size();
  Reader::expect_equal("the AHP weight count", fitted.weights.size(), columns);
  Reader::expect_equal("the exponential test count", fitted.exponential_counts.size(), columns);
  Reader::expect_at_least("the selected column count", fitted.kept.size(), 1);
  Reader::expect(std::ranges::is_sorted(fitted.kept),
                 "the selected columns are unsorted, expected ascending");
  Reader::expect_below("the last selected column", fitted.kept.back(), columns);
  return std::make_shared<const AhpTransform>(std::move(fitted));
}

}  // namespace genrekit::learn
