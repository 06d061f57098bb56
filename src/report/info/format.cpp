#include "report/info/format.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "model/abstention.hpp"

namespace genrekit::report {
namespace {

InfoFields describe_audio(const Path& path, const audio::StreamProperties& metadata) {
  return {path,
          {{"type", features::name(features::Modality::audio)},
           {"container", metadata.container},
           {"codec", metadata.codec},
           {"sample_rate", Cell::number(metadata.sample_rate.value, 0)},
           {"channels", static_cast<std::size_t>(metadata.channel_count)},
           {"seconds", Cell::number(metadata.duration.value_or(Seconds(learn::undefined)).value, 2)},
           {"artist", metadata.artist}}};
}

InfoFields describe_score(const Path& path, const midi::Score& score) {
  const Ticks first_onset = score.notes.empty() ? Ticks() : score.notes.front().start;
  const midi::TimeSignature meter = score.get_meter_at(first_onset).signature;
  return {path,
          {{"type", features::name(features::Modality::midi)},
           {"format", static_cast<std::size_t>(score.format)},
           {"tracks", score.track_count},
           {"ticks_a_quarter", static_cast<std::size_t>(score.resolution.value)},
           {"notes_played", score.notes.size()},
           {"drum_notes", static_cast<std::size_t>(std::ranges::count_if(score.notes, &midi::Note::drum))},
           {"seconds", Cell::number(score.compute_duration().value, 2)},
           {"opening_tempo", Cell::number(60 / score.get_tempo_at(first_onset).beat.value, 1)},
           {"opening_metre", std::format("{}/{}", meter.numerator, meter.denominator)}},
          score.repairs};
}

}  // namespace

InfoFields describe_model(const model::Model& model, const Path& path) {
  std::vector<std::string> features;
  for (const features::Extractor& extractor : model.feature_union.extractors())
    features.push_back(extractor.set->name);
  InfoFields info{path,
                  {{"type", "model"},
                   {"method", model.method},
                   {"input", features::name(model.feature_union.modality())},
                   {"features", join(features, ",")},
                   {"songs", model.training_hashes.size()},
                   {"genres_a_song", model.multi_label ? "several" : "one"},
                   {"seed", model.seed}}};
  if (const std::optional<double> fraction = model::compute_coverage(model)) {
    info.properties.insert(info.properties.end(),
                           {{"precision", Cell::number(model.precision, 3)},
                            {"coverage", Cell::number(*fraction, 3)},
                            {"unheard", model.abstention->artists_unseen ? "artists" : "songs"}});
  }
  info.settings = model.settings;
  for (std::size_t i = 0; i < model.genres.size(); ++i)
    info.genres.emplace_back(model.genres[i], model.genre_song_counts[i]);
  info.steps = model.describe();
  return info;
}

InfoFields describe_file(const Path& path, const app::FileContents& contents) {
  if (const auto* model = std::get_if<model::Model>(&contents)) return describe_model(*model, path);
  if (const auto* score = std::get_if<midi::Score>(&contents)) return describe_score(path, *score);
  return describe_audio(path, std::get<audio::StreamProperties>(contents));
}

Json info_to_json(const InfoFields& info) {
  Json::Members members = make_path_members(info.path);
  for (const auto& [key, value] : info.properties) members.emplace_back(key, value.to_json());
  if (info.genres.empty()) {
    members.emplace_back("notes", Json::array(info.repairs));
    return Json::object(members);
  }
  const auto genre_to_json = [](const auto& genre) {
    return Json::object({{"label", genre.first}, {"songs", genre.second}});
  };
  members.insert(members.end(), {{"settings", Json::from_string_map(info.settings)},
                                 {"genres", Json::array(info.genres, genre_to_json)},
                                 {"steps", Json::array(info.steps)}});
  return Json::object(members);
}

std::vector<Cells> make_info_rows(const InfoFields& info) {
  std::vector<Cells> rows;
  rows.reserve(info.properties.size());
  for (const auto& [key, value] : info.properties) rows.push_back({key, value});
  for (const auto& [key, value] : info.settings)
    rows.push_back({"setting", std::format("{}={}", key, value)});
  for (const auto& [genre, songs] : info.genres)
    rows.push_back({"genre", std::format("{} ({})", genre, songs)});
  for (const std::string& line : info.steps) rows.push_back({"step", line});
  for (const std::string& note : info.repairs) rows.push_back({"note", note});
  return rows;
}

std::string format_info(const InfoFields& info) {
  Table table;
  std::string previous;
  for (const Cells& row : make_info_rows(info)) {
    const std::string key = join(split(row.front().to_text(), '_'), " ");
    if (!row.back().to_text().empty())
      table.rows.push_back({"  " + (key == previous ? "" : key), row.back()});
    previous = key;
  }
  return escape_unprintable(info.path.native()) + '\n' + format_table(table);
}

}  // namespace genrekit::report
