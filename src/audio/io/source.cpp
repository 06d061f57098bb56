#include "audio/io/source.hpp"

#include <unistd.h>

#include <algorithm>

#include "audio/io/outer_tags.hpp"
#include "core/error.hpp"

namespace genrekit::audio {
namespace {

/// Returns null for bytes in memory.
std::FILE* open_regular_file(const Input& input) {
  if (input.pcm() != nullptr) throw Error("is an array of samples, expected encoded audio");
  // The read also rejects directories, and pipes, which would block.
  if (input.is_file() ? read_file_prefix(input.name(), 1).empty() : input.bytes()->empty())
    throw Error("is empty");
  if (!input.is_file()) return nullptr;
  std::FILE* file = std::fopen(input.name().c_str(), "rbe");
  if (file == nullptr) throw Error("cannot be read: {}", std::generic_category().message(errno));
  return file;
}

}  // namespace

ByteSource::ByteSource(const Input& input, OuterTags tags)
    : input_(input), file_(open_regular_file(input), std::fclose) {
  end_ = file_ ? lseek(fileno(file_.get()), 0, SEEK_END) : std::ssize(*input.bytes());
  while (const std::int64_t tag_size = read_leading_tag_size(stream_start_)) stream_start_ += tag_size;
  if (stream_start_ >= end_) throw Error("contains tags but no audio");
  if (tags == OuterTags::shown) return;
  std::swap(begin_, stream_start_);
  for (std::int64_t tag_size = 0; (tag_size = read_trailing_tag_size()) > 0 && tag_size < size();)
    end_ -= tag_size;
}

std::int64_t ByteSource::read(std::int64_t offset, std::span<std::uint8_t> buffer) const {
  if (offset < 0 || offset >= size()) return 0;
  const auto count = std::min(buffer.size(), static_cast<std::size_t>(size() - offset));
  if (file_) return pread(fileno(file_.get()), buffer.data(), count, begin_ + offset);
  return static_cast<std::int64_t>(
      input_.bytes()->copy(reinterpret_cast<char*>(buffer.data()), count, begin_ + offset));
}

std::string ByteSource::read_exactly(std::int64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  const auto bytes_read = read(offset, {reinterpret_cast<std::uint8_t*>(bytes.data()), count});
  return bytes_read == static_cast<std::int64_t>(count) ? bytes : "";
}

std::int64_t ByteSource::read_leading_tag_size(std::int64_t offset) const {
  const std::string header = read_exactly(offset, id3v2_header_bytes);
  return header.starts_with("ID3") ? parse_id3v2_size(header) : 0;
}

std::int64_t ByteSource::read_trailing_tag_size() const {
  const std::string tail = read_exactly(size() - ape_footer_bytes, ape_footer_bytes);
  if (tail.empty()) return 0;
  if (tail.starts_with("APETAGEX") || tail.ends_with("LYRICS200")) return parse_trailer_size(tail);
  if (read_exactly(size() - id3v1_bytes, 3) == "TAG") return id3v1_bytes;
  const std::string footer = tail.substr(ape_footer_bytes - id3v2_header_bytes);
  return footer.starts_with("3DI\x04") ? parse_id3v2_size(footer) : 0;
}

}  // namespace genrekit::audio
