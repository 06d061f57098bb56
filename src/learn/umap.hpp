#pragma once

#include "learn/training_set.hpp"

namespace genrekit::learn {

/// Embeds vector rows in the unit square, preserving neighborhoods, and returns shape (rows, 2). A few
/// thousand landmarks are embedded as in McInnes, Healy and Melville, "UMAP: Uniform Manifold Approximation
/// and Projection", with neighbors weighted by rank only. Other rows are interpolated from their nearest
/// landmarks, so the time is linear. The first two columns initialize the embedding.
Matrix compute_umap(const Rows& rows, std::uint64_t seed);

/// Returns a sorted random sample of up to `count` indices below `total`.
Indices sample_indices(std::size_t total, std::size_t count, std::uint64_t seed);

}  // namespace genrekit::learn
