#include "server/socket_stream.hpp"

#include <poll.h>

namespace genrekit::server {
namespace {

constexpr std::chrono::seconds read_timeout(15);

/// Longer than `read_timeout`, because a browser stops reading while its playback buffer is full.
constexpr std::chrono::seconds write_timeout(60);

constexpr std::chrono::seconds linger_timeout(2);

}  // namespace

SocketStream::~SocketStream() { close(socket_); }

bool SocketStream::wait_for_event(short event, std::chrono::milliseconds timeout) const {
  std::array<pollfd, 2> events{{{stop_descriptor_, POLLIN, 0}, {socket_, event, 0}}};
  return poll(events.data(), events.size(), static_cast<int>(timeout.count())) > 0 && events[0].revents == 0;
}

bool SocketStream::is_readable() const { return !unread_.empty() || wait_for_event(POLLIN, read_timeout); }

bool SocketStream::is_writable() const { return wait_for_event(POLLOUT, write_timeout); }

ssize_t SocketStream::read(char* destination, std::size_t size) {
  if (read_limit_ == 0 || !is_readable()) return -1;
  if (unread_.empty()) {
    const ssize_t received = recv(socket_, buffer_.data(), buffer_.size(), 0);
    if (received <= 0) return received;
    unread_ = {buffer_.data(), static_cast<std::size_t>(received)};
  }
  const std::size_t count = unread_.copy(destination, std::min(size, read_limit_));
  unread_.remove_prefix(count);
  read_limit_ -= count;
  return static_cast<ssize_t>(count);
}

ssize_t SocketStream::write(const char* bytes, std::size_t size) {
  for (std::string_view remaining(bytes, size); !remaining.empty();) {
    const ssize_t sent = send(socket_, remaining.data(), remaining.size(), MSG_NOSIGNAL);
    if (sent < 0 && (errno != EAGAIN || !is_writable())) return -1;
    if (sent > 0) remaining.remove_prefix(static_cast<std::size_t>(sent));
  }
  return static_cast<ssize_t>(size);
}

void SocketStream::drain_input() {
  shutdown(socket_, SHUT_WR);
  const auto deadline = std::chrono::steady_clock::now() + linger_timeout;
  while (std::chrono::steady_clock::now() < deadline && wait_for_event(POLLIN, linger_timeout)) {
    if (recv(socket_, buffer_.data(), buffer_.size(), 0) <= 0) break;
  }
}

}  // namespace genrekit::server
