#include "core/text.hpp"
#include "dataset/sources/label_source.hpp"
#include "report/evaluate/format.hpp"

namespace genrekit::report {
namespace {

Json::Members to_members(const NamedCells& cells) {
  Json::Members members;
  for (const auto& [key, cell] : cells) members.emplace_back(key, cell.to_json());
  return members;
}

Json metrics_to_json(const std::optional<evaluate::Metrics>& metrics) {
  if (!metrics) return {};
  Json::Members members = to_members(make_score_cells(*metrics));
  members.emplace(members.begin(), "songs", metrics->song_count);
  return Json::object(members);
}

Json::Members make_score_members(const evaluate::MethodResult& result) {
  Json::Members members = to_members(make_method_cells(result));
  members.emplace_back("without_leaks", metrics_to_json(result.without_leaks));
  return members;
}

Json losses_to_json(const std::vector<learn::EpochLoss>& losses) {
  return Json::object({{"training", Json::array(losses, std::mem_fn(&learn::EpochLoss::training))},
                       {"validation", Json::array(losses, std::mem_fn(&learn::EpochLoss::validation))}});
}

Json method_result_to_json(const evaluate::MethodResult& result, const evaluate::Evaluation& evaluation) {
  const learn::Scores& scores = result.metrics.scores;
  const auto genre_to_json = [&](std::size_t label) {
    const learn::ClassScores& class_scores = scores.classes[label];
    return Json::object({{"label", evaluation.genres[label]},
                         {"songs", class_scores.support},
                         {"precision", class_scores.precision},
                         {"recall", class_scores.recall},
                         {"f1", class_scores.f1},
                         {"auc", class_scores.auc}});
  };
  const auto song_to_json = [&](std::size_t song) {
    Json::Members members = make_path_members(evaluation.songs[song].path);
    members.insert(
        members.end(),
        {{"fold", evaluation.split_indices[song] + 1},
         {"group", evaluation.groups[song] + 1},
         {"truth", Json::array(learn::select_items(evaluation.genres, evaluation.labels.row_classes[song]))},
         {"status", to_string(result.statuses[song])},
         {"answer", Json::array(learn::select_items(evaluation.genres, result.predictions.labels[song]))},
         {"probabilities", Json::array(result.predictions.probabilities.row(song))}});
    return Json::object(members);
  };
  const auto confusion_row_to_json = [&](const learn::Indices& row) {
    return Json::array(std::span(row).first(evaluation.genres.size()));
  };
  const auto missing = count_unpredicted_songs(result);
  Json::Members members = make_score_members(result);
  members.insert(
      members.end(),
      {{"naive", metrics_to_json(result.naive)},
       {"title", result.title},
       {"swept", result.sweep_value ? Json(*result.sweep_value) : Json()},
       {"settings", Json::from_string_map(result.settings)},
       {"unanswered", Json::object({missing.begin(), missing.end()})},
       {"per_genre", Json::array(learn::make_index_range(evaluation.genres.size()), genre_to_json)},
       {"confusion", Json::array(scores.confusion, confusion_row_to_json)},
       {"training_curves", Json::array(result.training_curves, losses_to_json)},
       {"predictions", Json::array(learn::make_index_range(evaluation.songs.size()), song_to_json)}});
  return Json::object(members);
}

Json comparison_to_json(const evaluate::Comparison& test) {
  return Json::object({{"first", test.first},
                       {"second", test.second},
                       {"measure", test.metric},
                       {"difference", test.difference.value},
                       {"low", test.difference.interval.low},
                       {"high", test.difference.interval.high},
                       {"p", test.difference.p_value},
                       {"corrected_p", test.corrected_p},
                       {"significant", test.is_significant()}});
}

Json provenance_to_json(const evaluate::Evaluation& evaluation) {
  const evaluate::Provenance& provenance = evaluation.provenance;
  const evaluate::ProtocolOptions& protocol = provenance.protocol;
  Json::Members data = make_path_members(provenance.data.path);
  data.insert(data.end(),
              {{"subgenres", provenance.data.subgenres},
               {"only", provenance.modality ? Json(features::name(*provenance.modality)) : Json()},
               {"fingerprint", std::format("{:016x}", provenance.fingerprint)}});
  return Json::object(
      {{"version", provenance.version},
       {"arguments", Json::array(get_reproduction_arguments(evaluation))},
       {"data", Json::object(data)},
       {"model", provenance.model.empty() ? Json() : Json::object(make_path_members(provenance.model))},
       {"protocol", evaluate::protocol_names[static_cast<std::size_t>(protocol.protocol)]},
       {"folds", protocol.folds},
       {"test_share", protocol.test_fraction},
       {"ignore_artists", protocol.ignore_groups},
       {"bootstrap_draws", learn::bootstrap_resample_count},
       {"permutation_draws", learn::permutation_count}});
}

}  // namespace

std::vector<std::string> get_reproduction_arguments(const evaluate::Evaluation& evaluation) {
  const evaluate::Provenance& provenance = evaluation.provenance;
  const evaluate::ProtocolOptions& protocol = provenance.protocol;
  const evaluate::ProtocolOptions defaults;
  std::vector<std::string> args{"evaluate", provenance.data.path};
  const auto add = [&](const std::string& option, const auto& value) {
    args.insert(args.end(), {option, std::format("{}", value)});
  };
  args.insert(args.end(), provenance.data.extra_playlists.begin(), provenance.data.extra_playlists.end());
  if (provenance.data.labels != dataset::LabelSource::automatic)
    add("--labels", dataset::label_source_names.at(static_cast<std::size_t>(provenance.data.labels) - 1));
  if (!provenance.data.aliases.empty()) add("--aliases", provenance.data.aliases.string());
  if (provenance.min_songs > 0) add("--min-songs", provenance.min_songs);
  if (provenance.data.subgenres) args.emplace_back("--subgenres");
  if (provenance.modality) add("--only", features::name(*provenance.modality));
  if (!provenance.model.empty()) add("--model", provenance.model.string());
  if (!provenance.methods.empty()) add("--method", join(provenance.methods, ","));
  for (const auto& [key, value] : provenance.settings) add("--set", std::format("{}={}", key, value));
  if (const auto& [key, values] = evaluation.sweep; !key.empty())
    add("--sweep", key + '=' + join(values, ","));
  if (protocol.protocol != defaults.protocol)
    add("--protocol", evaluate::protocol_names[static_cast<std::size_t>(protocol.protocol)]);
  if (protocol.folds != defaults.folds) add("--folds", protocol.folds);
  if (protocol.test_fraction != defaults.test_fraction) add("--test-share", protocol.test_fraction);
  if (protocol.ignore_groups) args.emplace_back("--ignore-artists");
  if (protocol.naive) args.emplace_back("--naive");
  add("--seed", evaluation.seed);
  return args;
}

Json evaluation_to_json(const evaluate::Evaluation& evaluation) {
  const auto leak_to_json = [&](const evaluate::SplitLeak& leak) {
    Json::Members members = make_path_members(evaluation.songs[leak.song].path);
    members.insert(members.end(), {{"cause", evaluate::to_string(leak.cause)},
                                   {"source", Json::object(make_path_members(leak.source))}});
    return Json::object(members);
  };
  const auto timing_to_json = [](const evaluate::MethodResult& result) {
    return Json::object({{"title", result.title},
                         {"analysing", result.timing.feature_extraction.value},
                         {"learning", result.timing.fit_and_predict.value}});
  };
  const auto& [key, values] = evaluation.sweep;
  return Json::object(
      {{"protocol", evaluation.protocol},
       {"naive_protocol", evaluation.naive_protocol.empty() ? Json() : Json(evaluation.naive_protocol)},
       {"seed", evaluation.seed},
       {"run", provenance_to_json(evaluation)},
       {"songs", evaluation.songs.size()},
       {"groups", evaluation.group_count},
       {"genres", Json::array(evaluation.genres)},
       {"several_genres", evaluation.labels.multi_label},
       {"sweep", key.empty() ? Json() : Json::object({{"key", key}, {"values", Json::array(values)}})},
       {"leaks", Json::array(evaluation.leaks, leak_to_json)},
       {"baseline", Json::object(make_score_members(evaluation.majority_baseline))},
       {"random_baseline", Json::object(make_score_members(evaluation.random_baseline))},
       {"comparisons", Json::array(evaluation.comparisons, comparison_to_json)},
       {"methods", Json::array(evaluation.method_results,
                               [&](const evaluate::MethodResult& result) {
                                 return method_result_to_json(result, evaluation);
                               })},
       {"seconds", Json::array(evaluation.method_results, timing_to_json)}});
}

}  // namespace genrekit::report
