#include "features/encoder/hub.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <thread>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "features/encoder/http.hpp"
#include "storage/cache.hpp"

extern "C" {
#include <libavutil/hash.h>
}

namespace genrekit::features {
namespace {

std::string get_variable(const char* name, const std::string& fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

bool is_true(const std::string& value) {
  return std::ranges::contains(std::array{"1", "true", "yes", "on"}, normalize_name(value));
}

/// Expands a leading `~`, and components of the form `$NAME` or `${NAME}`. Values from an .env file or a
/// service definition arrive unexpanded.
Path expand_path(const Path& path) {
  Path expanded;
  for (const std::string part : path) {
    std::string name = part.starts_with('$') ? part.substr(1) : "";
    if (name.starts_with('{') && name.ends_with('}')) name = name.substr(1, name.size() - 2);
    expanded /= get_variable(part == "~" && expanded.empty() ? "HOME" : name.c_str(), part);
  }
  return expanded;
}

Path get_hub_home() {
  return expand_path(
      get_variable("HF_HOME", storage::get_default_cache_directory().parent_path() / "huggingface"));
}

Path get_repository_directory(const HubFile& file) {
  const Path cache =
      get_variable("HF_HUB_CACHE", get_variable("HUGGINGFACE_HUB_CACHE", get_hub_home() / "hub"));
  return expand_path(cache) / ("models--" + join(split(file.repository, '/'), "--"));
}

std::string read_token() {
  constexpr std::size_t max_token_bytes = 4096;
  if (is_true(get_variable("HF_HUB_DISABLE_IMPLICIT_TOKEN"))) return "";
  const Path path = expand_path(get_variable("HF_TOKEN_PATH", get_hub_home() / "token"));
  std::error_code ignored;
  return normalize_whitespace(get_variable(
      "HF_TOKEN", is_regular_file(path, ignored) ? read_file_prefix(path, max_token_bytes) : ""));
}

HttpRequest make_hub_request(const HubFile& file, std::size_t offset) {
  constexpr long min_timeout_seconds = 10;
  std::string endpoint = get_variable("HF_ENDPOINT", "https://huggingface.co");
  if (endpoint.ends_with('/')) endpoint.pop_back();
  return {
      .url = std::format("{}/{}/resolve/{}/{}", endpoint, file.repository, file.commit, file.name),
      .token = read_token(),
      .offset = offset,
      .timeout_seconds = std::max(std::strtol(get_variable("HF_HUB_DOWNLOAD_TIMEOUT").c_str(), nullptr, 10),
                                  min_timeout_seconds)};
}

std::string parse_etag(HttpResponse response) {
  std::string etag = response.headers[response.headers.contains("x-linked-etag") ? "x-linked-etag" : "etag"];
  if (etag.starts_with("W/")) etag.erase(0, 2);
  std::erase(etag, '"');
  return etag;
}

/// Returns the delay that the RateLimit or Retry-After header requests, at most 10 minutes, or 0.
std::chrono::milliseconds parse_retry_delay(HttpResponse response) {
  constexpr std::string_view exhausted = ";r=0;t=";  // For example `"resolvers";r=0;t=55`.
  std::string& limit = response.headers["ratelimit"];
  std::erase(limit, ' ');
  const std::size_t index = limit.find(exhausted);
  const std::string seconds =
      index == std::string::npos ? response.headers["retry-after"] : limit.substr(index + exhausted.size());
  return std::chrono::seconds(std::clamp(std::strtol(seconds.c_str(), nullptr, 10), 0L, 600L));
}

/// The bytes downloaded so far. The file is locked so that two processes cannot both append to it.
class PartialFile {
 public:
  explicit PartialFile(const Path& path)
      : path_(path), stream_(std::fopen(path.c_str(), "a+be"), std::fclose) {
    check_write(stream_ && flock(fileno(stream_.get()), LOCK_EX) == 0);
  }

  std::size_t size() {
    check_write(std::fseek(stream_.get(), 0, SEEK_END) == 0);
    return std::ftell(stream_.get());
  }

  void append(std::string_view bytes) {
    check_write(std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) == bytes.size());
  }

  void clear() { check_write(std::fflush(stream_.get()) == 0 && ftruncate(fileno(stream_.get()), 0) == 0); }

  /// Syncs before the rename, so that a power failure cannot leave a truncated file at `destination`.
  void commit(const Path& destination) {
    check_write(std::fflush(stream_.get()) == 0 && fsync(fileno(stream_.get())) == 0);
    create_directories(destination.parent_path());
    rename(path_, destination);
  }

  /// Computes SHA-256 if `expected` has 64 digits, and otherwise the Git blob SHA-1.
  bool has_checksum(const std::string& expected) {
    const bool is_sha256 = expected.size() == 64;
    const std::string git_header = is_sha256 ? "" : std::format("blob {}", size()) + '\0';
    check_write(std::fflush(stream_.get()) == 0 && std::fseek(stream_.get(), 0, SEEK_SET) == 0);
    AVHashContext* hash = nullptr;
    if (av_hash_alloc(&hash, is_sha256 ? "SHA256" : "SHA160") < 0) throw std::bad_alloc();
    av_hash_init(hash);
    av_hash_update(hash, reinterpret_cast<const std::uint8_t*>(git_header.data()), git_header.size());
    std::array<std::uint8_t, 1 << 16> buffer{};
    while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), stream_.get())) {
      av_hash_update(hash, buffer.data(), count);
    }
    av_hash_final_hex(hash, buffer.data(), buffer.size());
    av_hash_freep(&hash);
    return expected == reinterpret_cast<const char*>(buffer.data());
  }

 private:
  void check_write(bool succeeded) const {
    if (!succeeded)
      throw Error("cannot write {}: {}", path_.string(), std::generic_category().message(errno));
  }

  Path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
};

