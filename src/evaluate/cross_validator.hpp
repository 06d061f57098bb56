#pragma once

#include "evaluate/fold_predictions.hpp"
#include "evaluate/results.hpp"

namespace genrekit::evaluate {

/// Each song's features (null if extraction failed) and status.
struct SongFeatures {
  learn::Rows rows;
  std::vector<Status> statuses;
};

/// Runs classifiers on a fixed set of splits and scores their predictions.
class CrossValidator {
 public:
  /// `leaks` index into `songs`, which must outlive this object.
  CrossValidator(const std::vector<dataset::Song>& songs, const learn::Labels& labels,
                 std::vector<learn::Split> splits, std::vector<SplitLeak> leaks, const Context& context);

  /// Returns the number of training songs per genre in a split.
  using ClassCounter = std::function<learn::Indices(const learn::Split&)>;

  /// Returns an Evaluation with the tested songs, their leaks and the baselines.
  [[nodiscard]] Evaluation initialize_evaluation(const ClassCounter& count_classes) const;

  struct MethodSpec {
    std::string title;
    std::function<std::vector<FoldPredictions>(const std::vector<learn::Split>&, ProgressCounter&)> predict;
    learn::Indices (*select_labels)(std::span<const float>);
  };

  [[nodiscard]] MethodResult evaluate_method(const MethodSpec& method, const SongFeatures& features) const;

 private:
  [[nodiscard]] MethodResult make_empty_result(const std::string& title) const;
  [[nodiscard]] Metrics compute_metrics(const learn::Predictions& predictions,
                                        const learn::Indices& indices) const;
  [[nodiscard]] MethodResult add_metrics(MethodResult result) const;

  const std::vector<dataset::Song>& songs_;
  std::vector<learn::Split> splits_;
  std::vector<SplitLeak> leaks_;  ///< Sorted by index into the results.
  const Context& context_;
  learn::Indices tested_;
  learn::Indices result_indices_;  ///< Maps a tested song's index to its index in the results.
  learn::Labels truth_;
  learn::Indices groups_;
};

}  // namespace genrekit::evaluate
