#include "explain/feature_labels.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "features/extractor.hpp"
#include "learn/pipeline.hpp"
#include "model/feature_values.hpp"

namespace genrekit::explain {
namespace {

TEST(FeatureLabels, EveryColumnOfEveryFeatureSetHasALabel) {
  std::size_t checked_count = 0;
  for (const features::FeatureSet& set : features::get_feature_sets()) {
    if (set.name == "embedding") continue;  // Its columns depend on an encoder.
    const model::Model model{.feature_union = features::FeatureUnion({set.name}, set.modality, {}),
                             .classifier = std::make_shared<const learn::Pipeline>(
                                 std::vector<learn::FittedTransform>(), nullptr)};
    const std::vector<std::string> columns = model::FeatureValues(model).names();
    const FeatureLabels feature_labels = make_feature_labels(columns, set.modality);
    for (const FeatureGroup& group : feature_labels.groups) {
      for (const std::size_t column : group.columns) {
        EXPECT_EQ((group.label + feature_labels.labels[column]).find_first_of("._>$^"), std::string::npos)
            << columns[column] << ": " << group.label;
        ++checked_count;
      }
      const auto undirected = std::ranges::count(group.directions, 0.0F);
      EXPECT_TRUE(undirected == 0 || undirected == std::ssize(group.directions)) << group.label;
    }
  }
  EXPECT_GT(checked_count, 3000U);
}

TEST(FeatureLabels, RelatedColumnsShareAGroupWithDirections) {
  const FeatureLabels midi =
      make_feature_labels({"cymbal.triplets", "bass.legato", "drums.cymbal_swing", "bass.staccato",
                           "harmony.major_on_flat_7", "eighth.kick.soft>dotted_eighth.snare.even"},
                          features::Modality::midi);
  ASSERT_EQ(midi.groups.size(), 4U);
  EXPECT_EQ(midi.groups[0].label, "swung ride cymbal or hi-hat");
  EXPECT_EQ(midi.groups[0].columns, (learn::Indices{0, 2}));
  EXPECT_EQ(midi.groups[1].directions, (Vector{-1, 1}));
  EXPECT_EQ(midi.labels[1], "lack of staccato in the bass");
  EXPECT_EQ(midi.labels[4], "major chords on the flat seventh");
  EXPECT_EQ(midi.labels[5], "drums going from eighth (kick, soft) to dotted eighth (snare, even)");
  EXPECT_EQ(
      make_feature_labels({"spectrum.punch_5400hz", "encoder-1a.layer6.mean.12"}, features::Modality::audio)
          .labels,
      (std::vector<std::string>{"punch in the treble", "overall sound, as the encoder hears it"}));
}

TEST(FeatureLabels, PatternsAreDecodedFromKeys) {
  using namespace midi::patterns;
  const auto describe = [](const midi::patterns::PatternKey& key) {
    return describe_pattern(decode_pattern(key, midi::patterns::common_resolution));
  };
  EXPECT_EQ(describe({midi::patterns::SoundType::pitched,
                      {midi::patterns::Point::at(0, 0), midi::patterns::Point::at(3, 4),
                       midi::patterns::Point::at(3, 7)}}),
            "C4, E4+G4 at beats 1, 1.5");
  EXPECT_EQ(describe({midi::patterns::SoundType::pitched,
                      {midi::patterns::Point::at(0, 0), midi::patterns::Point::at(6, -70),
                       midi::patterns::Point::at(12, 0)}}),
            "A#4, C-1, A#4 at beats 1, 2, 3");
  EXPECT_EQ(describe({midi::patterns::SoundType::drums,
                      {midi::patterns::Point::at(0, 36), midi::patterns::Point::at(0, 42),
                       midi::patterns::Point::at(0, 54)}}),
            "bass drum+closed hi hat+tambourine together");
}

}  // namespace
}  // namespace genrekit::explain
