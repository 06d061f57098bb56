#include <algorithm>
#include <cmath>
#include <span>

#include "cli/program.hpp"
#include "core/text.hpp"
#include "support/smf.hpp"

namespace genrekit::test {
namespace {

constexpr int bar = 4 * Song::resolution;

struct RiffOccurrence {
  int bar = 0;
  int pitch = 0;
  std::size_t notes = 5;
};

SongPart make_riff_part(int channel, const std::vector<RiffOccurrence>& occurrences) {
  const std::vector<std::pair<int, int>> riff{{0, 0}, {24, 3}, {32, 10}, {40, 12}, {72, 7}};
  SongPart part{.channel = channel};
  for (const RiffOccurrence& occurrence : occurrences) {
    for (const auto& [time, interval] : std::span(riff).first(occurrence.notes))
      part.notes.push_back({occurrence.bar * bar + time, 4, occurrence.pitch + interval});
  }
  return part;
}

class Patterns : public Program {
 protected:
  void write_midi_parts(const Path& name, const std::vector<SongPart>& parts) const {
    scratch.write(name, encode_smf(Song{.parts = parts}));
  }

  /// Returns the cells of a CSV file without quoted fields.
  [[nodiscard]] std::vector<StringList> read_csv_rows(const Path& name) const {
    std::vector<StringList> rows;
    for (const std::string& line : split(read_contents(scratch / name), '\n')) {
      if (!line.empty()) rows.push_back(split(line, ','));
    }
    return rows;
  }
};

TEST_F(Patterns, ListsNotesBarsAndTracks) {
  write_midi_parts("a.mid", {make_riff_part(0, {{0, 60}, {2, 60}}), make_riff_part(1, {{5, 53}})});
  const std::string text = run_for_output({"patterns", "a.mid", "--top", "1"});
  EXPECT_TRUE(contains(text, "C4 D#4 A#4 C5 G4"));
  EXPECT_TRUE(contains(text, "bar 6 beat 1 track 3 (-7)"));
  const auto patterns = run_for_json({"patterns", "a.mid", "--top", "1"}).at(0)["patterns"];
  ASSERT_EQ(patterns.size(), 1);
  EXPECT_EQ(patterns[0]["key"], "(0|0)(6|3)(8|10)(10|12)(18|7)");
  EXPECT_EQ(patterns[0]["occurrences"][1]["bar"], 3);
  EXPECT_TRUE(
      contains(run_for_output({"patterns", "a.mid", "--format", "csv"}), "C4 D#4 A#4 C5 G4,6,1,3,-7,1\n"));
  EXPECT_EQ(run_for_json({"patterns", "a.mid", "--token", patterns[0]["token"]}).at(0)["patterns"], patterns);
}

TEST_F(Patterns, FindTransposesPitchedSnippetsButNotDrums) {
  write_midi_parts("riff.mid", {make_riff_part(0, {{1, 60}})});
  write_midi_parts("beat.mid", {make_riff_part(9, {{0, 36}})});
  write_midi_parts("songs/a.mid", {make_riff_part(0, {{3, 47, 4}}), make_riff_part(9, {{0, 37}})});
  write_midi_parts("songs/b.mid", {make_riff_part(0, {{0, 62}})});
  write_midi_parts("songs/c.mid", {make_riff_part(9, {{7, 36}})});
  const auto files = run_for_json({"patterns", "songs", "--find", "riff.mid"});
  ASSERT_EQ(files.size(), 3);
  EXPECT_EQ(files[0]["patterns"][0]["occurrences"], nlohmann::json::parse(R"([
      {"bar": 4, "beat": 1, "tracks": [2], "transposition": -13, "similarity": 0.8}])"));
  EXPECT_TRUE(files[2]["patterns"].empty());
  const std::string ranked = run_for_output({"patterns", "songs", "--find", "riff.mid"});
  EXPECT_LT(ranked.find("b.mid"), ranked.find("a.mid"));
  EXPECT_FALSE(
      contains(run_for_output({"patterns", "songs", "--find", "riff.mid", "--similarity", "1"}), "a.mid"));
  const std::string drums = run_for_output({"patterns", "songs", "--find", "beat.mid"});
  EXPECT_TRUE(contains(drums, "bar 8"));
  EXPECT_EQ(std::ranges::count(drums, '\n'), 2);
}

TEST_F(Patterns, ExportMatchesFeatureTokens) {
  write_midi_collection("songs", 1);
  run_for_output({"patterns", "songs", "-o", "patterns.csv"});
  run_for_output({"patterns", "songs", "-o", "patterns.json"});
  run_for_output({"features", "songs", "--features", "patterns", "-o", "features.csv"});
  std::vector<StringList> rows = read_csv_rows("patterns.csv");
  const auto objects = parse_json_lines(read_contents(scratch / "patterns.json"));
  ASSERT_EQ(objects.size() + 1, rows.size());
  EXPECT_EQ(objects.back()["key"], rows.back()[2]);
  for (StringList& row : rows) row.erase(row.begin() + 2);
  EXPECT_EQ(rows, read_csv_rows("features.csv"));
}

TEST_F(Patterns, ModelPredictsAndListsItsPatterns) {
  write_midi_collection("songs", 4);
  run_for_output({"train", "songs", "-o", "m.model", "--method", "patterns", "--set", "preset=p2-8"});
  scratch.write("new.mid", encode_song(SongStyle::jazz, 99));
  EXPECT_EQ(run_for_json({"predict", "new.mid", "--model", "m.model"}).at(0)["genres"][0]["label"], "jazz");

  run_for_output({"patterns", "songs", "--model", "m.model", "-o", "patterns.csv"});
  const std::vector<StringList> rows = read_csv_rows("patterns.csv");
  const auto strongest = run_for_json({"patterns", "songs", "--model", "m.model", "--top", "4"});
  ASSERT_EQ(strongest.size(), 12);
  for (const auto& pattern : strongest) {
    const auto row = std::ranges::find(rows, pattern["token"].get<std::string>(),
                                       [](const StringList& cells) { return cells[1]; });
    ASSERT_NE(row, rows.end());
    EXPECT_EQ(pattern["key"], row->at(2));
    EXPECT_EQ(pattern["column"], std::stoi(row->at(4)));
  }

  write_midi_parts("once.mid", {make_riff_part(0, {{0, 60}})});
  EXPECT_EQ(run_for_json({"predict", "once.mid", "--model", "m.model"}).at(0)["status"], "not-applicable");
}

TEST_F(Patterns, SettingsOverridePreset) {
  scratch.write("a.mid", encode_song(SongStyle::jazz, 1));
  const auto extract_counts = [&](const std::string& settings) {
    StringList arguments{"features", "a.mid", "--features", "patterns", "-o", "a.csv"};
    for (const std::string& setting : split(settings, ' '))
      arguments.insert(arguments.end(), {"--set", setting});
    run_for_output(arguments);
    return read_csv_rows("a.csv");
  };
  EXPECT_EQ(extract_counts("length=4 offset=2 similarity=0.9"), extract_counts("preset=p2-4"));
  EXPECT_EQ(extract_counts("preset=sia-1 compactness=0.4 density=0.25"), extract_counts("preset=sia-3"));
  EXPECT_NE(extract_counts("preset=sia-1"), extract_counts("preset=sia-3"));
  const auto raw = extract_counts("sounds=drums");
  EXPECT_NEAR(std::stod(extract_counts("sounds=drums counts=log").at(1)[2]),
              std::log1p(std::stod(raw.at(1)[2])), 1e-5);
  EXPECT_EQ(extract_counts("counts=presence").at(1)[2], "1");
  double sum_of_squares = 0;
  const auto unit = extract_counts("counts=unit");
  for (const StringList& row : std::span(unit).subspan(1)) sum_of_squares += std::pow(std::stod(row[2]), 2);
  EXPECT_NEAR(sum_of_squares, 1, 1e-4);
}

TEST_F(Patterns, ContinuesAfterUnreadableFiles) {
  write_midi_parts("songs/a.mid", {make_riff_part(0, {{0, 60}})});
  scratch.write("songs/b.mid", "not music");
  write_midi_parts("songs/c.mid", {make_riff_part(0, {{0, 60}, {1, 60}})});
  const ProcessResult outcome = run_genrekit({"patterns", "songs", "--format", "json"});
  EXPECT_EQ(outcome.status, 1);
  StringList statuses;
  for (const auto& file : parse_json_lines(outcome.out)) statuses.push_back(file["status"]);
  EXPECT_EQ(statuses, (StringList{"not-applicable", "error", "ok"}));

  scratch.write("labels.csv", "path,genre\nsongs/c.mid,rock\n");
  EXPECT_EQ(run_for_json({"patterns", "labels.csv"}).at(0)["status"], "ok");
  expect_error({"patterns", "labels.csv", "-o", "labels.csv"}, 2, "is an input");

  scratch.write("kept.csv", "before");
  expect_error({"patterns", "songs/a.mid", "-o", "kept.csv"}, 1, "no file has patterns");
  EXPECT_EQ(read_contents(scratch / "kept.csv"), "before");
}

TEST_F(Patterns, RejectsInvalidArguments) {
  write_midi_parts("a.mid", {make_riff_part(0, {{0, 60}}), make_riff_part(9, {{0, 36}})});
  write_midi_parts("short.mid", {make_riff_part(0, {{0, 60, 2}})});
  expect_error({"patterns"}, 2, "name a MIDI file");
  expect_error({"patterns", "a.mid", "--set", "density=0.5"}, 2, "does not apply to the preset p2-5");
  expect_error({"patterns", "a.mid", "--set", "length=2"}, 2, "3 notes or more");
  expect_error({"patterns", "a.mid", "--set", "grid=4"}, 2, "finer than the grid");
  expect_error({"patterns", "a.mid", "--similarity", "0.5"}, 2, "requires --find");
  expect_error({"patterns", "a.mid", "--token", "riff"}, 2, "hexadecimal");
  expect_error({"patterns", "a.mid", "-o", "a.mid"}, 2, "must end in");
  expect_error({"patterns", "a.mid", "--find", "a.mid"}, 1, "both pitched notes and drums");
  expect_error({"patterns", "a.mid", "--find", "short.mid"}, 1, "has 2 notes");
}

}  // namespace
}  // namespace genrekit::test
