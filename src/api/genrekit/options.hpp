#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace genrekit {

struct RunOptions {
  bool use_cache = true;  ///< Share the feature cache of the command line.
  /// Receives warnings, such as a skipped training file. Calls may come from any thread, one at a time.
  std::function<void(std::string_view)> on_warning;
};

struct TrainOptions {
  std::string method = "auto";                  ///< A name from `genrekit methods`.
  std::map<std::string, std::string> settings;  ///< The method's options, as for `--set NAME=VALUE`.
  std::uint64_t seed = 0;
};

}  // namespace genrekit
