#pragma once

#include <mutex>
#include <optional>

#include "core/neural.hpp"
#include "features/encoder/hub.hpp"

namespace genrekit::features {

/// An encoder's configuration and the location of its weights, which may not be downloaded yet.
struct EncoderSource {
  neural::EncoderConfig config;
  std::string identity;  ///< A short hash that changes with the weights.
  Path weights;
  std::optional<HubFile> hub_file;
};

/// `name` is a directory, a pinned hub ID, or owner/name@commit; only the last form uses the network in this
/// call. Throws UsageError for any other name, and Error if the encoder's files are invalid.
EncoderSource find_encoder(const std::string& name);

/// A thread-safe encoder that is downloaded and loaded on first use.
class PretrainedEncoder {
 public:
  PretrainedEncoder(EncoderSource source, neural::Precision precision)
      : source_(std::move(source)), precision_(precision) {}

  /// Downloads the weights unless they are cached. Throws Unavailable.
  void ensure_downloaded(ProgressReporter& reporter);

  /// Returns one encoding per spectrogram. Throws Unavailable.
  std::vector<neural::Encoding> encode(const std::vector<Matrix>& spectrograms);

 private:
  const neural::Encoder& get_or_load();

  EncoderSource source_;
  neural::Precision precision_;
  std::mutex mutex_;
  bool is_downloaded_ = false;
  std::unique_ptr<neural::Encoder> encoder_;
};

}  // namespace genrekit::features
