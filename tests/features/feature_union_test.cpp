#include "features/feature_union.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "core/error.hpp"

namespace genrekit::features {
namespace {

/// Loads what a version with only these `columns` would have stored.
FeatureUnion load_with_columns(const std::vector<std::string>& columns) {
  Writer writer;
  writer.write(Modality::midi);
  writer.write(std::size_t{1});
  writer.write("auto");
  write_settings(writer, {});
  writer.write(columns);
  Reader reader(writer.bytes());
  return FeatureUnion::load(reader);
}

TEST(FeatureUnion, FindsStoredColumnsByName) {
  const auto names = FeatureUnion({"auto"}, Modality::midi, {}).columns();
  Vector indices(names.size());
  std::iota(indices.begin(), indices.end(), 0.0F);
  EXPECT_EQ(std::get<Vector>(load_with_columns({names[7], names[2]}).concatenate({indices})), (Vector{7, 2}));
  EXPECT_THROW(load_with_columns({names[0], "from.the_future"}), Error);
}

TEST(FeatureUnion, RejectsIncompatibleFeatureTypes) {
  EXPECT_THROW(FeatureUnion({"auto", "mfcc"}, Modality::audio, {}), UsageError);
}

}  // namespace
}  // namespace genrekit::features
