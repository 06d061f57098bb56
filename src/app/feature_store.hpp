#pragma once

// Features precomputed elsewhere, such as on a cluster. Training from them decodes no audio or MIDI.

#include <unordered_map>

#include "app/train.hpp"
#include "dataset/duplicates.hpp"

namespace genrekit::app {

/// Lists each extractor's name, version and settings. Equal versions imply equal features.
std::string get_extractor_version(const features::FeatureUnion& feature_union);

/// The data needed to keep a song's artist and its duplicates on one side of a split.
struct Fingerprint {
  features::SongIdentity identity;
  dataset::Signature signature;
};

/// Fingerprints of different versions do not match.
std::string get_fingerprint_version();

/// Returns nothing if the file cannot be read.
std::optional<Fingerprint> compute_fingerprint(const Path& path);

class FeatureStore {
 public:
  /// `version` is the `get_extractor_version` of all stored features.
  FeatureStore(std::string version, features::Modality modality)
      : version_(std::move(version)), modality_(modality) {}

  void add(const Path& path, features::Analysis analysis, std::optional<Fingerprint> fingerprint);

  /// Equivalent to the free function `load_dataset`. Throws Error if a song was never added.
  [[nodiscard]] dataset::Dataset load_dataset(std::vector<dataset::Song> songs,
                                              const dataset::DatasetRequest& data,
                                              const Context& context) const;

  /// Equivalent to analyzing the files. Throws Error if the stored features have another extractor version.
  [[nodiscard]] std::vector<features::Analysis> get_analyses(
      const std::vector<dataset::Song>& songs, const features::FeatureUnion& feature_union) const;

 private:
  struct Entry {
    features::Analysis analysis;
    std::optional<Fingerprint> fingerprint;
  };

  [[nodiscard]] const Entry& get_entry(const dataset::Song& song) const;

  std::string version_;
  features::Modality modality_;
  std::unordered_map<std::string, Entry> entries_;
};

/// Returns the same model as training from the files would.
model::Model run_training(const TrainRequest& request, const FeatureStore& store, const Context& context);

}  // namespace genrekit::app
