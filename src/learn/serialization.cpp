// Serialization of steps, with the loader of every step type in a model file.

#include <map>

#include "core/error.hpp"
#include "learn/blend/blend.hpp"
#include "learn/classifiers/bayes.hpp"
#include "learn/classifiers/deduplicated.hpp"
#include "learn/classifiers/logistic.hpp"
#include "learn/classifiers/mlp.hpp"
#include "learn/classifiers/neighbors.hpp"
#include "learn/classifiers/one_vs_rest.hpp"
#include "learn/classifiers/tree.hpp"
#include "learn/classifiers/two_step.hpp"
#include "learn/network/network.hpp"
#include "learn/pipeline.hpp"
#include "learn/step.hpp"
#include "learn/transforms/ahp.hpp"
#include "learn/transforms/exponential.hpp"
#include "learn/transforms/projection.hpp"
#include "learn/transforms/standard_scaler.hpp"
#include "learn/transforms/transitions.hpp"
#include "learn/transforms/vectorize.hpp"
#include "learn/transforms/vocabulary.hpp"

namespace genrekit::learn {
namespace {

template <class Fitted>
using Loaders = std::map<std::string, Fitted (*)(Reader&)>;

/// Limits the nesting depth of steps during loading, to prevent a stack overflow.
class DepthGuard {
 public:
  DepthGuard() {
    constexpr std::size_t max_depth = 32;
    Reader::expect_below("the step nesting depth", depth, max_depth);
    ++depth;
  }
  ~DepthGuard() { --depth; }

 private:
  static inline thread_local std::size_t depth = 0;
};

template <class Fitted>
Fitted load_step(Reader& reader, const Loaders<Fitted>& loaders) {
  const DepthGuard guard;
  const auto type = reader.read<std::string>();
  const auto loader = loaders.find(type);
  if (loader == loaders.end())
    throw Error("it uses the step '{}', which needs a newer version of genrekit", type);
  return loader->second(reader);
}

}  // namespace

void save_step(Writer& writer, const Step& step) {
  writer.write(step.type());
  step.save(writer);
}

FittedTransform load_transform(Reader& reader) {
  static const Loaders<FittedTransform> loaders{
      {"ahp", load_ahp},
      {"exponential-check", load_exponential_check},
      {"gaussian-vector", load_gaussian_vector},
      {"lda", load_lda},
      {"pca", load_pca},
      {"standardise", load_standard_scaler},
      {"transitions", load_transitions},
      {"vocabulary", load_vocabulary},
  };
  return load_step(reader, loaders);
}

FittedClassifier load_classifier(Reader& reader) {
  static const Loaders<FittedClassifier> loaders{
      {"bayes", load_bayes},
      {"blend", load_gaussian_blend},
      {"laplacian-blend", load_blend},
      {"chain", load_pipeline},
      {"distinct-rows", load_distinct_rows},
      {"logistic", load_logistic},
      {"neighbours", load_knn},
      {"network", load_network},
      {"one-vs-rest", load_one_vs_rest},
      {"small-net", load_mlp},
      {"tree", load_tree},
      {"two-step", load_two_step},
  };
  return load_step(reader, loaders);
}

}  // namespace genrekit::learn
