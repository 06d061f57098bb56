#include "app/similar.hpp"

#include <algorithm>

#include "app/similarity.hpp"
#include "core/text.hpp"
#include "features/analysis.hpp"
#include "learn/transforms/vectorize.hpp"
#include "storage/directories.hpp"

namespace genrekit::app {
namespace {

/// Holds the query in row 0, followed by the candidate songs.
class SearchCorpus {
 public:
  SearchCorpus(const features::FeatureUnion& feature_union, std::size_t capacity)
      : feature_type_(feature_union.feature_type()), vectors_(capacity) {}

  void add(const Path& path, const learn::Row& row) {
    paths_.push_back(path);
    if (feature_type_ != FeatureType::vector) return rows_.push_back(row);
    vectors_.add(std::get<Vector>(*row));
  }

  [[nodiscard]] std::size_t size() const { return paths_.size(); }

  std::vector<SimilarSong> find_nearest(std::size_t count) && {
    std::vector<SimilarSong> songs;
    for (const auto [row, distance] : find_neighbors(count)) {
      if (row > 0 && songs.size() < count) songs.push_back({paths_[row], distance});
    }
    return songs;
  }

 private:
  std::vector<learn::Neighbor> find_neighbors(std::size_t count) {
    if (rows_.empty()) return SongIndex(std::move(vectors_)).find_nearest(0, count);
    if (feature_type_ == FeatureType::tokens) rows_ = learn::to_vectors(rows_);
    return learn::PairwiseDistances(rows_).find_nearest({rows_.front()}, count + 1).front();
  }

  FeatureType feature_type_;
  std::vector<Path> paths_;
  SongVectors vectors_;
  learn::Rows rows_;  ///< Gaussians or tokens.
};

features::FeatureUnion make_feature_union(const SimilarRequest& request, const Context& context) {
  auto names = request.features.empty() ? std::vector<std::string>{"auto"} : request.features;
  features::Settings settings = request.settings;
  if (features::get_feature_set(names.front(), features::get_supported_modalities(names.front()).front())
          .feature_type == FeatureType::frames) {
    settings["of"] = join(names, ",");
    names = {"summary"};
  }
  std::vector<features::OptionList> options;
  for (const std::string& name : names) {
    for (const features::Modality modality : features::get_supported_modalities(name))
      options.push_back(features::get_feature_set(name, modality).options);
  }
  features::require_known_settings(settings, features::merge_options(options));
  features::Modality modality{};
  try {
    modality = features::identify_input(request.query, context).modality;
  } catch (const Error& error) {
    throw Error("{}: {}", request.query.name().string(), error.what());
  }
  return {names, modality, settings};
}

SearchCorpus build_corpus(const Input& query, const InputList& candidates,
                          const features::FeatureUnion& feature_union, const Context& context) {
  const features::Analysis query_analysis =
      features::analyze_input(query, features::make_feature_selector(feature_union), context);
  if (!query_analysis.features) throw Error("{}: {}", query.name().string(), query_analysis.message);
  const InputList inputs = storage::expand_directories(candidates, context.reporter);
  SearchCorpus corpus(feature_union, inputs.size() + 1);
  corpus.add(query.name(), query_analysis.features);
  const auto is_query = [&](const Input& input) {
    std::error_code ignored;
    return input.is_file() && query.is_file() && equivalent(input.name(), query.name(), ignored);
  };
  const features::FeatureUnionSelector select_features_of_modality =
      [&](features::Modality modality) -> const features::FeatureUnion& {
    if (modality != feature_union.modality())
      throw NoPrediction(Status::not_applicable, "is {}", features::name(modality));
    return feature_union;
  };
  std::size_t skipped_count = 0;
  const auto add_candidate = [&](const Input& input, const features::Analysis& song) {
    if (song.status != Status::ok) {
      if (song.status != Status::error && song.modality == feature_union.modality()) ++skipped_count;
    } else if (*song.features != *query_analysis.features || !is_query(input)) {
      corpus.add(input.name(), song.features);
    }
  };
  features::analyze_in_order(inputs, select_features_of_modality, context, features::default_batch_size,
                             [&](std::size_t first, std::vector<features::Analysis> batch) {
                               return [&, first, batch = std::move(batch)] {
                                 for (std::size_t i = 0; i < batch.size(); ++i)
                                   add_candidate(inputs[first + i], batch[i]);
                               };
                             });
  if (skipped_count > 0) {
    context.reporter.report_warning(
        std::format("left out {} without these features (silent, too short or not applicable)",
                    format_count(skipped_count, "song")));
  }
  return corpus;
}

}  // namespace

std::vector<SimilarSong> find_similar_songs(const SimilarRequest& request, const Context& context) {
  const features::FeatureUnion feature_union = make_feature_union(request, context);
  SearchCorpus corpus = build_corpus(request.query, request.candidates, feature_union, context);
  if (corpus.size() < 2) {
    throw Error("{}: contains no other {} to compare with",
                request.candidates.size() == 1 ? request.candidates.front().name().string() : "the list",
                features::name(feature_union.modality()));
  }
  return std::move(corpus).find_nearest(request.top);
}

}  // namespace genrekit::app
