#include "tags/writer_guard.hpp"

#include <fcntl.h>
#include <glob.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <span>

namespace genrekit::tags {
namespace {

constexpr std::string_view open_writer_message = "is open for writing in another program";

/// These refuse a lease with EAGAIN whenever the server has not delegated the file, even without a writer.
bool is_on_network_share(const OpenFile& file) {
  struct statfs file_system{};
  check_system_call(fstatfs(file.descriptor(), &file_system) == 0, "cannot be read");
  const auto type = static_cast<std::uint32_t>(file_system.f_type);
  return type == NFS_SUPER_MAGIC || type == CIFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC;
}

bool acquire_lease(const OpenFile& file) {
  // A lease break sends SIGIO, which would terminate the process. SIGURG is ignored by default.
  check_system_call(fcntl(file.descriptor(), F_SETSIG, SIGURG) == 0, "cannot be read");
  if (fcntl(file.descriptor(), F_SETLEASE, F_RDLCK) == 0) return true;
  if (errno == EAGAIN && !is_on_network_share(file)) throw UnsafeEditError("{}", open_writer_message);
  return false;
}

}  // namespace

bool has_visible_writer(const OpenFile& file) {
  const struct stat expected = read_file_status(file.descriptor());
  glob_t links{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&links, globfree);
  glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, nullptr, &links);
  return std::ranges::any_of(std::span(links.gl_pathv, links.gl_pathc), [&](const char* link) {
    struct stat status{};
    // The permissions of such a link give the access mode of its descriptor.
    return lstat(link, &status) == 0 && (status.st_mode & S_IWUSR) != 0 && stat(link, &status) == 0 &&
           status.st_dev == expected.st_dev && status.st_ino == expected.st_ino;
  });
}

WriterGuard::WriterGuard(const OpenFile& file) : file_(file), has_lease_(acquire_lease(file)) {
  if (!has_lease_) check_no_writer();
}

WriterGuard::~WriterGuard() {
  if (has_lease_) fcntl(file_.descriptor(), F_SETLEASE, F_UNLCK);
}

void WriterGuard::check_no_writer() const {
  if (has_lease_ ? fcntl(file_.descriptor(), F_GETLEASE) != F_RDLCK : has_visible_writer(file_))
    throw UnsafeEditError("{}", open_writer_message);
}

}  // namespace genrekit::tags
