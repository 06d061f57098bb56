#include "cli/program.hpp"
#include "support/smf.hpp"

namespace genrekit::test {
namespace {

class Rhythm : public Program {
 protected:
  void SetUp() override { write_midi_collection("songs", 3); }
};

TEST_F(Rhythm, ReportsGraphMeasures) {
  const Song song{.parts = {{.channel = 9, .notes = {{0, 1, 36}, {24, 1, 38}, {36, 1, 42}, {48, 1, 36}}}}};
  scratch.write("a.mid", encode_smf(song));
  EXPECT_EQ(run_for_output({"rhythm", "a.mid", "--format", "csv"}),
            "value,beats,in_degree,out_degree,in_strength,out_strength,clustering\n"
            "eighth,0.5,2,1,2,1,0\nquarter,1,0,1,0,1,0\n");
  EXPECT_TRUE(contains(run_for_output({"rhythm", "a.mid"}), "a.mid: 1 piece, 2 transitions"));
  run_for_output({"rhythm", "a.mid", "-o", "a.dot"});
  EXPECT_TRUE(contains(read_contents(scratch / "a.dot"), "quarter -> eighth [weight=1, probability=1.0"));
  run_for_output({"rhythm", "a.mid", "-o", "a.graphml"});
  EXPECT_TRUE(contains(read_contents(scratch / "a.graphml"), R"(<edge source="quarter" target="eighth">)"));
}

TEST_F(Rhythm, AggregatesDirectoryOrGenre) {
  const auto combined = run_for_json({"rhythm", "songs"}).at(0);
  EXPECT_EQ(combined["pieces"], 6);
  EXPECT_EQ(combined["left_out"], 3);
  EXPECT_EQ(run_for_json({"rhythm", "songs", "--genre", "Jazz"}).at(0)["links"],
            run_for_json({"rhythm", "songs/jazz"}).at(0)["links"]);
  scratch.write("t.csv", "path,genre\nsongs/rock/0.mid,Rock > Punk\nsongs/rock/1.mid,Rock > Surf\n");
  for (const auto& [genre, piece_count] : {std::pair("rock", 2), {"punk", 1}, {"rock>surf", 1}})
    EXPECT_EQ(run_for_json({"rhythm", "t.csv", "--genre", genre}).at(0)["pieces"], piece_count);
}

TEST_F(Rhythm, EscapesNamesInFigures) {
  scratch.write("<b>\"x\\.mid", encode_song(SongStyle::jazz, 0));
  for (const char* output_path : {"a.svg", "a.dot", "a.graphml"}) {
    run_for_output({"rhythm", "<b>\"x\\.mid", "-o", output_path});
    EXPECT_TRUE(contains(read_contents(scratch / output_path), "&#60;b&#62;&#34;x"));
  }
  EXPECT_TRUE(contains(read_contents(scratch / "a.svg"), "triplet quarter to triplet eighth"));
}

TEST_F(Rhythm, GeneratedDrumsMatchGenre) {
  run_for_output(
      {"rhythm", "songs", "--genre", "jazz", "--generate", "new.mid", "--bars", "8", "--tempo", "96"});
  const auto metadata = run_for_json({"info", "new.mid"}).at(0);
  EXPECT_EQ(metadata["drum_notes"], metadata["notes_played"]);
  EXPECT_NEAR(metadata["seconds"].get<double>(), 20, 1);
  run_for_output({"train", "songs", "--method", "rhythm-network", "-o", "m"});
  EXPECT_EQ(run_for_json({"predict", "new.mid", "--model", "m"}).at(0)["genres"][0]["label"], "jazz");
}

TEST_F(Rhythm, RejectsInvalidArguments) {
  expect_error({"rhythm", "songs/waltz", "-o", "a.svg"}, 1, "has no drums");
  EXPECT_FALSE(exists(scratch / "a.svg"));
  expect_error({"rhythm", "songs", "--genre", "polka"}, 2, "jazz, rock, waltz");
  expect_error({"rhythm", "songs/jazz", "--genre", "jazz"}, 2, "needs labelled songs");
  expect_error({"rhythm", "songs", "-o", "a.png"}, 2, ".svg, .dot or .graphml");
  expect_error({"rhythm", "songs", "--generate", "songs/rock/0.mid"}, 2, "is an input");
}

}  // namespace
}  // namespace genrekit::test
