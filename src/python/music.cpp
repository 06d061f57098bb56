// Bindings for chords, patterns and similar songs. Chords and pattern occurrences are numerous, so they are
// passed as Python values; parsing them from JSON would add a third to the run time.

#include <charconv>
#include <cmath>
#include <utility>

#include "app/chords.hpp"
#include "app/genre_patterns.hpp"
#include "app/patterns.hpp"
#include "app/similar.hpp"
#include "python/bindings.hpp"
#include "report/chords/format.hpp"
#include "report/output/playlist.hpp"
#include "report/patterns/format.hpp"

namespace genrekit::python {
namespace {

using midi::patterns::LocatedPattern;
using midi::patterns::Occurrence;

/// Disables the garbage collector in a scope, because scanning a growing result takes longer than building
/// it.
class GarbageCollectionPause {
 public:
  GarbageCollectionPause() = default;
  GarbageCollectionPause(const GarbageCollectionPause&) = delete;
  GarbageCollectionPause& operator=(const GarbageCollectionPause&) = delete;
  ~GarbageCollectionPause() {
    if (was_enabled_) PyGC_Enable();
  }

 private:
  bool was_enabled_ = PyGC_Disable() != 0;
};

double parse_cell_number(const report::Cell& cell) {
  const std::string text = cell.to_text();
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

struct ChordRow {
  double start;
  double end;
  std::string chord;
};

/// Returns the records without their chords, and a list of chords per record.
nb::tuple recognize_chords(Runner& runner, const std::vector<Input>& inputs) {
  std::vector<std::vector<ChordRow>> sheets;
  const nb::bytes records =
      collect_json_records(runner, [&](const Context& job, std::vector<report::Json>& songs) {
        app::recognize_song_chords(InputList(inputs), job, [&](app::SongChords song) {
          std::vector<ChordRow>& rows = sheets.emplace_back();
          for (const report::Cells& row : report::make_chord_rows(song.sheet))
            rows.push_back({parse_cell_number(row[0]), parse_cell_number(row[1]), row[2].to_text()});
          song.sheet.chords.clear();
          songs.push_back(report::chords_to_json(song));
        });
      });
  const GarbageCollectionPause pause;
  const nb::str start("start");
  const nb::str end("end");
  const nb::str chord("chord");
  nb::list lists;
  for (const std::vector<ChordRow>& rows : sheets) {
    nb::list list;
    for (const ChordRow& row : rows) {
      nb::dict record;
      record[start] = row.start;
      record[end] = row.end;
      record[chord] = row.chord;
      list.append(record);
    }
    lists.append(list);
  }
  return nb::make_tuple(records, lists);
}

/// Stores the occurrences of consecutive patterns as columns, with the same values as the JSON output.
class OccurrenceColumns {
 public:
  void add(const LocatedPattern& pattern) {
    constexpr double scale = 1000;
    for (const Occurrence& occurrence : pattern.occurrences) {
      bars_.push_back(occurrence.position.bar + 1);
      beats_.push_back(std::round((occurrence.position.offset.value + 1) * scale) / scale);
      tracks_.push_back(track_sets_.try_emplace(occurrence.tracks, track_sets_.size()).first->second);
      transpositions_.push_back(static_cast<std::int16_t>(occurrence.transposition));
      similarities_.push_back(static_cast<double>(occurrence.matched_count) /
                              static_cast<double>(pattern.notes.size()));
    }
    ends_.push_back(bars_.size());
  }

  nb::dict to_arrays() && {
    std::vector<std::vector<int>> sets(track_sets_.size());
    for (const auto& [tracks, index] : track_sets_) {
      for (const int track : tracks) sets[index].push_back(track + 1);
    }
    nb::dict columns;
    columns["bar"] = to_numpy(std::move(bars_));
    columns["beat"] = to_numpy(std::move(beats_));
    columns["tracks"] = to_numpy(std::move(tracks_));
    columns["transposition"] = to_numpy(std::move(transpositions_));
    columns["similarity"] = to_numpy(std::move(similarities_));
    columns["track_sets"] = sets;
    columns["ends"] = ends_;
    return columns;
  }

 private:
  std::vector<std::int64_t> bars_;
  std::vector<double> beats_;
  std::vector<std::uint32_t> tracks_;  ///< Indices of `track_sets_`.
  std::vector<std::int16_t> transpositions_;
  std::vector<double> similarities_;
  std::map<std::vector<std::uint16_t>, std::uint32_t> track_sets_;
  std::vector<std::size_t> ends_;
};

/// Returns the records without their occurrences, and the occurrences as columns.
nb::tuple collect_pattern_records(
    Runner& runner, const std::function<void(const Context&, const app::PatternCallback&)>& search) {
  OccurrenceColumns occurrences;
  const nb::bytes records =
      collect_json_records(runner, [&](const Context& job, std::vector<report::Json>& files) {
        search(job, [&](app::FilePatterns file) {
          for (LocatedPattern& pattern : file.patterns) {
            occurrences.add(pattern);
            pattern.occurrences.clear();
          }
          files.push_back(report::patterns_to_json(file));
        });
      });
  return nb::make_tuple(records, std::move(occurrences).to_arrays());
}

nb::bytes list_genre_patterns(Runner& runner, const app::PatternSource& source, std::size_t top) {
  return collect_json_records(runner, [&](const Context& job, std::vector<report::Json>& records) {
    for (const app::GenrePattern& pattern : app::list_genre_patterns(source, top, job)) {
      records.push_back(report::Json::object({{"genre", pattern.genre},
                                              {"weight", pattern.weight},
                                              {"column", pattern.column},
                                              {"token", app::format_token(pattern.token)},
                                              {"key", pattern.key}}));
    }
  });
}

void bind_patterns(nb::module_& module) {
  using Source = app::PatternSource;
  nb::class_<Source>(module, "PatternSource")
      .def(nb::init<>())
      .def_rw("paths", &Source::paths)
      .def_rw("settings", &Source::settings)
      .def_rw("model", &Source::model)
      .def_rw("fitted", &Source::loaded_model, nb::for_setter(nb::keep_alive<1, 2>()));
  module.def("list_patterns", [](Runner& runner, const Source& source, std::size_t top) {
    return collect_pattern_records(runner, [&](const Context& job, const auto& on_result) {
      app::list_patterns(source, top, job, on_result);
    });
  });
  module.def("trace_token", [](Runner& runner, const Source& source, std::uint64_t token) {
    return collect_pattern_records(runner, [&](const Context& job, const auto& on_result) {
      app::find_token_occurrences(source, token, job, on_result);
    });
  });
  module.def("find_snippet",
             [](Runner& runner, const Source& source, const Path& snippet, double similarity) {
               return collect_pattern_records(runner, [&](const Context& job, const auto& on_result) {
                 app::find_snippet(source, {snippet, similarity}, job, on_result);
               });
             });
  module.def("genre_patterns", list_genre_patterns);
}

nb::bytes find_similar_songs(Runner& runner, const app::SimilarRequest& request,
                             const storage::OutputFile& playlist) {
  return collect_json_records(runner, [&](const Context& job, std::vector<report::Json>& records) {
    for (const auto& [path, distance] : report::export_similar_songs(request, playlist, job)) {
      report::Json::Members members = report::make_path_members(path);
      members.insert(members.end(), {{"rank", records.size() + 1}, {"distance", distance}});
      records.push_back(report::Json::object(members));
    }
  });
}

}  // namespace

void bind_music(nb::module_& module) {
  nb::class_<app::SimilarRequest>(module, "SimilarRequest")
      .def(nb::init<>())
      .def_rw("query", &app::SimilarRequest::query)
      .def("set_candidates", [](app::SimilarRequest& request,
                                const std::vector<Input>& inputs) { request.candidates = inputs; })
      .def_rw("top", &app::SimilarRequest::top)
      .def_rw("features", &app::SimilarRequest::features)
      .def_rw("settings", &app::SimilarRequest::settings);
  module.def("similar", find_similar_songs);
  module.def("chords", recognize_chords);
  bind_patterns(module);
}

}  // namespace genrekit::python
