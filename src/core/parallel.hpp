#pragma once

// Parallel loops on oneTBB, which may be nested. Tasks write to separate elements that are combined in index
// order, so results do not depend on the thread count. An exception in a task propagates to the caller.

#include <cstddef>
#include <exception>
#include <functional>

namespace genrekit {

/// Runs `work` with at most `threads` threads; 0 means all cores.
void run_with_threads(std::size_t threads, const std::function<void()>& work);

void parallel_for(std::size_t count, const std::function<void(std::size_t index)>& task);

/// Splits [0, total) into ranges of `size`, of which the last may be shorter, and runs `task` on each.
void parallel_ranges(std::size_t total, std::size_t size,
                     const std::function<void(std::size_t first, std::size_t count)>& task);

/// Runs `task` in parallel on ranges of at most `max_size`, then calls the returned functions serially in
/// range order. The number of ranges in flight is bounded, so memory does not grow with `total`.
void parallel_in_order(
    std::size_t total, std::size_t max_size,
    const std::function<std::function<void()>(std::size_t first, std::size_t count)>& task);

/// Returns an executor whose concurrent callers share `threads` threads. It runs its argument, possibly on
/// another thread, and waits for it.
std::function<void(const std::function<void()>&)> make_shared_executor(std::size_t threads);

/// Unwinds cancelled work. It is not a `runtime_error`, which would be reported as the failure of one file.
class Cancelled : public std::exception {};

/// Throws Cancelled if the enclosing parallel loop was cancelled, for example by another task's exception.
void throw_if_cancelled();

}  // namespace genrekit
