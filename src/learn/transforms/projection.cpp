#include "learn/transforms/projection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/argmax.hpp"
#include "core/error.hpp"
#include "core/kernels.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

struct Axes {
  Vector center;
  Matrix directions;                    ///< Shape (components, columns).
  std::vector<double> variance_ratios;  ///< Each eigenvalue divided by the sum of all.
};

/// Traces of the scatter matrices, divided by the row count.
struct ScatterTraces {
  std::vector<double> per_class;
  double within = 0;
  double between = 0;
  double separability = 0;  ///< The trace of inverse(shrunk within) * between.
};

class Projection : public Transform {
 public:
  explicit Projection(Axes axes) : axes_(std::move(axes)) {}

  [[nodiscard]] Rows apply(const Rows& rows) const override {
    const Matrix values = center_rows(stack_checked_rows(rows, axes_.center.size()), axes_.center);
    return unstack_rows(multiply_transposed(values.view(), axes_.directions.view()));
  }

  [[nodiscard]] std::vector<std::string> get_output_columns(
      const std::vector<std::string>& /*input*/) const override {
    std::vector<std::string> names(axes_.variance_ratios.size());
    for (std::size_t i = 0; i < names.size(); ++i) names[i] = std::format("{}_{}", type(), i + 1);
    return names;
  }

  void save(Writer& writer) const override {
    writer.write(axes_.center);
    writer.write(axes_.directions);
    writer.write(axes_.variance_ratios);
  }

 protected:
  [[nodiscard]] std::vector<std::string> describe_axes(std::string_view method, std::string_view variance,
                                                       const DisplayNames& names) const {
    std::vector<std::string> lines{
        std::format("{} from {} features to {}, holding {:.1f}% of the {}", method, axes_.center.size(),
                    axes_.variance_ratios.size(),
                    100 * std::reduce(axes_.variance_ratios.begin(), axes_.variance_ratios.end()), variance)};
    for (std::size_t i = 0; i < axes_.variance_ratios.size(); ++i) {
      lines.push_back(std::format("  {}_{} ({:.1f}%): {}", type(), i + 1, 100 * axes_.variance_ratios[i],
                                  format_top_loadings(axes_.directions.row(i), names)));
    }
    return lines;
  }

 private:
  static std::string format_top_loadings(std::span<const float> direction, const DisplayNames& names) {
    constexpr std::size_t max_listed_columns = 10;
    std::vector<double> magnitudes(direction.begin(), direction.end());
    for (double& magnitude : magnitudes) magnitude = std::abs(magnitude);
    Indices order = argsort_descending(magnitudes);
    order.resize(std::min(max_listed_columns, order.size()));
    std::string text;
    for (const std::size_t j : order) {
      text += std::format("{}{} {:+.3f}", text.empty() ? "" : ", ", get_column_name(names, j), direction[j]);
    }
    return text;
  }

  Axes axes_;
};

class Pca final : public Projection {
 public:
  using Projection::Projection;
  [[nodiscard]] std::string_view type() const override { return "pca"; }
  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& names) const override {
    return describe_axes("PCA", "variance", names);
  }
};

class Lda final : public Projection {
 public:
  Lda(Axes axes, ScatterTraces traces) : Projection(std::move(axes)), traces_(std::move(traces)) {}

  [[nodiscard]] std::string_view type() const override { return "lda"; }
  [[nodiscard]] bool is_supervised() const override { return true; }

  void save(Writer& writer) const override {
    Projection::save(writer);
    writer.write(traces_.per_class);
    for (const double trace : {traces_.within, traces_.between, traces_.separability}) writer.write(trace);
  }

  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& names) const override {
    auto lines = describe_axes("LDA", "variance between classes", names);
    lines.push_back(
        std::format("  scatter traces: within classes {:.3f}, between {:.3f}, separability {:.3f}",
                    traces_.within, traces_.between, traces_.separability));
    for (std::size_t label = 0; label < traces_.per_class.size(); ++label) {
      lines.push_back(
          std::format("    within {}: {:.3f}", get_class_name(names, label), traces_.per_class[label]));
    }
    return lines;
  }

 private:
  ScatterTraces traces_;
};

/// Returns the covariance eigenpairs of centered rows up to the rank, or one zero axis if the rank is 0.
Eigenpairs compute_principal_axes(const Matrix& residuals) {
  constexpr double rank_tolerance = 1e-6;
  // With fewer rows than columns, the Gram matrix is smaller and has the same nonzero eigenvalues.
  const bool is_wide = residuals.columns() > residuals.rows();
  const Matrix columns = is_wide ? transpose_matrix(residuals.view()) : Matrix();
  Eigenpairs pairs = compute_eigenpairs(compute_covariance(is_wide ? columns : residuals));
  const double max_eigenvalue = pairs.values.front();
  if (max_eigenvalue <= 0) return {{0}, Matrix(1, residuals.columns())};
  std::erase_if(pairs.values, [&](double value) { return value < rank_tolerance * max_eigenvalue; });
  pairs.vectors = select_rows(pairs.vectors, make_index_range(pairs.values.size()));
  if (!is_wide) return pairs;

  pairs.vectors = multiply_transposed(pairs.vectors.view(), columns.view());
  for (std::size_t i = 0; i < pairs.values.size(); ++i) {
    const double sum_of_squares = pairs.values[i] * static_cast<double>(residuals.columns());
    for (float& value : pairs.vectors.row(i)) value /= static_cast<float>(std::sqrt(sum_of_squares));
    pairs.values[i] = sum_of_squares / static_cast<double>(residuals.rows());
  }
  return pairs;
}

