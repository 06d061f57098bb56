#include "features/encoder/http.hpp"

#include <curl/curl.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/error.hpp"
#include "core/text.hpp"

namespace genrekit::features {
namespace {

template <class Function>
Function* load_curl_function(const char* name) {
  static void* const library = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr)
    throw Error("cannot load {} from libcurl.so.4; install libcurl (Debian: libcurl4)", name);
  return reinterpret_cast<Function*>(function);
}

#define GENREKIT_CURL(name) load_curl_function<decltype(name)>(#name)

struct CurlTransfer {
  CURL* handle;
  const HttpSink& sink;
  HttpResponse response{};
  std::exception_ptr exception{};
};

std::size_t on_header(const char* bytes, std::size_t /*item_size*/, std::size_t count,
                      CurlTransfer* transfer) {
  const std::string_view line(bytes, count);
  if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    transfer->response.headers[normalize_name(line.substr(0, colon))] =
        normalize_whitespace(line.substr(colon + 1));
  }
  return count;
}

std::size_t on_body(const char* bytes, std::size_t /*item_size*/, std::size_t count, CurlTransfer* transfer) {
  try {
    curl_off_t total = 0;
    GENREKIT_CURL(curl_easy_getinfo)(transfer->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
    transfer->sink({bytes, count}, std::max<curl_off_t>(total, 0));
    return count;
  } catch (...) {
    transfer->exception = std::current_exception();
    return 0;
  }
}

}  // namespace

HttpResponse http_get(const HttpRequest& request, const HttpSink& sink) {
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(GENREKIT_CURL(curl_easy_init)(),
                                                      GENREKIT_CURL(curl_easy_cleanup));
  if (!handle) throw Error("curl_easy_init failed");
  const auto set_option = [&](CURLoption option, auto value) {
    GENREKIT_CURL(curl_easy_setopt)(handle.get(), option, value);
  };
  CurlTransfer transfer{handle.get(), sink};
  std::array<char, CURL_ERROR_SIZE> error_buffer{};
  set_option(CURLOPT_URL, request.url.c_str());
  set_option(CURLOPT_PROTOCOLS_STR, "http,https");
  set_option(CURLOPT_USERAGENT, "genrekit");
  set_option(CURLOPT_FOLLOWLOCATION, 1L);
  set_option(CURLOPT_MAXREDIRS, 10L);
  set_option(CURLOPT_FAILONERROR, 1L);
  set_option(CURLOPT_NOSIGNAL, 1L);
  set_option(CURLOPT_CONNECTTIMEOUT, request.timeout_seconds);
  set_option(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set_option(CURLOPT_LOW_SPEED_TIME, request.timeout_seconds);
  set_option(CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(request.offset));
  set_option(CURLOPT_ERRORBUFFER, error_buffer.data());
  set_option(CURLOPT_HEADERFUNCTION, on_header);
  set_option(CURLOPT_HEADERDATA, &transfer);
  set_option(CURLOPT_WRITEFUNCTION, on_body);
  set_option(CURLOPT_WRITEDATA, &transfer);
  if (!request.token.empty()) {
    set_option(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set_option(CURLOPT_XOAUTH2_BEARER, request.token.c_str());
  }
  const CURLcode result = GENREKIT_CURL(curl_easy_perform)(handle.get());
  if (transfer.exception) std::rethrow_exception(transfer.exception);
  if (result != CURLE_OK && result != CURLE_HTTP_RETURNED_ERROR && result != CURLE_RANGE_ERROR) {
    constexpr std::array interruptions{CURLE_PARTIAL_FILE, CURLE_RECV_ERROR,         CURLE_SEND_ERROR,
                                       CURLE_GOT_NOTHING,  CURLE_OPERATION_TIMEDOUT, CURLE_HTTP2,
                                       CURLE_HTTP2_STREAM};
    transfer.response.was_interrupted = std::ranges::contains(interruptions, result);
    transfer.response.transfer_error =
        error_buffer.front() != 0 ? error_buffer.data() : GENREKIT_CURL(curl_easy_strerror)(result);
  }
  GENREKIT_CURL(curl_easy_getinfo)(handle.get(), CURLINFO_RESPONSE_CODE, &transfer.response.status);
  return transfer.response;
}

}  // namespace genrekit::features
