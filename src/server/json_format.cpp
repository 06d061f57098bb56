#include "server/json_format.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "model/abstention.hpp"
#include "server/library/errors.hpp"

namespace genrekit::server {
namespace {

std::string format_song_id(SongId id) { return std::format("{:016x}", id); }

std::string format_modality(features::Modality kind) {
  return kind == features::Modality::audio ? "audio" : "midi";
}

/// Rounds to four decimals, which keeps large arrays compact.
double round_for_json(double number) { return std::round(number * 1e4) / 1e4; }

report::Json model_to_json(const ModelPair& models, features::Modality kind) {
  const model::Model& model = models(kind);
  const std::optional<double> model_coverage = model::compute_coverage(model);
  return report::Json::object(
      {{"file", models.file(kind).empty() ? report::Json() : report::Json(models.file(kind).native())},
       {"method", model.method},
       {"genres", report::Json::array(model.genres)},
       {"songs", model.training_hashes.size()},
       {"precision", model_coverage ? report::Json(model.precision) : report::Json()},
       {"coverage", model_coverage ? report::Json(*model_coverage) : report::Json()},
       {"trust", model::describe_coverage(model)}});
}

report::Json task_report_to_json(const TaskReport& report) {
  if (report.number == 0) return {};
  return report::Json::object({{"name", report.name},
                               {"number", report.number},
                               {"error", report.error.empty() ? report::Json() : report::Json(report.error)},
                               {"notes", report::Json::array(report.notes)}});
}

report::Json ranked_genre_to_json(const model::RankedGenre& genre) {
  report::Json::Members members{{"label", genre.label}, {"probability", round_for_json(genre.probability)}};
  if (genre.chosen) members.emplace_back("chosen", true);
  return report::Json::object(members);
}

report::Json::Members make_song_members(const LibrarySong& song) {
  report::Json::Members members = report::make_path_members(song.name);
  members.emplace(members.begin(), "id", format_song_id(song.id));
  const auto add_text = [&](const char* key, const std::string& text) {
    if (!text.empty()) members.emplace_back(key, text);
  };
  const auto add_list = [&](const char* key, const std::vector<std::string>& texts) {
    if (!texts.empty()) members.emplace_back(key, report::Json::array(texts));
  };
  members.emplace_back("revision", song.revision);
  if (song.modality) members.emplace_back("kind", format_modality(*song.modality));
  add_text("title", song.tags.title);
  add_text("artist", song.tags.artist);
  add_text("album", song.tags.album);
  add_list("tag", song.tags.genres);
  if (song.tag_written_by_model) members.emplace_back("tag_is_ours", true);
  add_list("label", song.label());
  if (!song.correction.empty()) members.emplace_back("corrected", true);
  if (song.disputed) members.emplace_back("disputed", true);
  members.emplace_back("status", song.prediction ? to_string(song.prediction->status) : "waiting");
  if (!song.prediction) return members;
  members.emplace_back("genres", report::Json::array(song.prediction->genres, ranked_genre_to_json));
  if (!song.prediction->subgenres.empty())
    members.emplace_back("subgenres", report::Json::array(song.prediction->subgenres, ranked_genre_to_json));
  add_text("message", song.prediction->message);
  return members;
}

report::Json map_to_json(const LibraryMap& map) {
  const learn::Indices songs = learn::make_index_range(map.songs.size());
  const auto axis_to_json = [&](std::size_t axis) {
    return report::Json::array(songs,
                               [&](std::size_t song) { return round_for_json(map.coordinates(song, axis)); });
  };
  return report::Json::object({{"ids", report::Json::array(map.songs, format_song_id)},
                               {"x", axis_to_json(0)},
                               {"y", axis_to_json(1)}});
}

report::Json tag_result_to_json(const SongTagResult& song) {
  report::Json::Members members = report::make_path_members(song.song->name);
  members.insert(members.end(), {{"id", format_song_id(song.song->id)},
                                 {"outcome", to_string(song.result.outcome)},
                                 {"before", report::Json::array(song.result.before)},
                                 {"after", report::Json::array(song.result.after)}});
  if (song.chosen_by == app::ChosenBy::user) members.emplace_back("corrected", true);
  if (!song.result.reason.empty()) members.emplace_back("reason", song.result.reason);
  return report::Json::object(members);
}

}  // namespace

Correction parse_correction(const std::string& json) {
  try {
    const auto value = nlohmann::json::parse(json);
    return {.ids = value.at("ids").get<std::vector<std::string>>(),
            .genres = value.at("genres").get<std::vector<std::string>>()};
  } catch (const nlohmann::json::exception&) {
    throw UsageError(R"(the body must be JSON such as {{"ids": ["0123456789abcdef"], "genres": ["Jazz"]}})");
  }
}

SongId parse_song_id(std::string_view text) {
  SongId id = 0;
  std::from_chars(text.data(), text.data() + text.size(), id, 16);
  if (format_song_id(id) != text)
    throw NotFoundError("the song id is '{}', expected 16 hexadecimal digits from /api/songs", text);
  return id;
}

report::Json models_to_json(const ModelPair& models) {
  return report::Json::object({{"audio", model_to_json(models, features::Modality::audio)},
                               {"midi", model_to_json(models, features::Modality::midi)}});
}

report::Json library_to_json(Library& library) {
  // Read the task status first, so that a client that sees a finished task also sees its effects.
  const TaskStatus activity = library.tasks().get_status();
  const SongChanges table = library.songs().get_changes_since(0, 0);
  const report::Json task = report::Json::object({{"name", activity.task},
                                                  {"stage", activity.stage},
                                                  {"done", activity.done},
                                                  {"total", activity.total}});
  return report::Json::object({{"folder", library.directory().root().native()},
                               {"songs", library.songs().size()},
                               {"generation", table.generation},
                               {"revision", table.revision},
                               {"map", library.get_index()->version},
                               {"task", activity.task.empty() ? report::Json() : task},
                               {"last_task", task_report_to_json(activity.last)},
                               {"last_scan", task_report_to_json(activity.scan)}});
}

report::Json library_song_to_json(const LibrarySong& song) {
  return report::Json::object(make_song_members(song));
}

report::Json library_songs_to_json(const std::vector<SharedSong>& songs) {
  return report::Json::array(songs, [](const SharedSong& song) { return library_song_to_json(*song); });
}

report::Json changes_to_json(const SongChanges& changes) {
  return report::Json::object({{"generation", changes.generation},
                               {"revision", changes.revision},
                               {"more", changes.has_more},
                               {"songs", library_songs_to_json(changes.songs)}});
}

report::Json neighbors_to_json(const std::vector<SongNeighbor>& songs, const SongTable& table) {
  return report::Json::array(songs, [&](const SongNeighbor& song) {
    report::Json::Members members = make_song_members(*table.find(song.id));
    members.emplace_back("distance", song.distance);
    return report::Json::object(members);
  });
}

report::Json library_index_to_json(const LibraryIndex& index) {
  report::Json::Members maps;
  for (const auto& [kind, map] : index.maps) maps.emplace_back(format_modality(kind), map_to_json(*map));
  return report::Json::object(
      {{"number", index.version},
       {"maps", report::Json::object(maps)},
       {"worth_labelling", report::Json::array(index.suggested_songs, format_song_id)}});
}

report::Json tag_report_to_json(const TagReport& report) {
  return report::Json::object({{"task", report.number == 0 ? report::Json() : report::Json(report.task)},
                               {"number", report.number},
                               {"songs", report::Json::array(report.songs, tag_result_to_json)}});
}

report::Json chord_sheet_to_json(const audio::ChordSheet& sheet) {
  const auto chord_to_json = [&](const audio::TimedChord& timed) {
    return report::Json::object({{"start", round_for_json(timed.start.value)},
                                 {"end", round_for_json(timed.end.value)},
                                 {"chord", format_chord_symbol(timed.chord, sheet.key.value_or(Key()))}});
  };
  return report::Json::object(
      {{"key", sheet.key ? report::Json(audio::format_key(*sheet.key)) : report::Json()},
       {"chords", report::Json::array(sheet.chords, chord_to_json)}});
}

report::Json outline_to_json(const std::variant<audio::Waveform, midi::Score>& outline) {
  if (const auto* waveform = std::get_if<audio::Waveform>(&outline)) {
    return report::Json::object({{"kind", "audio"},
                                 {"duration", waveform->duration.value},
                                 {"levels", report::Json::array(waveform->levels, round_for_json)}});
  }
  constexpr std::size_t max_note_count = 200'000;
  constexpr int drum_program = -1;
  const auto& score = std::get<midi::Score>(outline);
  const auto note_to_json = [&](const midi::Note& note) {
    const Seconds start = score.to_seconds(note.start);
    return report::Json::array(std::array<report::Json, 5>{
        round_for_json(start.value), round_for_json((score.to_seconds(note.end()) - start).value), note.pitch,
        note.velocity, note.drum ? drum_program : note.program});
  };
  const auto notes = std::span(score.notes).first(std::min(score.notes.size(), max_note_count));
  return report::Json::object({{"kind", "midi"},
                               {"duration", score.compute_duration().value},
                               {"notes", report::Json::array(notes, note_to_json)}});
}

}  // namespace genrekit::server