/// Returns the first `count` axes, with signs chosen so that the largest absolute loading is positive.
Axes select_leading_axes(Vector center, const Eigenpairs& pairs, std::size_t count) {
  const Indices indices = make_index_range(std::min(count, pairs.values.size()));
  Axes axes{std::move(center), select_rows(pairs.vectors, indices), select_items(pairs.values, indices)};
  const double total = std::reduce(pairs.values.begin(), pairs.values.end());
  for (const std::size_t i : indices) {
    if (total > 0) axes.variance_ratios[i] /= total;
    const auto direction = axes.directions.row(i);
    if (std::ranges::max(direction, {}, [](float value) { return std::abs(value); }) > 0) continue;
    for (float& value : direction) value = -value;
  }
  return axes;
}

FittedTransform fit_pca(const TrainingSet& training, const PcaSettings& settings) {
  const Matrix rows = stack_rows(training.rows);
  const Vector center = compute_column_means(rows);
  const Eigenpairs pairs = compute_principal_axes(center_rows(rows, center));
  const std::size_t count = settings.components > 0
                                ? settings.components
                                : count_to_reach_fraction(pairs.values, settings.variance);
  return std::make_shared<const Pca>(select_leading_axes(center, pairs, count));
}

FittedTransform fit_lda(const TrainingSet& training, const LdaSettings& settings) {
  const ClassResiduals class_residuals = compute_class_residuals(stack_rows(training.rows), training.labels);
  const Matrix pooled = class_residuals.pool_residuals();
  const std::size_t class_count = class_residuals.means.rows();
  const auto prior = [&](std::size_t label) {
    return static_cast<float>(class_residuals.residuals[label].rows()) / static_cast<float>(pooled.rows());
  };
  Vector center(pooled.columns());
  for (std::size_t label = 0; label < class_count; ++label)
    add_scaled(center, prior(label), class_residuals.means.row(label));

  // The offsets are scaled so that their covariance is the between-class scatter.
  Matrix offsets = center_rows(class_residuals.means, center);
  for (std::size_t label = 0; label < class_count; ++label) {
    for (float& value : offsets.row(label))
      value *= std::sqrt(prior(label) * static_cast<float>(class_count));
  }

  // After whitening the within-class scatter, LDA is the PCA of the class means.
  const Matrix factor = compute_shrunk_whitening(pooled, settings.shrinkage).factor;
  const Matrix whitened = multiply_transposed(offsets.view(), factor.view());
  Eigenpairs pairs = compute_principal_axes(whitened);
  pairs.vectors = multiply_transposed(pairs.vectors.view(), transpose_matrix(factor.view()).view());

  ScatterTraces traces{
      {}, compute_total_variance(pooled), compute_total_variance(offsets), compute_total_variance(whitened)};
  for (const Matrix& residuals : class_residuals.residuals)
    traces.per_class.push_back(compute_total_variance(residuals));
  const std::size_t max_components =
      std::max<std::size_t>(find_present_classes(training.labels).size(), 2) - 1;
  const std::size_t count =
      settings.components > 0 ? std::min(settings.components, max_components) : max_components;
  return std::make_shared<const Lda>(select_leading_axes(center, pairs, count), std::move(traces));
}

Axes load_axes(Reader& reader) {
  Axes axes{reader.read<Vector>(), reader.read<Matrix>(), reader.read<std::vector<double>>()};
  Reader::expect_shape("directions", axes.directions, axes.variance_ratios.size(), axes.center.size());
  return axes;
}

}  // namespace

Transformer make_pca(PcaSettings settings) {
  check_fraction("variance", settings.variance);
  return {"PCA", FeatureType::vector, FeatureType::vector,
          std::bind(fit_pca, std::placeholders::_1, settings)};
}

Transformer make_lda(LdaSettings settings) {
  check_shrinkage(settings.shrinkage);
  return {"LDA", FeatureType::vector, FeatureType::vector,
          std::bind(fit_lda, std::placeholders::_1, settings)};
}

FittedTransform load_pca(Reader& reader) { return std::make_shared<const Pca>(load_axes(reader)); }

FittedTransform load_lda(Reader& reader) {
  Axes axes = load_axes(reader);
  ScatterTraces traces{reader.read<std::vector<double>>(), reader.read<double>(), reader.read<double>(),
                       reader.read<double>()};
  return std::make_shared<const Lda>(std::move(axes), std::move(traces));
}

}  // namespace genrekit::learn
