#include "server/server.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <future>
#include <list>
#include <system_error>
#include <utility>

namespace genrekit::server {
namespace {

/// Further connections wait in the backlog. With their files, these stay below the default limit of 1,024
/// descriptors.
constexpr std::size_t max_connections = 200;

/// The number of maximum-size uploads that may be in memory at the same time.
constexpr std::size_t max_concurrent_full_uploads = 2;

void enable_socket_option(int socket, int level, int option) {
  const int enabled = 1;
  setsockopt(socket, level, option, &enabled, sizeof enabled);
}

bool is_finished(const std::future<void>& connection) {
  return connection.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

Server::Server(std::size_t port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  sockaddr_in local_address{};
  local_address.sin_family = AF_INET;
  local_address.sin_port = htons(static_cast<std::uint16_t>(port));
  local_address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* generic_address = reinterpret_cast<sockaddr*>(&local_address);
  socklen_t size = sizeof local_address;
  // SO_REUSEADDR allows an immediate restart. SO_REUSEPORT would let two servers share the port's requests.
  enable_socket_option(socket_, SOL_SOCKET, SO_REUSEADDR);
  if (bind(socket_, generic_address, size) != 0 || listen(socket_, SOMAXCONN) != 0 ||
      getsockname(socket_, generic_address, &size) != 0) {
    const std::string cause = errno == EADDRINUSE ? "it is in use" : std::generic_category().message(errno);
    close(socket_);
    throw Error("cannot listen on port {}: {}; choose another with --port, or 0 for any", port, cause);
  }
  port_ = ntohs(local_address.sin_port);
}

Server::~Server() { close(socket_); }

std::string Server::address() const { return std::format("http://127.0.0.1:{}/", port_); }

void Server::run(const Handler& handler, std::size_t max_upload_bytes, int stop_descriptor,
                 const std::function<void()>& interrupt) const {
  constexpr int retry_delay_ms = 10;
  Quota upload_bytes(max_concurrent_full_uploads * max_upload_bytes);
  const ServerContext context{port_, max_upload_bytes, upload_bytes, handler};
  std::list<std::future<void>> connections;
  for (bool exhausted = false;;) {
    connections.remove_if(is_finished);
    const bool is_full = std::exchange(exhausted, false) || connections.size() >= max_connections;
    std::array<pollfd, 2> events{{{stop_descriptor, POLLIN, 0}, {is_full ? -1 : socket_, POLLIN, 0}}};
    poll(events.data(), events.size(), is_full ? retry_delay_ms : -1);
    if (events[0].revents != 0) break;
    if (events[1].revents == 0) continue;
    const int client = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    exhausted = client < 0;
    if (exhausted) continue;
    enable_socket_option(client, IPPROTO_TCP, TCP_NODELAY);
    try {
      connections.push_back(
          std::async(std::launch::async, serve_connection, client, stop_descriptor, std::cref(context)));
    } catch (const std::system_error&) {
      close(client);
      exhausted = true;
    }
  }
  upload_bytes.close();
  interrupt();
}

}  // namespace genrekit::server
