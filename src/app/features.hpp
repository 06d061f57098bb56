#pragma once

#include "app/feature_source.hpp"
#include "dataset/song.hpp"

namespace genrekit::app {

struct FeaturesRequest {
  std::vector<Path> paths;         ///< Files, directories and label tables, whose genres are exported too.
  std::vector<std::string> names;  ///< Empty for `auto`.
  features::Settings settings;
  Path model;                     ///< If set, the input columns of this model's estimator replace `names`.
  bool directory_labels = false;  ///< Also take genres from the names of directories.
};

struct FeatureSelection {
  std::vector<dataset::Song> songs;
  std::vector<Path> paths;          ///< The path of each of `songs`.
  std::vector<std::string> genres;  ///< Empty if no song has a label.
  FeatureSource source;
};

/// Lists and labels the songs and resolves the feature sets, without analyzing any file.
FeatureSelection select_features(const FeaturesRequest& request, const Context& context);

/// Whether a feature set or a transform can produce a column of this name, under any settings.
bool is_feature_column(std::string_view column);

}  // namespace genrekit::app
