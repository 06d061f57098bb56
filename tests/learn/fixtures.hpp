#pragma once

// Fixtures and assertions shared by the tests of this layer.

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "core/random.hpp"
#include "learn/reference.hpp"
#include "learn/step.hpp"

namespace genrekit::learn {

/// Assigns each row to a separate group.
TrainingSet make_training_set(Rows rows, Labels labels);
TrainingSet make_training_set(const std::vector<Vector>& rows, const Indices& classes);
Rows make_rows(const std::vector<Vector>& vectors);

TrainingSet load_reference_training();
Rows load_reference_queries();
Indices to_indices(std::span<const float> values);

Matrix make_normal_matrix(std::size_t rows, std::size_t columns, Random& random);
Gaussian make_random_gaussian(std::size_t size, Random& random);

/// Returns separable rows of the given feature type. Row i has class i % `classes`.
TrainingSet make_separable_training(FeatureType type, std::size_t rows, std::size_t columns,
                                    std::size_t classes);

/// Converts each row's nonzero values to tokens keyed by column.
Rows to_token_rows(const Matrix& counts);

std::string serialize_step(const Step& step);
std::string describe_step(const Step& step, const DisplayNames& names = {});

/// Matches a callable that throws `Exception` with a message that contains `text`.
template <class Exception>
auto throws(const std::string& text) {
  return testing::ThrowsMessage<Exception>(testing::HasSubstr(text));
}

testing::AssertionResult is_near(const Matrix& actual, const Matrix& expected, float tolerance);

}  // namespace genrekit::learn
