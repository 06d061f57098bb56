#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "core/error.hpp"
#include "core/features.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "support/scratch.hpp"

namespace genrekit {
namespace {

template <class Exception = Error>
auto throws_message(const std::string& text) {
  return testing::ThrowsMessage<Exception>(testing::HasSubstr(text));
}

TEST(FormatNumber, KeepsTheSpellingStoredInModelsAndCacheKeys) {
  const std::vector<std::pair<double, std::string>> cases{{0, "0"},
                                                          {0.1, "0.1"},
                                                          {-2.5, "-2.5"},
                                                          {1e4, "10000"},
                                                          {1e5, "100000"},
                                                          {2e6, "2000000"},
                                                          {1e-3, "0.001"},
                                                          {1e-4, "0.0001"},
                                                          {1e-5, "1e-05"},
                                                          {1.5e-7, "1.5e-07"},
                                                          {1e16, "1e+16"},
                                                          {1e15, "1000000000000000"},
                                                          {1.0 / 3, "0.3333333333333333"}};
  for (const auto& [value, expected] : cases) EXPECT_EQ(format_number(value), expected);
  EXPECT_EQ(format_number(0.1F), "0.1");
  EXPECT_EQ(format_number(1e-4F), "0.0001");
}

TEST(Bytes, FeaturesRoundTripAndTruncationThrows) {
  const Matrix square(2, 2, {1, 2, 3, 4});
  for (const Features& features : std::vector<Features>{Vector{1, 2}, Frames{square, Seconds(0.5)},
                                                        Gaussian{{1, 2}, square}, count_tokens({7, 3, 7})}) {
    Writer writer;
    write_features(writer, features);
    Reader complete(writer.bytes());
    EXPECT_TRUE(read_features(complete) == features && complete.at_end());
    for (std::size_t size = 0; size < writer.bytes().size(); ++size) {
      Reader truncated(std::string_view(writer.bytes()).substr(0, size));
      EXPECT_THAT([&] { read_features(truncated); }, throws_message("corrupt data"));
    }
  }
}

TEST(Bytes, HugeLengthThrowsBeforeAllocating) {
  Writer writer;
  writer.write(std::size_t{1} << 60U);
  EXPECT_THAT([&] { Reader(writer.bytes()).read<Vector>(); }, throws_message("corrupt data"));
  EXPECT_THAT([&] { Reader(writer.bytes()).read<std::vector<std::string>>(); },
              throws_message("corrupt data"));
}

TEST(Text, NamesMatchAcrossCaseSpacingAndUnicodeForm) {
  EXPECT_EQ(normalize_name(" Hip\u00A0 HOP\t"), "hip hop");
  EXPECT_EQ(normalize_name("FORRO\u0301"), normalize_name("forr\u00F3"));
  EXPECT_NE(normalize_name("forro"), normalize_name("forr\u00F3"));
  EXPECT_EQ(normalize_whitespace("\uFEFF موال "), "موال");
}

TEST(Text, EscapedBytesAreOnePrintableLine) {
  EXPECT_EQ(escape_unprintable("caf\xE9\n\x1b[2J é"), "caf\\xe9\\x0a\\x1b[2J é");
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string bytes(random.uniform_index(12), '\0');
    for (char& byte : bytes) byte = static_cast<char>(random.uniform_index(256));
    ASSERT_TRUE(is_utf8(escape_unprintable(bytes)) && is_utf8(normalize_name(bytes)));
    ASSERT_EQ(escape_unprintable(bytes).find_first_of("\n\r\x1b"), std::string::npos);
  }
}

TEST(AtomicFile, LeavesTheOldFileUntilCommitted) {
  const test::TemporaryDirectory scratch;
  const Path path = scratch.write("model", "old");
  AtomicFile(path).write("abandoned");
  EXPECT_EQ(test::read_contents(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST(AtomicFile, KeepsLinksAndPermissions) {
  const test::TemporaryDirectory scratch;
  const Path path = scratch.write("model", "old");
  permissions(path, std::filesystem::perms::owner_all);
  create_symlink(path, scratch / "link");
  write_file(scratch / "link", "new");
  EXPECT_TRUE(is_symlink(scratch / "link"));
  EXPECT_EQ(test::read_contents(path), "new");
  EXPECT_EQ(status(path).permissions(), std::filesystem::perms::owner_all);
}

TEST(AtomicFile, FailedValidationRestoresTheOldFile) {
  const test::TemporaryDirectory scratch;
  const Path path = scratch.write("song", "old");
  const auto reject_after_exchange = [&](const Path& old_file) {
    if (old_file != canonical(path)) throw Error("rejected '{}'", test::read_contents(old_file));
  };
  AtomicFile file(path);
  file.write("new");
  EXPECT_THAT([&] { file.commit(reject_after_exchange); }, throws_message("rejected 'old'"));
  EXPECT_EQ(test::read_contents(path), "old");
}

TEST(AtomicFile, ReportsAFullDisk) {
  EXPECT_THAT([&] { write_file("/dev/full", "bytes"); },
              throws_message("/dev/full: cannot be written: No space left"));
}

TEST(Parallel, ResultsArriveInRangeOrder) {
  for (const std::size_t total : {0, 1, 7, 1000}) {
    std::size_t next = 0;
    run_with_threads(4, [&] {
      parallel_in_order(total, 16, [&](std::size_t first, std::size_t count) {
        return [&next, first, count] {
          EXPECT_EQ(first, next);
          next += count;
        };
      });
    });
    EXPECT_EQ(next, total);
  }
}

TEST(Parallel, ExceptionDestroysUndeliveredResults) {
  const auto payload = std::make_shared<int>();
  const auto make_result = [&](std::size_t, std::size_t) {
    return [payload] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Lets later results queue up.
      throw UsageError("delivery failed");
    };
  };
  EXPECT_THAT([&] { run_with_threads(4, [&] { parallel_in_order(1000, 1, make_result); }); },
              throws_message<UsageError>("delivery failed"));
  EXPECT_EQ(payload.use_count(), 1);
}

TEST(Parallel, ExceptionKeepsItsType) {
  EXPECT_THAT([&] { parallel_for(100, [](std::size_t) { throw UsageError("no"); }); },
              throws_message<UsageError>("no"));
}

TEST(Parallel, CancelledInnerLoopThrows) {
  std::atomic<bool> started = false;
  std::atomic<bool> returned = false;
  const auto work = [&](std::size_t task) {
    if (task == 0) {
      for (int i = 0; i < 2000 && !started; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      throw Error("the cause");
    }
    parallel_for(20'000, [&](std::size_t) {
      started = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    });
    returned = true;
  };
  EXPECT_THAT([&] { run_with_threads(2, [&] { parallel_for(2, work); }); }, throws_message("the cause"));
  EXPECT_FALSE(returned);
}

}  // namespace
}  // namespace genrekit
