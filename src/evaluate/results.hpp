#pragma once

// The results of an evaluation. All but `Timing` is a deterministic function of the input and the seed.

#include "dataset/songs.hpp"
#include "evaluate/projections.hpp"
#include "evaluate/protocol.hpp"
#include "evaluate/split_leaks.hpp"
#include "learn/network/network.hpp"
#include "learn/resampling.hpp"

namespace genrekit::evaluate {

/// The values to evaluate for one setting.
struct Sweep {
  std::string key;  ///< Empty for no sweep.
  std::vector<std::string> values;
};

/// The request parameters, recorded so that the run can be reproduced.
struct Provenance {
  std::string version;
  dataset::DataSource data;
  std::optional<features::Modality> modality;
  std::uint64_t fingerprint = 0;  ///< A hash of the songs' content, genres, artists and splits.
  std::vector<std::string> methods;
  features::Settings settings;
  Path model;
  ProtocolOptions protocol;
  std::size_t min_songs = 0;  ///< As requested; 0 selects the default.
};

/// Scores and confidence intervals on a set of songs.
struct Metrics {
  std::size_t song_count = 0;
  learn::Scores scores;
  learn::Intervals intervals;
};

struct Timing {
  Seconds feature_extraction;  ///< 0 if the features were reused from an earlier method.
  Seconds fit_and_predict;     ///< The total over all splits.
};

/// One method's predictions on the tested songs, pooled over the splits.
struct MethodResult {
  std::string name;
  std::optional<std::string> sweep_value;  ///< Set if the method has the swept setting.
  std::string title;                       ///< `name`, followed by any swept setting.
  features::Settings settings;
  std::vector<Status> statuses;
  learn::Predictions predictions;
  Metrics metrics;
  std::optional<double> parent_accuracy;  ///< With sub-genres: the accuracy of the top-level genre.
  std::optional<Metrics> without_leaks;   ///< Set if some, but not all, tested songs leak.
  std::optional<Metrics> naive;
  std::vector<std::vector<learn::EpochLoss>> training_curves;  ///< One per split, for networks.
  Timing timing;
};

/// A paired test of two method results, identified by title.
struct Comparison {
  std::string first;
  std::string second;
  std::string metric;  ///< "accuracy" or "macro_f1".
  learn::Difference difference;
  double corrected_p = 1;  ///< Holm-corrected over all comparisons of the evaluation.

  [[nodiscard]] bool is_significant() const { return corrected_p <= 0.05; }
};

struct Evaluation {
  Provenance provenance;
  std::string protocol;
  std::string naive_protocol;  ///< Empty unless requested.
  std::uint64_t seed = 0;
  Sweep sweep;
  std::vector<std::string> genres;
  std::vector<dataset::Song> songs;  ///< The tested songs, in the order of each method's predictions.
  learn::Labels labels;
  learn::Indices split_indices;
  learn::Indices groups;  ///< Artist and duplicate groups, the unit of resampling.
  std::size_t group_count = 0;
  std::vector<SplitLeak> leaks;
  MethodResult majority_baseline;            ///< Predicts the most frequent training genre.
  MethodResult random_baseline;              ///< Samples from the training genre distribution.
  std::vector<MethodResult> method_results;  ///< A method's sweep values are contiguous.
  std::vector<Comparison> comparisons;
  std::optional<Projections> projections;  ///< Of the first method's features, if requested.
};

}  // namespace genrekit::evaluate
