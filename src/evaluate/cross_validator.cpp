#include "evaluate/cross_validator.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/argmax.hpp"
#include "core/random.hpp"

namespace genrekit::evaluate {
namespace {

using learn::Indices;

std::size_t sample_class(const Indices& sizes, Random& random) {
  std::size_t song = random.uniform_index(std::reduce(sizes.begin(), sizes.end()));
  std::size_t label = 0;
  while (label + 1 < sizes.size() && song >= sizes[label]) song -= sizes[label++];
  return label;
}

double compute_parent_accuracy(const learn::Labels& truth, const std::vector<Indices>& predicted) {
  double correct_count = 0;
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    const auto is_sibling = [&](std::size_t label) {
      return truth.parents[label] == truth.parents[predicted[i].front()];
    };
    if (!predicted[i].empty() && std::ranges::any_of(truth.row_classes[i], is_sibling)) ++correct_count;
  }
  return correct_count / static_cast<double>(predicted.size());
}

}  // namespace

CrossValidator::CrossValidator(const std::vector<dataset::Song>& songs, const learn::Labels& labels,
                               std::vector<learn::Split> splits, std::vector<SplitLeak> leaks,
                               const Context& context)
    : songs_(songs),
      splits_(std::move(splits)),
      leaks_(std::move(leaks)),
      context_(context),
      result_indices_(songs.size()) {
  for (const learn::Split& split : splits_) tested_.append_range(split.test);
  std::ranges::sort(tested_);
  for (std::size_t i = 0; i < tested_.size(); ++i) result_indices_[tested_[i]] = i;
  for (SplitLeak& leak : leaks_) leak.song = result_indices_[leak.song];
  truth_ = labels.select_rows(tested_);
  std::map<std::size_t, std::size_t> group_indices;
  for (const std::size_t group : learn::select_items(dataset::group_songs(songs), tested_))
    groups_.push_back(group_indices.emplace(group, group_indices.size()).first->second);
}

Evaluation CrossValidator::initialize_evaluation(const ClassCounter& count_classes) const {
  Evaluation result;
  result.seed = context_.seed;
  result.songs = learn::select_items(songs_, tested_);
  result.labels = truth_;
  result.split_indices.resize(tested_.size());
  result.groups = groups_;
  result.group_count = std::ranges::max(groups_) + 1;
  result.leaks = leaks_;
  MethodResult majority = make_empty_result("commonest genre");
  MethodResult random = make_empty_result("random genre");
  const auto set_prediction = [&](MethodResult& method_result, std::size_t song, std::size_t label) {
    method_result.predictions.probabilities(result_indices_[song], label) = 1;
    method_result.predictions.labels[result_indices_[song]] = {label};
  };
  Random generator(context_.seed, learn::permutation_count);  // A stream that resampling does not use.
  for (std::size_t index = 0; index < splits_.size(); ++index) {
    const Indices counts = count_classes(splits_[index]);
    for (const std::size_t song : splits_[index].test) {
      set_prediction(majority, song, argmax(counts));
      set_prediction(random, song, sample_class(counts, generator));
      result.split_indices[result_indices_[song]] = index;
    }
  }
  result.majority_baseline = add_metrics(std::move(majority));
  result.random_baseline = add_metrics(std::move(random));
  return result;
}

MethodResult CrossValidator::evaluate_method(const MethodSpec& method, const SongFeatures& features) const {
  MethodResult method_result = make_empty_result(method.title);
  method_result.statuses = learn::select_items(features.statuses, tested_);
  ProgressCounter progress(context_, "Testing " + method_result.title, splits_.size());
  for (const auto& [songs, probabilities, curve] : method.predict(splits_, progress)) {
    Reader::expect_at_most("the predicted class count", probabilities.columns(), truth_.class_count);
    for (std::size_t i = 0; i < songs.size(); ++i) {
      std::ranges::copy(probabilities.row(i),
                        method_result.predictions.probabilities.row(result_indices_[songs[i]]).begin());
      method_result.predictions.labels[result_indices_[songs[i]]] =
          method.select_labels(probabilities.row(i));
    }
    method_result.training_curves.push_back(curve);
  }
  if (std::ranges::all_of(method_result.training_curves, &std::vector<learn::EpochLoss>::empty))
    method_result.training_curves.clear();
  return add_metrics(std::move(method_result));
}

MethodResult CrossValidator::make_empty_result(const std::string& title) const {
  MethodResult method_result;
  method_result.name = method_result.title = title;
  method_result.statuses.assign(tested_.size(), Status::ok);
  method_result.predictions = {Matrix(tested_.size(), truth_.class_count),
                               std::vector<Indices>(tested_.size())};
  return method_result;
}

Metrics CrossValidator::compute_metrics(const learn::Predictions& predictions, const Indices& indices) const {
  const learn::Labels truth = truth_.select_rows(indices);
  const learn::Predictions subset{select_rows(predictions.probabilities, indices),
                                  learn::select_items(predictions.labels, indices)};
  return {indices.size(), learn::compute_scores(truth, subset),
          learn::compute_confidence_intervals(truth, subset.labels, learn::select_items(groups_, indices),
                                              context_.seed)};
}

MethodResult CrossValidator::add_metrics(MethodResult method_result) const {
  Indices indices = learn::make_index_range(tested_.size());
  method_result.metrics = compute_metrics(method_result.predictions, indices);
  std::erase_if(indices, [&](std::size_t index) {
    return std::ranges::binary_search(leaks_, index, {}, &SplitLeak::song);
  });
  if (!leaks_.empty() && !indices.empty())
    method_result.without_leaks = compute_metrics(method_result.predictions, indices);
  if (!truth_.parents.empty())
    method_result.parent_accuracy = compute_parent_accuracy(truth_, method_result.predictions.labels);
  return method_result;
}

}  // namespace genrekit::evaluate
