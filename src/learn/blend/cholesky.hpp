#pragma once

#include "core/matrix.hpp"

namespace genrekit::learn {

/// The inverse of gram + ridge * I for a symmetric positive semidefinite `gram`. It uses parallel matrix
/// products, several times faster than Eigen built for baseline x86-64.
class RidgeInverse {
 public:
  RidgeInverse(Matrix gram, float ridge);

  /// Upper triangular: the inverse is root * transpose(root).
  [[nodiscard]] const Matrix& root() const { return root_; }

  /// Multiplies each row of `right_hand_sides` by the inverse.
  [[nodiscard]] Matrix solve(const Matrix& right_hand_sides) const;

 private:
  Matrix root_;
};

}  // namespace genrekit::learn
