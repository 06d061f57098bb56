#include "core/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#ifdef GENREKIT_SANITIZE_THREADS
#include <sanitizer/tsan_interface.h>
#endif

namespace genrekit {
namespace {

/// Declares a happens-before edge from `release` to `acquire` that oneTBB guarantees but that ThreadSanitizer
/// cannot observe. It does nothing in other builds.
class SyncEdge {
 public:
#ifdef GENREKIT_SANITIZE_THREADS
  void release() { __tsan_release(this); }
  void acquire() { __tsan_acquire(this); }

 private:
  [[maybe_unused]] void* key_ = nullptr;  // Gives each edge a unique aligned address.
#else
  void release() {}
  void acquire() {}
#endif
};

/// Acquires one edge on construction and releases another on destruction, even if the task throws.
class EdgeScope {
 public:
  EdgeScope(SyncEdge& before, SyncEdge& after) : after_(after) { before.acquire(); }
  ~EdgeScope() { after_.release(); }

 private:
  SyncEdge& after_;
};

/// Orders a loop's tasks after the caller's earlier work and before its later work. The tasks stay unordered,
/// so races between them are still detected.
struct ForkJoinEdges {
  SyncEdge start;
  SyncEdge end;
  ForkJoinEdges() { start.release(); }
  ~ForkJoinEdges() { end.acquire(); }
};

}  // namespace

void throw_if_cancelled() {
  if (tbb::is_current_task_group_canceling()) throw Cancelled();
}

void run_with_threads(std::size_t threads, const std::function<void()>& work) {
  if (threads == 0) threads = tbb::info::default_concurrency();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(static_cast<int>(threads)).execute(work);
}

std::function<void(const std::function<void()>&)> make_shared_executor(std::size_t threads) {
  return [arena = std::make_shared<tbb::task_arena>(static_cast<int>(threads))](
             const std::function<void()>& work) {
    ForkJoinEdges fork;
    arena->execute([&] {
      const EdgeScope edges(fork.start, fork.end);
      work();
    });
  };
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) return task(0);
  ForkJoinEdges fork;
  const auto run = [&](std::size_t index) {
    const EdgeScope edges(fork.start, fork.end);
    throw_if_cancelled();  // oneTBB checks only between chunks.
    task(index);
  };
  // Isolation prevents a waiting thread from stealing an outer task and accumulating memory and locks.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, run); });
  throw_if_cancelled();  // A cancelled loop returns normally, with results missing.
}

void parallel_ranges(std::size_t total, std::size_t size,
                     const std::function<void(std::size_t, std::size_t)>& task) {
  parallel_for((total + size - 1) / size,
               [&](std::size_t index) { task(index * size, std::min(size, total - index * size)); });
}

void parallel_in_order(std::size_t total, std::size_t max_size,
                       const std::function<std::function<void()>(std::size_t, std::size_t)>& task) {
  struct Slot {
    std::size_t first = 0;
    std::size_t count = 0;
    std::function<void()> on_result;
    SyncEdge handoff;
  };
  const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  // A ring with one slot per pipeline token. It owns the results, because a cancelled oneTBB pipeline does
  // not destroy its buffered items.
  std::vector<Slot> slots(8 * threads);
  ForkJoinEdges fork;
  SyncEdge split_order;
  SyncEdge delivery_order;
  std::size_t next = 0;
  std::size_t range_count = 0;
  const auto split_range = [&](tbb::flow_control& flow) -> Slot* {
    const EdgeScope edges(fork.start, fork.end);
    const EdgeScope in_order(split_order, split_order);
    if (next >= total) {
      flow.stop();
      return nullptr;
    }
    Slot& slot = slots[range_count++ % slots.size()];
    const EdgeScope handoff(slot.handoff, slot.handoff);
    // Ranges shrink towards the end, so that the threads finish together.
    slot.count = std::clamp<std::size_t>((total - next) / (4 * threads), 1, max_size);
    slot.first = std::exchange(next, next + slot.count);
    return &slot;
  };
  const auto work = [&](Slot* slot) {
    const EdgeScope edges(fork.start, fork.end);
    const EdgeScope handoff(slot->handoff, slot->handoff);
    slot->on_result = task(slot->first, slot->count);
    return slot;
  };
  const auto on_result = [&](Slot* slot) {
    const EdgeScope edges(fork.start, fork.end);
    const EdgeScope handoff(slot->handoff, slot->handoff);
    const EdgeScope in_order(delivery_order, delivery_order);
    std::exchange(slot->on_result, nullptr)();
  };
  tbb::parallel_pipeline(slots.size(),
                         tbb::make_filter<void, Slot*>(tbb::filter_mode::serial_in_order, split_range) &
                             tbb::make_filter<Slot*, Slot*>(tbb::filter_mode::parallel, work) &
                             tbb::make_filter<Slot*, void>(tbb::filter_mode::serial_in_order, on_result));
  throw_if_cancelled();
}

}  // namespace genrekit
