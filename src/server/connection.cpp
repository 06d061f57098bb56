#include <sys/stat.h>

#include <charconv>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "report/toolkit/json.hpp"
#include "server/library/errors.hpp"
#include "server/peer_credentials.hpp"
#include "server/server.hpp"
#include "server/socket_stream.hpp"

namespace genrekit::server {
namespace {

constexpr std::size_t chunk_bytes = 256 * 1024;

const httplib::Headers& get_default_headers() {
  static const httplib::Headers headers{
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self' blob:; "
       "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
       "require-trusted-types-for 'script'"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"Cross-Origin-Opener-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "same-origin"},
      {"Cache-Control", "no-store"}};
  return headers;
}

/// Rejects requests from other websites' pages, including those that use DNS rebinding.
void check_origin(const httplib::Request& request, std::size_t port) {
  const std::string host = normalize_name(request.get_header_value("Host"));
  const auto is_host = [&](const char* name) {
    return host == std::format("{}:{}", name, port) || (port == 80 && host == name);
  };
  if (request.get_header_value_count("Host") != 1 || !(is_host("127.0.0.1") || is_host("localhost")))
    throw HttpError(HttpStatus::forbidden, "the Host must be 127.0.0.1:{0} or localhost:{0}", port);

  const auto has_foreign_header = [&](const char* header, const auto& is_allowed) {
    return request.has_header(header) && !is_allowed(request.get_header_value(header));
  };
  const std::string origin = "http://" + host;
  const bool is_cross_site =
      has_foreign_header(
          "Sec-Fetch-Site",
          [](const std::string& value) { return value == "same-origin" || value == "none"; }) ||
      has_foreign_header("Referer", [&](const std::string& page) { return page.starts_with(origin + '/'); });
  const bool is_navigation = request.method == "GET" && request.path == "/" &&
                             request.get_header_value("Sec-Fetch-Dest") == "document";
  if (has_foreign_header("Origin", [&](const std::string& value) { return value == origin; }) ||
      (is_cross_site && !is_navigation)) {
    throw HttpError(HttpStatus::forbidden, "cross-site requests are rejected: Origin and Referer must be {}",
                    origin);
  }
}

/// Returns nullopt for a chunked body.
std::optional<std::size_t> parse_content_length(const httplib::Request& request) {
  if (request.has_header("Transfer-Encoding")) {
    if (normalize_name(request.get_header_value("Transfer-Encoding")) == "chunked") return {};
    throw HttpError(HttpStatus::unsupported_media_type, "Transfer-Encoding is '{}', expected 'chunked'",
                    request.get_header_value("Transfer-Encoding"));
  }
  const std::string text = request.get_header_value("Content-Length");
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
  if (!text.empty() && (error != std::errc() || end != text.data() + text.size()))
    throw HttpError(HttpStatus::bad_request, "Content-Length is '{}', expected a non-negative integer", text);
  return length;
}

Response make_error_response(HttpStatus code, std::string_view message) {
  return {report::Json::object({{"error", message}}).text() + '\n', code};
}

/// Converts the exception that is being handled to an error response.
Response translate_exception() {
  try {
    throw;
  } catch (const HttpError& error) {
    return make_error_response(error.code(), error.what());
  } catch (const NotFoundError& error) {
    return make_error_response(HttpStatus::not_found, error.what());
  } catch (const ConflictError& error) {
    return make_error_response(HttpStatus::conflict, error.what());
  } catch (const ShutdownException& error) {
    return make_error_response(HttpStatus::service_unavailable, error.what());
  } catch (const UsageError& error) {
    return make_error_response(HttpStatus::bad_request, error.what());
  } catch (const Error& error) {
    return make_error_response(HttpStatus::unprocessable_content, error.what());
  } catch (const std::exception& error) {
    return make_error_response(HttpStatus::internal_server_error, error.what());
  }
}

void send_file(const Response& result, const httplib::Ranges& ranges, httplib::Response& response) {
  struct stat file_status{};
  if (fstat(fileno(result.file.get()), &file_status) != 0 || file_status.st_size == 0) return;
  const ssize_t size = file_status.st_size;
  ssize_t first = 0;
  ssize_t end = size;
  response.set_header("Accept-Ranges", "bytes");
  // HTTP allows a multi-range request to be served the entire file. An omitted bound is -1.
  if (ranges.size() == 1) {
    const auto [from, to] = ranges.front();
    first = from >= 0 ? from : std::max<ssize_t>(size - to, 0);
    if (from >= 0 && to >= 0) end = std::min(to, size - 1) + 1;
    if (first >= end) {
      response.set_header("Content-Range", std::format("bytes */{}", size));
      throw HttpError(HttpStatus::range_not_satisfiable, "Range starts at byte {}, but the file has {} bytes",
                      first, size);
    }
    response.status = static_cast<int>(HttpStatus::partial_content);
    response.set_header("Content-Range", std::format("bytes {}-{}/{}", first, end - 1, size));
  }
  response.set_content_provider(
      end - first, result.content_type,
      [file = result.file, first](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        std::string chunk(std::min(length, chunk_bytes), '\0');
        const ssize_t count = pread(fileno(file.get()), chunk.data(), chunk.size(), first + offset);
        return count > 0 && sink.write(chunk.data(), count);
      });
}

void send_response(Response result, const httplib::Ranges& ranges, httplib::Response& response) {
  response.status = static_cast<int>(result.status);
  if (result.file) return send_file(result, ranges, response);
  if (result.next_chunk) {
    return response.set_chunked_content_provider(
        result.content_type,
        [next = std::move(result.next_chunk)](std::size_t /*offset*/, httplib::DataSink& sink) {
          const std::string chunk = next();
          if (chunk.empty()) sink.done();
          return chunk.empty() || sink.write(chunk.data(), chunk.size());
        });
  }
  response.set_header("Content-Type", result.content_type);
  response.body = std::move(result.text);
}

/// httplib parses and serializes the messages. Its connection loop is not used, because it would parse the
/// unread body of a rejected request as the next request, and another website can control that body.
class Connection final : httplib::Server {
 public:
  Connection(int socket, int stop_descriptor, const ServerContext& context)
      : stream_(socket, stop_descriptor), context_(context) {
    svr_sock_ = socket;  // httplib sends no content unless this is a valid socket.
    set_default_headers(get_default_headers());
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      constexpr std::size_t max_path_length = 256;  // httplib matches routes with a recursive std::regex.
      if (request.method == "POST" && request.path.size() < max_path_length &&
          request.path.find_first_of("\r\n") == std::string::npos) {
        return HandlerResponse::Unhandled;
      }
      handle_request(request, response, nullptr);
      return HandlerResponse::Handled;
    });
    Post(".*", [this](const httplib::Request& request, httplib::Response& response,
                      const httplib::ContentReader& reader) { handle_request(request, response, &reader); });
  }

