#include <gtest/gtest.h>

#include <algorithm>

#include "core/random.hpp"
#include "dataset/duplicates.hpp"
#include "midi/fingerprint.hpp"
#include "midi/io/reader.hpp"
#include "support/smf.hpp"

namespace genrekit::dataset {
namespace {

using learn::Indices;
using test::SongStyle;

Indices find_representatives(const std::vector<std::string>& files) {
  std::vector<Signature> signatures;
  signatures.reserve(files.size());
  for (const std::string& file : files)
    signatures.push_back(midi::compute_fingerprint(midi::parse_midi(file)));
  return match_signatures(signatures, features::Modality::midi);
}

TEST(MidiDuplicates, MatchAfterKeyTempoResolutionAndOrderChanges) {
  test::Song song = test::compose_song(SongStyle::jazz, 1);
  std::vector files{test::encode_smf(song), test::encode_song(SongStyle::jazz, 2),
                    test::encode_smf(song, {.format = 0, .division = 96})};
  song.beats_per_minute = 77;
  std::ranges::reverse(song.parts);
  for (test::SongPart& part : song.parts) {
    if (part.channel == midi::drum_channel) continue;
    part.channel += 3;
    for (test::SongNote& note : part.notes) {
      note.pitch += 5;
      note.start += 100;
    }
  }
  files.push_back(test::encode_smf(song));
  EXPECT_EQ(find_representatives(files), (Indices{0, 1, 0, 0}));
}

TEST(MidiDuplicates, SongsOfOneStyleDiffer) {
  std::vector<std::string> files;
  for (const SongStyle style :
       {SongStyle::rock, SongStyle::jazz, SongStyle::dance, SongStyle::reggae, SongStyle::waltz}) {
    for (std::uint64_t seed = 0; seed < 60; ++seed) files.push_back(test::encode_song(style, seed));
  }
  EXPECT_EQ(find_representatives(files), learn::make_index_range(files.size()));
}

TEST(MidiDuplicates, SameDrumPatternDiffersByVelocity) {
  test::Song beat{.parts = {test::compose_song(SongStyle::rock, 1).parts.back()}};
  std::vector files{test::encode_smf(beat), test::encode_smf(beat, {.division = 120})};
  Random random(1);
  for (test::SongNote& note : beat.parts[0].notes)
    note.velocity = 80 + static_cast<int>(random.uniform_index(30));
  files.push_back(test::encode_smf(beat));
  EXPECT_EQ(find_representatives(files), (Indices{0, 0, 2}));
}

TEST(MidiDuplicates, EmptyScoresDoNotMatch) {
  EXPECT_FALSE(midi::is_same_sequence(midi::compute_fingerprint({}), midi::compute_fingerprint({})));
}

}  // namespace
}  // namespace genrekit::dataset
