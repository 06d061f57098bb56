#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "support/process.hpp"
#include "support/scratch.hpp"

namespace genrekit::test {

using StringList = std::vector<std::string>;

/// Runs the real program in a temporary directory, which also contains its cache.
class Program : public testing::Test {
 protected:
  ProcessResult run_genrekit(const StringList& arguments) const;

  /// Returns the full command line, for tests that start the process themselves.
  [[nodiscard]] StringList build_command(const StringList& arguments) const;

  /// Expects exit status 0, and returns standard output.
  std::string run_for_output(const StringList& arguments) const;

  /// Adds --format json, expects exit status 0, and returns one parsed value per line.
  std::vector<nlohmann::json> run_for_json(StringList arguments) const;

  /// Expects exit `status`, empty standard output, and `expected_message` in the last line of standard error.
  void expect_error(const StringList& arguments, int status, std::string_view expected_message) const;

  /// Writes `directory`/{jazz,rock,waltz}/N.mid. All but the waltzes have drums.
  void write_midi_collection(const Path& directory, std::size_t songs_per_genre) const;

  /// Writes `directory`/{ambient,dance,rock}/N.wav, six seconds each.
  void write_audio_collection(const Path& directory, std::size_t songs_per_genre) const;

  TemporaryDirectory scratch;
};

std::vector<nlohmann::json> parse_json_lines(const std::string& text);

/// A predicate for EXPECT_TRUE, whose failure message shows `text` and `substring`.
testing::AssertionResult contains(std::string_view text, std::string_view substring);

}  // namespace genrekit::test
