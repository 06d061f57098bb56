#pragma once

#include <httplib.h>

#include <array>

namespace genrekit::server {

/// Owns a client socket. Every blocking call returns when `stop_descriptor` becomes readable.
class SocketStream final : public httplib::Stream {
 public:
  SocketStream(int socket, int stop_descriptor) : socket_(socket), stop_descriptor_(stop_descriptor) {}
  SocketStream(const SocketStream&) = delete;
  SocketStream& operator=(const SocketStream&) = delete;
  ~SocketStream() override;

  /// Resets the read limit. Without it, httplib would buffer a line or a header list of any length.
  void reset_read_limit() { read_limit_ = buffer_.size(); }

  /// Discards incoming data until a timeout, because closing with unread data would reset the connection and
  /// lose the response.
  void drain_input();

  [[nodiscard]] bool is_readable() const override;
  [[nodiscard]] bool is_writable() const override;
  ssize_t read(char* destination, std::size_t size) override;
  ssize_t write(const char* bytes, std::size_t size) override;
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  [[nodiscard]] int socket() const override { return socket_; }

 private:
  [[nodiscard]] bool wait_for_event(short event, std::chrono::milliseconds timeout) const;

  int socket_;
  int stop_descriptor_;
  std::array<char, 65536> buffer_{};
  std::string_view unread_;
  std::size_t read_limit_ = 0;
};

}  // namespace genrekit::server
