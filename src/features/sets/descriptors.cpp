#include <algorithm>
#include <cmath>

#include "audio/descriptors/stream.hpp"
#include "audio/descriptors/summary.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "features/sets/descriptor_options.hpp"
#include "features/sets/registry.hpp"

namespace genrekit::features {
namespace {

using audio::Descriptor;
using Names = std::vector<std::string>;
using Spread = audio::SummarySettings::Spread;

constexpr std::size_t max_frame_values = 1 << 24;  // 64 MB for one input.
constexpr std::size_t max_gaussian_columns = 256;

ExtractorPlan prepare_frames(Descriptor descriptor, const Options& options) {
  const audio::DescriptorSet descriptors({descriptor}, make_descriptor_settings(options));
  return {descriptors.get_column_names(), [descriptors](MusicReader& file) {
            return audio::collect_frames(audio::make_sample_stream(file.input(), file.warnings()),
                                         descriptors, max_frame_values);
          }};
}

audio::SummarySettings make_summary_settings(const Options& options, Spread spread) {
  using enum audio::SummarySettings::Silence;
  return {spread, options.get_flag("keep-silence") ? kept : skipped, Seconds(options.get_number("shortest"))};
}

ExtractorPlan summarize_descriptors(const audio::DescriptorSet& descriptors,
                                    audio::SummarySettings settings) {
  return {descriptors.get_column_names(),
          [=, columns = descriptors.get_column_names().size()](MusicReader& file) {
            audio::FrameStatistics summary(columns, settings);
            audio::stream_frames(
                audio::make_sample_stream(file.input(), file.warnings()), descriptors,
                [&](std::span<const float> row, audio::FrameActivity level) { summary.add(row, level); });
            return summary.finish(descriptors.hop());
          }};
}

/// Summarizes the frames of another feature set, such as chroma. That set keeps its own defaults, and a row
/// of zeros counts as silent.
ExtractorPlan summarize_feature_set(const std::string& name, const Options& options,
                                    audio::SummarySettings settings) {
  if (const FeatureType shape = get_feature_set(name, get_supported_modalities(name).front()).feature_type;
      shape != FeatureType::frames)
    throw UsageError("only frames can be summarised, and '{}' gives {} features", name,
                     genrekit::to_string(shape));
  Settings overrides = options.settings();
  for (const Option& option : make_descriptor_options()) {
    if (overrides[option.name] == option.default_value) overrides.erase(option.name);
  }
  const Extractor extractor(name, Modality::audio, overrides);
  ExtractorPlan extraction = extractor.plan;
  extraction.cache_key_suffix += std::format("{} {};", name, extractor.set->version);
  extraction.extract = [settings, run = extraction.extract](MusicReader& file) {
    const auto [values, hop] = std::get<Frames>(run(file));
    audio::FrameStatistics summary(values.columns(), settings);
    for (std::size_t i = 0; i < values.rows(); ++i) {
      const bool is_all_zero = std::ranges::count(values.row(i), 0.0F) == std::ssize(values.row(i));
      summary.add(values.row(i), is_all_zero ? audio::FrameActivity::silent : audio::FrameActivity::audible);
    }
    return summary.finish(hop);
  };
  return extraction;
}

/// Returns extractors of Gaussians: one for all the descriptors, then one for each other set.
std::vector<ExtractorPlan> prepare_summaries(const Names& names, const Options& options, Spread spread) {
  const audio::SummarySettings settings = make_summary_settings(options, spread);
  std::vector<Descriptor> descriptors;
  std::vector<ExtractorPlan> parts;
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) throw UsageError("the feature set '{}' is listed twice", name);
    const auto set = std::ranges::find(get_descriptor_sets(), name, &DescriptorSet::name);
    if (set != get_descriptor_sets().end()) {
      descriptors.push_back(set->descriptor);
    } else {
      parts.push_back(summarize_feature_set(name, options, settings));
    }
  }
  if (!descriptors.empty())
    parts.insert(parts.begin(),
                 summarize_descriptors({descriptors, make_descriptor_settings(options)}, settings));
  return parts;
}

Names parse_summarized_names(const Options& options) {
  Names names = split(options.get_text("of"), ',');
  for (std::string& name : names) name = normalize_name(name);
  std::erase(names, "");
  if (names.empty()) throw UsageError("`of` is empty, expected at least one set of frame features");
  return names;
}

