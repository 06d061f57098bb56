#include <algorithm>

#include "app/explain_request.hpp"
#include "core/text.hpp"
#include "dataset/duplicates.hpp"
#include "explain/attribution.hpp"
#include "explain/explanation.hpp"
#include "model/model_file.hpp"

namespace genrekit::app {
namespace {

/// The user's songs that have features and one of the model's genres.
struct LabeledSample {
  std::vector<dataset::Song> songs;
  learn::Rows rows;
  learn::Labels labels;
};

bool has_genre(const model::Model& model, const std::string& genre) {
  return std::ranges::find(model.genres, normalize_name(genre), normalize_name) != model.genres.end();
}

LabeledSample load_sample(const model::Model& model, const dataset::SongPaths& inputs,
                          const Context& context) {
  std::vector<dataset::Song> songs = dataset::list_input_songs(inputs, context);
  dataset::label_remaining_by_tags(songs, context);
  const std::size_t listed_count = songs.size();
  for (dataset::Song& song : songs) {
    std::erase_if(song.genres, [&](const std::string& genre) { return !has_genre(model, genre); });
  }
  std::erase_if(songs, [](const dataset::Song& song) { return song.genres.empty(); });
  if (songs.empty()) {
    throw Error(
        "no song is labelled with one of the model's genres ({}); to explain songs, pass their file paths",
        join(model.genres, ", "));
  }
  dataset::find_duplicates(songs, dataset::identify_songs(songs, model.feature_union.modality(), context),
                           context);
  const std::vector<features::Analysis> analyses =
      dataset::analyze_songs(songs, model.feature_union, context);
  LabeledSample sample;
  for (std::size_t i = 0; i < songs.size(); ++i) {
    if (!analyses[i].features) continue;
    sample.songs.push_back(songs[i]);
    sample.rows.push_back(analyses[i].features);
  }
  if (sample.songs.empty()) throw Error("the model's features cannot be extracted from any of these songs");
  if (const std::size_t skipped_count = listed_count - sample.songs.size(); skipped_count > 0)
    context.reporter.report_warning(
        std::format("left out {} with other genres or no features", format_count(skipped_count, "song")));
  sample.labels = dataset::encode_labels(sample.songs, model.genres).labels;
  return sample;
}

midi::RhythmNetwork build_rhythm_network(std::span<const float> totals, std::size_t song_count) {
  Tokens paths{{}, {totals.begin(), totals.end()}};
  for (std::size_t cell = 0; cell < totals.size(); ++cell)
    paths.keys.push_back(
        explain::make_transition_token(cell / midi::rhythm_value_count, cell % midi::rhythm_value_count));
  midi::RhythmNetwork network;
  network.add(paths);
  while (network.piece_count() < song_count) network.add({});
  return network;
}

/// Decodes tokens to notes. A hashed token is resolved by searching a song that contains it.
class TokenDecoder {
 public:
  TokenDecoder(const model::Model& model, const LabeledSample& sample)
      : settings_(get_pattern_settings(model)), sample_(sample) {}

  std::optional<midi::patterns::LocatedPattern> decode(std::uint64_t token) {
    if (const auto key = midi::patterns::decode_token(token))
      return explain::decode_pattern(*key, settings_.resolution);
    const auto containing_row = std::ranges::find_if(sample_.rows, [&](const learn::Row& row) {
      return std::ranges::binary_search(std::get<Tokens>(*row).keys, token);
    });
    if (containing_row == sample_.rows.end()) return {};
    if (const Path& path = sample_.songs[containing_row - sample_.rows.begin()].path;
        path != searched_path_) {
      discovery_ = discover_patterns(features::MusicReader(path).score(), settings_);
      searched_path_ = path;
    }
    const auto found =
        std::ranges::equal_range(discovery_.patterns, token, {}, &midi::patterns::Pattern::token);
    if (found.empty()) return {};
    return explain::decode_pattern(discovery_.get_key(found.front()), settings_.resolution);
  }

