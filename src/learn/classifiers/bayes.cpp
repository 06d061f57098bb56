#include "learn/classifiers/bayes.hpp"

#include <cmath>
#include <format>

#include "core/kernels.hpp"
#include "core/parallel.hpp"
#include "learn/classifiers/label_mode.hpp"
#include "learn/classifiers/one_vs_rest.hpp"
#include "learn/classifiers/softmax.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

/// Classes that share a covariance.
struct CovarianceGroup {
  Indices classes;
  Matrix whitening;  ///< Shape (columns, columns).
  Matrix means;      ///< The centered and whitened mean of each of `classes`.
  Vector constants;  ///< Log prior minus half the log determinant.
};

class GaussianBayes final : public Classifier {
 public:
  GaussianBayes(std::size_t class_count, Vector center, std::vector<CovarianceGroup> groups)
      : class_count_(class_count), center_(std::move(center)), groups_(std::move(groups)) {}

  [[nodiscard]] Matrix predict(const Rows& rows) const override {
    const Matrix values = center_rows(stack_checked_rows(rows, center_.size()), center_);
    Matrix scores(rows.size(), class_count_, Vector(rows.size() * class_count_, negative_infinity));
    Vector offset;
    for (const CovarianceGroup& group : groups_) {
      const Matrix whitened = multiply_transposed(values.view(), group.whitening.view());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t k = 0; k < group.classes.size(); ++k) {
          offset.assign(whitened.row(i).begin(), whitened.row(i).end());
          add_scaled(offset, -1, group.means.row(k));
          scores(i, group.classes[k]) = group.constants[k] - dot(offset, offset) / 2;
        }
      }
    }
    return softmax(std::move(scores));
  }

  [[nodiscard]] std::string_view type() const override { return "bayes"; }

  void save(Writer& writer) const override {
    writer.write(class_count_);
    writer.write(center_);
    writer.write(groups_.size());
    for (const CovarianceGroup& group : groups_) {
      writer.write(group.classes);
      writer.write(group.whitening);
      writer.write(group.means);
      writer.write(group.constants);
    }
  }

  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& /*names*/) const override {
    return {groups_.size() == 1
                ? std::format("Linear Gaussian Bayes on {} features, with one covariance", center_.size())
                : std::format("Quadratic Gaussian Bayes on {} features, with {} covariances", center_.size(),
                              groups_.size())};
  }

 private:
  std::size_t class_count_;
  Vector center_;
  std::vector<CovarianceGroup> groups_;
};

enum class CovarianceMode : std::uint8_t { pooled, per_class };

FittedClassifier fit_bayes(const TrainingSet& training, CovarianceMode mode, Shrinkage shrinkage) {
  const Matrix rows = stack_rows(training.rows);
  const Vector center = compute_column_means(rows);
  const ClassResiduals class_residuals = compute_class_residuals(rows, training.labels);

  std::vector<CovarianceGroup> groups;
  Indices pooled_classes;
  for (const std::size_t label : find_present_classes(training.labels)) {
    const Matrix& residuals = class_residuals.residuals[label];
    if (mode == CovarianceMode::per_class && residuals.rows() > 2 && compute_total_variance(residuals) > 0) {
      groups.emplace_back().classes = {label};
    } else {
      pooled_classes.push_back(label);
    }
  }
  if (!pooled_classes.empty()) groups.emplace_back().classes = pooled_classes;

  parallel_for(groups.size(), [&](std::size_t index) {
    CovarianceGroup& group = groups[index];
    Whitening whitening = compute_shrunk_whitening(group.classes == pooled_classes
                                                       ? class_residuals.pool_residuals()
                                                       : class_residuals.residuals[group.classes.front()],
                                                   shrinkage);
    group.whitening = std::move(whitening.factor);
    const Matrix means = center_rows(select_rows(class_residuals.means, group.classes), center);
    group.means = multiply_transposed(means.view(), group.whitening.view());
    for (const std::size_t label : group.classes) {
      const double prior =
          static_cast<double>(class_residuals.residuals[label].rows()) / static_cast<double>(rows.rows());
      group.constants.push_back(static_cast<float>(std::log(prior) - whitening.log_determinant / 2));
    }
  });
  return std::make_shared<const GaussianBayes>(training.labels.class_count, center, std::move(groups));
}

Estimator make_bayes(std::string name, CovarianceMode mode, Shrinkage shrinkage) {
  check_shrinkage(shrinkage);
  return make_one_vs_rest(
      {std::move(name), FeatureType::vector, std::bind(fit_bayes, std::placeholders::_1, mode, shrinkage)});
}

}  // namespace

Estimator make_linear_bayes(BayesSettings settings) {
  return make_bayes("linear Bayes", CovarianceMode::pooled, settings.shrinkage);
}

Estimator make_quadratic_bayes(BayesSettings settings) {
  return make_bayes("quadratic Bayes", CovarianceMode::per_class, settings.shrinkage);
}

FittedClassifier load_bayes(Reader& reader) {
  const std::size_t class_count = read_class_count(reader);
  auto center = reader.read<Vector>();
  std::vector<CovarianceGroup> groups;
  for (auto count = reader.read<std::size_t>(); count > 0; --count) {
    CovarianceGroup group{read_classes(reader, class_count), reader.read<Matrix>(), reader.read<Matrix>(),
                          reader.read<Vector>()};
    Reader::expect_shape("whitening", group.whitening, center.size(), center.size());
    Reader::expect_shape("means", group.means, group.classes.size(), center.size());
    Reader::expect_equal("the constant count", group.constants.size(), group.classes.size());
    groups.push_back(std::move(group));
  }
  return std::make_shared<const GaussianBayes>(class_count, std::move(center), std::move(groups));
}

}  // namespace genrekit::learn
