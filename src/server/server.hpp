#pragma once

#include "server/http_types.hpp"
#include "server/library/quota.hpp"

namespace genrekit::server {

/// State shared by all connections of one server.
struct ServerContext {
  std::size_t port = 0;
  std::size_t max_upload_bytes = 0;
  Quota& upload_quota;  ///< Limits the total memory of concurrent uploads.
  const Handler& handler;
};

/// Serves requests until the client disconnects or `stop_descriptor` is readable, and then closes `socket`.
void serve_connection(int socket, int stop_descriptor, const ServerContext& context);

/// Listens on 127.0.0.1, with one thread per connection. Only the account that runs it is served.
class Server {
 public:
  /// Port 0 selects a free port. Throws Error if the port cannot be bound.
  explicit Server(std::size_t port);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// Returns the base URL, such as "http://127.0.0.1:8440/".
  [[nodiscard]] std::string address() const;

  /// Serves until `stop_descriptor` is readable. Then calls `interrupt`, which must make running handler
  /// calls return promptly, and waits for them.
  void run(const Handler& handler, std::size_t max_upload_bytes, int stop_descriptor,
           const std::function<void()>& interrupt) const;

 private:
  int socket_;
  std::size_t port_ = 0;
};

}  // namespace genrekit::server
