#pragma once

#include <functional>

#include "core/features.hpp"

namespace genrekit::learn {

/// Returns the value at `point`, and overwrites `gradient`.
using Objective = std::function<double(const Vector& point, Vector& gradient)>;

/// Minimizes `objective` from `point` by L-BFGS, until the line search fails or `max_iterations` is reached.
Vector minimize_lbfgs(const Objective& objective, Vector point, std::size_t max_iterations);

}  // namespace genrekit::learn
