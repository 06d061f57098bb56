#pragma once

// The model file. docs/reference/models.md gives its layout.

#include "model/model.hpp"

namespace genrekit::model {

inline constexpr std::uint32_t model_format = 2;

std::string encode_model(const Model& model);

/// Throws Error if `bytes` are truncated, corrupt, or in a later format.
Model decode_model(std::string_view bytes);

/// True if the file starts with the magic bytes. Throws Error if it cannot be read.
bool is_model_file(const Path& path);

/// The message of its Error omits the path.
Model read_model(const Path& path);

/// As `read_model`, with the path in the message.
Model load_model(const Path& path);

/// Returns the embedded model for this modality.
const Model& get_bundled_model(features::Modality kind);

}  // namespace genrekit::model
