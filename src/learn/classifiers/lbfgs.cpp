#include "learn/classifiers/lbfgs.hpp"

#include <cmath>
#include <deque>

#include "core/kernels.hpp"

namespace genrekit::learn {
namespace {

struct CorrectionPair {
  Vector step;
  Vector gradient_change;
  float curvature;  ///< The dot product of `step` and `gradient_change`.
};

Vector subtract_vectors(Vector a, const Vector& b) {
  add_scaled(a, -1, b);
  return a;
}

/// Returns the gradient times the inverse Hessian estimate, by Nocedal's two-loop recursion.
Vector apply_two_loop_recursion(Vector direction, const std::deque<CorrectionPair>& history) {
  Vector alphas(history.size());
  for (std::size_t i = history.size(); i-- > 0;) {
    alphas[i] = dot(history[i].step, direction) / history[i].curvature;
    add_scaled(direction, -alphas[i], history[i].gradient_change);
  }
  const float scale = history.empty() ? 1 / std::sqrt(dot(direction, direction))
                                      : history.back().curvature / dot(history.back().gradient_change,
                                                                       history.back().gradient_change);
  for (float& value : direction) value *= scale;
  for (std::size_t i = 0; i < history.size(); ++i) {
    add_scaled(direction, alphas[i] - dot(history[i].gradient_change, direction) / history[i].curvature,
               history[i].step);
  }
  return direction;
}

}  // namespace

Vector minimize_lbfgs(const Objective& objective, Vector point, std::size_t max_iterations) {
  constexpr std::size_t history_size = 10;
  constexpr float min_step_size = 1e-8F;
  constexpr double sufficient_decrease = 1e-4;
  Vector gradient(point.size());
  Vector next_gradient(point.size());
  double value = objective(point, gradient);
  std::deque<CorrectionPair> history;
  for (std::size_t step = 0; step < max_iterations; ++step) {
    const Vector direction = apply_two_loop_recursion(gradient, history);
    const double slope = dot(direction, gradient);
    Vector next;
    double next_value = value;
    for (float step_size = 1;; step_size /= 2) {
      if (step_size < min_step_size || !(slope > 0)) return point;
      next = point;
      add_scaled(next, -step_size, direction);
      next_value = objective(next, next_gradient);
      if (next_value < value - sufficient_decrease * step_size * slope) break;
    }
    CorrectionPair correction{subtract_vectors(next, point), subtract_vectors(next_gradient, gradient), 0};
    correction.curvature = dot(correction.step, correction.gradient_change);
    if (correction.curvature > 0) history.push_back(std::move(correction));
    if (history.size() > history_size) history.pop_front();
    point = std::move(next);
    value = next_value;
    gradient.swap(next_gradient);
  }
  return point;
}

}  // namespace genrekit::learn
