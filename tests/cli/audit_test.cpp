#include <format>

#include "cli/program.hpp"
#include "core/random.hpp"
#include "support/smf.hpp"

namespace genrekit::test {
namespace {

std::string make_transposed_midi(SongStyle style, std::uint64_t seed) {
  Song song = compose_song(style, seed);
  for (SongPart& part : song.parts) {
    for (SongNote& note : part.notes) note.pitch += part.channel == 9 ? 0 : 2;
  }
  return encode_smf(song);
}

class Audit : public Program {
 protected:
  /// Returns the summary and paths of each finding, by check name.
  [[nodiscard]] static std::map<std::string, std::vector<StringList>> group_findings(
      const nlohmann::json& report) {
    std::map<std::string, std::vector<StringList>> by_check;
    for (const auto& finding : report.at("findings")) {
      EXPECT_FALSE(finding.at("advice").get<std::string>().empty());
      StringList& fields = by_check[finding.at("check")].emplace_back(1, finding.at("summary"));
      for (const auto& song : finding.at("songs")) fields.push_back(song.at("path"));
    }
    return by_check;
  }
};

using Findings = std::vector<StringList>;

TEST_F(Audit, CleanSetWithVariedFormatsHasNoFindings) {
  Random random(1);
  for (const SongStyle style : {SongStyle::rock, SongStyle::jazz, SongStyle::dance}) {
    for (std::size_t i = 0; i < 12; ++i) {
      Song song = compose_song(style, i);
      song.beats_per_minute = 60 + static_cast<int>(random.uniform_index(60));
      const SmfHeader header{static_cast<int>(random.uniform_index(2)), 96 << random.uniform_index(3)};
      scratch.write(std::format("songs/{}/{}.mid", static_cast<int>(style), i), encode_smf(song, header));
    }
  }
  EXPECT_TRUE(run_for_output({"audit", "songs"}).starts_with("36 MIDI files, 0 findings\n"));
}

TEST_F(Audit, DetectsDuplicatesLeakageAndTinyGenres) {
  for (const char* name : {"a.mid", "same.mid"}) scratch.write(name, encode_song(SongStyle::rock, 1));
  scratch.write("higher.mid", make_transposed_midi(SongStyle::rock, 1));
  scratch.write("b.mid", encode_song(SongStyle::rock, 2));
  scratch.write("c.mid", encode_song(SongStyle::rock, 3));
  scratch.write("labels.csv",
                "path,genre,artist,split\na.mid,rock,,train\nsame.mid,rock,,train\nhigher.mid,=pop,,test\n"
                "b.mid,rock,Band,train\nc.mid,rock,band,test\n");
  auto by_check = group_findings(run_for_json({"audit", "labels.csv"}).at(0));
  EXPECT_EQ(by_check.size(), 6U);
  EXPECT_EQ(by_check["exact-duplicate"], (Findings{{"2 identical copies", "a.mid", "same.mid"}}));
  EXPECT_EQ(by_check["near-duplicate"], (Findings{{"2 versions", "a.mid", "same.mid", "higher.mid"}}));
  EXPECT_EQ(by_check["conflicting-labels"].at(0).at(0), "1 in =pop, 2 in rock");
  EXPECT_EQ(by_check["duplicate-leak"].at(0).at(0), "1 in test, 2 in train");
  EXPECT_EQ(by_check["artist-leak"], (Findings{{"Band: 1 in test, 1 in train", "b.mid", "c.mid"}}));
  EXPECT_EQ(by_check["tiny-genre"].at(1).at(0),
            "rock: 4 songs, or 2 counting each artist and duplicate once");

  EXPECT_TRUE(contains(run_for_output({"audit", "labels.csv"}), "    higher.mid (=pop, test)\n"));
  EXPECT_TRUE(
      contains(run_for_output({"audit", "labels.csv", "--check", "near-duplicate", "--format", "csv"}),
               "\n1,near-duplicate,higher.mid,'=pop,,test,2 versions,"));
  EXPECT_EQ(run_for_output({"audit", "labels.csv"}),
            run_for_output({"audit", "labels.csv", "--no-cache", "--threads", "1"}));
  expect_error({"audit", "labels.csv", "--check", "typos"}, 2, "no check named 'typos'");
}

TEST_F(Audit, DetectsLabelErrorsAndCorruptFiles) {
  write_midi_collection("songs", 15);
  scratch.write("songs/rock/stray.mid", encode_song(SongStyle::jazz, 99));
  scratch.write("songs/rock/empty.mid", "");
  const std::string intact = encode_song(SongStyle::rock, 99);
  scratch.write("songs/rock/cut.mid", intact.substr(0, intact.size() - 40));
  const ProcessResult outcome = run_genrekit({"audit", "songs", "--format", "json"});
  EXPECT_EQ(outcome.status, 1);
  auto by_check = group_findings(parse_json_lines(outcome.out).at(0));
  EXPECT_EQ(by_check["unusable"], (Findings{{"is empty", "songs/rock/empty.mid"}}));
  EXPECT_EQ(by_check["damaged"].at(0).at(1), "songs/rock/cut.mid");
  ASSERT_EQ(by_check["wrong-label"].size(), 1U);
  EXPECT_TRUE(contains(by_check["wrong-label"][0][0], "sounds like jazz"));
  EXPECT_EQ(by_check["wrong-label"][0][1], "songs/rock/stray.mid");
}

TEST_F(Audit, FormatShortcutRequiresSeveralArtists) {
  std::string many_artists = "path,genre,artist\n";
  std::string few_artists = many_artists;
  for (std::size_t i = 0; i < 30; ++i) {
    scratch.write(std::format("{}.mid", i),
                  encode_smf(compose_song(SongStyle::rock, i), {.division = i < 10 ? 96 : 480}));
    many_artists += std::format("{0}.mid,genre {1},artist {0}\n", i, i / 10);
    few_artists += std::format("{}.mid,genre {},artist {}\n", i, i / 10, i / 5);
  }
  scratch.write("many.csv", many_artists);
  scratch.write("few.csv", few_artists);
  const Findings shortcuts =
      group_findings(run_for_json({"audit", "many.csv", "--check", "shortcut"}).at(0))["shortcut"];
  ASSERT_EQ(shortcuts.size(), 1U);
  EXPECT_EQ(shortcuts[0][0], "resolution: 96 ticks a beat in 100% of genre 0, and 0% of the other songs");
  EXPECT_TRUE(group_findings(run_for_json({"audit", "few.csv", "--check", "shortcut"}).at(0)).empty());
}

TEST_F(Audit, RandomLabelsOnDuplicatesScoreAtChance) {
  Random random(1);
  for (std::size_t i = 0; i < 90; ++i) {
    const auto style = static_cast<SongStyle>(i % 5);
    const std::size_t genre = random.uniform_index(3);
    scratch.write(std::format("songs/{}/{}.mid", genre, i), encode_song(style, i));
    scratch.write(std::format("songs/{}/{}-higher.mid", genre, i), make_transposed_midi(style, i));
  }
  const auto measure_accuracy = [&](const StringList& arguments) {
    return run_for_json(arguments).at(0).at("methods").at(0).at("accuracy").get<double>();
  };
  EXPECT_LT(measure_accuracy({"evaluate", "songs"}), 0.48);
  EXPECT_GT(measure_accuracy({"evaluate", "songs", "--ignore-artists"}), 0.6);
}

}  // namespace
}  // namespace genrekit::test
