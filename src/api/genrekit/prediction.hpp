#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace genrekit {

struct GenreProbability {
  std::string label;
  float probability = 0;
  bool chosen = false;  ///< As `chosen` in the JSON output of `genrekit predict`.
};

/// The result for one file. The fields are those of the JSON output of `genrekit predict`.
struct Prediction {
  std::filesystem::path path;
  std::string status;   ///< ok, unsure, silent, too-short, not-music, not-applicable or error.
  std::string message;  ///< Why `genres` is empty, if it is.
  std::vector<std::string> warnings;
  std::vector<GenreProbability> genres;  ///< Most probable first.
  std::vector<GenreProbability> subgenres;
};

}  // namespace genrekit
