#pragma once

#include <string>

#include "core/matrix.hpp"

namespace genrekit::learn {

/// Returns a table from reference.json, which make_reference.py generates. A list is returned as one row.
Matrix load_reference(const std::string& name);

}  // namespace genrekit::learn
