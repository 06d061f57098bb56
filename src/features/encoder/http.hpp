#pragma once

#include <functional>
#include <map>
#include <string>

namespace genrekit::features {

struct HttpRequest {
  std::string url;
  std::string token;         ///< Bearer token, which is not forwarded to other hosts. May be empty.
  std::size_t offset = 0;    ///< First byte of the requested range.
  long timeout_seconds = 0;  ///< Limits the time to connect and the time without receiving data.
};

struct HttpResponse {
  long status = 0;
  std::map<std::string, std::string>
      headers;                   ///< Lowercase names. A redirect target overrides earlier values.
  std::string transfer_error;    ///< Empty if the exchange completed, whatever its status.
  bool was_interrupted = false;  ///< True if `transfer_error` is a dropped connection or a timeout.
};

/// Receives a chunk of the body and the content length, which is 0 if unknown.
using HttpSink = std::function<void(std::string_view chunk, std::size_t total)>;

/// Follows redirects. `sink` receives nothing after an error status or if the server ignores `offset`.
/// Loads libcurl on first use, and throws Error if it is missing.
HttpResponse http_get(const HttpRequest& request, const HttpSink& sink);

}  // namespace genrekit::features
