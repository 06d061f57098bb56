#include "features/cached_input.hpp"

#include <algorithm>

#include "core/hash.hpp"

namespace genrekit::features {
namespace {

/// Increment this when the layout of a cache entry changes.
constexpr int entry_version = 1;

std::string make_key_prefix(const Extractor& extractor) {
  Writer settings;
  write_settings(settings, extractor.options.settings());
  settings.write(extractor.plan.columns.size());  // A missed version increment must not mix two widths.
  return std::format("{} {} {:x}", extractor.set->name, extractor.set->version,
                     hash_bytes(settings.bytes() + extractor.plan.cache_key_suffix));
}

struct FeatureEntry {
  Failure failure{.status = Status::ok, .message = {}};
  std::vector<std::string> warnings{};
  Features features{};
};

std::string encode_entry(const FeatureEntry& entry) {
  Writer writer;
  writer.write(entry.failure.status);
  writer.write(entry.failure.message);
  writer.write(entry.warnings);
  write_features(writer, entry.features);
  return writer.bytes();
}

FeatureEntry decode_entry(Reader reader) {
  return {.failure = {.status = reader.read<Status>(), .message = reader.read<std::string>()},
          .warnings = reader.read<std::vector<std::string>>(),
          .features = read_features(reader)};
}

}  // namespace

std::uint64_t hash_feature_union(const FeatureUnion& feature_union) {
  Writer writer;
  feature_union.save(writer);
  for (const Extractor& extractor : feature_union.extractors()) writer.write(make_key_prefix(extractor));
  return hash_bytes(writer.bytes());
}

std::string CachedInput::make_key(std::string_view key_prefix) {
  return std::format("{} {} {} {:x}", entry_version, name(get_identity().modality), key_prefix,
                     get_identity().content_hash);
}

std::optional<std::string> CachedInput::find(std::string_view key_prefix) {
  return cache_.is_enabled() ? cache_.find(make_key(key_prefix)) : std::nullopt;
}

void CachedInput::store(std::string_view key_prefix, std::string value) {
  if (cache_.is_enabled()) cache_.store(make_key(key_prefix), std::move(value));
}

const SongIdentity& CachedInput::get_identity() {
  if (identity_) return *identity_;
  if (!cache_.is_enabled()) return identity_.emplace(get_reader().compute_identity());
  const auto compute = [&] {
    const SongIdentity identity = get_reader().compute_identity();
    Writer writer;
    writer.write(identity.modality);
    writer.write(identity.content_hash);
    writer.write(identity.canonical_hash);
    writer.write(identity.artist);
    return writer.bytes();
  };
  Writer validator;
  validator.write(std::format("{} {}", identity_version, cache_.version()));
  const std::string entry = cache_.get_or_compute(absolute(input_.name()), compute, validator.bytes());
  Reader reader(entry);
  return identity_.emplace(SongIdentity{.modality = reader.read<Modality>(),
                                        .content_hash = reader.read<std::uint64_t>(),
                                        .canonical_hash = reader.read<std::uint64_t>(),
                                        .artist = reader.read<std::string>()});
}

Result<Features> CachedInput::extract(const Extractor& extractor, std::vector<std::string>& warnings) {
  const std::string key_prefix = make_key_prefix(extractor);
  FeatureEntry entry;
  if (const auto bytes = find(key_prefix)) {
    entry = decode_entry(Reader(*bytes));
  } else {
    try {
      entry.features = extractor.plan.extract(get_reader());
    } catch (const NoPrediction& error) {
      entry.failure = {.status = error.status(), .message = error.what()};
    }
    entry.warnings = get_reader().warnings();
    if (cache_.is_enabled()) store(key_prefix, encode_entry(entry));
  }
  for (std::string& warning : entry.warnings) {
    if (!std::ranges::contains(warnings, warning)) warnings.push_back(std::move(warning));
  }
  if (entry.failure.status != Status::ok) return std::unexpected(std::move(entry.failure));
  return std::move(entry.features);
}

}  // namespace genrekit::features
