#include <format>

#include "cli/program.hpp"
#include "support/browser.hpp"
#include "support/neural.hpp"
#include "support/smf.hpp"

namespace genrekit::test {
namespace {

const StringList one_neighbor_options{"--method", "custom", "--set", "classifier=knn", "--set", "k=1"};

StringList operator+(StringList arguments, const StringList& extra_arguments) {
  arguments.insert(arguments.end(), extra_arguments.begin(), extra_arguments.end());
  return arguments;
}

class MethodComparison : public Program {
 protected:
  void SetUp() override { write_midi_collection("songs", 8); }

  /// Writes five training and three test songs per genre. One test song leaks as a duplicate, one by artist.
  void write_leaky_split() {
    scratch.write("songs/rock/7.mid", read_contents(scratch / "songs/rock/0.mid"));
    std::string table = "path,genre,artist,split\n";
    for (const std::string genre : {"jazz", "rock", "waltz"}) {
      for (int i = 0; i < 8; ++i) {
        table += std::format("songs/{0}/{1}.mid,{0},{0} {2},{3}\n", genre, i, genre == "jazz" ? i % 7 : i,
                             i < 5 ? "train" : "test");
      }
    }
    scratch.write("labels.csv", table);
  }

  nlohmann::json evaluate_without_timings(const StringList& arguments) {
    auto result = run_for_json(arguments).at(0);
    EXPECT_EQ(result.erase("seconds"), 1U);
    return result;
  }
};

TEST_F(MethodComparison, TestsEachPairAndBaseline) {
  const auto result = run_for_json({"evaluate", "songs", "--method", "auto,rhythm-network"}).at(0);
  ASSERT_EQ(result["comparisons"].size(), 6U);
  // rhythm-network cannot predict the eight waltzes, so only 2 of 256 permutations keep the difference.
  const auto& comparison = result["comparisons"][0];
  EXPECT_EQ(comparison["second"], "rhythm-network");
  EXPECT_NEAR(comparison["difference"], 1.0 / 3, 1e-9);
  EXPECT_NEAR(comparison["p"], 2.0 / 256, 0.003);
  EXPECT_GT(comparison["corrected_p"], comparison["p"]);
  EXPECT_EQ(result["comparisons"][2]["second"], "commonest genre");
  EXPECT_EQ(result["comparisons"][2]["significant"], true);
  EXPECT_LT(result["methods"][0]["accuracy_low"], 0.9);
  EXPECT_LT(result["random_baseline"]["accuracy"], 0.6);
  EXPECT_TRUE(result["leaks"].empty());
}

TEST_F(MethodComparison, RecordedArgumentsReproduceRunAtAnyThreadCount) {
  const auto first = evaluate_without_timings(
      {"evaluate", "songs", "--method", "custom,auto", "--set", "classifier=knn", "--sweep", "k=1,3",
       "--protocol", "hold-out", "--test-share", "0.4", "--naive", "--seed", "7", "--threads", "3"});
  EXPECT_EQ(evaluate_without_timings(StringList(first["run"]["arguments"]) +
                                     StringList{"--threads", "1", "--no-cache"}),
            first);
  EXPECT_EQ("genrekit " + first["run"].value("version", "") + '\n', run_for_output({"--version"}));
  scratch.write("songs/rock/0.mid", encode_song(SongStyle::rock, 50));
  EXPECT_NE(run_for_json({"evaluate", "songs"})[0]["run"]["data"]["fingerprint"],
            first["run"]["data"]["fingerprint"]);
}

TEST_F(MethodComparison, SweepMatchesSeparateRunsAndExtractsOnce) {
  const StringList common{"evaluate", "songs", "--set", "classifier=knn", "--no-cache", "--method", "custom"};
  const auto swept = run_for_json(common + StringList{"--sweep", "k=1,15,1"}).at(0);
  ASSERT_EQ(swept["methods"].size(), 2U);
  EXPECT_EQ(swept["methods"][1]["title"], "custom k=15");
  EXPECT_NE(swept["methods"][1]["predictions"], swept["methods"][0]["predictions"]);
  EXPECT_EQ(swept["methods"][1]["predictions"],
            run_for_json(common + StringList{"--set", "k=15"})[0]["methods"][0]["predictions"]);
  EXPECT_GT(swept["seconds"][0]["analysing"], 0);
  EXPECT_EQ(swept["seconds"][1]["analysing"], 0);
  // Sweeping a feature setting requires one extraction per value.
  const auto orders =
      run_for_json({"evaluate", "songs", "--method", "rhythm-network", "--sweep", "order=1,2"}).at(0);
  EXPECT_GT(orders["seconds"][1]["analysing"], 0);
}

TEST_F(MethodComparison, DuplicatesWithRandomLabelsInflateOnlyNaiveScore) {
  std::string table = "path,genre\n";
  for (int i = 0; i < 40; ++i) {
    for (const char* copy : {"a", "b"}) {
      scratch.write(std::format("twice/{}{}.mid", i, copy), encode_song(SongStyle::rock, i));
      table += std::format("twice/{}{}.mid,{}\n", i, copy, i * i * i % 41 % 4);
    }
  }
  scratch.write("labels.csv", table);
  const auto method =
      run_for_json(StringList{"evaluate", "labels.csv", "--naive"} + one_neighbor_options)[0]["methods"][0];
  EXPECT_LT(method["accuracy"], 0.45);
  EXPECT_GT(method["naive"]["accuracy"], 0.7);
}

TEST_F(MethodComparison, ReportsLeakageInPredefinedSplit) {
  write_leaky_split();
  const auto result = run_for_json({"evaluate", "labels.csv"}).at(0);
  StringList leaks;
  for (const auto& leak : result["leaks"])
    leaks.push_back(leak.value("path", "") + ' ' + leak.value("cause", "") + ' ' +
                    leak["source"].value("path", ""));
  EXPECT_EQ(leaks, (StringList{"songs/jazz/7.mid artist songs/jazz/0.mid",
                               "songs/rock/7.mid duplicate songs/rock/0.mid"}));
  EXPECT_EQ(result["methods"][0]["without_leaks"]["songs"], 7);
  EXPECT_TRUE(contains(run_for_output({"evaluate", "labels.csv"}),
                       "a duplicate of 1 tested song, and the artist of 1 other"));

  scratch.write("songs/rock/7.mid", encode_song(SongStyle::rock, 7));
  run_for_output({"train", "labels.csv", "-o", "m"});
  remove(scratch / "songs/waltz/0.mid");
  const auto fitted = run_for_json({"evaluate", "labels.csv", "-m", "m"}).at(0);
  EXPECT_EQ(fitted["leaks"], nlohmann::json::array({result["leaks"][0]}));
}

TEST_F(MethodComparison, RejectsInvalidArgumentsBeforeReadingSongs) {
  write_leaky_split();
  const std::string table = read_contents(scratch / "labels.csv");
  create_symlink(Path("labels.csv"), scratch / "table.html");
  create_symlink(Path("songs/rock/1.mid"), scratch / "song.html");
  scratch.write("songs/rock/2.mid", "not music");
  const auto expect_rejected = [&](const StringList& arguments, int status,
                                   std::string_view expected_message) {
    const ProcessResult outcome = run_genrekit(StringList{"evaluate", "labels.csv"} + arguments);
    EXPECT_EQ(outcome.status, status) << expected_message;
    EXPECT_TRUE(contains(outcome.err, expected_message));
    EXPECT_FALSE(contains(outcome.err, "2.mid"));
  };
  expect_rejected({"--report", "table.html"}, 2, "is an input");
  expect_rejected({"--report", "song.html"}, 2, "is an input");
  expect_rejected({"--report", "notes.txt"}, 2, "must end in .html");
  expect_rejected({"--report", "missing/out.html"}, 1, "cannot be written");
  expect_rejected({"--sweep", "k"}, 2, "KEY=a,b,c");
  expect_rejected({"--sweep", "colour=1,2"}, 2, "no setting 'colour'");
  expect_rejected({"--method", "custom", "--sweep", "k=1,many"}, 2, "k cannot be 'many'");
  expect_rejected(one_neighbor_options + StringList{"--sweep", "k=1,2"}, 2, "both set and swept");
  expect_rejected({"--naive", "--ignore-artists"}, 2, "compared with a grouped score");
  EXPECT_EQ(read_contents(scratch / "labels.csv"), table);
}

TEST_F(MethodComparison, ReportListsSongsAndEscapesNames) {
  const std::string genre = "</script><img src=x id=made>";
  const std::string file = "<b id=made>&amp;.mid";
  scratch.write(file, encode_song(SongStyle::jazz, 20));
  std::string table = std::format("path,genre\n{},waltz\n", file);
  for (int i = 0; i < 8; ++i)
    table += std::format("songs/jazz/{0}.mid,{1}\nsongs/rock/{0}.mid,rock|loud\nsongs/waltz/{0}.mid,waltz\n",
                         i, genre);
  scratch.write("labels.csv", table);
  run_for_output({"evaluate", "labels.csv", "--method", "custom,rhythm-network", "--sweep", "components=1,2",
                  "--naive", "--report", "out.html"});
  EXPECT_EQ(run_in_browser(scratch / "out.html", R"(
    const queryAll = (selector, root = document) => [...root.querySelectorAll(selector)];
    const listed = new Set();
    const miscounted = queryAll("[data-cell]").filter((cell) => {
      cell.dispatchEvent(new MouseEvent("click"));
      const dialog = document.querySelector("dialog[open]");
      const rows = queryAll("td:first-child", dialog);
      rows.forEach((row) => listed.add(row.textContent));
      dialog.close();
      return rows.length !== Number(cell.querySelector("text").textContent);
    });

    const path = document.querySelector("[data-songs][data-series='0']");
    const map = path.closest("svg");
    map.querySelector("g[data-series='0']").dispatchEvent(new MouseEvent("click"));
    const [x, y] = path.getAttribute("d").slice(1).split(" ", 2).map(parseFloat);
    const at = new DOMPoint(x, y).matrixTransform(map.getScreenCTM());
    map.dispatchEvent(new MouseEvent("mousemove", { clientX: at.x, clientY: at.y }));

    const broken = queryAll("figure svg").map((svg) => new XMLSerializer().serializeToString(svg)).filter((text) =>
      /\b(nan|inf)\b/.test(text) || new DOMParser().parseFromString(text, "image/svg+xml").querySelector("parsererror"));
    const figures = new Set(queryAll("[data-save]").map((button) => button.dataset.save.split("-")[0]));
    return [miscounted.length, broken.length, queryAll("#made").length, queryAll("path.dimmed").length, listed.size,
            [...listed].sort()[0], document.getElementById("tip").textContent.replace(/\d/, "N"),
            [...figures]].join("|");)"),
            std::format("0|0|0|3|25|{}|songs/jazz/N.mid ({})|"
                        "comparison,sweep,genres,confusion,roc,reliability,pca,lda,dendrogram",
                        file, genre));
}

TEST_F(MethodComparison, ReportHandlesFourIdenticalSongs) {
  for (const char* song : {"few/a/1.mid", "few/a/2.mid", "few/b/1.mid", "few/b/2.mid"})
    scratch.write(song, encode_song(SongStyle::rock, 0));
  run_for_output({"evaluate", "few", "--protocol", "re-substitution", "--report", "out.html"});
  const std::string html = read_contents(scratch / "out.html");
  EXPECT_TRUE(contains(html, R"(data-save="pca")"));
  EXPECT_FALSE(contains(html, "nan"));
}

TEST_F(Program, EvaluationIncludesNetworkTrainingCurves) {
  if (!has_neural_module()) GTEST_SKIP();
  write_audio_collection("songs", 2);
  const auto result = run_for_json({"evaluate", "songs", "--folds", "2", "--method", "lenet5", "--set",
                                    "epochs=2", "--threads", "1", "--report", "out.html"});
  const auto& curves = result.at(0)["methods"][0]["training_curves"];
  ASSERT_EQ(curves.size(), 2U);
  EXPECT_EQ(curves[1]["training"].size(), 2U);
  EXPECT_TRUE(contains(read_contents(scratch / "out.html"), "Training of lenet5"));
}

}  // namespace
}  // namespace genrekit::test
