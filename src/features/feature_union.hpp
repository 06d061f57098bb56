#pragma once

#include "features/extractor.hpp"

namespace genrekit::features {

/// A list of extractors whose outputs are concatenated.
class FeatureUnion {
 public:
  /// Throws UsageError unless there is one extractor, or all give vectors, or all give frames.
  FeatureUnion(const std::vector<std::string>& names, Modality kind, const Settings& settings);

  [[nodiscard]] Modality modality() const { return extractors_.front().set->modality; }
  [[nodiscard]] FeatureType feature_type() const { return extractors_.front().set->feature_type; }
  [[nodiscard]] const std::vector<Extractor>& extractors() const { return extractors_; }
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }

  /// `parts` holds one result for each extractor.
  [[nodiscard]] Features concatenate(std::vector<Features> parts) const;

  void save(Writer& writer) const;

  /// Restores the stored columns in their stored order, even if the extractors have since gained others.
  static FeatureUnion load(Reader& reader);

 private:
  explicit FeatureUnion(std::vector<Extractor> extractors);

  std::vector<Extractor> extractors_;
  std::vector<std::string> columns_;
  std::vector<std::size_t> column_indices_;  ///< Indices into the concatenated vector; empty selects all.
};

void write_settings(Writer& writer, const Settings& settings);
Settings read_settings(Reader& reader);

}  // namespace genrekit::features
