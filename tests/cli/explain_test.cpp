#include <format>

#include "cli/program.hpp"
#include "support/browser.hpp"
#include "support/smf.hpp"

namespace genrekit::test {
namespace {

class Explain : public Program {
 protected:
  void train_model(const std::string& method, const StringList& extra_arguments = {}) const {
    StringList arguments{"train", "songs", "-o", "m", "--method", method};
    arguments.insert(arguments.end(), extra_arguments.begin(), extra_arguments.end());
    run_for_output(arguments);
  }

  /// Writes two genres of one style, which differ only in that `injected_genre` also has `part`.
  void write_genre_pair(const SongPart& part) const {
    for (std::size_t i = 0; i < 32; ++i) {
      Song song = compose_song(SongStyle::rock, i);
      if (i % 2 == 0) song.parts.push_back(part);
      scratch.write(std::format("songs/{}/{}.mid", i % 2 == 0 ? injected_genre : "plain", i),
                    encode_smf(song));
    }
  }

  [[nodiscard]] std::string get_injected_song() const { return "songs/" + injected_genre + "/0.mid"; }

  const std::string injected_genre = "<b id=made>&'";
};

/// Returns a part that plays `pitches` eight times, after the 16 bars of a composed song.
SongPart make_figure_part(int channel, const std::vector<int>& pitches) {
  SongPart part{channel, 0};
  for (int bar = 0; bar < 8; ++bar) {
    for (int step = 0; const int pitch : pitches)
      part.notes.push_back({(18 + 3 * bar) * 96 + 12 * step++, 6, pitch});
  }
  return part;
}

TEST_F(Explain, InjectedPatternRanksFirstAndPlaysInReport) {
  write_genre_pair(make_figure_part(5, {60, 66, 61, 71}));
  train_model("patterns", {"--set", "preset=p2-4"});
  const auto genres = run_for_json({"explain", "--model", "m", "--report", "marks.html"}).at(0)["genres"];
  const auto& first = genres[0]["patterns"].at(0);
  EXPECT_EQ(first["key"], "(0|0)(3|6)(6|1)(9|11)");
  EXPECT_EQ(first["songs"], 16);
  EXPECT_EQ(first["other_songs"], 0);
  EXPECT_GT(first["weight"], 0);
  EXPECT_TRUE(genres[1]["patterns"].empty());

  const auto attribution = run_for_json({"explain", get_injected_song(), "-m", "m", "--report", "song.html"})
                               .at(0)["reasons"]
                               .at(0);
  EXPECT_EQ(attribution["words"], "C4, F#4, C#4, B4 at beats 1, 1.5, 2, 2.5");
  EXPECT_EQ(attribution["reading"], "8 times, from bar 19");
  EXPECT_NEAR(attribution["effect"], 8 * first["weight"].get<double>(), 1e-4);

  EXPECT_EQ(run_in_browser(scratch / "marks.html", R"(
    const pitches = [];
    const set = AudioParam.prototype.setValueAtTime;
    AudioParam.prototype.setValueAtTime = function (value, time) {
      if (value > 20) pitches.push(Math.round(69 + 12 * Math.log2(value / 440)));
      return set.call(this, value, time);
    };
    document.querySelector("[data-notes]").click();
    const countVisibleCards = (query) => {
      const box = document.getElementById("search");
      box.value = query;
      box.dispatchEvent(new Event("input"));
      return [...document.querySelectorAll(".card")].filter((card) => card.offsetParent).length;
    };
    return [pitches, countVisibleCards("(3|6)(6|1)(9|11) f#4"), countVisibleCards("cowbell"), document.getElementById("made"),
            document.querySelector("h2").textContent].join("|");)"),
            "60,66,61,71|1|0||" + injected_genre);
}

TEST_F(Explain, DuplicatesDoNotEnrichPatterns) {
  write_genre_pair({});
  Song song = compose_song(SongStyle::rock, 99);
  song.parts.push_back(make_figure_part(5, {60, 66, 61, 71}));
  for (int copy = 0; copy < 20; ++copy)
    scratch.write(std::format("songs/plain/copy{}.mid", copy), encode_smf(song));
  train_model("patterns");
  const auto plain = run_for_json({"explain", "--model", "m", "--genre", "Plain"}).at(0)["genres"].at(0);
  EXPECT_EQ(plain["songs"], 17);
  EXPECT_TRUE(plain["patterns"].empty());
  EXPECT_TRUE(contains(run_for_output({"explain", "--model", "m"}), "nothing marks it"));
}

TEST_F(Explain, HashedPatternsAreRecoveredFromSongs) {
  write_genre_pair(make_figure_part(5, {60, 80, 41, 71, 50, 90, 45, 66}));
  train_model("patterns", {"--set", "preset=p2-8", "--set", "offset=1"});
  EXPECT_TRUE(contains(run_for_output({"explain", "--model", "m"}), "give the songs too"));
  EXPECT_TRUE(
      contains(run_for_output({"explain", "--model", "m", "songs"}), "C4, G#5, F2, B4, D3, F#6, A2, F#4"));
}

TEST_F(Explain, InjectedInstrumentIsTopAttributionForBothGenres) {
  SongPart banjo{5, 105};
  for (int bar = 0; bar < 16; ++bar) banjo.notes.push_back({bar * 96, 24, 60});
  write_genre_pair(banjo);
  train_model("custom", {"--set", "features=auto", "--set", "classifier=tree"});
  const auto song = run_for_json({"explain", get_injected_song(), "-m", "m"}).at(0);
  EXPECT_EQ(song["genre"], injected_genre);
  ASSERT_EQ(song["reasons"].size(), 1U);
  EXPECT_EQ(song["reasons"][0]["words"], "banjo");
  EXPECT_EQ(song["reasons"][0]["reading"], "more than usual");
  EXPECT_NEAR(song["reasons"][0]["effect"], song["total"], 1e-6);
  EXPECT_TRUE(contains(
      run_for_output({"explain", get_injected_song(), "-m", "m", "--genre", "plain", "--format", "csv"}),
      "plain,against,banjo,more than usual,-"));
}

TEST_F(Explain, AutoListsNeighborNamesUnlessNoNamesIsSet) {
  write_midi_collection("songs", 6);
  scratch.write("songs/jazz/<b id=made>.mid", encode_song(SongStyle::jazz, 40));
  scratch.write("new.mid", encode_song(SongStyle::jazz, 40));
  train_model("auto");
  const auto song = run_for_json({"explain", "new.mid", "-m", "m", "--report", "why.html"}).at(0);
  EXPECT_EQ(song["genre"], "jazz");
  EXPECT_TRUE(contains(run_genrekit({"explain", "new.mid", "-m", "m"}).err, "was trained on this song"));
  EXPECT_EQ(song["nearest"].at(0)["name"], "<b id=made>.mid");
  EXPECT_GT(song["total"], 1);
  EXPECT_EQ(song, run_for_json({"explain", "new.mid", "-m", "m", "--threads", "1"}).at(0));
  EXPECT_EQ(run_in_browser(scratch / "why.html", R"(
    return [document.querySelector("td").textContent, document.getElementById("made"),
            [...document.querySelectorAll("svg > title")].map((title) => title.textContent)].join("|");)"),
            "<b id=made>.mid||For and against jazz,Piano roll");
  EXPECT_TRUE(
      contains(run_for_output({"explain", "-m", "m", "--genre", "waltz", "--top", "100"}), "triple time"));

  train_model("auto", {"--no-names"});
  const auto nearest = run_for_json({"explain", "new.mid", "-m", "m"}).at(0)["nearest"].at(0);
  EXPECT_TRUE(nearest["name"].is_null());
  EXPECT_EQ(nearest["genres"][0], "jazz");
}

TEST_F(Explain, BundledModelsExplainExamplesWithoutSongNames) {
  const std::string examples = GENREKIT_SOURCE_DIR "/examples/";
  const auto songs = run_for_json({"explain", examples + "four-on-the-floor.mp3",
                                   examples + "walking-bass.mid", "--top", "20", "--report", "why.html"});
  ASSERT_EQ(songs.size(), 2U);
  for (const auto& song : songs) EXPECT_TRUE(song["nearest"].at(0)["name"].is_null());
  EXPECT_TRUE(contains(songs[1]["reasons"].dump(), "ride cymbal"));
  EXPECT_TRUE(contains(read_contents(scratch / "why.html"), "<title>Spectrogram"));
}

TEST_F(Explain, MidiMethodsShowMethodSpecificDetails) {
  for (const auto& [genre, style] : {std::pair("band/jazz", SongStyle::jazz),
                                     {"band/rock", SongStyle::rock},
                                     {"club/dance", SongStyle::dance},
                                     {"club/reggae", SongStyle::reggae}}) {
    for (std::size_t i = 0; i < 5; ++i)
      scratch.write(std::format("songs/{}/{}.mid", genre, i), encode_song(style, i));
  }
  const StringList explain_arguments{"explain", "songs/band/jazz/0.mid", "-m", "m"};
  train_model("rhythm-network", {"--subgenres", "--set", "instruments=on"});
  EXPECT_TRUE(contains(run_for_output(explain_arguments), "drums going from"));
  const auto network =
      run_for_json({"explain", "-m", "m", "--genre", "band>jazz"}).at(0)["genres"][0]["network"];
  EXPECT_EQ(network["links"], run_for_json({"rhythm", "songs/band/jazz"}).at(0)["links"]);
  train_model("rhythm-network", {"--subgenres", "--set", "steps=2"});
  EXPECT_TRUE(contains(run_for_output(explain_arguments), "drums going from"));

  train_model("two-step", {"--subgenres", "--set", "classifier=knn"});
  EXPECT_EQ(run_for_json(explain_arguments).at(0)["nearest"].at(0)["distance"], 0);
  const auto steps = run_for_json({"explain", "-m", "m"}).at(0)["ahp"];
  ASSERT_EQ(steps.size(), 3U);
  EXPECT_EQ(steps[2]["within"], "club");
  EXPECT_EQ(steps[2]["weights"].size(), 104U);
}

TEST_F(Explain, AudioMethodsShowMethodSpecificDetails) {
  write_audio_collection("songs", 4);
  const StringList explain_arguments{"explain", "songs/rock/1.wav", "-m", "m"};
  train_model("timbre-knn", {"--set", "k=3"});
  const auto song = run_for_json(explain_arguments).at(0);
  EXPECT_EQ(song["nearest"].at(0)["name"], "1.wav");
  EXPECT_TRUE(contains(run_for_output({"explain", "-m", "m"}), "deviations"));
  train_model("descriptor-tree");
  EXPECT_TRUE(run_for_json(explain_arguments).at(0)["nearest"].empty());
  const auto tree =
      run_for_json({"explain", "-m", "m", "--report", "tree.html"}).at(0)["trees"].at(0)["lines"];
  EXPECT_GT(tree.size(), 2U);
  EXPECT_EQ(tree.dump().find('_'), std::string::npos) << tree;
  EXPECT_TRUE(contains(read_contents(scratch / "tree.html"), "A decision tree with"));
}

TEST_F(Explain, RejectsInvalidArgumentsAndSkipsUnreadableFiles) {
  write_midi_collection("songs", 2);
  const std::string song = "songs/jazz/0.mid";
  expect_error({"explain", "songs"}, 2, "needs --model");
  expect_error({"explain", "songs", song}, 2, "not both");
  expect_error({"explain", song, "--genre", "polka"}, 2, "choose from: blues");
  expect_error({"explain", song, "--report", song}, 2, "must end in .html");
  train_model("rhythm-network");
  expect_error({"explain", "-m", "m", "songs/jazz"}, 1, "no song is labelled");
  scratch.write("bad.mid", "MThd");
  const ProcessResult outcome =
      run_genrekit({"explain", "bad.mid", "songs/waltz/0.mid", song, "-m", "m", "--format", "json"});
  EXPECT_EQ(outcome.status, 1);
  const auto lines = parse_json_lines(outcome.out);
  ASSERT_EQ(lines.size(), 3U);
  EXPECT_EQ(lines[0]["status"], "error");
  EXPECT_EQ(lines[1]["status"], "not-applicable");
  EXPECT_EQ(lines[2]["genre"], "jazz");
}

}  // namespace
}  // namespace genrekit::test
