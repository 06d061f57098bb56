#include "model/training_statistics.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/kernels.hpp"
#include "learn/exemplars.hpp"
#include "learn/transforms/moments.hpp"
#include "midi/rhythm/markov_chain.hpp"
#include "midi/rhythm/values.hpp"
#include "model/feature_values.hpp"

namespace genrekit::model {
namespace {

constexpr std::size_t transition_count = midi::rhythm_value_count * midi::rhythm_value_count;

learn::Indices find_distinct_songs(const std::vector<dataset::Song>& songs) {
  std::set<std::uint64_t> seen;
  learn::Indices indices;
  for (std::size_t i = 0; i < songs.size(); ++i) {
    if (seen.insert(songs[i].duplicate_group.value_or(songs[i].canonical_hash)).second) indices.push_back(i);
  }
  return indices;
}

void add_moments(TrainingStatistics& statistics, const FeatureValues& feature_values, const learn::Rows& rows,
                 const learn::Labels& labels) {
  Matrix values(0, feature_values.names().size());
  statistics.genre_means = Matrix(labels.class_count, values.columns());
  if (values.columns() == 0) return;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    values.append_row(feature_values.compute_values(rows[i]));
    for (const std::size_t genre : labels.row_classes[i]) {
      add_scaled(statistics.genre_means.row(genre),
                 1 / static_cast<float>(statistics.genre_song_counts[genre]), values.row(i));
    }
  }
  statistics.means = learn::compute_column_means(values);
  statistics.deviations = learn::compute_column_deviations(values, statistics.means);
}

std::vector<learn::Enrichment> find_enriched_patterns(const learn::Rows& rows, const learn::Labels& labels,
                                                      const learn::Indices& groups) {
  std::vector<learn::Enrichment> kept;
  learn::Indices counts(labels.class_count);
  for (const learn::Enrichment& found :
       learn::find_enriched_tokens(rows, labels, false_discovery_rate, groups)) {
    if (counts[found.label]++ < max_enriched_patterns) kept.push_back(found);
  }
  return kept;
}

/// A higher-order path counts as its last transition, and a state with flags as its note value.
Matrix sum_transitions(const learn::Rows& rows, const learn::Labels& labels) {
  const auto get_last_value = [](std::uint64_t path) {
    return (path % (1U << midi::rhythm_state_bits) - 1) % midi::rhythm_value_count;
  };
  Matrix totals(labels.class_count, transition_count);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto& [paths, counts] = std::get<Tokens>(*rows[row]);
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const std::size_t cell =
          get_last_value(paths[i] >> midi::rhythm_state_bits) * midi::rhythm_value_count +
          get_last_value(paths[i]);
      for (const std::size_t genre : labels.row_classes[row]) totals(genre, cell) += counts[i];
    }
  }
  return totals;
}

}  // namespace

bool uses_features(const Model& model, std::string_view name) {
  return model.feature_union.extractors().front().set->name == name;
}

TrainingStatistics compute_statistics(const Model& model, const std::vector<dataset::Song>& songs,
                                      const learn::Rows& rows, const learn::Labels& labels) {
  const learn::Indices indices = find_distinct_songs(songs);
  const learn::Rows distinct = learn::select_items(rows, indices);
  const learn::Labels distinct_labels = labels.select_rows(indices);
  TrainingStatistics statistics;
  statistics.genre_song_counts = distinct_labels.count_class_sizes();
  statistics.song_count = indices.size();
  add_moments(statistics, FeatureValues(model), distinct, distinct_labels);
  if (uses_features(model, "patterns"))
    statistics.patterns = find_enriched_patterns(distinct, distinct_labels,
                                                 learn::select_items(dataset::group_songs(songs), indices));
  if (uses_features(model, "rhythm-transitions"))
    statistics.transitions = sum_transitions(distinct, distinct_labels);
  return statistics;
}

TrainingStatistics compute_training_statistics(const Model& model, const std::vector<dataset::Song>& songs,
                                               const learn::TrainingSet& training) {
  TrainingStatistics statistics = compute_statistics(model, songs, training.rows, training.labels);
  for (const std::size_t row : learn::get_exemplar_indices(*model.classifier, training)) {
    statistics.exemplar_genres.push_back(training.labels.row_classes[row]);
    statistics.exemplar_names.push_back(songs[row].path.filename().string());
  }
  return statistics;
}

void TrainingStatistics::save(Writer& writer) const {
  writer.write(genre_song_counts);
  writer.write(song_count);
  writer.write(means);
  writer.write(deviations);
  writer.write(genre_means);
  writer.write(patterns);
  writer.write(transitions);
  writer.write(exemplar_genres);
  writer.write(exemplar_names);
}

TrainingStatistics TrainingStatistics::load(Reader& reader, const Model& model) {
  TrainingStatistics statistics{reader.read<learn::Indices>(),
                                reader.read<std::size_t>(),
                                reader.read<Vector>(),
                                reader.read<Vector>(),
                                reader.read<Matrix>(),
                                reader.read<std::vector<learn::Enrichment>>(),
                                reader.read<Matrix>(),
                                reader.read<std::vector<learn::Indices>>(),
                                reader.read<std::vector<std::string>>()};
  const std::size_t genre_count = model.genres.size();
  const std::size_t feature_count = FeatureValues(model).names().size();
  Reader::expect_equal("length of the genre song counts", statistics.genre_song_counts.size(), genre_count);
  Reader::expect_equal("length of means", statistics.means.size(), feature_count);
  Reader::expect_equal("length of deviations", statistics.deviations.size(), feature_count);
  Reader::expect_shape("genre_means", statistics.genre_means, genre_count, feature_count);
  Reader::expect_equal("exemplar name count", statistics.exemplar_names.size(),
                       statistics.exemplar_genres.size());
  Reader::expect_at_most("song count", statistics.song_count, model.training_hashes.size());
  for (const std::size_t count : statistics.genre_song_counts)
    Reader::expect_at_most("genre song count", count, statistics.song_count);
  if (statistics.transitions.rows() > 0)
    Reader::expect_shape("transitions", statistics.transitions, genre_count, transition_count);
  for (const learn::Enrichment& pattern : statistics.patterns)
    Reader::expect_below("pattern genre index", pattern.label, genre_count);
  for (const std::size_t genre : statistics.exemplar_genres | std::views::join)
    Reader::expect_below("exemplar genre index", genre, genre_count);
  return statistics;
}

}  // namespace genrekit::model
