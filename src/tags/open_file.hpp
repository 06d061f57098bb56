#pragma once

// Reads byte ranges of a file, and describes a modified copy as a list of splices.

#include <sys/stat.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "core/error.hpp"
#include "core/file.hpp"

namespace genrekit::tags {

/// The genre cannot be changed safely. The file's outcome is `left-alone`.
class UnsafeEditError : public Error {
 public:
  using Error::Error;
};

/// Throws UnsafeEditError, reporting a corrupt or truncated file, unless `is_valid`.
void check_structure(bool is_valid);

/// Throws UnsafeEditError unless `is_unmodified`, reporting that another program changed the file.
void check_unmodified(bool is_unmodified);

struct stat read_file_status(int descriptor);

/// Owns a file descriptor and closes it in the destructor.
class FileDescriptor {
 public:
  explicit FileDescriptor(int number) : descriptor_(number) {}
  FileDescriptor(const FileDescriptor&) = delete;
  FileDescriptor& operator=(const FileDescriptor&) = delete;
  ~FileDescriptor();

  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  [[nodiscard]] std::uint64_t end() const { return offset + size; }
};

struct Splice {
  ByteRange removed;
  std::string inserted;
};

/// Splices may be in any order, but must not overlap.
using Splices = std::vector<Splice>;

class OpenFile {
 public:
  /// Throws Error, without the path, unless `path` is a readable regular file.
  explicit OpenFile(const Path& path);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// Throws UnsafeEditError if `range` exceeds the file or the maximum tag size.
  [[nodiscard]] std::string read(ByteRange range) const;

  /// Like `read`, but clips `range` to the end of the file.
  [[nodiscard]] std::string read_available(ByteRange range) const;

  /// Returns the `size` bytes that end at `end`, or an empty string if there are fewer.
  [[nodiscard]] std::string read_before(std::uint64_t end, std::uint64_t size) const;

  void read_blocks(ByteRange range, const std::function<void(std::string_view)>& on_block) const;

  /// Passes the file with `splices` applied to `on_block`. Block boundaries do not depend on the splices.
  void read_spliced(Splices splices, const std::function<void(std::string_view)>& on_block) const;

  /// Hashes the size of `range` and evenly spaced samples. Journals store the result, so it must not change.
  [[nodiscard]] std::uint64_t hash_samples(ByteRange range) const;

 private:
  Path path_;
  FileDescriptor descriptor_;
  std::uint64_t size_ = 0;
};

/// `syncsafe` is big-endian with seven bits per byte.
enum class ByteOrder : std::uint8_t { big, little, syncsafe };

/// Both throw UnsafeEditError if the integer does not fit.
std::uint64_t read_integer(std::string_view bytes, ByteRange range, ByteOrder order);
std::string encode_integer(std::uint64_t number, std::size_t size, ByteOrder order);

/// Returns the bytes of `ranges`, in order.
std::string concatenate_ranges(std::string_view bytes, const std::vector<ByteRange>& ranges);

/// Replaces the first of the ascending `ranges` with `inserted` and removes the others. If `ranges` is empty,
/// the insertion is at `default_offset`.
std::string replace_ranges(std::string_view bytes, const std::vector<ByteRange>& ranges,
                           std::size_t default_offset, std::string_view inserted);

}  // namespace genrekit::tags
