#pragma once

#include "learn/step.hpp"

namespace genrekit::learn {

/// Maps each column to (value - mean) * factor.
struct Scaling {
  Vector means;
  Vector factors;

  /// Scales to zero mean and unit variance. A constant column has no defined scale and gets the factor 0.
  static Scaling fit_standard(const Matrix& rows);
  static Scaling load(Reader& reader);
  void save(Writer& writer) const;

  [[nodiscard]] Matrix apply(const Rows& rows) const;
};

/// Returns a transformer that applies `Scaling::fit_standard`.
Transformer make_standard_scaler();

FittedTransform load_standard_scaler(Reader& reader);

}  // namespace genrekit::learn
