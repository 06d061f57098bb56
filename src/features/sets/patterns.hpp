#pragma once

#include "features/options.hpp"
#include "midi/patterns/discovery.hpp"

namespace genrekit::features {

/// Converts the options of the `patterns` feature set. Throws UsageError for conflicting options.
midi::patterns::DiscoverySettings make_discovery_settings(const Options& options);

}  // namespace genrekit::features
