#include "neural/mock_hub.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/error.hpp"

namespace genrekit::test {

MockHub::MockHub(std::vector<std::string> responses)
    : responses_(std::move(responses)), socket_(socket(AF_INET, SOCK_STREAM, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* generic_address = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(socket_, generic_address, size) != 0 || listen(socket_, 4) != 0 ||
      getsockname(socket_, generic_address, &size) != 0) {
    throw Error("the mock hub cannot listen on 127.0.0.1");
  }
  address_ = std::format("http://127.0.0.1:{}", ntohs(address.sin_port));
  thread_ = std::thread([this] { serve_connections(); });
}

MockHub::~MockHub() {
  shutdown(socket_, SHUT_RDWR);
  thread_.join();
  close(socket_);
}

std::vector<std::string> MockHub::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

void MockHub::serve_connections() {
  for (int connection = 0; (connection = accept(socket_, nullptr, nullptr)) >= 0; close(connection)) {
    std::string request;
    for (char byte = 0; !request.ends_with("\r\n\r\n") && read(connection, &byte, 1) == 1;) request += byte;
    const std::scoped_lock lock(mutex_);
    const std::string& response = responses_.at(std::min(requests_.size(), responses_.size() - 1));
    requests_.push_back(request);
    send(connection, response.data(), response.size(), MSG_NOSIGNAL);
  }
}

std::string make_response(int status, const std::string& headers, const std::string& body) {
  return std::format("HTTP/1.1 {} Mock\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}", status,
                     body.size(), headers, body);
}

}  // namespace genrekit::test
