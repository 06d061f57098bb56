#include "server/library/quota.hpp"

#include "server/library/errors.hpp"

namespace genrekit::server {

Quota::Reservation::~Reservation() {
  const std::scoped_lock lock(quota_.mutex_);
  quota_.available_ += amount_;
  quota_.changed_.notify_all();
}

Quota::Reservation Quota::acquire(std::size_t amount) {
  std::unique_lock lock(mutex_);
  const std::size_t ticket = next_ticket_++;
  changed_.wait(lock, [&] { return closed_ || (ticket == current_ticket_ && amount <= available_); });
  if (closed_) throw ShutdownException();
  available_ -= amount;
  ++current_ticket_;
  changed_.notify_all();
  return {*this, amount};
}

void Quota::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

}  // namespace genrekit::server
