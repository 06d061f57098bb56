#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "midi/io/reader.hpp"

namespace genrekit::midi {
namespace {

TEST(Reader, ReadsOrRejectsEveryDatasetFile) {
  const char* data = std::getenv("GENREKIT_DATA");
  if (data == nullptr) GTEST_SKIP() << "GENREKIT_DATA is not set";
  std::size_t read_count = 0;
  std::size_t rejected_count = 0;
  constexpr auto follow_symlinks = std::filesystem::directory_options::follow_directory_symlink;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(data, follow_symlinks)) {
    if (!entry.is_regular_file()) continue;
    const bool has_midi_extension = normalize_name(entry.path().extension().native()).starts_with(".mid");
    if (!has_midi_extension && !has_midi_signature(read_file_prefix(entry.path(), 512))) continue;
    try {
      EXPECT_GE(read_midi(entry.path()).compute_duration(), Seconds(0)) << entry.path();
      ++read_count;
    } catch (const Error&) {
      ++rejected_count;
    }
  }
  RecordProperty("files", std::format("{} read, {} rejected", read_count, rejected_count));
  EXPECT_GT(read_count, 100 * rejected_count);
}

}  // namespace
}  // namespace genrekit::midi