  void run() {
    for (bool closed = false; !closed && stream_.is_readable();) {
      stream_.reset_read_limit();
      is_body_consumed_ = false;
      if (!process_request(stream_, false, closed,
                           [this](httplib::Request& request) { prepare_request(request); }))
        return;
      if (!is_body_consumed_) return stream_.drain_input();
    }
  }

 private:
  /// Disables httplib's implicit behaviors: applying ranges to every response, compression and "100
  /// Continue".
  void prepare_request(httplib::Request& request) {
    ranges_ = std::exchange(request.ranges, {});
    expects_continue_ = request.headers.erase("Expect") > 0;
    request.headers.erase("Accept-Encoding");
  }

  /// Rejects every account except the one that runs the server. An unknown account is also rejected.
  void check_account() const {
    if (!peer_uid_)
      throw HttpError(HttpStatus::forbidden, "cannot identify the client's account: {}", peer_uid_.error());
    if (*peer_uid_ != geteuid())
      throw HttpError(HttpStatus::forbidden, "uid {} is not the account that started this server",
                      *peer_uid_);
  }

  void handle_request(const httplib::Request& request, httplib::Response& response,
                      const httplib::ContentReader* reader) {
    try {
      check_account();
      check_origin(request, context_.port);
      const std::optional<std::size_t> length = parse_content_length(request);
      is_body_consumed_ = length == 0;
      if (request.method != "GET" && request.method != "HEAD" && request.method != "POST")
        throw HttpError(HttpStatus::method_not_allowed, "the method is {}, expected GET, HEAD or POST",
                        request.method);
      if (length > context_.max_upload_bytes) throw_too_large(context_.max_upload_bytes);
      const auto body = [&](std::size_t max_bytes) {
        return receive_body(request, reader, std::min(max_bytes, context_.max_upload_bytes));
      };
      const HttpMethod method = request.method == "POST" ? HttpMethod::post : HttpMethod::get;
      send_response(
          context_.handler({method, request.path, {request.params.begin(), request.params.end()}, body}),
          ranges_, response);
    } catch (const std::exception&) {
      send_response(translate_exception(), {}, response);
    }
    if (!is_body_consumed_) response.set_header("Connection", "close");
  }

