#pragma once

#include "learn/step.hpp"

namespace genrekit::learn {

struct VocabularySettings {
  std::size_t min_rows = 1;  ///< The minimum document frequency of a token.
};

/// Converts tokens to sparse vectors: each known key is replaced by its column index, and unknown keys are
/// dropped. Columns are in key order and are named by the key in 16 hexadecimal digits.
Transformer make_vocabulary(VocabularySettings settings = {});

FittedTransform load_vocabulary(Reader& reader);

}  // namespace genrekit::learn
