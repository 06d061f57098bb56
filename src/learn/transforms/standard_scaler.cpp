#include "learn/transforms/standard_scaler.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "learn/transforms/inputs.hpp"
#include "learn/transforms/moments.hpp"

namespace genrekit::learn {
namespace {

class StandardScaler final : public Transform {
 public:
  explicit StandardScaler(Scaling scaling) : scaling_(std::move(scaling)) {}

  [[nodiscard]] Rows apply(const Rows& rows) const override { return unstack_rows(scaling_.apply(rows)); }
  [[nodiscard]] std::vector<std::string> get_output_columns(
      const std::vector<std::string>& input) const override {
    return input;
  }
  [[nodiscard]] std::string_view type() const override { return "standardise"; }
  void save(Writer& writer) const override { scaling_.save(writer); }
  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& /*names*/) const override {
    return {std::format("Standardise {} features, {} of them constant", scaling_.means.size(),
                        std::ranges::count(scaling_.factors, 0.0F))};
  }

 private:
  Scaling scaling_;
};

}  // namespace

Scaling Scaling::fit_standard(const Matrix& rows) {
  constexpr float epsilon = 2e-7F;  // Variation in only the last bit counts as constant.
  Vector means = compute_column_means(rows);
  Vector factors = compute_column_deviations(rows, means);
  for (std::size_t j = 0; j < factors.size(); ++j) {
    factors[j] = factors[j] > epsilon * std::abs(means[j]) ? 1 / factors[j] : 0;
  }
  return {std::move(means), std::move(factors)};
}

Scaling Scaling::load(Reader& reader) {
  Scaling scaling{reader.read<Vector>(), reader.read<Vector>()};
  Reader::expect_equal("the scale factor count", scaling.factors.size(), scaling.means.size());
  return scaling;
}

void Scaling::save(Writer& writer) const {
  writer.write(means);
  writer.write(factors);
}

Matrix Scaling::apply(const Rows& rows) const {
  Matrix values = stack_checked_rows(rows, means.size());
  for (std::size_t i = 0; i < values.rows(); ++i) {
    for (std::size_t j = 0; j < means.size(); ++j) values(i, j) = (values(i, j) - means[j]) * factors[j];
  }
  return values;
}

Transformer make_standard_scaler() {
  return {"standardise", FeatureType::vector, FeatureType::vector, [](const TrainingSet& training) {
            return std::make_shared<const StandardScaler>(Scaling::fit_standard(stack_rows(training.rows)));
          }};
}

FittedTransform load_standard_scaler(Reader& reader) {
  return std::make_shared<const StandardScaler>(Scaling::load(reader));
}

}  // namespace genrekit::learn
