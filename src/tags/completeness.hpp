#pragma once

// Detects unfinished downloads. A download resumes at a byte offset, which inserting a tag would invalidate.

#include "tags/layout.hpp"

namespace genrekit::tags {

/// Throws UnsafeEditError if the file name or a control file beside it marks an unfinished download.
void check_not_downloading(const Path& path);

/// Reads all of the audio, and throws UnsafeEditError if it is truncated or contains unwritten ranges.
void check_audio_complete(const OpenFile& file, const Layout& layout);

}  // namespace genrekit::tags
