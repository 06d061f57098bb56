#pragma once

// Packs and unpacks model files according to the documented layout.

#include <zstd.h>

#include "core/hash.hpp"
#include "model/model_file.hpp"

namespace genrekit::test {

/// Returns a model file with a valid header and checksum around a zstd frame.
inline std::string wrap_model_frame(std::string_view frame) {
  Writer header;
  header.write(model::model_format);
  header.write(static_cast<std::uint32_t>(frame.size()));
  header.write(hash_bytes(frame));
  return "GENREKIT" + header.bytes() + std::string(frame);
}

inline std::string pack_model(std::string_view body) {
  std::string frame(ZSTD_compressBound(body.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), body.data(), body.size(), 1));
  return wrap_model_frame(frame);
}

inline std::string unpack_model(std::string_view file) {
  file.remove_prefix(wrap_model_frame("").size());
  std::string body(ZSTD_getFrameContentSize(file.data(), file.size()), '\0');
  body.resize(ZSTD_decompress(body.data(), body.size(), file.data(), file.size()));
  return body;
}

}  // namespace genrekit::test
