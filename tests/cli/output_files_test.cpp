// Commands replace their own earlier outputs, and other files only with --force.

#include <format>

#include "cli/program.hpp"
#include "core/text.hpp"
#include "support/smf.hpp"
#include "support/synth.hpp"

namespace genrekit::test {
namespace {

using ArgumentList = std::vector<std::string>;

class OutputFiles : public Program {
 protected:
  OutputFiles() { write_midi_collection("songs", 4); }

  /// The last of `arguments` is the output path.
  void expect_protected(ArgumentList arguments, const std::string& user_text) const {
    SCOPED_TRACE(join(arguments, " ") + " over " + escape_unprintable(user_text));
    const Path path = scratch.write(arguments.back(), user_text);
    expect_error(arguments, 2, "--force");
    EXPECT_EQ(read_contents(path), user_text);
    arguments.emplace_back("--force");
    run_for_output(arguments);
    EXPECT_NE(read_contents(path), user_text);
    arguments.pop_back();
    run_for_output(arguments);
  }

  /// Returns the standard error of a successful run.
  std::string predict_playlists(const std::string& path, const ArgumentList& options = {}) const {
    ArgumentList arguments{"predict", path, "-m", "m", "--playlists", "lists"};
    arguments.append_range(options);
    const auto result = run_genrekit(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.err;
  }

  /// Rewrites a playlist as version 0.2 wrote it, and returns the text.
  std::string remove_checksum(const Path& path) const {
    std::vector<std::string> lines = split(read_contents(scratch / path), '\n');
    EXPECT_EQ(
        std::erase_if(lines, [](const std::string& line) { return line.starts_with("#GENREKIT:checksum="); }),
        1U);
    return read_contents(scratch.write(path, join(lines, "\n")));
  }
};

TEST_F(OutputFiles, LabFileOfAnotherProgramNeedsForce) {
  for (const char* text :
       {"0.0 1.5 C:maj\n", "0.000\t1.500\tC:maj\n", "0.000 1.500 C\n", "0.000 1.500 C:sus4\n",
        "0.000 1.500 C:maj\n2.000 3.000 G:maj\n", "0.000 1.500 C:maj\n# verse"}) {
    expect_protected({"chords", "songs/jazz/0.mid", "-o", "song.lab"}, text);
  }
}

TEST_F(OutputFiles, TableOfAnotherProgramNeedsForce) {
  for (const char* text :
       {"path,genre\na.mp3,rock\n", "path,energy,genre\na.mp3,0.5,rock\n", "path,genre,artist\n",
        "path,mert.0,mert.1\na.mp3,1,2\n", "path,mfcc.0,my_rating\na.mp3,1,2\n", "path\na.mp3\n"}) {
    expect_protected({"features", "songs", "-o", "table.csv"}, text);
  }
  expect_protected({"features", "songs", "-o", "table.arff"}, "@relation iris\n");
  expect_protected({"features", "songs", "-o", "table.svm"}, "+1 1:0.500 2:1.0\n");
  expect_protected({"features", "songs", "-o", "table.npy"},
                   "\x93NUMPY..v.{'descr': '<f4', 'fortran_order': False, 'shape': (1, 1), }  \n");
  expect_protected({"patterns", "songs/jazz/0.mid", "-o", "table.csv"}, "path,genre\na.mid,rock\n");
  expect_protected({"patterns", "songs/jazz/0.mid", "-o", "table.json"},
                   "{\"path\": \"a.mid\", \"note\": 1}\n");
}

TEST_F(OutputFiles, TableOfAnyFeatureSetIsReplaced) {
  scratch.write("song.wav", encode_wav(synthesize_music(Style::rock, 0, Seconds(6))));
  const auto write_twice = [&](const std::string& song, const std::string& features,
                               ArgumentList options = {}) {
    options.insert(options.begin(), {"features", song, "--features", features, "-o", "table.csv"});
    run_for_output(options);
    run_for_output(options);
  };
  for (const char* features : {"auto", "energy", "mfcc", "summary", "gaussian", "chords", "nnls-chroma"})
    write_twice("song.wav", features);
  write_twice("song.wav", "summary", {"--set", "of=energy,chroma,shifted-deltas"});
  for (const char* features : {"auto", "two-step", "rhythm-network", "patterns"})
    write_twice("songs/rock/0.mid", features);
  for (const char* method : {"two-step", "rhythm-network", "patterns"}) {
    run_for_output({"train", "songs", "--method", method, "-o", "m"});
    for (int run = 0; run < 2; ++run) run_for_output({"features", "songs", "-m", "m", "-o", "table.csv"});
  }
}

TEST_F(OutputFiles, FigurePageOrModelOfAnotherProgramNeedsForce) {
  const std::string svg = R"(<svg xmlns="http://www.w3.org/2000/svg"></svg>)";
  const std::string html = "<!doctype html>\n<html lang=\"en\"><title>Notes</title></html>\n";
  expect_protected({"train", "songs", "--method", "custom", "--set", "classifier=tree", "-o", "m"}, "notes");
  expect_protected({"info", "m", "--svg", "figure.svg"}, svg);
  expect_protected({"cluster", "songs", "-o", "figure.svg"}, svg);
  expect_protected({"rhythm", "songs/rock", "-o", "figure.svg"}, svg);
  expect_protected({"rhythm", "songs/rock", "-o", "figure.dot"}, "digraph rhythm { a -> b }\n");
  expect_protected({"rhythm", "songs/rock", "-o", "figure.graphml"}, "<?xml version=\"1.0\"?><graphml/>\n");
  expect_protected({"rhythm", "songs/rock", "--generate", "drums.mid"}, encode_song(SongStyle::rock, 9));
  expect_protected({"evaluate", "songs", "--folds", "2", "--report", "page.html"}, html);
  expect_protected({"explain", "songs/rock/0.mid", "-m", "m", "--report", "page.html"}, html);
  expect_protected({"explain", "-m", "m", "--report", "page.html"}, html);
}

TEST_F(OutputFiles, ForceNeverReplacesAnInput) {
  const std::string song = read_contents(scratch / "songs/rock/0.mid");
  scratch.write("labels.csv", "path,genre\nsongs/rock/0.mid,rock\n");
  create_symlink(scratch / "songs/rock/0.mid", scratch / "link.csv");
  for (ArgumentList arguments : {ArgumentList{"train", "songs", "-o", "songs/rock/0.mid"},
                                 {"rhythm", "songs", "--generate", "songs/rock/0.mid"},
                                 {"features", "labels.csv", "-o", "labels.csv"},
                                 {"features", "songs", "-o", "link.csv"},
                                 {"patterns", "labels.csv", "-o", "link.csv"}}) {
    arguments.emplace_back("--force");
    expect_error(arguments, 2, "is an input");
  }
  EXPECT_EQ(read_contents(scratch / "songs/rock/0.mid"), song);
}

TEST_F(OutputFiles, EditedSimilarPlaylistNeedsForce) {
  const ArgumentList arguments{"similar", "songs/rock/0.mid", "--in", "songs", "--playlist", "mix.m3u"};
  run_for_output(arguments);
  expect_protected(arguments,
                   read_contents(scratch / "mix.m3u") + (scratch / "songs/jazz/0.mid").string() + '\n');
  const std::string released_text = remove_checksum("mix.m3u");
  run_for_output(arguments);
  expect_protected(arguments, released_text + "/music/added.mp3\n");
}

TEST_F(OutputFiles, EditedPredictedPlaylistIsKeptAndRemovalsAreReported) {
  run_for_output({"train", "songs", "-o", "m"});
  predict_playlists("songs");
  const std::string jazz = read_contents(scratch / "lists/jazz.m3u8");
  const std::string shortened = jazz.substr(0, jazz.rfind('\n', jazz.size() - 2) + 1);
  scratch.write("lists/jazz.m3u8", shortened);
  scratch.write("lists/pop.m3u8",
                "#EXTM3U\n#GENREKIT:predicted\n#PLAYLIST:pop\n/music/a.mp3\n/music/added.mp3\n");
  EXPECT_TRUE(contains(predict_playlists("songs"), "jazz.m3u8: left alone, because it was edited"));

  const std::string messages = predict_playlists("songs/waltz");
  EXPECT_TRUE(contains(messages, "rock.m3u8: removed"));
  EXPECT_TRUE(contains(messages, "pop.m3u8: left alone"));
  EXPECT_FALSE(exists(scratch / "lists/rock.m3u8"));
  EXPECT_TRUE(exists(scratch / "lists/pop.m3u8"));
  EXPECT_EQ(read_contents(scratch / "lists/jazz.m3u8"), shortened);

  EXPECT_TRUE(contains(predict_playlists("songs", {"--force"}), "pop.m3u8: removed"));
  EXPECT_EQ(read_contents(scratch / "lists/jazz.m3u8"), jazz);
}

TEST_F(OutputFiles, PlaylistWithoutChecksumIsUpdatedWithoutDataLoss) {
  run_for_output({"train", "songs", "-o", "m"});
  predict_playlists("songs");
  const std::string waltz = read_contents(scratch / "lists/waltz.m3u8");
  remove_checksum("lists/waltz.m3u8");
  const std::string rock = remove_checksum("lists/rock.m3u8");
  const std::string jazz =
      remove_checksum("lists/jazz.m3u8") + (scratch / "songs/jazz/0.mid").string() + '\n';
  scratch.write("lists/jazz.m3u8", jazz);
  remove(scratch / "songs/rock/1.mid");
  predict_playlists("songs");
  EXPECT_EQ(read_contents(scratch / "lists/waltz.m3u8"), waltz);
  EXPECT_FALSE(exists(scratch / "lists/waltz.m3u8.bak"));
  EXPECT_FALSE(read_contents(scratch / "lists/rock.m3u8").contains("1.mid"));
  EXPECT_EQ(read_contents(scratch / "lists/rock.m3u8.bak"), rock);
  EXPECT_EQ(read_contents(scratch / "lists/jazz.m3u8"), jazz);
}

}  // namespace
}  // namespace genrekit::test
