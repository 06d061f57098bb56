#pragma once

#include "core/file.hpp"

namespace genrekit::test {

/// Loads `page` in headless Chromium and runs `script`, a JavaScript function body, after the page's scripts.
/// Returns its result as text, or "error: " and the message if any script throws.
std::string run_in_browser(const Path& page, std::string_view script);

}  // namespace genrekit::test
