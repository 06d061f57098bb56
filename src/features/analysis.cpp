#include "features/analysis.hpp"

#include <algorithm>

#include "core/neural_module.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"

namespace genrekit::features {

FeatureUnionSelector make_feature_selector(const FeatureUnion& feature_union) {
  return [&feature_union](Modality kind) -> const FeatureUnion& {
    if (kind != feature_union.modality())
      throw Error("is {}, and these features are for {}", name(kind), name(feature_union.modality()));
    return feature_union;
  };
}

SongIdentity identify_input(const Input& input, const Context& context) {
  return CachedInput(input, context.cache).get_identity();
}

Analysis analyze_input(const Input& input, const FeatureUnionSelector& select, const Context& context) {
  return analyze_input(CachedInput(input, context.cache), select, context);
}

Analysis analyze_input(CachedInput file, const FeatureUnionSelector& select, const Context& context) {
  Analysis analysis;
  try {
    analysis.modality = file.get_modality();
    const FeatureUnion& feature_union = select(analysis.modality);
    std::vector<Features> parts;
    for (const Extractor& extractor : feature_union.extractors()) {
      if (extractor.plan.load_resources) extractor.plan.load_resources(context.reporter);
      Result<Features> part = file.extract(extractor, analysis.warnings);
      if (!part) throw NoPrediction(part.error().status, "{}", part.error().message);
      parts.push_back(*std::move(part));
    }
    analysis.features = learn::make_row(feature_union.concatenate(std::move(parts)));
    analysis.status = Status::ok;
  } catch (const UsageError&) {
    throw;
  } catch (const UnavailableError&) {
    throw;
  } catch (const NoPrediction& error) {
    analysis.status = error.status();
    analysis.message = error.what();
  } catch (const std::runtime_error& error) {
    analysis.message = error.what();
  }
  return analysis;
}

void report_problems(const Path& path, const Analysis& analysis, ProgressReporter& reporter) {
  if (!analysis.warnings.empty()) reporter.report_repair(path, join(analysis.warnings, "; "));
  if (analysis.status == Status::error) reporter.report_failure(path, analysis.message);
}

void analyze_in_order(const InputList& inputs, const FeatureUnionSelector& select, const Context& context,
                      std::size_t batch_size, const BatchHandler& on_batch) {
  ProgressCounter progress(context, "Analysing", inputs.size());
  parallel_in_order(inputs.size(), batch_size, [&](std::size_t first, std::size_t count) {
    std::vector<Analysis> batch;
    std::vector<Analysis> problems;
    for (std::size_t i = first; i < first + count; ++i) {
      problems.push_back(batch.emplace_back(analyze_input(inputs[i], select, context)));
      problems.back().features.reset();
      progress.advance();
    }
    return [&, first, problems = std::move(problems), commit = on_batch(first, std::move(batch))] {
      for (std::size_t i = 0; i < problems.size(); ++i)
        report_problems(inputs[first + i].name(), problems[i], context.reporter);
      commit();
    };
  });
}

std::vector<Analysis> analyze_inputs(const InputList& inputs, const FeatureUnionSelector& select,
                                     const Context& context) {
  std::vector<Analysis> analyses(inputs.size());
  analyze_in_order(inputs, select, context, default_batch_size,
                   [&](std::size_t first, std::vector<Analysis> batch) {
                     std::ranges::move(batch, analyses.begin() + static_cast<std::ptrdiff_t>(first));
                     return [] {};
                   });
  return analyses;
}

}  // namespace genrekit::features
