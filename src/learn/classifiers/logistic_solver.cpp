#include <algorithm>
#include <cmath>

#include "learn/classifiers/gram.hpp"

// Newton's method with conjugate gradients on the primal problem. Every iterate is a linear combination of
// the rows and is stored as its coefficients: thousands of values instead of millions.

namespace genrekit::learn {
namespace {

/// In each lane, the weight vector w = transpose(X) * coefficients, with `margins` = X * w.
struct DualVector {
  RowLanes coefficients;
  RowLanes margins;

  static DualVector make_zero(std::size_t rows) { return {RowLanes(rows), RowLanes(rows)}; }

  static DualVector from_coefficients(RowLanes coefficients, const GramOperator& gram) {
    RowLanes margins = gram.multiply(coefficients);
    return {std::move(coefficients), std::move(margins)};
  }

  [[nodiscard]] Lanes dot(const DualVector& other) const {
    Lanes sums{};
    for (std::size_t i = 0; i < coefficients.size(); ++i) {
      for (std::size_t lane = 0; lane < lane_count; ++lane)
        sums[lane] += coefficients[i][lane] * other.margins[i][lane];
    }
    return sums;
  }

  void add_scaled(const Lanes& factors, const DualVector& other) {
    for (const auto part : {&DualVector::coefficients, &DualVector::margins}) {
      for (std::size_t i = 0; i < coefficients.size(); ++i) {
        Lanes mixed = (this->*part)[i];
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
          mixed[lane] += factors[lane] * (other.*part)[i][lane];
        }
        (this->*part)[i] = mixed;
      }
    }
  }
};

template <class Value>
Lanes generate_lanes(Value value) {
  Lanes lanes{};
  for (std::size_t lane = 0; lane < lane_count; ++lane) lanes[lane] = value(lane);
  return lanes;
}

/// Returns the first and second derivatives of a row's loss with respect to its margin.
std::pair<double, double> compute_loss_derivatives(double signed_cost, double margin) {
  const double error_probability = 1 / (1 + std::exp(signed_cost > 0 ? margin : -margin));
  return {-signed_cost * error_probability,
          std::abs(signed_cost) * error_probability * (1 - error_probability)};
}

/// Solves Hessian * step = negative_gradient by conjugate gradients, until each lane's squared residual is
/// near its target. The dual form is (1 / curvatures + X * transpose(X)) * step = negative_gradient /
/// curvatures. Its diagonal is a good preconditioner for rows whose counts differ by orders of magnitude.
DualVector solve_newton_system(const GramOperator& gram, const RowLanes& curvatures,
                               const RowLanes& negative_gradient, const Lanes& targets) {
  constexpr std::size_t max_iterations = 1000;
  const std::size_t rows = curvatures.size();
  const auto for_each_cell = [rows](auto visit) {
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t lane = 0; lane < lane_count; ++lane) visit(i, lane);
    }
  };
  const std::vector<double>& norms = gram.squared_norms();
  RowLanes inverse_curvatures(rows), preconditioner(rows), residual(rows);
  for_each_cell([&](std::size_t i, std::size_t lane) {
    inverse_curvatures[i][lane] = 1 / std::max(curvatures[i][lane], 1e-4 / norms[i]);
    preconditioner[i][lane] = 1 / (inverse_curvatures[i][lane] + norms[i]);
    residual[i][lane] = negative_gradient[i][lane] * inverse_curvatures[i][lane];
  });
  DualVector step = DualVector::make_zero(rows);
  DualVector direction = DualVector::make_zero(rows);
  Lanes previous{};
  for (std::size_t iteration = 0; iteration < max_iterations; ++iteration) {
    Lanes preconditioned_norm{}, residual_norm{}, direction_curvature{};
    for_each_cell([&](std::size_t i, std::size_t lane) {
      const double squared = residual[i][lane] * residual[i][lane];
      preconditioned_norm[lane] += squared * preconditioner[i][lane];
      residual_norm[lane] += squared * norms[i] / (inverse_curvatures[i][lane] * inverse_curvatures[i][lane]);
    });
    if (iteration > 0 && std::ranges::equal(residual_norm, targets, std::less_equal())) break;
    // A converged lane continues at no cost while others iterate, but stops before rounding error dominates.
    const Lanes active = generate_lanes([&](std::size_t lane) {
      return std::isfinite(targets[lane]) && preconditioned_norm[lane] > 0 &&
             (iteration == 0 || residual_norm[lane] > 1e-4 * targets[lane]);
    });
    const Lanes beta = generate_lanes([&](std::size_t lane) {
      return previous[lane] > 0 ? preconditioned_norm[lane] / previous[lane] : 0;
    });
    for_each_cell([&](std::size_t i, std::size_t lane) {
      double& value = direction.coefficients[i][lane];
      value = active[lane] * (preconditioner[i][lane] * residual[i][lane] + beta[lane] * value);
    });
    direction.margins = gram.multiply(direction.coefficients);
    const auto apply_hessian = [&](std::size_t i, std::size_t lane) {
      return inverse_curvatures[i][lane] * direction.coefficients[i][lane] + direction.margins[i][lane];
    };
    for_each_cell([&](std::size_t i, std::size_t lane) {
      direction_curvature[lane] += direction.coefficients[i][lane] * apply_hessian(i, lane);
    });
    const Lanes step_size = generate_lanes([&](std::size_t lane) {
      return direction_curvature[lane] > 0 ? preconditioned_norm[lane] / direction_curvature[lane] : 0;
    });
    step.add_scaled(step_size, direction);
    for_each_cell([&](std::size_t i, std::size_t lane) {
      residual[i][lane] -= step_size[lane] * apply_hessian(i, lane);
    });
    previous = preconditioned_norm;
  }
  return step;
}

