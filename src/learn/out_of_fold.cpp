#include "learn/out_of_fold.hpp"

#include <algorithm>

namespace genrekit::learn {

DistancePredictions predict_with_distances(const Classifier& classifier, const Rows& rows) {
  if (const auto* estimator = classifier.find_estimator<DistanceClassifier>())
    return estimator->predict_with_distances(classifier.transform(rows));
  DistancePredictions result{classifier.predict(rows)};
  result.distances = Matrix(rows.size(), result.probabilities.columns());
  return result;
}

std::optional<OutOfFoldPredictions> find_out_of_fold_predictions(const Classifier& classifier) {
  // The transforms were fitted on the held-out rows too: a supervised one leaks their labels, and one on
  // tokens has selected its columns from them.
  const auto may_leak = [](const FittedTransform& step) {
    return step->is_supervised() || step->input_type() == FeatureType::tokens;
  };
  const auto* estimator = classifier.find_estimator<DistanceClassifier>();
  if (estimator == nullptr || std::ranges::any_of(classifier.transforms(), may_leak)) return {};
  return estimator->out_of_fold_predictions();
}

InnerFolds make_inner_folds(const TrainingSet& training, std::size_t count) {
  const Labels& labels = training.labels;
  std::vector<Split> splits = make_grouped_folds(labels, training.groups, count, training.seed);
  std::size_t testable = 0;
  for (const Split& split : splits) {
    const Indices sizes = labels.select_rows(split.train).count_class_sizes();
    if (std::ranges::count_if(sizes, [](std::size_t size) { return size > 0; }) < 2) continue;
    for (const std::size_t row : split.test) testable += sizes[labels.row_classes[row].front()] > 0 ? 1 : 0;
  }
  if (2 * testable > labels.row_classes.size()) return {std::move(splits), true};
  return {make_grouped_folds(labels, make_index_range(labels.row_classes.size()), count, training.seed),
          false};
}

OutOfFoldPredictions cross_val_predict(const Estimator& estimator, const TrainingSet& training) {
  const InnerFolds folds = make_inner_folds(training, 5);
  const Matrix empty(0, training.labels.class_count);
  OutOfFoldPredictions result{{}, {empty}, folds.is_grouped};
  for (const Split& split : folds.splits) {
    const Matrix probabilities =
        estimator.fit(training.select_rows(split.train))->predict(select_items(training.rows, split.test));
    result.rows.append_range(split.test);
    for (std::size_t i = 0; i < probabilities.rows(); ++i)
      result.predictions.probabilities.append_row(probabilities.row(i));
  }
  // Distances are left at 0 because each fold has a different scale.
  result.predictions.distances = Matrix(result.rows.size(), empty.columns());
  return result;
}

}  // namespace genrekit::learn
