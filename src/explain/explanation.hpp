#pragma once

// The result types of `explain`.

#include "learn/classifiers/tree.hpp"
#include "midi/patterns/occurrences.hpp"
#include "midi/rhythm/network.hpp"
#include "model/prediction.hpp"

namespace genrekit::explain {

struct Attribution {
  std::string label;                    ///< Such as "walking bass".
  std::string description;              ///< Such as "far more than usual".
  double effect = learn::undefined;     ///< The change in the genre's log-odds.
  double z_score = learn::undefined;    ///< NaN for a group without a direction.
  std::vector<std::string> features{};  ///< The columns or token, named as by `features`.
  std::vector<midi::patterns::LocatedPattern> patterns{};
};

struct NearestTrainingSong {
  std::string name;  ///< Empty if the model stores no song names.
  std::vector<std::string> genres;
  float distance = 0;
};

struct SongExplanation {
  model::Prediction prediction;
  model::RankedGenre genre{};               ///< The genre being explained.
  std::string baseline{};                   ///< A description of the reference input of the effects.
  double total = 0;                         ///< The sum of all effects, including unlisted ones.
  std::vector<Attribution> attributions{};  ///< In descending order of effect.
  std::vector<NearestTrainingSong> nearest{};
};

struct EnrichedPattern {
  std::uint64_t token = 0;
  std::optional<midi::patterns::LocatedPattern> notes;  ///< nullopt if the token's notes are unknown.
  std::size_t song_count = 0;                           ///< Songs of the genre that contain the pattern.
  std::size_t other_song_count = 0;
  double log10_q = 0;
  double weight = learn::undefined;  ///< The change in log-odds per occurrence.
};

struct GenreExplanation {
  std::string genre;
  std::size_t song_count = 0;
  std::size_t other_song_count = 0;
  std::vector<Attribution> attributions{};  ///< Strongest first, like `patterns`.
  std::vector<EnrichedPattern> patterns{};
  std::optional<midi::RhythmNetwork> network{};
};

struct FeatureWeight {
  std::string label;
  std::string feature;
  double weight = 0;
  bool is_selected = false;
};

struct StepWeights {
  std::string parent_genre;  ///< The genre whose sub-genres this step predicts; empty for the root step.
  std::vector<FeatureWeight> weights;  ///< In descending order of weight.
};

struct StepTree {
  std::string parent_genre;
  std::shared_ptr<const learn::DecisionTree> tree;
  learn::DisplayNames names;
};

struct ModelExplanation {
  std::string subject;
  std::string method;
  std::vector<GenreExplanation> genres{};
  std::vector<StepWeights> weights{};
  std::vector<StepTree> trees{};
};

/// Adds the AHP weights and decision trees of the model's steps, with readable feature labels.
void add_fitted_steps(ModelExplanation& explanation, const model::Model& model);

}  // namespace genrekit::explain
