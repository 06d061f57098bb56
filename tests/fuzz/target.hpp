#pragma once

// The functions that each file in targets/ defines.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace genrekit::fuzz {

/// Returns valid inputs, which `consume_input` must accept.
std::vector<std::string> make_seeds();

/// Parses `bytes` and uses the result. It may throw only Error.
void consume_input(std::string_view bytes);

inline void try_consume_input(std::string_view bytes) {
  try {
    consume_input(bytes);
  } catch (const Error&) {
  }
}

/// Aborts the program unless `holds`.
inline void check_invariant(bool holds, const char* invariant) {
  if (holds) return;
  std::fprintf(stderr, "invariant violated: %s\n", invariant);
  std::abort();
}

}  // namespace genrekit::fuzz
