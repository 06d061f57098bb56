#include "cli/program.hpp"

#include <format>

#include "core/text.hpp"
#include "support/smf.hpp"

namespace genrekit::test {

StringList Program::build_command(const StringList& arguments) const {
  StringList command_line{"env",
                          "--chdir",
                          scratch.path(),
                          "XDG_CACHE_HOME=" + (scratch / ".cache").string(),
                          "XDG_DATA_HOME=" + (scratch / ".data").string(),
                          GENREKIT_PROGRAM};
  command_line.insert(command_line.end(), arguments.begin(), arguments.end());
  return command_line;
}

ProcessResult Program::run_genrekit(const StringList& arguments) const {
  return run_process(build_command(arguments));
}

std::string Program::run_for_output(const StringList& arguments) const {
  const ProcessResult outcome = run_genrekit(arguments);
  EXPECT_EQ(outcome.status, 0) << join(arguments, " ") << '\n' << outcome.err;
  return outcome.out;
}

std::vector<nlohmann::json> Program::run_for_json(StringList arguments) const {
  arguments.insert(arguments.begin() + 1, {"--format", "json"});
  return parse_json_lines(run_for_output(arguments));
}

void Program::expect_error(const StringList& arguments, int status, std::string_view expected_message) const {
  SCOPED_TRACE(join(arguments, " "));
  const ProcessResult outcome = run_genrekit(arguments);
  EXPECT_EQ(outcome.status, status);
  EXPECT_EQ(outcome.out, "");
  const auto lines = split(outcome.err, '\n');
  ASSERT_GE(lines.size(), 2U);
  EXPECT_TRUE(contains(lines[lines.size() - 2], expected_message));
}

void Program::write_midi_collection(const Path& directory, std::size_t songs_per_genre) const {
  for (const auto& [genre, style] :
       {std::pair("jazz", SongStyle::jazz), {"rock", SongStyle::rock}, {"waltz", SongStyle::waltz}}) {
    for (std::size_t i = 0; i < songs_per_genre; ++i) {
      scratch.write(directory / genre / std::format("{}.mid", i), encode_song(style, i));
    }
  }
}

std::vector<nlohmann::json> parse_json_lines(const std::string& text) {
  std::vector<nlohmann::json> values;
  for (const std::string& line : split(text, '\n')) {
    if (!line.empty()) values.push_back(nlohmann::json::parse(line));
  }
  return values;
}

testing::AssertionResult contains(std::string_view text, std::string_view substring) {
  if (text.find(substring) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << substring << "\" is not in: " << text;
}

}  // namespace genrekit::test
