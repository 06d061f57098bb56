#include "cli/program.hpp"
#include "core/text.hpp"
#include "midi/io/reader.hpp"
#include "midi/io/writer.hpp"
#include "support/smf.hpp"
#include "support/synth.hpp"

namespace genrekit::test {
namespace {

class Timeline : public Program {
 protected:
  /// Expects contiguous sections, and returns each one's top genre, or its status if it has none.
  static StringList get_section_labels(const nlohmann::json& sections) {
    StringList labels;
    double end = 0;
    for (const auto& section : sections) {
      EXPECT_EQ(section["start"], end);
      EXPECT_GT(section["end"], end);
      end = section["end"];
      labels.push_back(section["genres"].empty() ? section["status"] : section["genres"][0]["label"]);
    }
    return labels;
  }

  /// Writes mix.wav (27 s of rock, 27 s of dance, 15 s of silence, 30 s of ambient) and training clips.
  void write_mix() const {
    Waveform mix = synthesize_music(Style::rock, 50, Seconds(27));
    for (const Waveform& part : {synthesize_music(Style::dance, 51, Seconds(27)),
                                 Waveform{std::vector<float>(std::size_t{15} * 22050)},
                                 synthesize_music(Style::ambient, 52, Seconds(30))}) {
      mix.samples.insert(mix.samples.end(), part.samples.begin(), part.samples.end());
    }
    scratch.write("mix.wav", encode_wav(mix));
    write_audio_collection("clips", 4);
  }
};

TEST_F(Timeline, FindsBoundariesAtAnyThreadCountAndFromCache) {
  write_mix();
  run_for_output({"train", "clips", "-o", "m"});
  const auto predictions = run_for_json({"predict", "mix.wav", "clips/rock/0.wav", "-m", "m", "--timeline"});
  const auto& sections = predictions[0]["sections"];
  ASSERT_EQ(get_section_labels(sections), StringList({"rock", "dance", "silent", "ambient"}));
  for (const auto& [index, end] : {std::pair(0, 27), {1, 54}, {2, 69}})
    EXPECT_NEAR(sections[index]["end"], end, 3);
  EXPECT_EQ(sections[3]["end"], 99);
  EXPECT_EQ(get_section_labels(predictions[1]["sections"]), StringList({"rock"}));
  EXPECT_EQ(run_for_json({"predict", "mix.wav", "-m", "m", "--timeline"})[0], predictions[0]);
  EXPECT_EQ(run_for_json({"predict", "mix.wav", "-m", "m", "--timeline", "--no-cache", "--threads", "1"})[0],
            predictions[0]);

  const StringList csv =
      split(run_for_output({"predict", "mix.wav", "-m", "m", "--timeline", "--format", "csv"}), '\n');
  EXPECT_TRUE(csv.at(0).starts_with("path,start,end,status,genre,"));
  EXPECT_TRUE(contains(csv.at(3), ",silent,"));
  EXPECT_TRUE(contains(run_for_output({"predict", "mix.wav", "-m", "m", "--timeline"}), "0:01:39  ambient"));
}

TEST_F(Timeline, SupportsGaussianFeatures) {
  write_mix();
  run_for_output({"train", "clips", "-o", "m", "--method", "timbre-knn", "--set", "k=1"});
  EXPECT_EQ(get_section_labels(run_for_json({"predict", "mix.wav", "-m", "m", "--timeline"})[0]["sections"]),
            StringList({"rock", "dance", "silent", "ambient"}));
}

TEST_F(Timeline, SegmentsMidiMedley) {
  write_midi_collection("songs", 4);
  run_for_output({"train", "songs", "-o", "m"});
  midi::Score medley;
  Ticks end;
  double boundary_seconds = 0;
  for (const SongStyle style : {SongStyle::jazz, SongStyle::waltz}) {
    const midi::Score part = midi::parse_midi(encode_song(style, 100));
    medley.resolution = part.resolution;
    boundary_seconds = medley.to_seconds(end).value;
    medley.add_tempo(end, part.tempos[0].beat);
    medley.add_meter(end, part.meters[0].signature);
    while (medley.to_seconds(end).value < boundary_seconds + 45) {
      for (midi::Note note : part.notes) {
        note.start += end;
        medley.notes.push_back(note);
      }
      const auto bars = static_cast<double>(part.get_bar_position(part.notes.back().start).bar + 1);
      end += part.resolution * std::llround(bars * part.meters[0].signature.bar_length().value);
    }
  }
  scratch.write("medley.mid", midi::write_midi(medley));
  const auto sections = run_for_json({"predict", "medley.mid", "-m", "m", "--timeline"})[0]["sections"];
  ASSERT_EQ(get_section_labels(sections), StringList({"jazz", "waltz"}));
  EXPECT_NEAR(sections[0]["end"], boundary_seconds, 6);
  EXPECT_NEAR(sections[1]["end"], medley.compute_duration().value, 0.01);
}

TEST_F(Timeline, HandlesSilentShortOverlongAndUnreadableFiles) {
  scratch.write("silent.wav", encode_wav({std::vector<float>(std::size_t{10} * 22050)}));
  scratch.write("short.wav", encode_wav(synthesize_music(Style::rock, 1, Seconds(1))));
  scratch.write("bad.mp3", std::string(3000, 'x'));
  midi::Score overlong = midi::parse_midi(encode_song(SongStyle::jazz, 1));
  overlong.notes.back().start = overlong.resolution * 500'000;
  scratch.write("endless.mid", midi::write_midi(overlong));
  const ProcessResult outcome = run_genrekit(
      {"predict", "silent.wav", "short.wav", "bad.mp3", "endless.mid", "--timeline", "--format", "json"});
  EXPECT_EQ(outcome.status, 1);
  const auto predictions = parse_json_lines(outcome.out);
  ASSERT_EQ(predictions.size(), 4U);
  EXPECT_EQ(get_section_labels(predictions[0]["sections"]), StringList({"silent"}));
  EXPECT_EQ(get_section_labels(predictions[1]["sections"]), StringList({"too-short"}));
  EXPECT_EQ(predictions[2]["sections"], nlohmann::json::array());
  EXPECT_TRUE(contains(outcome.err, "endless.mid: is longer than the timeline limit of 24 hours"));
}

}  // namespace
}  // namespace genrekit::test
