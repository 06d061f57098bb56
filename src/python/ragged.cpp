#include "python/ragged.hpp"

#include "app/feature_source.hpp"

namespace genrekit::python {

void RaggedWriter::add(const Features* features, std::size_t song_count) {
  const auto append = [&](std::span<const float> values) {
    // Reserve the final size, because reallocation would briefly hold two copies.
    if (shape_ == FeatureType::vector || shape_ == FeatureType::gaussian)
      values_.reserve(song_count * values.size());
    values_.insert(values_.end(), values.begin(), values.end());
  };
  if (features != nullptr) shape_ = get_feature_type(*features);
  if (const auto* vector = std::get_if<Vector>(features)) append(*vector);
  if (const auto* gaussian = std::get_if<Gaussian>(features)) append(app::flatten_gaussian(*gaussian));
  if (const auto* frames = std::get_if<Frames>(features)) {
    append(frames->values.values());
    hop_ = frames->hop;
  }
  if (const auto* tokens = std::get_if<Tokens>(features)) {
    append(tokens->counts);
    tokens_.insert(tokens_.end(), tokens->keys.begin(), tokens->keys.end());
  }
  offsets_.push_back(std::ssize(values_));
}

nb::dict RaggedWriter::to_arrays() && {
  nb::dict arrays;
  arrays["shape"] = shape_;
  arrays["hop"] = hop_.value;
  arrays["values"] = to_numpy(std::move(values_));
  arrays["tokens"] = to_numpy(std::move(tokens_));
  arrays["offsets"] = to_numpy(std::move(offsets_));
  return arrays;
}

learn::Row RaggedArray::row(std::size_t song) const {
  Vector song_values = slice_song(values, offsets, song);
  const auto require_size = [&](std::size_t expected) {
    if (song_values.size() != expected)
      throw Error("row {} has {} values, expected {}", song, song_values.size(), expected);
  };
  if (shape == FeatureType::tokens)
    return learn::make_row(Tokens{slice_song(tokens, offsets, song), std::move(song_values)});
  if (shape == FeatureType::vector) {
    require_size(columns);
    return learn::make_row(std::move(song_values));
  }
  if (columns == 0) throw Error("columns is 0, expected at least 1");
  const std::size_t rows = song_values.size() / columns;
  require_size(columns * (shape == FeatureType::frames ? rows : columns + 1));
  if (shape == FeatureType::frames)
    return learn::make_row(Frames{Matrix(rows, columns, std::move(song_values)), Seconds(hop)});
  const auto mean_end = song_values.begin() + static_cast<std::ptrdiff_t>(columns);
  return learn::make_row(
      Gaussian{{song_values.begin(), mean_end}, Matrix(columns, columns, {mean_end, song_values.end()})});
}

}  // namespace genrekit::python
