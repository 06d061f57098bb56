#include "learn/classifiers/label_mode.hpp"

#include <utility>

namespace genrekit::learn {

LabelMode read_label_mode(Reader& reader) {
  const auto mode = reader.read<LabelMode>();
  Reader::expect_at_most("the label mode", std::to_underlying(mode),
                         std::to_underlying(LabelMode::multi_label));
  return mode;
}

std::size_t read_class_count(Reader& reader) {
  constexpr std::size_t max_classes = 1U << 20U;  // A corrupt count must not cause a huge allocation.
  const auto count = reader.read<std::size_t>();
  Reader::expect_at_least("class_count", count, 1);
  Reader::expect_at_most("class_count", count, max_classes);
  return count;
}

Indices read_classes(Reader& reader, std::size_t class_count) {
  auto classes = reader.read<Indices>();
  for (const std::size_t label : classes) Reader::expect_below("a class index", label, class_count);
  return classes;
}

}  // namespace genrekit::learn
