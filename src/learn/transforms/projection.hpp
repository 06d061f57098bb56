#pragma once

// PCA and LDA: linear projections of vectors onto at least one component.

#include "learn/step.hpp"
#include "learn/transforms/moments.hpp"

namespace genrekit::learn {

struct PcaSettings {
  std::size_t components = 0;  ///< 0 selects by `variance`. Limited to the rank.
  double variance = 0.75;
};

struct LdaSettings {
  std::size_t components = 0;  ///< The default and maximum is the class count minus 1.
  Shrinkage shrinkage = {};    ///< Applied to the within-class scatter.
};

Transformer make_pca(PcaSettings settings = {});
Transformer make_lda(LdaSettings settings = {});

FittedTransform load_pca(Reader& reader);
FittedTransform load_lda(Reader& reader);

}  // namespace genrekit::learn