 private:
  midi::patterns::DiscoverySettings settings_;
  const LabeledSample& sample_;
  Path searched_path_;
  midi::patterns::Discovery discovery_;
};

void add_patterns(std::vector<explain::GenreExplanation>& genres, const model::Model& model,
                  const model::TrainingStatistics& statistics, const LabeledSample& sample) {
  const std::optional<TokenWeights> weights = find_token_weights(model);
  TokenDecoder decoder(model, sample);
  for (const learn::Enrichment& found : statistics.patterns) {
    const auto explanation =
        std::ranges::find(genres, model.genres[found.label], &explain::GenreExplanation::genre);
    if (explanation == genres.end()) continue;
    explanation->patterns.push_back(
        {found.token, decoder.decode(found.token), found.row_count, found.other_row_count, found.log10_q,
         weights ? get_token_weight(*weights, found.token, found.label) : learn::undefined});
  }
}

std::vector<explain::GenreExplanation> explain_genres(const model::Model& model,
                                                      const model::TrainingStatistics& statistics,
                                                      learn::Indices genre_indices,
                                                      const ExplainRequest& request, const Context& context) {
  std::erase_if(genre_indices, [&](std::size_t genre) { return statistics.genre_song_counts[genre] == 0; });
  const explain::GroupAttributor themes(model, statistics, context.seed);
  std::vector<explain::GenreExplanation> genres;
  ProgressCounter progress(context, "Explaining", genre_indices.size());
  for (const std::size_t genre : genre_indices) {
    const std::size_t songs = statistics.genre_song_counts[genre];
    explain::GenreExplanation explanation{model.genres[genre], songs, statistics.song_count - songs};
    if (!statistics.means.empty()) explanation.attributions = themes.attribute_genre(genre);
    explanation.attributions.resize(std::min(explanation.attributions.size(), request.top));
    if (statistics.transitions.rows() > 0)
      explanation.network = build_rhythm_network(statistics.transitions.row(genre), songs);
    genres.push_back(std::move(explanation));
    progress.advance();
  }
  return genres;
}

explain::ModelExplanation explain_model(const model::Model& model, std::string subject,
                                        const ExplainRequest& request, const Context& context) {
  const learn::Indices genre_indices = request.genre.empty()
                                           ? learn::make_index_range(model.genres.size())
                                           : learn::Indices{find_genre_index(model, request.genre)};
  LabeledSample sample;
  std::shared_ptr<const model::TrainingStatistics> statistics = model.statistics;
  if (!request.inputs.paths.empty()) {
    sample = load_sample(model, request.inputs, context);
    statistics = std::make_shared<const model::TrainingStatistics>(
        model::compute_statistics(model, sample.songs, sample.rows, sample.labels));
  }
  if (!statistics)
    throw Error("the model stores no training statistics; pass labelled songs as PATH, or train it again");
  explain::ModelExplanation result{std::move(subject), model.method,
                                   explain_genres(model, *statistics, genre_indices, request, context)};
  if (model::uses_features(model, "patterns")) add_patterns(result.genres, model, *statistics, sample);
  if (model.feature_union.feature_type() == FeatureType::vector) explain::add_fitted_steps(result, model);
  return result;
}

}  // namespace

std::vector<explain::ModelExplanation> explain_models(const ExplainRequest& request, const Context& context) {
  std::vector<explain::ModelExplanation> explanations;
  if (!request.model.empty()) {
    explanations.push_back(
        explain_model(model::load_model(request.model), request.model.filename().string(), request, context));
  } else if (!request.inputs.paths.empty()) {
    throw UsageError("a directory or table needs --model; to explain songs, pass their file paths");
  } else {
    for (const features::Modality modality : {features::Modality::audio, features::Modality::midi}) {
      const model::Model& model = model::get_bundled_model(modality);
      if (!explanations.empty() && !request.genre.empty() && !has_genre(model, request.genre)) continue;
      explanations.push_back(explain_model(
          model, std::format("the bundled {} model", features::name(modality)), request, context));
    }
  }
  return explanations;
}

}  // namespace genrekit::app