HttpResponse request_remainder(PartialFile& partial, const HubFile& file, ProgressReporter* reporter) {
  constexpr std::size_t megabyte = 1'000'000;
  std::size_t received = 0;
  return http_get(make_hub_request(file, partial.size()), [&](std::string_view chunk, std::size_t total) {
    if (reporter != nullptr && received == 0) {
      reporter->report_warning(std::format("downloading {} MB of {} to {}", total / megabyte, file.repository,
                                           get_hub_cache_path(file).parent_path().string()));
    }
    partial.append(chunk);
    received += chunk.size();
    if (reporter != nullptr) reporter->report_progress("Downloading", received / megabyte, total / megabyte);
  });
}

/// Sleeps in short steps, because a job can be cancelled only between them.
void wait_for_retry(std::chrono::milliseconds delay, ProgressReporter* reporter) {
  constexpr std::chrono::milliseconds step(100);
  for (; delay.count() > 0; delay -= step) {
    throw_if_cancelled();
    if (reporter != nullptr) reporter->report_progress("Waiting to retry the download", 0, 0);
    std::this_thread::sleep_for(std::min(delay, step));
  }
}

void download_with_retries(PartialFile& partial, const HubFile& file, ProgressReporter* reporter,
                           const RetryPolicy& policy) {
  constexpr std::array transient_statuses{408, 429, 500, 502, 503, 504};
  constexpr long range_not_satisfiable = 416;
  std::size_t max_size = partial.size();
  for (std::size_t retry_count = 0;;) {
    const bool is_resuming = partial.size() > 0;
    const HttpResponse response = request_remainder(partial, file, reporter);
    std::string error = response.transfer_error;
    if (error.empty() && (response.status < 400 || response.status == range_not_satisfiable)) {
      const std::string checksum = file.checksum.empty() ? parse_etag(response) : file.checksum;
      if (partial.has_checksum(checksum)) return;
      partial.clear();
      if (!is_resuming) throw Error("wrong checksum, expected '{}'; the data was discarded", checksum);
      error =
          "the download could not be resumed";  // The server ignored the range, or old bytes were corrupt.
    } else if (error.empty()) {
      error = std::format("the hub returned HTTP {}", response.status);
      if (!std::ranges::contains(transient_statuses, response.status))
        throw Error("{}; check the repository name, the commit and HF_TOKEN", error);
    } else if (!response.was_interrupted && retry_count == 0) {
      throw Error("{}", error);  // Retries would only delay the error on a machine without network access.
    }
    if (partial.size() > max_size) retry_count = 0;
    max_size = std::max(max_size, partial.size());
    if (retry_count == policy.max_retries) throw Error("{} (after {} retries)", error, retry_count);
    const auto backoff = std::min(policy.initial_delay * (1L << retry_count++), policy.max_delay);
    wait_for_retry(std::max(backoff, parse_retry_delay(response)), reporter);
  }
}

void download_to_cache(const HubFile& file, ProgressReporter* reporter, const RetryPolicy& policy) {
  if (is_true(get_variable("HF_HUB_OFFLINE"))) throw Error("HF_HUB_OFFLINE is set");
  // Other clients treat every file in a snapshot as complete, so the partial file goes in blobs/.
  const Path repository = get_repository_directory(file);
  for (const char* directory : {"blobs", "snapshots"}) create_directories(repository / directory);
  const Path partial_path = repository / "blobs" / std::format("{}-{}.incomplete", file.commit, file.name);
  PartialFile partial(partial_path);
  if (exists(get_hub_cache_path(
          file))) {  // Another process finished the download while this one waited for the lock.
    remove(partial_path);
    return;
  }
  download_with_retries(partial, file, reporter, policy);
  partial.commit(get_hub_cache_path(file));
}

}  // namespace

Path get_hub_cache_path(const HubFile& file) {
  return get_repository_directory(file) / "snapshots" / file.commit / file.name;
}

void fetch_from_hub(const HubFile& file, ProgressReporter* reporter, const RetryPolicy& policy) {
  const Path path = get_hub_cache_path(file);
  try {
    std::error_code ignored;
    remove(Path(path.string() + ".incomplete"), ignored);  // Version 0.2 left this file in the snapshot.
    if (!exists(path)) download_to_cache(file, reporter, policy);
  } catch (const std::runtime_error& error) {
    throw Error("{} of {} cannot be downloaded: {}. Try again, or use --set encoder=DIRECTORY", file.name,
                file.repository, error.what());
  }
}

}  // namespace genrekit::features
