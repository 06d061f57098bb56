#include <algorithm>
#include <cmath>

#include "learn/transforms/inputs.hpp"
#include "learn/transforms/vectorize.hpp"

namespace genrekit::learn {
namespace {

class GaussianVectorizer final : public Transform {
 public:
  [[nodiscard]] Rows apply(const Rows& rows) const override {
    constexpr float min_variance = 1e-8F;
    Rows result;
    for (const Row& row : rows) {
      const auto& [mean, covariance] = get_features<Gaussian>(*row);
      Vector values = mean;
      for (std::size_t j = 0; j < mean.size(); ++j) {
        values.push_back(std::log(std::max(covariance(j, j), min_variance)) / 2);
      }
      result.push_back(make_row(std::move(values)));
    }
    return result;
  }

  [[nodiscard]] std::vector<std::string> get_output_columns(
      const std::vector<std::string>& input) const override {
    std::vector<std::string> names;
    for (const char* suffix : {"_mean", "_log_deviation"}) {
      for (const std::string& name : input) names.push_back(name + suffix);
    }
    return names;
  }

  [[nodiscard]] std::string_view type() const override { return "gaussian-vector"; }
  [[nodiscard]] FeatureType input_type() const override { return FeatureType::gaussian; }
  void save(Writer& /*writer*/) const override {}
  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& /*names*/) const override {
    return {"Means and log-deviations of each Gaussian"};
  }
};

}  // namespace

Transformer make_gaussian_vectorizer() {
  return {"means and deviations", FeatureType::gaussian, FeatureType::vector,
          [](const TrainingSet& /*training*/) { return std::make_shared<const GaussianVectorizer>(); }};
}

FittedTransform load_gaussian_vector(Reader& /*reader*/) {
  return std::make_shared<const GaussianVectorizer>();
}

}  // namespace genrekit::learn
