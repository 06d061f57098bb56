// ThreadSanitizer must observe exactly the ordering that core/parallel.hpp guarantees.

#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <numeric>
#include <thread>

#include "core/error.hpp"
#include "core/parallel.hpp"

namespace genrekit {
namespace {

/// Blocks the first two callers until both have arrived, without synchronizing their memory.
class RelaxedBarrier {
 public:
  void arrive_and_wait() {
    arrived_.fetch_add(1, std::memory_order_relaxed);
    while (arrived_.load(std::memory_order_relaxed) < 2)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

 private:
  std::atomic<int> arrived_ = 0;
};

TEST(ThreadsLoops, TasksAreOrderedBetweenForkAndJoin) {
  run_with_threads(4, [] {
    RelaxedBarrier barrier;
    std::vector<std::vector<int>> slots(16, std::vector<int>(16, 1));
    parallel_for(slots.size(), [&](std::size_t outer) {
      barrier.arrive_and_wait();
      parallel_for(slots[outer].size(), [&](std::size_t inner) { ++slots[outer][inner]; });
    });
    EXPECT_EQ(slots, std::vector(16, std::vector<int>(16, 2)));
  });
}

TEST(ThreadsLoops, ResultCallbacksAreOrderedAfterTheirTasks) {
  run_with_threads(4, [] {
    RelaxedBarrier barrier;
    std::vector<std::size_t> delivered;
    parallel_in_order(200, 1, [&](std::size_t first, std::size_t /*count*/) {
      barrier.arrive_and_wait();
      return [&delivered, produced = std::vector{first}] { delivered.push_back(produced.front()); };
    });
    std::vector<std::size_t> expected(200);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(delivered, expected);
  });
}

TEST(ThreadsLoops, ExceptionPropagatesToCaller) {
  RelaxedBarrier barrier;
  const auto fail = [&](std::size_t index) {
    barrier.arrive_and_wait();
    throw Error("task {}", index);
  };
  EXPECT_THAT([&] { run_with_threads(2, [&] { parallel_for(2, fail); }); },
              testing::ThrowsMessage<Error>(testing::StartsWith("task ")));
}

#ifdef GENREKIT_SANITIZE_THREADS
/// Runs two tasks that write the same elements, then exits with the sanitizer's status.
void run_racing_tasks(const std::function<void(const std::function<void()>&)>& loop) {
  RelaxedBarrier barrier;
  std::vector<long> shared(1000);  // A race on one element can be missed if the writes coincide.
  run_with_threads(2, [&] {
    loop([&] {
      barrier.arrive_and_wait();
      for (long& number : shared) ++number;
    });
  });
  std::exit(0);
}

TEST(ThreadsLoops, InjectedRaceIsDetected) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto plain = [](const auto& task) { parallel_for(2, [&](std::size_t) { task(); }); };
  const auto ordered = [](const auto& task) {
    parallel_in_order(2, 1, [&](std::size_t, std::size_t) {
      task();
      return [] {};
    });
  };
  EXPECT_DEATH(run_racing_tasks(plain), "ThreadSanitizer: data race");
  EXPECT_DEATH(run_racing_tasks(ordered), "ThreadSanitizer: data race");
}
#endif

}  // namespace
}  // namespace genrekit