/// Calls `emit(suffix, value)` for each statistic of one column.
template <class Emit>
void emit_statistics(const std::string& column, double mean, double variance, Emit emit) {
  emit("_mean", mean);
  emit("_deviation", std::sqrt(variance));
  if (column == "energy") emit("_normalised_variance", mean > 0 ? variance / (mean * mean) : 0);
}

ExtractorPlan prepare_means_and_deviations(const Names& names, const Options& options) {
  const std::vector<ExtractorPlan> parts = prepare_summaries(names, options, Spread::variances);
  ExtractorPlan combined;
  for (const ExtractorPlan& part : parts) {
    for (const std::string& column : part.columns)
      emit_statistics(column, 0, 0,
                      [&](const char* suffix, double) { combined.columns.push_back(column + suffix); });
    combined.cache_key_suffix += part.cache_key_suffix;
  }
  combined.load_resources = [parts](ProgressReporter& reporter) {
    for (const ExtractorPlan& part : parts) {
      if (part.load_resources) part.load_resources(reporter);
    }
  };
  combined.extract = [parts](MusicReader& file) {
    Vector values;
    for (const ExtractorPlan& part : parts) {
      const auto moments = std::get<Gaussian>(part.extract(file));
      for (std::size_t i = 0; i < part.columns.size(); ++i) {
        emit_statistics(part.columns[i], moments.mean[i], moments.covariance(0, i),
                        [&](const char*, double value) { values.push_back(static_cast<float>(value)); });
      }
    }
    return values;
  };
  return combined;
}

ExtractorPlan prepare_summary(const Options& options) {
  return prepare_means_and_deviations(parse_summarized_names(options), options);
}

ExtractorPlan prepare_gaussian(const Options& options) {
  std::vector<ExtractorPlan> parts =
      prepare_summaries(parse_summarized_names(options), options, Spread::covariances);
  if (parts.size() > 1)
    throw UsageError("'{}' use different frames, so they cannot share a Gaussian", options.get_text("of"));
  if (const std::size_t count = parts.front().columns.size(); count > max_gaussian_columns)
    throw UsageError("a Gaussian takes up to {} columns, not {}", max_gaussian_columns, count);
  return std::move(parts.front());
}

ExtractorPlan prepare_tree_descriptors(const Options& options) {
  Names names{"lpc", "zero-crossings", "energy", "centroid", "flux"};
  for (const char* extra : {"roll-off", "shifted-deltas"}) {
    if (options.get_flag(extra)) names.emplace_back(extra);
  }
  return prepare_means_and_deviations(names, options);
}

void add_summary_features(std::vector<FeatureSet>& sets) {
  const OptionList shared = merge_options(
      {{Option::make_flag("keep-silence", "false", "Count silent frames too"), make_min_duration_option(0)},
       make_descriptor_options()});
  const OptionList summary_options =
      merge_options({{Option::make_text("of", "mfcc", "Sets of frames, divided by commas")}, shared});
  const OptionList extras{Option::make_flag("roll-off", "false", "Add the roll-off"),
                          Option::make_flag("shifted-deltas", "false", "Add shifted deltas")};
  sets.push_back({"summary", Modality::audio, FeatureType::vector, 1,
                  "The mean and deviation of any frames, chosen by `of`", summary_options, prepare_summary});
  sets.push_back({"gaussian", Modality::audio, FeatureType::gaussian, 1,
                  "The mean and covariance of any frames, chosen by `of`", summary_options,
                  prepare_gaussian});
  sets.push_back({"descriptors", Modality::audio, FeatureType::vector, 1,
                  "The summary of LPC, zero crossings, energy, centroid and flux",
                  merge_options({extras, shared}), prepare_tree_descriptors});
}

}  // namespace

void add_descriptor_features(std::vector<FeatureSet>& sets) {
  for (const DescriptorSet& set : get_descriptor_sets()) {
    sets.push_back({set.name, Modality::audio, FeatureType::frames, 1, set.summary, set.options,
                    [descriptor = set.descriptor](const Options& options) {
                      return prepare_frames(descriptor, options);
                    }});
  }
  add_summary_features(sets);
}

}  // namespace genrekit::features
