#pragma once

// Decides when a prediction is `unsure`, from held-out predictions on unseen artists.
// docs/guide/confidence.md gives the method.

#include "learn/out_of_fold.hpp"
#include "model/model.hpp"

namespace genrekit::model {

inline constexpr double default_precision = 0.9;

/// The out-of-fold prediction for a training song, with that song's artist held out.
struct HeldOutPrediction {
  std::uint64_t canonical_hash;  ///< As in `SongIdentity`.
  std::uint32_t genre;           ///< The index of the most probable genre.
  float probability;
  float parent_probability;  ///< That of the most probable top-level genre.
  float novelty_score;
  std::uint32_t correct;
  std::uint32_t parent_correct;
};

/// The top-level genres. `names` is empty unless there are at least two and one of them has sub-genres.
struct ParentGenres {
  explicit ParentGenres(const Model& model);

  /// Returns the probability of each top-level genre.
  [[nodiscard]] Vector aggregate_probabilities(std::span<const float> genre_probabilities) const;

  std::vector<std::string> names;
  learn::Indices parent_indices;
  bool multi_label;
};

struct AbstentionPolicy {
  static AbstentionPolicy load(Reader& reader, const Model& model);
  void save(Writer& writer) const;

  /// Sets `min_probability` and `min_parent_probability` for the target `precision`.
  void fit_thresholds(double precision);

  /// Returns `distance` divided by the median distance of the songs of `genre`.
  [[nodiscard]] float compute_novelty_score(std::size_t genre, float distance) const;

  [[nodiscard]] bool is_confident(const HeldOutPrediction& prediction) const;
  [[nodiscard]] bool is_parent_confident(const HeldOutPrediction& prediction) const;

  ParentGenres parents;
  std::vector<HeldOutPrediction> predictions{};     ///< Sorted by hash. Empty if not measured.
  bool artists_unseen = false;                      ///< If false, only the songs were held out.
  Vector median_distances{};                        ///< One for each genre.
  float max_novelty_score = 0;                      ///< A song above this is out of distribution.
  std::vector<std::uint8_t> detector_exemptions{};  ///< 1 for each genre whose songs fail the music detector.

  float min_probability = 0;
  float min_parent_probability = 0;
};

/// `songs` are the rows of `training`.
AbstentionPolicy fit_abstention_policy(const Model& model, const std::vector<dataset::Song>& songs,
                                       const learn::TrainingSet& training,
                                       const std::optional<learn::OutOfFoldPredictions>& out_of_fold);

/// Returns the fraction of held-out songs that are `ok` at the model's precision, if that was measured.
std::optional<double> compute_coverage(const Model& model);

/// Returns a sentence with the coverage, or with how to measure it.
std::string describe_coverage(const Model& model);

/// Returns null unless this song was held out in training. Above 4,000 songs only a sample is.
const HeldOutPrediction* find_held_out_prediction(const Model& model, std::uint64_t music);

}  // namespace genrekit::model
