#pragma once

#include <expected>

#include "core/error.hpp"
#include "features/feature_union.hpp"
#include "storage/file_cache.hpp"

namespace genrekit::features {

/// Increment this when a reader computes different hashes.
inline constexpr int identity_version = 2;

/// Why one song has no result.
struct Failure {
  Status status = Status::error;
  std::string message;
};

template <class T>
using Result = std::expected<T, Failure>;

/// An input that is opened only on a cache miss. The cache maps a path and file version to the identity of
/// the music, and that identity and an extractor to features.
class CachedInput {
 public:
  /// `cache` may be null.
  CachedInput(Input input, storage::Cache* cache) : input_(std::move(input)), cache_(input_, cache) {}
  explicit CachedInput(MusicReader opened) : cache_(input_, nullptr), reader_(std::move(opened)) {}

  /// These throw Error if the input cannot be read. Such errors are not cached.
  Modality get_modality() { return cache_.is_enabled() ? get_identity().modality : get_reader().modality(); }
  const SongIdentity& get_identity();
  MusicReader& get_reader() { return reader_ ? *reader_ : reader_.emplace(input_); }

  /// Appends to `warnings` those that it does not hold yet.
  Result<Features> extract(const Extractor& extractor, std::vector<std::string>& warnings);

  /// For any other value that depends only on the music and on `key_prefix`.
  std::optional<std::string> find(std::string_view key_prefix);
  void store(std::string_view key_prefix, std::string value);

 private:
  std::string make_key(std::string_view key_prefix);

  Input input_;
  storage::FileCache cache_;
  std::optional<MusicReader> reader_;
  std::optional<SongIdentity> identity_;
};

/// Returns a hash that is equal for feature unions that compute the same features.
std::uint64_t hash_feature_union(const FeatureUnion& feature_union);

}  // namespace genrekit::features
