// Active learning: the least confident songs form a pool, from which representative songs are selected
// greedily. The selection order is their ranking.

#include "app/active_learning.hpp"

#include <algorithm>

#include "app/similarity.hpp"
#include "core/argmax.hpp"
#include "core/parallel.hpp"

namespace genrekit::app {
namespace {

constexpr std::size_t pool_size_per_pick = 6;
constexpr std::size_t max_pool_size = 2000;

/// Margin uncertainty: 1 when the top two probabilities are equal. An `unsure` song gets at least 0.5,
/// because it may be out of distribution despite a wide margin.
float compute_uncertainty(const model::Prediction& prediction) {
  const learn::Indices ranks = argsort_descending(prediction.probabilities);
  const float runner_up = ranks.size() > 1 ? prediction.probabilities[ranks[1]] : 0;
  const float margin_uncertainty = 1 - (prediction.probabilities[ranks[0]] - runner_up);
  return std::max(margin_uncertainty, prediction.status == Status::unsure ? 0.5F : 0.0F);
}

struct Candidate {
  std::size_t index;
  float uncertainty;
  features::Modality modality = features::Modality::audio;
  Vector features{};  ///< Empty for a song that must not be selected.
};

void load_features(Candidate& candidate, const model::Prediction& prediction,
                   const model::ModelSelector& model_for, const Context& context) {
  try {
    const features::SongIdentity identity = features::identify_input(prediction.path, context);
    const model::Model& model = model_for(identity.modality);
    if (std::ranges::binary_search(model.training_hashes, identity.canonical_hash)) return;
    candidate.modality = identity.modality;
    if (model.feature_union.feature_type() != FeatureType::vector) {
      candidate.features = prediction.probabilities;
    } else if (const learn::Row row =
                   features::analyze_input(prediction.path,
                                           features::make_feature_selector(model.feature_union), context)
                       .features) {
      candidate.features = std::get<Vector>(*row);
    }
  } catch (const Error&) {
    return;  // The file was removed after it was predicted.
  }
}

std::vector<Candidate> build_pool(const std::vector<model::Prediction>& songs, std::size_t count,
                                  const model::ModelSelector& model_for, const Context& context) {
  std::vector<Candidate> candidates;
  for (std::size_t i = 0; i < songs.size(); ++i) {
    if (!songs[i].probabilities.empty()) candidates.push_back({i, compute_uncertainty(songs[i])});
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::uncertainty);
  std::vector<Candidate> pool;
  for (std::span remaining(candidates); pool.size() < count && !remaining.empty();) {
    const std::span batch = remaining.first(std::min(remaining.size(), count - pool.size()));
    remaining = remaining.subspan(batch.size());
    parallel_for(batch.size(),
                 [&](std::size_t i) { load_features(batch[i], songs[batch[i].index], model_for, context); });
    for (Candidate& candidate : batch) {
      if (!candidate.features.empty()) pool.push_back(std::move(candidate));
    }
  }
  return pool;
}

/// Pairwise similarity, from 0 for unrelated songs to 1 for identical features.
Matrix compute_similarities(const std::vector<Candidate>& pool) {
  Matrix similarity(pool.size(), pool.size());
  for (const features::Modality modality : {features::Modality::audio, features::Modality::midi}) {
    learn::Indices members = learn::make_index_range(pool.size());
    std::erase_if(members, [&](std::size_t i) { return pool[i].modality != modality; });
    if (members.empty()) continue;
    SongVectors rows(members.size());
    for (const std::size_t member : members) rows.add(pool[member].features);
    const SongIndex index(std::move(rows));
    parallel_for(members.size(), [&](std::size_t i) {
      similarity(members[i], members[i]) = 1;
      for (const learn::Neighbor& other : index.find_nearest(i, members.size()))
        similarity(members[i], members[other.row]) = std::max(1 - other.distance, 0.0F);
    });
  }
  return similarity;
}

}  // namespace

learn::Indices select_songs_to_label(const std::vector<model::Prediction>& unlabeled, std::size_t count,
                                     const model::ModelSelector& model_for, const Context& context) {
  const std::vector<Candidate> pool =
      build_pool(unlabeled, std::min(pool_size_per_pick * std::min(count, max_pool_size), max_pool_size),
                 model_for, context);
  const Matrix similarity = compute_similarities(pool);
  constexpr float min_gain = 1e-4F;  // A duplicate of a selected song has zero gain.
  Vector coverage(pool.size());
  learn::Indices picks;
  while (picks.size() < std::min(count, pool.size())) {
    Vector gains(pool.size());
    parallel_for(pool.size(), [&](std::size_t i) {
      for (std::size_t j = 0; j < pool.size(); ++j)
        gains[i] += pool[j].uncertainty * std::max(similarity(i, j) - coverage[j], 0.0F);
    });
    const std::size_t best = argmax(gains);
    if (gains[best] < min_gain) break;
    picks.push_back(pool[best].index);
    for (std::size_t j = 0; j < pool.size(); ++j) coverage[j] = std::max(coverage[j], similarity(best, j));
  }
  return picks;
}

}  // namespace genrekit::app
