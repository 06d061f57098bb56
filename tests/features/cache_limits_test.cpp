// The cache under a size limit, a full disk and SIGKILL. RLIMIT_FSIZE simulates the full disk, and its signal
// kills a writer during a write.

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "core/random.hpp"
#include "storage/cache.hpp"
#include "support/recorder.hpp"
#include "support/scratch.hpp"

namespace genrekit::features {
namespace {

enum class OverrunAction : std::uint8_t { fails, kills };

/// Returns the wait status of a child process whose files are limited to `bytes`. It exits with 0 if `work`
/// returns true.
int run_with_file_size_limit(rlim_t bytes, OverrunAction overrun, const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGXFSZ, overrun == OverrunAction::fails ? SIG_IGN : +[](int) { std::raise(SIGKILL); });
    const rlimit limit{bytes, bytes};
    setrlimit(RLIMIT_FSIZE, &limit);
    _exit(work() ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

class CacheLimits : public testing::Test {
 protected:
  static std::string make_value(int key) { return std::to_string(key) + std::string(3000, 'v'); }

  static void store(storage::Cache& cache, int first, int end) {
    for (int key = first; key < end; ++key) cache.store(std::to_string(key), make_value(key));
  }

  static int count_hits(storage::Cache& cache, int first, int end) {
    int count = 0;
    for (int key = first; key < end; ++key)
      count += cache.find(std::to_string(key)) == make_value(key) ? 1 : 0;
    return count;
  }

  /// Each of these opens and closes the cache, as one run of the program does.
  void store(int first, int end) {
    storage::Cache cache(directory, reporter, limit);
    store(cache, first, end);
  }

  int count_hits(int first, int end) {
    storage::Cache cache(directory, reporter, limit);
    return count_hits(cache, first, end);
  }

  test::TemporaryDirectory scratch;
  test::RecordingReporter reporter;
  Path directory = scratch / "cache";
  Path database = directory / "features.sqlite";
  std::uint64_t limit = 1 << 20;
};

TEST_F(CacheLimits, EvictsLeastRecentlyUsed) {
  store(0, 50);
  store(50, 100);
  for (int first = 100; first < 600; first += 50) {
    EXPECT_EQ(count_hits(0, 50), 50);
    store(first, first + 50);
  }
  EXPECT_EQ(count_hits(50, 100), 0);
  EXPECT_EQ(count_hits(500, 600), 100);
  EXPECT_LT(file_size(database), limit * 3 / 2);
  limit /= 4;
  store(0, 1);
  EXPECT_LT(file_size(database), limit * 3 / 2);
  EXPECT_EQ(count_hits(0, 1), 1);
  EXPECT_TRUE(reporter.warnings.empty());
}

TEST_F(CacheLimits, FullDiskKeepsEntriesReadable) {
  store(0, 50);
  const auto overfill = [&] {
    storage::Cache cache(directory, reporter, limit);
    store(cache, 50, 200);
    usleep(550'000);
    store(cache, 200, 201);
    return count_hits(cache, 0, 50) == 50 && reporter.warnings.size() == 1;
  };
  EXPECT_EQ(run_with_file_size_limit(file_size(database), OverrunAction::fails, overfill), 0);
  EXPECT_EQ(count_hits(0, 50), 50);
  EXPECT_TRUE(reporter.warnings.empty());
}

TEST_F(CacheLimits, KillDuringWriteKeepsEntries) {
  store(0, 50);
  Random random(1);
  for (int trial = 0; trial < 10; ++trial) {
    const int status =
        run_with_file_size_limit(40'000 + random.uniform_index(500'000), OverrunAction::kills, [&] {
          store(50, 190);
          return true;
        });
    EXPECT_TRUE(WIFSIGNALED(status));
    EXPECT_EQ(count_hits(0, 50), 50);
  }
  EXPECT_TRUE(reporter.warnings.empty());
}

TEST_F(CacheLimits, CorruptionIsRepairedByLaterRuns) {
  Random random(2);
  for (int trial = 0; trial < 15; ++trial) {
    remove_all(directory);
    store(0, 20);
    std::string bytes = test::read_contents(database);
    const std::size_t offset = trial < 8 ? trial * 4096 : random.uniform_index(bytes.size());
    if (trial % 5 == 4) bytes.resize(offset + 100);
    bytes.replace(offset, 50, 50, '\x7F');
    scratch.write(database, bytes);
    count_hits(0, 20);
    store(0, 20);
    EXPECT_EQ(count_hits(0, 20), 20) << trial;
  }
}

/// Models and playlists are written by `write_file`.
TEST_F(CacheLimits, AtomicWriteSurvivesFullDiskAndKill) {
  const Path model = scratch.write("models/m", "the old model");
  const auto write_fails = [&] {
    try {
      write_file(model, std::string(100'000, 'n'));
    } catch (const Error&) {
      return true;
    }
    return false;
  };
  EXPECT_EQ(run_with_file_size_limit(50'000, OverrunAction::fails, write_fails), 0);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / "models"), {}), 1);
  EXPECT_TRUE(WIFSIGNALED(run_with_file_size_limit(50'000, OverrunAction::kills, write_fails)));
  EXPECT_EQ(test::read_contents(model), "the old model");
}

}  // namespace
}  // namespace genrekit::features
