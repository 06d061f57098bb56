// Model files with a valid checksum and invalid contents.

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "model/prediction.hpp"
#include "support/model_bytes.hpp"

namespace genrekit::model {
namespace {

/// Returns a two-genre model whose steps `write_steps` serializes.
Model forge_model(const features::FeatureUnion& feature_union,
                  const std::function<void(Writer&)>& write_steps) {
  Writer body;
  body.write("custom");
  features::write_settings(body, {});
  body.write(std::uint64_t{0});
  feature_union.save(body);
  body.write(std::vector<std::string>{"a", "b"});
  body.write(learn::Indices{1, 1});
  body.write(std::uint8_t{0});
  body.write(std::vector<std::uint64_t>{});
  write_steps(body);
  body.write(std::uint8_t{0});  // No abstention policy follows.
  return decode_model(test::pack_model(body.bytes()));
}

void write_logistic(Writer& body, float bias) {
  body.write("logistic");
  body.write(std::uint8_t{1});  // Multi-label.
  body.write(Matrix(1, 2));
  body.write(Vector{bias, 0});
}

features::FeatureUnion make_pattern_features() { return {{"patterns"}, features::Modality::midi, {}}; }

learn::Rows make_token_rows() { return {learn::make_row(Tokens{{0}, {1}})}; }

TEST(CorruptModel, ExcessiveNestingIsRejected) {
  const auto make_nested = [](int depth) {
    return forge_model(make_pattern_features(), [&](Writer& body) {
      for (int level = 0; level < depth; ++level) {
        body.write("chain");
        body.write(std::size_t{0});
      }
      write_logistic(body, 0);
    });
  };
  EXPECT_THROW(make_nested(500'000), Error);
  EXPECT_FLOAT_EQ(predict_rows(make_nested(10), make_token_rows()).front().probabilities.front(), 0.5);
}

TEST(CorruptModel, FeatureTypeMismatchIsRejected) {
  const Model model = forge_model(make_pattern_features(), [](Writer& body) {
    body.write("chain");
    body.write(std::size_t{1});
    body.write("gaussian-vector");
    write_logistic(body, 0);
  });
  EXPECT_THROW(predict_rows(model, make_token_rows()), Error);
}

TEST(CorruptModel, NanProbabilityIsRejected) {
  const Model model = forge_model(make_pattern_features(), [](Writer& body) {
    write_logistic(body, std::numeric_limits<float>::quiet_NaN());
  });
  EXPECT_THROW(predict_rows(model, make_token_rows()), Error);
}

}  // namespace
}  // namespace genrekit::model