  [[noreturn]] static void throw_too_large(std::size_t max_bytes) {
    throw HttpError(HttpStatus::payload_too_large, "the request body is larger than the limit of {} MB",
                    max_bytes >> 20U);
  }

  std::shared_ptr<const std::string> receive_body(const httplib::Request& request,
                                                  const httplib::ContentReader* reader,
                                                  std::size_t max_bytes) {
    if (request.has_header("Content-Encoding") || request.is_multipart_form_data())
      throw HttpError(
          HttpStatus::unsupported_media_type,
          "multipart and Content-Encoding are not supported; send the raw bytes, as curl --data-binary does");
    const std::size_t expected = parse_content_length(request).value_or(max_bytes);
    if (expected > max_bytes) throw_too_large(max_bytes);
    struct Upload {
      Quota::Reservation reservation;
      std::string bytes{};
    };
    const std::shared_ptr<Upload> upload(new Upload{context_.upload_quota.acquire(expected)});
    upload->bytes.reserve(expected);  // Reallocation would exceed the quota. Untouched pages use no memory.
    if (expected > 0 && reader != nullptr) read_body(upload->bytes, *reader, max_bytes);
    return {upload, &upload->bytes};
  }

  void read_body(std::string& body, const httplib::ContentReader& reader, std::size_t max_bytes) {
    constexpr std::string_view continue_response = "HTTP/1.1 100 Continue\r\n\r\n";
    if (expects_continue_) stream_.write(continue_response.data(), continue_response.size());
    std::size_t total = 0;
    is_body_consumed_ = reader([&](const char* bytes, std::size_t count) {
      stream_.reset_read_limit();
      total += count;
      if (total <= max_bytes) body.append(bytes, count);
      return total <= max_bytes;
    });
    if (total > max_bytes) throw_too_large(max_bytes);
    if (!is_body_consumed_)
      throw HttpError(HttpStatus::bad_request, "the request body is truncated after {} bytes", total);
  }

  SocketStream stream_;
  std::expected<uid_t, std::string> peer_uid_ = get_peer_uid(stream_.socket());
  const ServerContext& context_;
  httplib::Ranges ranges_;
  bool expects_continue_ = false;
  bool is_body_consumed_ = false;  ///< True if the next bytes on the socket start a new request.
};

}  // namespace

void serve_connection(int socket, int stop_descriptor, const ServerContext& context) {
  // An exception after the response has started cannot be reported, and closes only this connection.
  Connection(socket, stop_descriptor, context).run();
}

}  // namespace genrekit::server
