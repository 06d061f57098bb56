#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace genrekit::test {

/// An HTTP server on the loopback address that serves one request per connection.
class MockHub {
 public:
  /// Sends `responses` in order, and then repeats the last one.
  explicit MockHub(std::vector<std::string> responses);
  MockHub(const MockHub&) = delete;
  MockHub& operator=(const MockHub&) = delete;
  ~MockHub();

  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] std::vector<std::string> requests() const;

 private:
  void serve_connections();

  std::vector<std::string> responses_;
  int socket_;
  std::string address_;
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::thread thread_;
};

/// Formats an HTTP response. Each line of `headers` must end in CRLF.
std::string make_response(int status, const std::string& headers, const std::string& body);

}  // namespace genrekit::test
