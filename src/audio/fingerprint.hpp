#pragma once

// Audio fingerprints that are robust to re-encoding, trimming and gain changes. Based on Haitsma and Kalker,
// "A Highly Robust Audio Fingerprinting System", with a longer hop and a longer differencing lag.

#include <cstdint>
#include <span>
#include <vector>

#include "core/input.hpp"

namespace genrekit::audio {

/// Returns one 32-bit sub-fingerprint per 50 ms of the middle 30 s. Each bit is set if the level difference
/// of two adjacent bands is increasing. Silent frames give 0. Throws Error, whose message omits the path.
std::vector<std::uint32_t> compute_fingerprint(const Input& input);

/// Returns whether two fingerprints match throughout their overlap when `b` starts at index `shift` of `a`.
bool is_same_recording(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b,
                       std::ptrdiff_t shift);

}  // namespace genrekit::audio
