#include <algorithm>

#include "core/text.hpp"
#include "report/explain/format.hpp"

namespace genrekit::report {

std::string describe_prediction(const model::Prediction& prediction) {
  if (prediction.genres.empty())
    return std::format("{}: {}", to_string(prediction.status), prediction.message);
  std::vector<std::string> parts;
  for (const model::RankedGenre& genre : prediction.genres) {
    if (parts.size() < 3 || genre.chosen)
      parts.push_back(std::format("{} {}", genre.label, Cell::percent(genre.probability).to_text()));
  }
  if (prediction.status != Status::unsure) return join(parts, ", ");
  return join(parts, ", ") +
         (prediction.message.empty() ? " (unsure)" : " (unsure: " + prediction.message + ')');
}

std::string describe_effects(const explain::SongExplanation& song) {
  if (song.attributions.empty())
    return std::format("For {}, the model judges this song as it does {}.", song.genre.label, song.baseline);
  return std::format(
      "Effects are on the log-odds of {}, against {}. With those not listed they add up to {:+.2f}.",
      song.genre.label, song.baseline, song.total);
}

Table make_neighbor_table(const explain::SongExplanation& song) {
  const bool has_names = std::ranges::any_of(
      song.nearest, [](const explain::NearestTrainingSong& item) { return !item.name.empty(); });
  Table table{{has_names ? "nearest training songs" : "genres of the nearest training songs", "distance"}};
  if (has_names) table.header.insert(table.header.begin() + 1, "genre");
  for (const auto& [name, genres, distance] : song.nearest) {
    Cells& row = table.rows.emplace_back(Cells{join(genres, "|"), Cell::number(distance, 2)});
    if (has_names) row.insert(row.begin(), name);
  }
  return table;
}

std::string format_song_explanation(const explain::SongExplanation& song) {
  const model::Prediction& prediction = song.prediction;
  std::string text =
      escape_unprintable(prediction.path.string() + ": " + describe_prediction(prediction)) + '\n';
  if (prediction.genres.empty()) return text;
  if (!song.attributions.empty())
    text +=
        '\n' + format_table(make_attribution_table(song.attributions, "for and against " + song.genre.label));
  text += '\n' + escape_unprintable(describe_effects(song)) + '\n';
  if (!song.nearest.empty()) text += '\n' + format_table(make_neighbor_table(song));
  return text;
}

Json song_explanation_to_json(const explain::SongExplanation& song) {
  const model::Prediction& prediction = song.prediction;
  Json::Members members = make_path_members(prediction.path.string());
  members.emplace_back("status", to_string(prediction.status));
  if (prediction.genres.empty()) {
    members.emplace_back("message", prediction.message);
    return Json::object(members);
  }
  const auto neighbor_to_json = [](const explain::NearestTrainingSong& item) {
    return Json::object({{"name", item.name.empty() ? Json() : Json(item.name)},
                         {"genres", Json::array(item.genres)},
                         {"distance", item.distance}});
  };
  members.insert(members.end(), {{"genre", song.genre.label},
                                 {"probability", song.genre.probability},
                                 {"compared_with", song.baseline},
                                 {"total", song.total},
                                 {"reasons", Json::array(song.attributions, attribution_to_json)},
                                 {"nearest", Json::array(song.nearest, neighbor_to_json)}});
  return Json::object(members);
}

Table make_song_explanation_table(const std::vector<explain::SongExplanation>& songs) {
  Table table{{"path", "status", "genre", "kind", "words", "reading", "value"}};
  for (const explain::SongExplanation& song : songs) {
    const model::Prediction& prediction = song.prediction;
    const auto add = [&](std::string_view kind, const Cell& description, const Cell& magnitude,
                         double value) {
      table.rows.push_back({Cell::path(prediction.path.string()), to_string(prediction.status),
                            song.genre.label, kind, description, magnitude, Cell::number(value, 2)});
    };
    add("answer", prediction.message, "",
        prediction.genres.empty() ? learn::undefined : song.genre.probability);
    for (const explain::Attribution& item : song.attributions)
      add(item.effect > 0 ? "for" : "against", item.label, item.description, item.effect);
    for (const explain::NearestTrainingSong& item : song.nearest)
      add("nearest", item.name, join(item.genres, "|"), item.distance);
  }
  return table;
}

}  // namespace genrekit::report