/// Returns the step size that minimizes the objective along `step`, by a bracketed Newton iteration.
Lanes search_step_size(const RowLanes& signed_costs, const DualVector& weights, const DualVector& step) {
  constexpr std::size_t max_trials = 30;
  const Lanes initial_slope = weights.dot(step);
  const Lanes squared = step.dot(step);
  return generate_lanes([&](std::size_t lane) {
    if (!(squared[lane] > 0)) return 0.0;
    double low = 0;
    double high = HUGE_VAL;
    double step_size = 1;
    for (std::size_t trial = 0; trial < max_trials; ++trial) {
      double slope = initial_slope[lane] + step_size * squared[lane];
      double curvature = squared[lane];
      for (std::size_t i = 0; i < signed_costs.size(); ++i) {
        const double change = step.margins[i][lane];
        const auto [first, second] =
            compute_loss_derivatives(signed_costs[i][lane], weights.margins[i][lane] + step_size * change);
        slope += first * change;
        curvature += second * change * change;
      }
      (slope < 0 ? low : high) = step_size;
      const double next = step_size - slope / curvature;
      if (std::abs(next - step_size) < 0.01 * step_size) return next;
      step_size = next > low && next < high ? next : (low + high) / 2;
    }
    return low;
  });
}

}  // namespace

RowLanes solve_logistic(const GramOperator& gram, const RowLanes& signed_costs, double tolerance) {
  constexpr std::size_t max_iterations = 100;
  constexpr double forcing = 0.1;  // The relative tolerance of each Newton system.
  const std::size_t rows = signed_costs.size();
  DualVector weights = DualVector::make_zero(rows);
  RowLanes curvatures(rows);
  for (std::size_t iteration = 0; iteration < max_iterations; ++iteration) {
    RowLanes negative_gradient(rows);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        const auto [first, second] =
            compute_loss_derivatives(signed_costs[i][lane], weights.margins[i][lane]);
        negative_gradient[i][lane] = -weights.coefficients[i][lane] - first;
        curvatures[i][lane] = second;
      }
    }
    const DualVector residual = DualVector::from_coefficients(std::move(negative_gradient), gram);
    const Lanes squared = residual.dot(residual);
    // Because of the L2 penalty, the gradient norm bounds the distance to the optimum. LIBLINEAR's criterion,
    // a fraction of the initial gradient, stops too early when a few counts are large.
    const Lanes weight_norm = weights.dot(weights);
    const Lanes tolerances = generate_lanes([&](std::size_t lane) {
      constexpr double min_squared_gradient = 1e-18;
      return std::max(weight_norm[lane] * tolerance * tolerance, min_squared_gradient);
    });
    if (std::ranges::equal(squared, tolerances, std::less_equal())) break;
    const Lanes targets = generate_lanes([&](std::size_t lane) {
      return squared[lane] <= tolerances[lane]
                 ? HUGE_VAL
                 : std::max(forcing * forcing * squared[lane], tolerances[lane] / 4);
    });
    const DualVector step = solve_newton_system(gram, curvatures, residual.coefficients, targets);
    weights.add_scaled(search_step_size(signed_costs, weights, step), step);
  }
  return std::move(weights.coefficients);
}

}  // namespace genrekit::learn
