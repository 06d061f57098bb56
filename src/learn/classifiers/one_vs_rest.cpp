#include "learn/classifiers/one_vs_rest.hpp"

#include <format>

#include "core/parallel.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

constexpr std::size_t positive_class = 1;

class OneVsRest final : public Classifier {
 public:
  explicit OneVsRest(std::vector<FittedClassifier> classifiers) : classifiers_(std::move(classifiers)) {}

  [[nodiscard]] Matrix predict(const Rows& rows) const override {
    Matrix probabilities(rows.size(), classifiers_.size());
    for (std::size_t label = 0; label < classifiers_.size(); ++label) {
      const Matrix binary_probabilities = classifiers_[label]->predict(rows);
      Reader::expect_equal("the class count of a binary classifier", binary_probabilities.columns(), 2);
      for (std::size_t i = 0; i < rows.size(); ++i)
        probabilities(i, label) = binary_probabilities(i, positive_class);
    }
    return probabilities;
  }

  [[nodiscard]] std::string_view type() const override { return "one-vs-rest"; }

  void save(Writer& writer) const override {
    writer.write(classifiers_.size());
    for (const auto& classifier : classifiers_) save_step(writer, *classifier);
  }

  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& names) const override {
    std::vector<std::string> lines{
        std::format("A yes-or-no classifier for each of {} classes", classifiers_.size())};
    for (std::size_t label = 0; label < classifiers_.size(); ++label) {
      const std::string name = get_class_name(names, label);
      lines.push_back("  " + name + ":");
      append_indented(lines, classifiers_[label]->describe({names.columns, {"not " + name, name}}));
    }
    return lines;
  }

 private:
  std::vector<FittedClassifier> classifiers_;
};

}  // namespace

Estimator make_one_vs_rest(Estimator estimator) {
  estimator.fit = [fit = estimator.fit](const TrainingSet& training) -> FittedClassifier {
    if (!training.labels.multi_label) return fit(training);
    const auto members = group_rows_by_class(training.labels);
    std::vector<FittedClassifier> classifiers(members.size());
    parallel_for(members.size(), [&](std::size_t label) {
      Indices targets(training.rows.size());
      for (const std::size_t row : members[label]) targets[row] = positive_class;
      classifiers[label] =
          fit({training.rows, Labels::make_single_label(2, targets), training.groups, training.seed});
    });
    return std::make_shared<const OneVsRest>(std::move(classifiers));
  };
  return estimator;
}

FittedClassifier load_one_vs_rest(Reader& reader) {
  std::vector<FittedClassifier> classifiers;
  for (auto count = reader.read<std::size_t>(); count > 0; --count)
    classifiers.push_back(load_classifier(reader));
  return std::make_shared<const OneVsRest>(std::move(classifiers));
}

}  // namespace genrekit::learn
