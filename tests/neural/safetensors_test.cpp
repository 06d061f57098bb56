#include "features/encoder/safetensors.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/error.hpp"
#include "support/neural.hpp"
#include "support/scratch.hpp"

namespace genrekit::test {
namespace {

using namespace std::string_literals;

std::vector<float> read_test_tensor(const std::string& bytes) {
  const TemporaryDirectory scratch;
  return features::Safetensors(scratch.write("weights", bytes)).read("x", {3});
}

std::string make_16_bit_file(const std::string& type, const std::string& data) {
  return encode_safetensors(
      R"({"__metadata__": {}, "x": {"dtype": ")" + type + R"(", "shape": [3], "data_offsets": [0, 6]}})",
      data);
}

TEST(Safetensors, ReadsEachFloatDtype) {
  using Values = std::vector<float>;
  EXPECT_EQ(read_test_tensor(encode_safetensors({{"x", {{3}, {1, -2.5, 1e-9}}}})), (Values{1, -2.5, 1e-9}));
  EXPECT_EQ(read_test_tensor(make_16_bit_file("F16", "\x00\x3C\x00\xC1\x01\x00"s)),
            (Values{1, -2.5, 0x1p-24}));
  EXPECT_EQ(read_test_tensor(make_16_bit_file("BF16", "\x80\x3F\x20\xC0\x00\x00"s)), (Values{1, -2.5, 0}));
}

TEST(Safetensors, RejectsFileTruncatedAtAnyOffset) {
  const std::string complete = encode_safetensors({{"x", {{3}, {1, 2, 3}}}});
  for (std::size_t size = 0; size < complete.size(); ++size) {
    EXPECT_THAT(
        [&] { read_test_tensor(complete.substr(0, size)); },
        testing::ThrowsMessage<Error>(testing::ContainsRegex("is truncated|is not a safetensors file")))
        << size;
  }
}

TEST(Safetensors, ErrorsNameTensorAndMismatch) {
  const std::map<std::string, std::string> expected_messages{
      {encode_safetensors({{"y", {{3}, {1, 2, 3}}}}), "has no tensor 'x'"},
      {encode_safetensors({{"x", {{1, 2}, {1, 2}}}}), "tensor 'x' has shape [1, 2], expected [3]"},
      {make_16_bit_file("I16", "abcdef"), "tensor 'x' has dtype I16, expected F32, F16 or BF16"},
      {make_16_bit_file("F32", "abcdef"), "tensor 'x' has 6 bytes, which is not 3 values of F32"},
      {make_16_bit_file("F16", "ab\x00\x7E-."s), "tensor 'x' contains NaN or infinity"},
      {encode_safetensors(R"({"x": 1})", ""), "is not a safetensors file"},
      {"version https://git-lfs.github.com/spec/v1", "is not a safetensors file"}};
  for (const auto& [bytes, message] : expected_messages) {
    EXPECT_THAT([&] { read_test_tensor(bytes); },
                testing::ThrowsMessage<Error>(testing::StartsWith(message)));
  }
}

}  // namespace
}  // namespace genrekit::test
