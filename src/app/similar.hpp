#pragma once

#include "core/context.hpp"
#include "core/input.hpp"
#include "features/options.hpp"

namespace genrekit::app {

struct SimilarRequest {
  Input query;
  std::size_t top = 10;
  std::vector<std::string> features;  ///< Empty for `auto`.
  features::Settings settings;
  InputList candidates{};  ///< The candidate songs; directories are searched recursively.
};

struct SimilarSong {
  Path path;
  float distance = 0;
};

/// Returns the candidates of the query's modality, nearest first, excluding the query. Throws Error if the
/// query or every candidate has no features.
std::vector<SimilarSong> find_similar_songs(const SimilarRequest& request, const Context& context);

}  // namespace genrekit::app
