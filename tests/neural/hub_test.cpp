#include "features/encoder/hub.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>

#include "core/error.hpp"
#include "features/encoder/pretrained.hpp"
#include "neural/mock_hub.hpp"
#include "support/scratch.hpp"

namespace genrekit::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

constexpr const char* hub_body = "0123456789";
constexpr const char* hub_body_sha256 = "84d89877f0d4041efb6bf91a16f0248f2fd573e6af05c19f96bedb9f882f7882";
constexpr const char* hub_body_git_sha1 = "ad471007bd7f5983d273b9584e5629230150fd54";

std::string make_full_response() { return make_response(200, "", hub_body); }

/// Returns a response to a request from `offset`, which is truncated after `count` bytes of the body.
std::string make_truncated_response(std::size_t offset, std::size_t count) {
  const std::string range = std::format("Content-Range: bytes {}-9/10\r\n", offset);
  const std::string text = offset == 0 ? make_full_response() : make_response(206, range, hub_body + offset);
  return text.substr(0, text.size() - (10 - offset - count));
}

class Hub : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* name : {"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN",
                             "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN"}) {
      unsetenv(name);
    }
    setenv("HF_HOME", scratch.path().c_str(), 1);
    setenv("no_proxy", "127.0.0.1", 1);
    serve_responses({make_full_response()});
  }

  void serve_responses(std::vector<std::string> responses) {
    setenv("HF_ENDPOINT", hub.emplace(std::move(responses)).address().c_str(), 1);
  }

  std::string download_file(ProgressReporter* reporter = nullptr) {
    features::fetch_from_hub(file, reporter, {.initial_delay = std::chrono::milliseconds(0)});
    return read_contents(features::get_hub_cache_path(file));
  }

  void expect_failure(const std::string& message) {
    EXPECT_THAT([&] { download_file(); }, ThrowsMessage<Error>(HasSubstr(message)));
    EXPECT_TRUE(!exists(repository / "snapshots") || is_empty(repository / "snapshots"));
  }

  TemporaryDirectory scratch;
  Path repository = scratch / "hub/models--owner--name";
  std::optional<MockHub> hub;
  features::HubFile file{
      .repository = "owner/name", .commit = "c0ffee", .name = "weights", .checksum = hub_body_sha256};
};

TEST_F(Hub, DownloadsPinnedCommitOnceIntoDefaultCache) {
  EXPECT_EQ(download_file(), hub_body);
  EXPECT_EQ(download_file(), hub_body);
  ASSERT_EQ(hub->requests().size(), 1);
  EXPECT_TRUE(hub->requests()[0].starts_with("GET /owner/name/resolve/c0ffee/weights "));
  EXPECT_EQ(features::get_hub_cache_path(file), repository / "snapshots/c0ffee/weights");
  EXPECT_TRUE(is_empty(repository / "blobs"));
}

TEST_F(Hub, ResumesAfterEveryDroppedConnectionThatMadeProgress) {
  std::vector<std::string> responses;
  responses.reserve(10);
  for (std::size_t offset = 0; offset < 10; ++offset) responses.push_back(make_truncated_response(offset, 1));
  serve_responses(responses);
  EXPECT_EQ(download_file(), hub_body);
  EXPECT_THAT(hub->requests().at(9), HasSubstr("Range: bytes=9-"));
}

TEST_F(Hub, ResumesInLaterCall) {
  serve_responses({make_truncated_response(0, 4), ""});
  expect_failure("after 5 retries");
  serve_responses({make_truncated_response(4, 6)});
  EXPECT_EQ(download_file(), hub_body);
  EXPECT_THAT(hub->requests().at(0), HasSubstr("Range: bytes=4-"));
}

TEST_F(Hub, RestartsIfServerIgnoresRange) {
  serve_responses({make_truncated_response(0, 4)});
  expect_failure("after 5 retries");
  serve_responses({make_truncated_response(0, 4), make_full_response()});
  EXPECT_EQ(download_file(), hub_body);
}

TEST_F(Hub, RetriesOnlyTransientStatuses) {
  serve_responses({make_response(503, "", "Unavailable")});
  expect_failure("HTTP 503 (after 5 retries)");
  EXPECT_EQ(hub->requests().size(), 6);
  serve_responses({make_response(404, "", "Not found")});
  expect_failure("HTTP 404");
  EXPECT_EQ(hub->requests().size(), 1);
  serve_responses({make_truncated_response(0, 4), make_response(429, "", "Too many requests"),
                   make_response(503, "", "Unavailable"), make_truncated_response(4, 6)});
  EXPECT_EQ(download_file(), hub_body);
}

