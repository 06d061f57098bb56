#include "tags/temporary_file.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <map>

#include "core/text.hpp"

namespace genrekit::tags {
namespace {

constexpr std::string_view temporary_prefix = ".genrekit-tag-";

/// Reads the extended attributes, which include access control lists and security labels.
std::map<std::string, std::string> read_attributes(int descriptor) {
  std::string buffer(XATTR_SIZE_MAX, '\0');
  const auto take_result = [&](ssize_t size) {
    check_system_call(size >= 0 || errno == ENOTSUP, "its extended attributes cannot be read");
    return buffer.substr(0, std::max<ssize_t>(size, 0));
  };
  std::map<std::string, std::string> attributes;
  for (const std::string& name :
       split(take_result(flistxattr(descriptor, buffer.data(), buffer.size())), '\0')) {
    if (!name.empty())
      attributes[name] = take_result(fgetxattr(descriptor, name.c_str(), buffer.data(), buffer.size()));
  }
  return attributes;
}

void check_preserved(bool succeeded, std::string_view property) {
  check_system_call(succeeded || (errno != ENOSPC && errno != EDQUOT), "cannot be written");
  if (!succeeded) throw UnsafeEditError("a modified copy could not preserve its {}", property);
}

/// Sets only the properties that differ, because some file systems reject even a redundant change.
void copy_properties(int from, int to) {
  const struct stat expected = read_file_status(from);
  if (const struct stat actual = read_file_status(to);
      actual.st_uid != expected.st_uid || actual.st_gid != expected.st_gid)
    check_preserved(fchown(to, expected.st_uid, expected.st_gid) == 0, "owner and group");
  auto inherited = read_attributes(to);
  for (const auto& [name, value] : read_attributes(from)) {
    if (const auto actual = inherited.extract(name); !actual || actual.mapped() != value)
      check_preserved(fsetxattr(to, name.c_str(), value.data(), value.size(), 0) == 0, "attribute " + name);
  }
  for (const auto& [name, value] : inherited) {
    if (!name.starts_with("security.")) check_preserved(fremovexattr(to, name.c_str()) == 0, "attributes");
  }
  if (read_file_status(to).st_mode != expected.st_mode)
    check_preserved(fchmod(to, expected.st_mode & ALLPERMS) == 0, "permissions");
}

std::int64_t to_nanoseconds(statx_timestamp time) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
}

}  // namespace

FileIdentity get_file_identity(const Path& path) {
  struct statx status{};
  check_system_call(statx(AT_FDCWD, path.c_str(), 0, STATX_INO | STATX_MTIME | STATX_BTIME, &status) == 0,
                    "cannot be read");
  // Inode numbers are reused, so the birth time is added. Device numbers can change between mounts.
  const statx_timestamp birth_time =
      (status.stx_mask & STATX_BTIME) != 0 ? status.stx_btime : status.stx_mtime;
  std::error_code ignored;
  return {.path = canonical(path, ignored),
          .file_id = std::format("{} {}", status.stx_ino, to_nanoseconds(birth_time)),
          .mtime_ns = to_nanoseconds(status.stx_mtime)};
}

TemporaryFile::TemporaryFile(const OpenFile& original, const Splices& splices)
    : AtomicFile(original.path(), {.temporary_prefix = temporary_prefix, .errors_include_path = false}) {
  original.read_spliced(splices, [&](std::string_view bytes) { write(bytes); });
  sync();
  // The kernel's timestamps are too coarse to distinguish two copies written concurrently.
  std::array<timespec, 2> times{{{0, UTIME_OMIT}, {}}};
  clock_gettime(CLOCK_REALTIME, &times[1]);
  futimens(descriptor(), times.data());
  copy_properties(original.descriptor(), descriptor());
}

void remove_temporary_files(const Path& directory) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with(temporary_prefix) && name.ends_with(".part")) unlink(entry->path().c_str());
  }
}

}  // namespace genrekit::tags
