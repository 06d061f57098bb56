#pragma once

// Request and response types that are independent of the HTTP library.

#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/error.hpp"

namespace genrekit::server {

enum class HttpStatus : std::uint16_t {
  ok = 200,
  accepted = 202,
  partial_content = 206,
  bad_request = 400,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  conflict = 409,
  payload_too_large = 413,
  unsupported_media_type = 415,
  range_not_satisfiable = 416,
  unprocessable_content = 422,
  internal_server_error = 500,
  service_unavailable = 503,
};

class HttpError : public Error {
 public:
  template <class... Args>
  HttpError(HttpStatus code, std::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), code_(code) {}

  [[nodiscard]] HttpStatus code() const { return code_; }

 private:
  HttpStatus code_;
};

enum class HttpMethod : std::uint8_t { get, post };

struct Request {
  HttpMethod method = HttpMethod::get;
  std::string path;
  std::map<std::string, std::string> query;
  /// Reads the body, at most once. Throws HttpError as soon as it exceeds `max_bytes` or the server's limit.
  std::function<std::shared_ptr<const std::string>(std::size_t max_bytes)> read_body;

  /// Returns the query parameter `key`, or an empty string if it is absent.
  [[nodiscard]] std::string get_parameter(const std::string& key) const {
    const auto found = query.find(key);
    return found == query.end() ? "" : found->second;
  }
};

/// The body is `text`, unless `file` or `next_chunk` is set.
struct Response {
  std::string text{};
  HttpStatus status = HttpStatus::ok;
  std::string content_type = "application/json";
  std::shared_ptr<std::FILE> file{};          ///< Sent in full, or in part for a Range request.
  std::function<std::string()> next_chunk{};  ///< Called until it returns an empty string.
};

using Handler = std::function<Response(const Request&)>;

}  // namespace genrekit::server