TEST_F(Hub, WaitsWhenServerRequestsDelayAndCanBeCancelled) {
  struct CancellingReporter final : ProgressReporter {
    void report_warning(std::string_view /*message*/) override {}
    void report_repair(const Path& /*path*/, std::string_view /*repair*/) override {}
    void report_failure(const Path& /*path*/, std::string_view /*cause*/) override {}
    void report_progress(std::string_view stage, std::size_t /*done*/, std::size_t /*total*/) override {
      throw std::logic_error(std::string(stage));
    }
  } reporter;
  for (const char* header : {"Retry-After: 30\r\n", "RateLimit: \"resolvers\"; r=0; t=30\r\n"}) {
    serve_responses({make_response(429, header, "")});
    EXPECT_THAT([&] { download_file(&reporter); }, ThrowsMessage<std::logic_error>(HasSubstr("Waiting")));
    EXPECT_EQ(hub->requests().size(), 1);
  }
}

TEST_F(Hub, DiscardsDataWithWrongChecksum) {
  serve_responses({make_response(200, "", "0123456780")});
  expect_failure("wrong checksum");
  serve_responses({make_full_response()});
  EXPECT_EQ(download_file(), hub_body);
  EXPECT_THAT(hub->requests().at(0), Not(HasSubstr("Range")));
}

TEST_F(Hub, VerifiesEtagIfNoChecksumIsPinned) {
  file.checksum.clear();
  expect_failure("wrong checksum");
  serve_responses({make_response(200, std::format("ETag: W/\"{}\"\r\n", hub_body_git_sha1), hub_body)});
  EXPECT_EQ(download_file(), hub_body);
}

TEST_F(Hub, FollowsRedirectWithoutForwardingToken) {
  const MockHub cdn({make_response(200, "ETag: \"unrelated\"\r\n", hub_body)});
  serve_responses({make_response(
      302, std::format("Location: {}/blob\r\nX-Linked-ETag: \"{}\"\r\n", cdn.address(), hub_body_sha256),
      "")});
  scratch.write("token", "test-token\n");
  file.checksum.clear();
  EXPECT_EQ(download_file(), hub_body);
  EXPECT_THAT(hub->requests().at(0), HasSubstr("Authorization: Bearer test-token\r\n"));
  EXPECT_THAT(cdn.requests().at(0), Not(HasSubstr("test-token")));
}

TEST_F(Hub, SendsNoTokenIfImplicitTokenIsDisabled) {
  scratch.write("token", "test-token\n");
  setenv("HF_TOKEN", "test-token", 1);
  setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "True", 1);
  EXPECT_EQ(download_file(), hub_body);
  EXPECT_THAT(hub->requests().at(0), Not(HasSubstr("Authorization")));
}

TEST_F(Hub, ExpandsTildeAndVariablesInPaths) {
  setenv("HOME", scratch.path().c_str(), 1);
  for (const char* home : {"~/hf", "$HOME/hf", "${HOME}/hf"}) {
    setenv("HF_HOME", home, 1);
    EXPECT_EQ(features::get_hub_cache_path(file),
              scratch / "hf/hub/models--owner--name/snapshots/c0ffee/weights")
        << home;
  }
  setenv("HF_HUB_CACHE", "~/~", 1);
  EXPECT_EQ(features::get_hub_cache_path(file), scratch / "~/models--owner--name/snapshots/c0ffee/weights");
}

TEST_F(Hub, RemovesIncompleteFileFromSnapshot) {
  download_file();
  const Path incomplete = scratch.write("hub/models--owner--name/snapshots/c0ffee/weights.incomplete", "012");
  download_file();
  EXPECT_FALSE(exists(incomplete));
}

TEST_F(Hub, SendsNoRequestWhenOffline) {
  setenv("HF_HUB_OFFLINE", "1", 1);
  expect_failure("HF_HUB_OFFLINE is set");
  EXPECT_TRUE(hub->requests().empty());
}

TEST_F(Hub, ResolvesPinnedEncodersOfflineAndRejectsUnpinnedNames) {
  EXPECT_EQ(features::find_encoder("openai/whisper-base").config.width, 512);
  for (const std::string& name :
       {std::string("owner/name"), std::string("owner/name@main"), "../name@" + std::string(40, 'a')}) {
    EXPECT_THAT([&] { features::find_encoder(name); }, ThrowsMessage<UsageError>(HasSubstr(name)));
  }
  EXPECT_TRUE(hub->requests().empty());
}

}  // namespace
}  // namespace genrekit::test
