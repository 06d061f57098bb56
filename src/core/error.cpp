#include "core/error.hpp"

#include <array>

namespace genrekit {

std::string_view to_string(Status status) {
  constexpr std::array<std::string_view, 7> names{"ok",        "unsure",         "silent", "too-short",
                                                  "not-music", "not-applicable", "error"};
  return names.at(static_cast<std::size_t>(status));
}

}  // namespace genrekit
