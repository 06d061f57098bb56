#include "learn/blend/discriminant.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/kernels.hpp"
#include "core/parallel.hpp"
#include "learn/blend/cholesky.hpp"
#include "learn/blend/ridge.hpp"

namespace genrekit::learn {
namespace {

/// Returns one-hot targets of shape (classes, rows).
Matrix make_indicators(const Labels& labels) {
  Matrix targets(labels.class_count, labels.row_classes.size());
  for (std::size_t row = 0; row < labels.row_classes.size(); ++row) {
    for (const std::size_t label : labels.row_classes[row]) targets(label, row) = 1;
  }
  return targets;
}

float sum_sizes(const Indices& sizes) {
  return static_cast<float>(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
}

/// Builds class scores over a regression's fitted values, from its residual scatter and the class sizes.
using ScoreMapping = std::function<Discriminant(Matrix residual_scatter, const Indices& sizes)>;

/// Scores each fitted value by its noise-scaled excess over the class's expected fraction of their sum.
Discriminant make_excess_scores(const Matrix& /*residual_scatter*/, const Indices& sizes) {
  Discriminant result{Matrix(sizes.size(), sizes.size()), Vector(sizes.size())};
  const float total = sum_sizes(sizes);
  for (std::size_t label = 0; label < sizes.size(); ++label) {
    const auto size = static_cast<float>(sizes[label]);
    if (size == 0) continue;
    const float scale = 1 / std::sqrt(size + 5);
    std::ranges::fill(result.weights.row(label), -scale * size / total);
    result.weights(label, label) += scale;
  }
  return result;
}

/// Likelihoods are defined up to a common factor, so the mean log-likelihood is subtracted.
Discriminant center_scores(Discriminant scores, const Indices& sizes) {
  const auto present_count = static_cast<float>(sizes.size() - std::ranges::count(sizes, 0U));
  Vector mean_weights(sizes.size());
  const float mean_bias = std::accumulate(scores.biases.begin(), scores.biases.end(), 0.0F) / present_count;
  for (std::size_t label = 0; label < sizes.size(); ++label)
    add_scaled(mean_weights, 1 / present_count, scores.weights.row(label));
  for (std::size_t label = 0; label < sizes.size(); ++label) {
    if (sizes[label] == 0) continue;
    add_scaled(scores.weights.row(label), -1, mean_weights);
    scores.biases[label] -= mean_bias;
  }
  return scores;
}

ScoreMapping make_likelihood_mapping(const RidgeRegression& regression, const Labels& labels) {
  // The mean of a small class is noisy, which inflates its distance to new rows. This factor corrects that.
  const auto inflation = static_cast<float>(labels.row_classes.size() /
                                            (labels.row_classes.size() - regression.degrees_of_freedom));
  return [inflation](Matrix residual_scatter, const Indices& sizes) {
    const float total = sum_sizes(sizes);
    Matrix scaled_identity(sizes.size(), sizes.size());
    for (std::size_t label = 0; label < sizes.size(); ++label) {
      if (sizes[label] > 0) scaled_identity(label, label) = total;
      for (std::size_t other = 0; other < sizes.size() && sizes[label] == 0; ++other)
        residual_scatter(label, other) = residual_scatter(other, label) = 0;  // Only rounding error remains.
    }
    Discriminant result{RidgeInverse(std::move(residual_scatter), 1e-6F * total).solve(scaled_identity),
                        Vector(sizes.size())};
    for (std::size_t label = 0; label < sizes.size(); ++label) {
      if (sizes[label] > 0)
        result.biases[label] = (total * inflation / sizes[label] - result.weights(label, label)) / 2;
    }
    return center_scores(std::move(result), sizes);
  };
}

Scorer make_scorer(const RidgeRegression& regression, const ScoreMapping& map_scores, const Labels& labels,
                   const std::vector<Split>& splits) {
  Scorer result{map_scores(regression.residual_scatter, labels.count_class_sizes()),
                Matrix(labels.row_classes.size(), labels.class_count)};
  result.fitted.weights = multiply_transposed(result.fitted.weights.view(),
                                              transpose_matrix(regression.coefficients.view()).view());
  parallel_for(splits.size(), [&](std::size_t index) {
    const RidgeRegression::Fold& fold = regression.folds[index];
    const Matrix scores =
        map_scores(fold.residual_scatter, labels.select_rows(splits[index].train).count_class_sizes())
            .decision_function(fold.fitted);
    for (std::size_t i = 0; i < scores.rows(); ++i)
      std::ranges::copy(scores.row(i), result.held_out.row(splits[index].test[i]).begin());
  });
  return result;
}

}  // namespace

Matrix Discriminant::decision_function(const Matrix& inputs) const {
  Matrix result = multiply_transposed(inputs.view(), weights.view());
  for (std::size_t row = 0; row < result.rows(); ++row) add_scaled(result.row(row), 1, biases);
  return result;
}

void Discriminant::accumulate_scaled(float factor, const Discriminant& other) {
  if (biases.empty())
    *this = {Matrix(other.weights.rows(), other.weights.columns()), Vector(other.biases.size())};
  add_scaled(weights.values(), factor, other.weights.values());
  add_scaled(biases, factor, other.biases);
}

std::vector<Scorer> fit_linear_scorers(const Matrix& rows, const Labels& labels,
                                       std::span<const float> shrinkages, const std::vector<Split>& splits) {
  Vector ridges;
  for (const float shrinkage : shrinkages)
    ridges.push_back(shrinkage * static_cast<float>(rows.values().size()));
  std::vector<Scorer> scorers;
  for (const RidgeRegression& regression : fit_linear_ridge(rows, make_indicators(labels), ridges, splits))
    scorers.push_back(make_scorer(regression, make_likelihood_mapping(regression, labels), labels, splits));
  return scorers;
}

std::vector<Scorer> fit_kernel_scorers(const Matrix& kernel, const Labels& labels,
                                       std::span<const float> shrinkages, const std::vector<Split>& splits) {
  std::vector<Scorer> scorers;
  for (const float shrinkage : shrinkages) {
    const RidgeRegression regression = fit_kernel_ridge(
        kernel, make_indicators(labels), shrinkage * static_cast<float>(kernel.rows()), splits);
    scorers.push_back(make_scorer(regression, make_likelihood_mapping(regression, labels), labels, splits));
    scorers.push_back(make_scorer(regression, make_excess_scores, labels, splits));
  }
  return scorers;
}

}  // namespace genrekit::learn
