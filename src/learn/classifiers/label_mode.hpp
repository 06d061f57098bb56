#pragma once

// The label metadata that a fitted classifier stores. The readers validate each value.

#include "learn/step.hpp"

namespace genrekit::learn {

/// The serializable form of `Labels::multi_label`.
enum class LabelMode : std::uint8_t { single_label, multi_label };

inline LabelMode get_label_mode(const Labels& labels) {
  return labels.multi_label ? LabelMode::multi_label : LabelMode::single_label;
}

LabelMode read_label_mode(Reader& reader);
std::size_t read_class_count(Reader& reader);
Indices read_classes(Reader& reader, std::size_t class_count);

}  // namespace genrekit::learn
