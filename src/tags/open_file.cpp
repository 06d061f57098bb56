#include "tags/open_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "core/hash.hpp"

namespace genrekit::tags {
namespace {

constexpr std::uint64_t max_tag_bytes = std::uint64_t{256} << 20U;
constexpr std::uint64_t block_size = 1 << 18;  // Stored hashes depend on it.

unsigned get_bits_per_byte(ByteOrder order) { return order == ByteOrder::syncsafe ? 7 : 8; }

}  // namespace

void check_structure(bool is_valid) {
  if (!is_valid) throw UnsafeEditError("is corrupt or truncated, so its tags cannot be changed safely");
}

void check_unmodified(bool is_unmodified) {
  if (!is_unmodified) throw UnsafeEditError("was modified by another program during tagging");
}

struct stat read_file_status(int descriptor) {
  struct stat status{};
  check_system_call(descriptor >= 0 && fstat(descriptor, &status) == 0, "cannot be read");
  return status;
}

FileDescriptor::~FileDescriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

// Without O_NONBLOCK, opening a FIFO would block until it has a writer.
OpenFile::OpenFile(const Path& path)
    : path_(path), descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  const struct stat status = read_file_status(descriptor());
  if (!S_ISREG(status.st_mode)) throw Error("is not a regular file");
  size_ = status.st_size;
}

std::string OpenFile::read(ByteRange range) const {
  check_structure(range.offset <= size_ && range.size <= size_ - range.offset);
  if (range.size > max_tag_bytes)
    throw UnsafeEditError("has tags over the limit of {} MB", max_tag_bytes >> 20U);
  std::string bytes(range.size, '\0');
  for (std::size_t total = 0; total < bytes.size();) {
    const ssize_t byte_count = pread(descriptor(), &bytes[total], bytes.size() - total, range.offset + total);
    check_system_call(byte_count >= 0, "cannot be read");
    check_structure(byte_count > 0);
    total += byte_count;
  }
  return bytes;
}

std::string OpenFile::read_available(ByteRange range) const {
  return range.offset >= size_ ? "" : read({range.offset, std::min(range.size, size_ - range.offset)});
}

std::string OpenFile::read_before(std::uint64_t end, std::uint64_t size) const {
  return end < size ? "" : read({end - size, size});
}

void OpenFile::read_blocks(ByteRange range, const std::function<void(std::string_view)>& on_block) const {
  for (std::uint64_t offset = range.offset; offset < range.end(); offset += block_size)
    on_block(read({offset, std::min(block_size, range.end() - offset)}));
}

void OpenFile::read_spliced(Splices splices, const std::function<void(std::string_view)>& on_block) const {
  std::string block;
  const auto append = [&](std::string_view bytes) {
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, block_size - block.size());
      bytes.remove_prefix(part.size());
      block += part;
      if (block.size() < block_size) continue;
      on_block(block);
      block.clear();
    }
  };
  std::ranges::stable_sort(splices, {}, [](const Splice& splice) {
    return std::pair(splice.removed.offset, splice.removed.size);
  });
  splices.push_back({{size_, 0}, ""});
  std::uint64_t offset = 0;
  for (const auto& [removed, inserted] : splices) {
    check_structure(offset <= removed.offset);
    read_blocks({offset, removed.offset - offset}, append);
    append(inserted);
    offset = removed.end();
  }
  on_block(block);
}

std::uint64_t OpenFile::hash_samples(ByteRange range) const {
  constexpr std::uint64_t sample_count = 8;
  const std::uint64_t sample_size = std::min<std::uint64_t>(1 << 14, range.size);
  std::uint64_t hash = range.size;
  for (std::uint64_t i = 0; i < sample_count; ++i)
    hash = hash_bytes(
        read_available({range.offset + (range.size - sample_size) * i / (sample_count - 1), sample_size}),
        hash);
  return hash;
}

std::uint64_t read_integer(std::string_view bytes, ByteRange range, ByteOrder order) {
  check_structure(range.end() <= bytes.size());
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < range.size; ++i) {
    const auto byte =
        static_cast<std::uint8_t>(bytes[order == ByteOrder::little ? range.end() - 1 - i : range.offset + i]);
    number = (number << get_bits_per_byte(order)) + byte;
  }
  return number;
}

std::string encode_integer(std::uint64_t number, std::size_t size, ByteOrder order) {
  std::string bytes;
  for (; bytes.size() < size; number >>= get_bits_per_byte(order))
    bytes += static_cast<char>(number & ((1U << get_bits_per_byte(order)) - 1));
  if (number != 0)
    throw UnsafeEditError("would need a length or offset that exceeds its {}-byte field", size);
  if (order != ByteOrder::little) std::ranges::reverse(bytes);
  return bytes;
}

std::string concatenate_ranges(std::string_view bytes, const std::vector<ByteRange>& ranges) {
  std::string result;
  for (const ByteRange& range : ranges) result += bytes.substr(range.offset, range.size);
  return result;
}

std::string replace_ranges(std::string_view bytes, const std::vector<ByteRange>& ranges,
                           std::size_t default_offset, std::string_view inserted) {
  std::size_t offset = ranges.empty() ? default_offset : ranges.front().offset;
  std::string result(bytes.substr(0, offset));
  result += inserted;
  for (const ByteRange& range : ranges) {
    result += bytes.substr(offset, range.offset - offset);
    offset = range.end();
  }
  return result += bytes.substr(offset);
}

}  // namespace genrekit::tags
