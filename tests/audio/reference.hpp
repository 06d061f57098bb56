#pragma once

// The test signal of make_reference.py, and the comparison with its librosa and SciPy results.

#include <string>

#include "core/features.hpp"

namespace genrekit::audio {

/// Returns the test signal at 22,050 Hz.
Vector make_reference_signal();

/// `name` is a path relative to tests/audio.
void expect_reference(const Frames& frames, const std::string& name, double tolerance = 0.005);

}  // namespace genrekit::audio
