#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace genrekit {

using Path = std::filesystem::path;

/// Reads a regular file of at most `max_bytes`. Error messages omit the path, which the caller adds.
std::string read_file(const Path& path, std::size_t max_bytes);

/// Reads up to `byte_count` bytes from the start of a regular file. Errors are as in `read_file`.
std::string read_file_prefix(const Path& path, std::size_t byte_count);

/// Throws Error with `context` and the text of errno, as in "cannot be read: Permission denied".
void check_system_call(bool succeeded, std::string_view context);

struct AtomicFileOptions {
  std::string_view temporary_prefix = ".genrekit-";  ///< Random digits and ".part" complete the name.
  bool errors_include_path = true;
};

/// Writes a temporary file and renames it on `commit`, so the old contents survive a crash or a full disk.
/// Devices and pipes are written directly.
class AtomicFile {
 public:
  explicit AtomicFile(const Path& path, const AtomicFileOptions& options = {});
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void overwrite_start(std::string_view bytes);

  /// Flushes buffered bytes and calls fsync.
  void sync();

  /// Both refer to the temporary file. They are valid in this process until `commit`.
  [[nodiscard]] int descriptor() const { return fileno(stream_); }
  [[nodiscard]] Path temporary_path() const;

  /// Syncs, then replaces the destination. `validate` receives the path of the old file just before the
  /// replacement and, where the file system can exchange files, again after it. If it throws, the old file
  /// remains at the destination.
  void commit(const std::function<void(const Path& old_file)>& validate = {});

 private:
  void check_write(bool succeeded) const;

  Path path_;
  Path temporary_name_;  ///< Empty for a device or a pipe.
  std::string error_context_;
  std::FILE* stream_ = nullptr;
};

/// Writes through an AtomicFile.
void write_file(const Path& path, std::string_view bytes);

}  // namespace genrekit
