#include "server/library/worker_pool.hpp"

#include <oneapi/tbb/task_arena.h>

#include "core/parallel.hpp"

namespace genrekit::server {

WorkerPool::WorkerPool()
    : thread_count_(tbb::this_task_arena::max_concurrency()),
      slots_(thread_count_),
      execute_(make_shared_executor(thread_count_)) {}

void WorkerPool::run(const std::function<void()>& work) {
  const Quota::Reservation slot = slots_.acquire(1);
  execute_(work);
}

}  // namespace genrekit::server
