#include "app/feature_store.hpp"

#include "audio/fingerprint.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "features/cached_input.hpp"
#include "midi/fingerprint.hpp"

namespace genrekit::app {
namespace {

std::string make_entry_key(const Path& path) { return absolute(path).lexically_normal(); }

}  // namespace

std::string get_extractor_version(const features::FeatureUnion& feature_union) {
  std::vector<std::string> parts{std::string(features::name(feature_union.modality()))};
  std::uint64_t hash = hash_bytes(join(feature_union.columns(), "\n"));
  for (const features::Extractor& extractor : feature_union.extractors()) {
    parts.push_back(std::format("{} {}", extractor.set->name, extractor.set->version));
    for (const auto& [key, value] : extractor.options.settings())
      parts.push_back(std::format("{}={}", key, escape_unprintable(value)));
    hash = hash_bytes(extractor.plan.cache_key_suffix, hash);
  }
  return std::format("{} #{:016x}", join(parts, " "), hash);
}

std::string get_fingerprint_version() {
  return std::format("identity {} {}", features::identity_version, dataset::signature_key_prefix);
}

std::optional<Fingerprint> compute_fingerprint(const Path& path) {
  std::optional<Fingerprint> found;
  try {
    const features::MusicReader file(path);
    found = {file.compute_identity(), {}};
    found->signature = file.modality() == features::Modality::midi ? midi::compute_fingerprint(file.score())
                                                                   : audio::compute_fingerprint(path);
    return found;
  } catch (const std::runtime_error&) {
    return found;  // The error is reported when the file is analyzed.
  }
}

void FeatureStore::add(const Path& path, features::Analysis analysis,
                       std::optional<Fingerprint> fingerprint) {
  entries_[make_entry_key(path)] = {std::move(analysis), std::move(fingerprint)};
}

const FeatureStore::Entry& FeatureStore::get_entry(const dataset::Song& song) const {
  const auto found = entries_.find(make_entry_key(song.path));
  if (found == entries_.end()) throw Error("{}: is not in the shards; extract it first", song.path.string());
  return found->second;
}

dataset::Dataset FeatureStore::load_dataset(std::vector<dataset::Song> songs,
                                            const dataset::DatasetRequest& data,
                                            const Context& context) const {
  if (data.modality.value_or(modality_) != modality_)
    throw Error("the shards contain only {}", features::name(modality_));
  dataset::sort_and_prune_songs(songs, data, context.reporter);
  std::vector<dataset::Song> kept;
  for (dataset::Song& song : songs) {
    const auto& [analysis, fingerprint] = get_entry(song);
    if (fingerprint && data.modality && fingerprint->identity.modality != modality_) continue;
    if (analysis.status == Status::error) context.reporter.report_failure(song.path, analysis.message);
    if (fingerprint) {
      song.content_hash = fingerprint->identity.content_hash;
      song.canonical_hash = fingerprint->identity.canonical_hash;
      if (!song.artist) song.artist = fingerprint->identity.artist;
    }
    kept.push_back(std::move(song));
  }
  dataset::sort_and_prune_songs(kept, data, context.reporter);
  dataset::find_duplicates(
      kept, modality_,
      [&](const dataset::Song& song) { return get_entry(song).fingerprint.value().signature; }, context);
  return {modality_, std::move(kept)};
}

std::vector<features::Analysis> FeatureStore::get_analyses(
    const std::vector<dataset::Song>& songs, const features::FeatureUnion& feature_union) const {
  if (const std::string required = get_extractor_version(feature_union); required != version_) {
    throw Error("the shards contain the features '{}', and the method needs '{}'; extract those", version_,
                required);
  }
  std::vector<features::Analysis> found;
  found.reserve(songs.size());
  for (const dataset::Song& song : songs) found.push_back(get_entry(song).analysis);
  return found;
}

}  // namespace genrekit::app
