#include "learn/fixtures.hpp"

#include <algorithm>
#include <cmath>

#include "learn/transforms/moments.hpp"

namespace genrekit::learn {

TrainingSet make_training_set(Rows rows, Labels labels) {
  Indices groups = make_index_range(rows.size());
  return {std::move(rows), std::move(labels), std::move(groups), 0};
}

TrainingSet make_training_set(const std::vector<Vector>& rows, const Indices& classes) {
  return make_training_set(make_rows(rows),
                           Labels::make_single_label(std::ranges::max(classes) + 1, classes));
}

Rows make_rows(const std::vector<Vector>& vectors) {
  Rows rows;
  for (const Vector& vector : vectors) rows.push_back(make_row(vector));
  return rows;
}

TrainingSet load_reference_training() {
  return make_training_set(unstack_rows(load_reference("rows")),
                           Labels::make_single_label(3, to_indices(load_reference("classes").values())));
}

Rows load_reference_queries() { return unstack_rows(load_reference("queries")); }

Indices to_indices(std::span<const float> values) { return {values.begin(), values.end()}; }

Matrix make_normal_matrix(std::size_t rows, std::size_t columns, Random& random) {
  Matrix matrix(rows, columns);
  for (float& value : matrix.values()) value = static_cast<float>(random.normal());
  return matrix;
}

Gaussian make_random_gaussian(std::size_t size, Random& random) {
  return {compute_column_means(make_normal_matrix(1, size, random)),
          compute_covariance(make_normal_matrix(5 * size, size, random))};
}

TrainingSet make_separable_training(FeatureType type, std::size_t rows, std::size_t columns,
                                    std::size_t classes) {
  Random random(rows);
  Matrix values = make_normal_matrix(rows, columns, random);
  for (float& value : values.values()) value = std::max(value, 0.0F);
  Indices row_classes(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    row_classes[i] = i % classes;
    values(i, row_classes[i] % columns) += 5;
  }
  Rows features = type == FeatureType::tokens ? to_token_rows(values) : unstack_rows(values);
  if (type == FeatureType::gaussian) {
    for (Row& row : features)
      row = make_row(Gaussian{std::get<Vector>(*row), make_random_gaussian(columns, random).covariance});
  }
  return make_training_set(features, Labels::make_single_label(classes, row_classes));
}

Rows to_token_rows(const Matrix& counts) {
  Rows rows;
  for (std::size_t i = 0; i < counts.rows(); ++i) {
    Tokens tokens;
    for (std::size_t j = 0; j < counts.columns(); ++j) {
      if (counts(i, j) == 0) continue;
      tokens.keys.push_back(j);
      tokens.counts.push_back(counts(i, j));
    }
    rows.push_back(make_row(tokens));
  }
  return rows;
}

std::string serialize_step(const Step& step) {
  Writer writer;
  save_step(writer, step);
  return writer.bytes();
}

std::string describe_step(const Step& step, const DisplayNames& names) {
  std::string text;
  for (const std::string& line : step.describe(names)) text += line + "\n";
  return text;
}

testing::AssertionResult is_near(const Matrix& actual, const Matrix& expected, float tolerance) {
  if (actual.rows() != expected.rows() || actual.columns() != expected.columns()) {
    return testing::AssertionFailure() << "the size is " << actual.rows() << " by " << actual.columns();
  }
  for (std::size_t i = 0; i < actual.values().size(); ++i) {
    if (std::abs(actual.values()[i] - expected.values()[i]) <= tolerance) continue;
    return testing::AssertionFailure()
           << "value " << i << " is " << actual.values()[i] << ", not " << expected.values()[i];
  }
  return testing::AssertionSuccess();
}

}  // namespace genrekit::learn
