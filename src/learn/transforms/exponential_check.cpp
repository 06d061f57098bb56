
#include <algorithm>
#include <format>

#include "learn/transforms/exponential.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

struct ColumnTest {
  std::size_t column = 0;
  std::size_t label = 0;
  ChiSquaredTest fit;
};

class ExponentialCheck final : public Transform {
 public:
  explicit ExponentialCheck(std::vector<ColumnTest> tests) : tests_(std::move(tests)) {}

  [[nodiscard]] Rows apply(const Rows& rows) const override { return rows; }
  [[nodiscard]] std::vector<std::string> get_output_columns(
      const std::vector<std::string>& input) const override {
    return input;
  }
  [[nodiscard]] std::string_view type() const override { return "exponential-check"; }
  [[nodiscard]] bool is_supervised() const override { return true; }
  void save(Writer& writer) const override { writer.write(tests_); }

  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& names) const override {
    std::vector<std::string> lines{std::format(
        "Chi-squared tests that a feature is exponential in a class: {} of {} pass at the 5% level",
        std::ranges::count_if(tests_, &ChiSquaredTest::is_exponential, &ColumnTest::fit), tests_.size())};
    for (const ColumnTest& test : tests_) {
      lines.push_back(std::format("  {} in {}: chi-squared {:.2f}, {} degrees of freedom, p {:.3f}, {}",
                                  get_column_name(names, test.column), get_class_name(names, test.label),
                                  test.fit.statistic, test.fit.degrees_of_freedom, test.fit.p_value,
                                  test.fit.is_exponential() ? "passes" : "fails"));
    }
    return lines;
  }

 private:
  std::vector<ColumnTest> tests_;
};

FittedTransform fit_exponential_check(const TrainingSet& training) {
  const Matrix rows = stack_rows(training.rows);
  const std::vector<Indices> members = group_rows_by_class(training.labels);
  std::vector<ColumnTest> tests;
  for (const std::size_t label : find_present_classes(training.labels)) {
    const Matrix columns = transpose_matrix(select_rows(rows, members[label]).view());
    for (std::size_t j = 0; j < columns.rows(); ++j)
      tests.push_back({j, label, test_exponential_fit(columns.row(j))});
  }
  std::ranges::stable_sort(tests, {}, &ColumnTest::column);
  return std::make_shared<const ExponentialCheck>(std::move(tests));
}

}  // namespace

Transformer make_exponential_check() {
  return {"the exponential check", FeatureType::vector, FeatureType::vector, fit_exponential_check};
}

FittedTransform load_exponential_check(Reader& reader) {
  return std::make_shared<const ExponentialCheck>(reader.read<std::vector<ColumnTest>>());
}

}  // namespace genrekit::learn
