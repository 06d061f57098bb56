#include "features/feature_union.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/error.hpp"
#include "learn/training_set.hpp"

namespace genrekit::features {
namespace {

std::vector<Extractor> make_extractors(const std::vector<std::string>& names, Modality kind,
                                       const Settings& settings) {
  std::vector<Extractor> extractors;
  extractors.reserve(names.size());
  for (const std::string& name : names) extractors.emplace_back(name, kind, settings);
  return extractors;
}

Frames concatenate_frames(const std::vector<Features>& parts, std::size_t columns) {
  const auto& first = std::get<Frames>(parts.front());
  Frames joined{Matrix(first.values.rows(), columns), first.hop};
  std::size_t column_offset = 0;
  for (const Features& part : parts) {
    const auto& [values, hop] = std::get<Frames>(part);
    if (hop != first.hop || values.rows() != first.values.rows()) {
      throw UsageError(
          "cannot join {} frames with a hop of {:g} s and {} frames with a hop of {:g} s; request them one "
          "at a time",
          first.values.rows(), first.hop.value, values.rows(), hop.value);
    }
    for (std::size_t row = 0; row < values.rows(); ++row) {
      std::ranges::copy(values.row(row), joined.values.row(row).subspan(column_offset).begin());
    }
    column_offset += values.columns();
  }
  return joined;
}

}  // namespace

FeatureUnion::FeatureUnion(const std::vector<std::string>& names, Modality kind, const Settings& settings)
    : FeatureUnion(make_extractors(names, kind, settings)) {}

FeatureUnion::FeatureUnion(std::vector<Extractor> extractors) : extractors_(std::move(extractors)) {
  if (extractors_.empty()) throw UsageError("features is empty, expected at least one feature set");
  const bool joinable = feature_type() == FeatureType::vector || feature_type() == FeatureType::frames;
  for (const Extractor& extractor : extractors_) {
    if (&extractor != extractors_.data() && (!joinable || extractor.set->feature_type != feature_type())) {
      throw UsageError("the features '{}' ({}) and '{}' ({}) cannot be joined", extractors_.front().set->name,
                       to_string(feature_type()), extractor.set->name,
                       to_string(extractor.set->feature_type));
    }
    for (const std::string& column : extractor.plan.columns) columns_.push_back(column);
  }
}

Features FeatureUnion::concatenate(std::vector<Features> parts) const {
  if (feature_type() != FeatureType::vector) {
    return parts.size() == 1 ? std::move(parts.front()) : concatenate_frames(parts, columns_.size());
  }
  Vector joined;
  for (const Features& part : parts) {
    joined.insert(joined.end(), std::get<Vector>(part).begin(), std::get<Vector>(part).end());
  }
  return column_indices_.empty() ? joined : learn::select_items(joined, column_indices_);
}

void FeatureUnion::save(Writer& writer) const {
  writer.write(modality());
  writer.write(extractors_.size());
  for (const Extractor& extractor : extractors_) {
    writer.write(extractor.set->name);
    write_settings(writer, extractor.options.settings());
  }
  writer.write(columns_);
}

FeatureUnion FeatureUnion::load(Reader& reader) {
  const auto kind = reader.read<Modality>();
  std::vector<Extractor> extractors;
  for (auto count = reader.read<std::size_t>(); count > 0; --count) {
    const auto name = reader.read<std::string>();
    const Settings settings = read_settings(reader);
    require_known_settings(settings, extractors.emplace_back(name, kind, settings).set->options);
  }
  FeatureUnion feature_union(std::move(extractors));
  auto stored_columns = reader.read<std::vector<std::string>>();
  if (stored_columns == feature_union.columns_) return feature_union;

  std::unordered_map<std::string_view, std::size_t> indices;
  for (std::size_t i = 0; i < feature_union.columns_.size(); ++i)
    indices.emplace(feature_union.columns_[i], i);
  Reader::expect(feature_union.feature_type() == FeatureType::vector && !stored_columns.empty(),
                 "{} stored columns do not match the {} columns of the {} features", stored_columns.size(),
                 feature_union.columns_.size(), to_string(feature_union.feature_type()));
  for (const std::string& column : stored_columns) {
    if (!indices.contains(column))
      throw Error("it uses the feature '{}', which needs a newer version of genrekit or its own encoder",
                  column);
    feature_union.column_indices_.push_back(indices[column]);
  }
  feature_union.columns_ = std::move(stored_columns);
  return feature_union;
}

void write_settings(Writer& writer, const Settings& settings) {
  writer.write(settings.size());
  for (const auto& [key, value] : settings) {
    writer.write(key);
    writer.write(value);
  }
}

Settings read_settings(Reader& reader) {
  Settings settings;
  for (auto count = reader.read<std::size_t>(); count > 0; --count) {
    const auto key = reader.read<std::string>();
    settings[key] = reader.read<std::string>();
  }
  return settings;
}

}  // namespace genrekit::features
