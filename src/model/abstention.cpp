#include "model/abstention.hpp"

#include <algorithm>
#include <cmath>

#include "core/genre_names.hpp"

namespace genrekit::model {
namespace {

/// No prediction is `ok` if its probability is this far below the target precision, even if more confident
/// ones would compensate.
constexpr double max_precision_shortfall = 0.3;

struct ScoredPrediction {
  float probability;
  bool correct;
};

/// Returns the lowest probability threshold at which the predictions reach `precision`, plus one standard
/// error. That error is taken at the target, as in Wilson's interval, so a few correct predictions are not
/// enough.
float find_probability_threshold(std::vector<ScoredPrediction> scored, double precision) {
  const auto floor = static_cast<float>(std::max(precision - max_precision_shortfall, 1e-6));
  std::erase_if(scored, [&](const ScoredPrediction& entry) { return entry.probability < floor; });
  std::ranges::sort(scored, std::greater(), &ScoredPrediction::probability);
  float threshold = INFINITY;
  double correct_count = 0;
  for (std::size_t count = 1; count <= scored.size(); ++count) {
    correct_count += scored[count - 1].correct ? 1 : 0;
    const bool last = count == scored.size();
    if (!last && scored[count].probability == scored[count - 1].probability) continue;
    if (correct_count / count + 1e-9 >= precision + std::sqrt(precision * (1 - precision) / count))
      threshold = last ? floor : scored[count - 1].probability;
  }
  return threshold;
}

}  // namespace

ParentGenres::ParentGenres(const Model& model) : multi_label(model.multi_label) {
  for (const std::string& genre : model.genres) {
    const std::string parent = get_top_level(genre);
    parent_indices.push_back(static_cast<std::size_t>(std::ranges::find(names, parent) - names.begin()));
    if (parent_indices.back() == names.size()) names.push_back(parent);
  }
  if (names.size() < 2 || names.size() == model.genres.size()) names.clear();
}

Vector ParentGenres::aggregate_probabilities(std::span<const float> genre_probabilities) const {
  Vector result(names.size());
  for (std::size_t genre = 0; genre < genre_probabilities.size() && !names.empty(); ++genre) {
    float& sum = result[parent_indices[genre]];
    sum = std::min(sum + genre_probabilities[genre] * (multi_label ? 1 - sum : 1), 1.0F);
  }
  return result;
}

AbstentionPolicy AbstentionPolicy::load(Reader& reader, const Model& model) {
  AbstentionPolicy policy{ParentGenres(model),
                          reader.read<std::vector<HeldOutPrediction>>(),
                          reader.read<std::uint8_t>() != 0,
                          reader.read<Vector>(),
                          reader.read<float>(),
                          reader.read<std::vector<std::uint8_t>>()};
  const std::size_t genre_count = model.genres.size();
  Reader::expect_equal("typical distance count", policy.median_distances.size(), genre_count);
  Reader::expect_equal("music detector exemption count", policy.detector_exemptions.size(), genre_count);
  for (const HeldOutPrediction& prediction : policy.predictions) {
    Reader::expect_below("held-out genre index", std::size_t{prediction.genre}, genre_count);
    Reader::expect(std::isfinite(prediction.probability + prediction.parent_probability),
                   "held-out probabilities are {} and {}, expected finite values", prediction.probability,
                   prediction.parent_probability);
  }
  Reader::expect(std::ranges::is_sorted(policy.predictions, {}, &HeldOutPrediction::canonical_hash),
                 "held-out predictions are not sorted by hash");
  Reader::expect(
      policy.predictions.empty() ? model.precision == 0 : model.precision > 0 && model.precision < 1,
      "precision is {} with {} held-out predictions", model.precision, policy.predictions.size());
  policy.fit_thresholds(model.precision);
  return policy;
}

void AbstentionPolicy::save(Writer& writer) const {
  writer.write(predictions);
  writer.write(static_cast<std::uint8_t>(artists_unseen));
  writer.write(median_distances);
  writer.write(max_novelty_score);
  writer.write(detector_exemptions);
}

void AbstentionPolicy::fit_thresholds(double precision) {
  std::vector<ScoredPrediction> scored;
  for (const HeldOutPrediction& prediction : predictions) {
    if (prediction.novelty_score <= max_novelty_score)
      scored.push_back({prediction.probability, prediction.correct != 0});
  }
  min_probability = find_probability_threshold(scored, precision);
  scored.clear();
  for (const HeldOutPrediction& prediction : predictions) {
    if (prediction.novelty_score <= max_novelty_score && !is_confident(prediction) && !parents.names.empty())
      scored.push_back({prediction.parent_probability, prediction.parent_correct != 0});
  }
  // If every sub-genre prediction was confident, there is no evidence that parents need a higher threshold.
  min_parent_probability = scored.empty() && !parents.names.empty()
                               ? min_probability
                               : find_probability_threshold(std::move(scored), precision);
}

float AbstentionPolicy::compute_novelty_score(std::size_t genre, float distance) const {
  return median_distances[genre] > 0 ? distance / median_distances[genre] : 0;
}

bool AbstentionPolicy::is_confident(const HeldOutPrediction& prediction) const {
  return prediction.novelty_score <= max_novelty_score && prediction.probability >= min_probability;
}

bool AbstentionPolicy::is_parent_confident(const HeldOutPrediction& prediction) const {
  return prediction.novelty_score <= max_novelty_score &&
         prediction.parent_probability >= min_parent_probability;
}

std::optional<double> compute_coverage(const Model& model) {
  if (model.precision == 0) return {};
  const AbstentionPolicy& policy = *model.abstention;
  const auto confident_count =
      std::ranges::count_if(policy.predictions, [&](const HeldOutPrediction& prediction) {
        return policy.is_confident(prediction) || policy.is_parent_confident(prediction);
      });
  return static_cast<double>(confident_count) / static_cast<double>(policy.predictions.size());
}

std::string describe_coverage(const Model& model) {
  const std::optional<double> fraction = compute_coverage(model);
  if (!fraction)
    return "How far this model can be trusted was not measured; train with --precision 0.9 to learn it.";
  if (*fraction == 0) {
    return std::format(
        "This model cannot promise {:g}% precision, so every answer will be unsure; add songs, or "
        "ask for less with --precision.",
        100 * model.precision);
  }
  const AbstentionPolicy& policy = *model.abstention;
  std::string text =
      std::format("On {} it has not heard, this model can tag {:.0f}% of tracks at {:g}% precision",
                  policy.artists_unseen ? "artists" : "songs", 100 * *fraction, 100 * model.precision);
  if (!policy.parents.names.empty()) {
    const auto confident_count = std::ranges::count_if(
        policy.predictions, [&](const auto& prediction) { return policy.is_confident(prediction); });
    text +=
        std::format(" ({:.0f}% down to the sub-genre)", 100.0 * confident_count / policy.predictions.size());
  }
  return text +
         (policy.artists_unseen ? "." : ". The artists are unknown or too few, so expect less on new ones.");
}

const HeldOutPrediction* find_held_out_prediction(const Model& model, std::uint64_t music) {
  if (!model.abstention) return nullptr;
  const auto found =
      std::ranges::lower_bound(model.abstention->predictions, music, {}, &HeldOutPrediction::canonical_hash);
  return found != model.abstention->predictions.end() && found->canonical_hash == music ? &*found : nullptr;
}

}  // namespace genrekit::model
