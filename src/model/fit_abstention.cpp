#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/argmax.hpp"
#include "model/abstention.hpp"
#include "model/music_detector.hpp"

namespace genrekit::model {
namespace {

/// The fraction of an unseen genre's songs that may be `ok`.
constexpr double max_out_of_distribution_rate = 0.25;

/// The fraction of confident predictions that may be lost to reject out-of-distribution songs.
constexpr double max_coverage_loss = 0.15;

float compute_quantile(Vector values, double fraction) {
  if (values.empty()) return 0;
  const auto index = std::min(static_cast<std::size_t>(fraction * values.size()), values.size() - 1);
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(index));
  return values[index];
}

/// Returns the median distance of the songs predicted as each genre, shrunk towards the overall median.
Vector compute_median_distances(const learn::DistancePredictions& held_out) {
  constexpr float prior_weight = 5;
  std::vector<Vector> genre_distances(held_out.probabilities.columns());
  Vector all_distances;
  for (std::size_t row = 0; row < held_out.probabilities.rows(); ++row) {
    const std::size_t best = argmax(held_out.probabilities.row(row));
    all_distances.push_back(genre_distances[best].emplace_back(held_out.distances(row, best)));
  }
  const float overall = compute_quantile(all_distances, 0.5);
  Vector medians;
  for (const Vector& distances : genre_distances)
    medians.push_back((distances.size() * compute_quantile(distances, 0.5) + prior_weight * overall) /
                      (distances.size() + prior_weight));
  return medians;
}

HeldOutPrediction make_held_out_prediction(const AbstentionPolicy& policy,
                                           std::span<const float> probabilities,
                                           std::span<const float> distances,
                                           const learn::Indices& true_genres) {
  const std::size_t best = argmax(probabilities);
  HeldOutPrediction prediction{0,
                               static_cast<std::uint32_t>(best),
                               probabilities[best],
                               0,
                               policy.compute_novelty_score(best, distances[best]),
                               static_cast<std::uint32_t>(std::ranges::count(true_genres, best) > 0),
                               0};
  if (const Vector parent_probabilities = policy.parents.aggregate_probabilities(probabilities);
      !parent_probabilities.empty()) {
    const std::size_t parent = argmax(parent_probabilities);
    prediction.parent_probability = parent_probabilities[parent];
    prediction.parent_correct = static_cast<std::uint32_t>(std::ranges::any_of(
        true_genres, [&](std::size_t genre) { return policy.parents.parent_indices[genre] == parent; }));
  }
  return prediction;
}

/// Simulates an out-of-distribution song: removes its true genres and renormalizes.
Vector remove_true_genres(std::span<const float> probabilities, const learn::Indices& true_genres) {
  Vector remaining(probabilities.begin(), probabilities.end());
  for (float& probability : remaining) probability += std::numeric_limits<float>::min();
  for (const std::size_t genre : true_genres) remaining[genre] = 0;
  const float total = std::accumulate(remaining.begin(), remaining.end(), 0.0F);
  for (float& probability : remaining) probability = total > 0 ? probability / total : 0;
  return remaining;
}

/// The threshold rejects most out-of-distribution songs if that costs little coverage, and more if it costs
/// none.
float find_novelty_threshold(const AbstentionPolicy& policy,
                             const std::vector<HeldOutPrediction>& out_of_distribution) {
  const auto collect_confident_scores = [&](const std::vector<HeldOutPrediction>& predictions) {
    Vector values;
    for (const HeldOutPrediction& prediction : predictions) {
      if (policy.is_confident(prediction)) values.push_back(prediction.novelty_score);
    }
    return values;
  };
  const Vector false_accepts = collect_confident_scores(out_of_distribution);
  const float above_all_scores =
      1.25F * std::ranges::max(policy.predictions, {}, &HeldOutPrediction::novelty_score).novelty_score;
  const float lossless_threshold = std::max(above_all_scores, compute_quantile(false_accepts, 0.02));
  const double max_accepted = max_out_of_distribution_rate * out_of_distribution.size();
  if (static_cast<double>(false_accepts.size()) <= max_accepted) return lossless_threshold;
  return std::clamp(compute_quantile(false_accepts, max_accepted / false_accepts.size()),
                    compute_quantile(collect_confident_scores(policy.predictions), 1 - max_coverage_loss),
                    lossless_threshold);
}

/// Users may train on genres such as speech or noise, which the music detector must not reject.
std::vector<std::uint8_t> find_exempt_genres(const Model& model, const learn::TrainingSet& training) {
  const std::vector<MusicDetection> detections = detect_music(model.feature_union, training.rows);
  learn::Indices rejected_counts(model.genres.size());
  for (std::size_t row = 0; row < detections.size(); ++row) {
    for (const std::size_t genre : training.labels.row_classes[row])
      rejected_counts[genre] += detections[row].outcome != MusicDetection::Outcome::music ? 1 : 0;
  }
  std::vector<std::uint8_t> exempt;
  exempt.reserve(rejected_counts.size());
  for (std::size_t genre = 0; genre < rejected_counts.size(); ++genre)
    exempt.push_back(5 * rejected_counts[genre] >= model.genre_song_counts[genre] ? 1 : 0);
  return exempt;
}

}  // namespace

AbstentionPolicy fit_abstention_policy(const Model& model, const std::vector<dataset::Song>& songs,
                                       const learn::TrainingSet& training,
                                       const std::optional<learn::OutOfFoldPredictions>& out_of_fold) {
  AbstentionPolicy policy{.parents = ParentGenres(model),
                          .median_distances = Vector(model.genres.size()),
                          .max_novelty_score = INFINITY,
                          .detector_exemptions = find_exempt_genres(model, training)};
  if (!out_of_fold) return policy;

  const learn::DistancePredictions& held_out = out_of_fold->predictions;
  const auto with_artist_count = std::ranges::count_if(
      songs, [](const dataset::Song& song) { return !dataset::get_artist_key(song).empty(); });
  policy.artists_unseen = out_of_fold->is_grouped && 2 * with_artist_count > std::ssize(songs);
  policy.median_distances = compute_median_distances(held_out);
  std::map<std::uint64_t, std::size_t> copy_counts;
  for (const dataset::Song& song : songs) ++copy_counts[song.duplicate_group.value_or(song.canonical_hash)];
  std::vector<HeldOutPrediction> out_of_distribution;
  for (std::size_t i = 0; i < out_of_fold->rows.size(); ++i) {
    const learn::Indices& true_genres = training.labels.row_classes[out_of_fold->rows[i]];
    const auto probabilities = held_out.probabilities.row(i);
    policy.predictions.push_back(
        make_held_out_prediction(policy, probabilities, held_out.distances.row(i), true_genres));
    const dataset::Song& song = songs[out_of_fold->rows[i]];
    HeldOutPrediction& prediction = policy.predictions.back();
    prediction.canonical_hash = song.canonical_hash;
    // A duplicate in the training folds leaks the label, so this prediction does not count.
    if (!out_of_fold->is_grouped && copy_counts[song.duplicate_group.value_or(song.canonical_hash)] > 1)
      prediction.probability = prediction.parent_probability = 0;
    out_of_distribution.push_back(make_held_out_prediction(
        policy, remove_true_genres(probabilities, true_genres), held_out.distances.row(i), true_genres));
  }
  std::ranges::stable_sort(policy.predictions, {}, &HeldOutPrediction::canonical_hash);
  policy.fit_thresholds(default_precision);
  policy.max_novelty_score = find_novelty_threshold(policy, out_of_distribution);
  policy.fit_thresholds(model.precision);
  return policy;
}

}  // namespace genrekit::model
