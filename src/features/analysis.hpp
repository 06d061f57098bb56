#pragma once

// Computes the features of inputs, through the cache.

#include "core/context.hpp"
#include "features/cached_input.hpp"
#include "learn/training_set.hpp"

namespace genrekit::features {

struct Analysis {
  Status status = Status::error;
  std::string message{};                ///< Why there are no features.
  std::vector<std::string> warnings{};  ///< Defects of the input that were repaired.
  Modality modality = Modality::audio;
  learn::Row features{};  ///< Null unless the status is ok.
};

/// Returns the feature union for an input of the given modality. Throws Error to reject that modality.
using FeatureUnionSelector = std::function<const FeatureUnion&(Modality)>;

/// Accepts only the modality of `feature_union`, which must outlive the result.
FeatureUnionSelector make_feature_selector(const FeatureUnion& feature_union);

/// Throws Error if `input` cannot be read.
SongIdentity identify_input(const Input& input, const Context& context);

/// Errors of the input are returned in the result. Errors that would affect every input, such as a
/// UsageError, are thrown.
Analysis analyze_input(CachedInput file, const FeatureUnionSelector& select, const Context& context);
Analysis analyze_input(const Input& input, const FeatureUnionSelector& select, const Context& context);

/// Reports the error and the warnings of `analysis`.
void report_problems(const Path& path, const Analysis& analysis, ProgressReporter& reporter);

/// Receives a batch on any thread. The returned function is called serially, in input order, after the
/// problems of the batch have been reported.
using BatchHandler = std::function<std::function<void()>(std::size_t first, std::vector<Analysis> batch)>;

/// Analyzes the inputs on all threads, in memory that does not grow with their number.
void analyze_in_order(const InputList& inputs, const FeatureUnionSelector& select, const Context& context,
                      std::size_t batch_size, const BatchHandler& on_batch);

/// Large enough to amortize a classifier's cost of reading its weights.
inline constexpr std::size_t default_batch_size = 16;

/// Returns one analysis for each input.
std::vector<Analysis> analyze_inputs(const InputList& inputs, const FeatureUnionSelector& select,
                                     const Context& context);

}  // namespace genrekit::features
