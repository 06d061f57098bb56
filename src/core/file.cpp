#include "core/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <random>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace genrekit {
namespace {

const Path descriptor_directory = "/proc/self/fd";

std::size_t get_regular_file_size(const Path& path) {
  struct stat metadata{};
  check_system_call(stat(path.c_str(), &metadata) == 0, "cannot be read");
  if (S_ISDIR(metadata.st_mode)) throw Error("is a directory, not a file");
  if (!S_ISREG(metadata.st_mode)) throw Error("is not a regular file");
  return static_cast<std::size_t>(metadata.st_size);
}

std::string read_bytes(const Path& path, std::size_t byte_count) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(path.c_str(), "rbe"), std::fclose);
  check_system_call(stream != nullptr, "cannot be read");
  std::string bytes(byte_count, '\0');
  bytes.resize(std::fread(bytes.data(), 1, byte_count, stream.get()));
  check_system_call(std::ferror(stream.get()) == 0, "cannot be read");
  return bytes;
}

/// An unnamed file leaves nothing behind after a crash, but not every file system supports O_TMPFILE.
int create_temporary_file(const Path& name, mode_t mode) {
  std::error_code ignored;
  const int unnamed = exists(descriptor_directory, ignored)
                          ? open((name.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)
                          : -1;
  return unnamed >= 0 ? unnamed : open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
}

bool exchange_files(const Path& first, const Path& second) {
  return renameat2(AT_FDCWD, first.c_str(), AT_FDCWD, second.c_str(), RENAME_EXCHANGE) == 0;
}

}  // namespace

void check_system_call(bool succeeded, std::string_view context) {
  if (!succeeded) throw Error("{}: {}", context, std::generic_category().message(errno));
}

std::string read_file(const Path& path, std::size_t max_bytes) {
  const std::size_t size = get_regular_file_size(path);
  if (size > max_bytes) throw Error("is larger than the limit of {} MB", max_bytes >> 20U);
  return read_bytes(path, size);
}

std::string read_file_prefix(const Path& path, std::size_t byte_count) {
  return read_bytes(path, std::min(byte_count, get_regular_file_size(path)));
}

AtomicFile::AtomicFile(const Path& path, const AtomicFileOptions& options) : path_(path) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  const bool is_replacement = is_regular_file(status);
  if (is_replacement) path_ = canonical(path);  // Preserves a symbolic link.
  error_context_ = (options.errors_include_path ? path_.string() + ": " : "") + "cannot be written";
  if (is_replacement) check_write(access(path_.c_str(), W_OK) == 0);
  if (is_replacement || !exists(status)) {
    temporary_name_ =
        path_.parent_path() / std::format("{}{:08x}.part", options.temporary_prefix, std::random_device()());
    const int temporary = create_temporary_file(temporary_name_, is_replacement ? 0600 : 0666);
    if (temporary >= 0) stream_ = fdopen(temporary, "wb");
  } else {
    stream_ = std::fopen(path_.c_str(), "wbe");
  }
  check_write(stream_ != nullptr);
  if (is_replacement) fchmod(descriptor(), static_cast<mode_t>(status.permissions()));
}

AtomicFile::~AtomicFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  if (!temporary_name_.empty()) unlink(temporary_name_.c_str());
}

void AtomicFile::check_write(bool succeeded) const { check_system_call(succeeded, error_context_); }

void AtomicFile::write(std::string_view bytes) {
  check_write(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), stream_) == bytes.size());
}

void AtomicFile::overwrite_start(std::string_view bytes) {
  check_write(std::fseek(stream_, 0, SEEK_SET) == 0);
  write(bytes);
  check_write(std::fseek(stream_, 0, SEEK_END) == 0);
}

void AtomicFile::sync() {
  check_write(std::fflush(stream_) == 0 && (temporary_name_.empty() || fsync(descriptor()) == 0));
}

Path AtomicFile::temporary_path() const {
  return exists(temporary_name_) ? temporary_name_ : descriptor_directory / std::to_string(descriptor());
}

void AtomicFile::commit(const std::function<void(const Path&)>& validate) {
  sync();
  if (!temporary_name_.empty() && !exists(temporary_name_)) {
    const Path unnamed = temporary_path();
    check_write(linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_name_.c_str(), AT_SYMLINK_FOLLOW) == 0);
  }
  check_write(std::fclose(std::exchange(stream_, nullptr)) == 0);
  if (temporary_name_.empty()) return;
  if (validate) validate(path_);
  if (!validate || !exchange_files(temporary_name_, path_))
    return check_write(std::rename(temporary_name_.c_str(), path_.c_str()) == 0);
  try {
    validate(temporary_name_);
  } catch (...) {
    // If the rollback fails, the destructor must not delete the old file.
    if (!exchange_files(temporary_name_, path_)) temporary_name_.clear();
    throw;
  }
}

void write_file(const Path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace genrekit
