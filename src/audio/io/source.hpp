#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>

#include "core/input.hpp"

namespace genrekit::audio {

/// Whether a ByteSource includes the ID3, Lyrics3 and APE tags before and after the stream.
enum class OuterTags : std::uint8_t { hidden, shown };

/// Random access to one regular file, or to encoded bytes in memory. FFmpeg can read nothing else.
class ByteSource {
 public:
  /// Throws Error if `input` cannot be read, or holds samples.
  ByteSource(const Input& input, OuterTags tags);

  [[nodiscard]] std::int64_t size() const { return end_ - begin_; }

  /// The offset of the first byte after any leading tags.
  [[nodiscard]] std::int64_t stream_start() const { return stream_start_; }

  /// Returns the number of bytes read: 0 past the end, and negative on an error.
  [[nodiscard]] std::int64_t read(std::int64_t offset, std::span<std::uint8_t> buffer) const;

  /// Returns an empty string unless all `count` bytes can be read.
  [[nodiscard]] std::string read_exactly(std::int64_t offset, std::size_t count) const;

 private:
  [[nodiscard]] std::int64_t read_leading_tag_size(std::int64_t offset) const;
  [[nodiscard]] std::int64_t read_trailing_tag_size() const;

  Input input_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;  ///< Null for bytes in memory.
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
  std::int64_t stream_start_ = 0;
};

}  // namespace genrekit::audio
