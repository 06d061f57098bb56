// Detects label errors from out-of-fold probabilities, with each genre's mean self-confidence as its
// threshold, as in Northcutt, Jiang and Chuang, "Confident Learning: Estimating Uncertainty in Dataset
// Labels".

#include <algorithm>
#include <map>
#include <ranges>

#include "core/argmax.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "evaluate/audit/checks.hpp"
#include "learn/folds.hpp"

namespace genrekit::evaluate {
namespace {

using learn::Indices;

constexpr std::size_t fold_count = 5;
/// A sample of this size is accurate enough, and bounds the time on large collections.
constexpr std::size_t max_training_songs = 4000;
/// A label is flagged if another genre reaches the first probability, and the label's probability is at most
/// the second value times its genre's self-confidence.
constexpr double min_predicted_probability = 0.6;
constexpr double max_relative_probability = 0.2;
/// Below this self-confidence, predictions for a genre are too unreliable to flag its songs.
constexpr double min_self_confidence = 0.25;

/// Returns shape (rows, classes). A row stays zero if no fold could be fitted for it.
Matrix predict_out_of_fold(const learn::TrainingSet& dataset, const learn::Estimator& estimator,
                           const Context& context) {
  const auto splits = learn::make_grouped_folds(dataset.labels, dataset.groups, fold_count, context.seed);
  Matrix probabilities(dataset.rows.size(), dataset.labels.class_count);
  ProgressCounter progress(context, "Checking labels", splits.size());
  parallel_for(splits.size(), [&](std::size_t fold) {
    auto [train, test] = splits[fold];
    Random(context.seed, fold).shuffle(train);
    train.resize(std::min(train.size(), max_training_songs));
    const Matrix fold_probabilities =
        estimator.fit(dataset.select_rows(train))->predict(learn::select_items(dataset.rows, test));
    for (std::size_t i = 0; i < test.size(); ++i)
      std::ranges::copy(fold_probabilities.row(i), probabilities.row(test[i]).begin());
    progress.advance();
  });
  return probabilities;
}

/// Returns each genre's mean predicted probability over the songs labeled with it.
std::vector<double> compute_self_confidence(const Matrix& probabilities, const learn::Labels& labels) {
  const Indices sizes = labels.count_class_sizes();
  std::vector<double> means(labels.class_count);
  for (std::size_t row = 0; row < probabilities.rows(); ++row) {
    for (const std::size_t genre : labels.row_classes[row])
      means[genre] += probabilities(row, genre) / static_cast<double>(sizes[genre]);
  }
  return means;
}

}  // namespace

Findings check_labels(const std::vector<dataset::Song>& songs, const learn::Rows& rows,
                      const learn::Estimator& estimator, const Context& context) {
  Indices usable = learn::make_index_range(songs.size());
  std::erase_if(usable, [&](std::size_t song) { return !rows[song]; });
  const std::vector<dataset::Song> usable_songs = learn::select_items(songs, usable);
  const dataset::LabelEncoding encoding = dataset::encode_labels(usable_songs);
  const learn::Labels& labels = encoding.labels;
  const std::vector<Indices> independent = select_representatives(usable_songs, labels);
  const auto is_learnable = [](const Indices& indices) { return indices.size() >= min_group_count; };
  if (std::ranges::count_if(independent, is_learnable) < 2) {
    context.reporter.report_warning(std::format(
        "the labels were not checked: that needs two genres with songs by {} artists each", min_group_count));
    return {};
  }
  const Matrix probabilities = predict_out_of_fold(
      {learn::select_items(rows, usable), labels, dataset::group_songs(usable_songs), context.seed, nullptr},
      estimator, context);
  const std::vector<double> self_confidence = compute_self_confidence(probabilities, labels);

  std::multimap<double, Finding> findings_by_odds;
  for (std::size_t row = 0; row < usable_songs.size(); ++row) {
    const std::span<const float> row_probabilities = probabilities.row(row);
    const std::size_t predicted = argmax(row_probabilities);
    const Indices& given = labels.row_classes[row];
    const auto is_unlikely = [&](std::size_t genre) {
      return is_learnable(independent[genre]) && self_confidence[genre] >= min_self_confidence &&
             row_probabilities[genre] <= max_relative_probability * self_confidence[genre];
    };
    if (row_probabilities[predicted] < min_predicted_probability || !std::ranges::all_of(given, is_unlikely))
      continue;
    const std::size_t best_given =
        std::ranges::max(given, {}, [&](std::size_t genre) { return row_probabilities[genre]; });
    findings_by_odds.emplace(
        row_probabilities[best_given] / row_probabilities[predicted],
        Finding{Check::wrong_label,
                std::format("sounds like {} ({:.0f}%), not {} ({:.0f}%)", encoding.genres[predicted],
                            100 * row_probabilities[predicted], encoding.genres[best_given],
                            100 * row_probabilities[best_given]),
                {usable[row]}});
  }
  return findings_by_odds | std::views::values | std::views::as_rvalue | std::ranges::to<Findings>();
}

}  // namespace genrekit::evaluate
