#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace genrekit::server {

/// A first-in, first-out counting semaphore for a resource such as threads or memory.
class Quota {
 public:
  /// Releases its amount in the destructor.
  class Reservation {
   public:
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation();

   private:
    friend Quota;
    Reservation(Quota& quota, std::size_t amount) : quota_(quota), amount_(amount) {}

    Quota& quota_;
    std::size_t amount_;
  };

  explicit Quota(std::size_t total) : available_(total) {}

  /// Blocks until `amount`, which must not exceed the total, is available. Throws ShutdownException after
  /// `close`.
  Reservation acquire(std::size_t amount);

  void close();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t available_;
  std::size_t next_ticket_ = 0;
  std::size_t current_ticket_ = 0;
  bool closed_ = false;
};

}  // namespace genrekit::server
