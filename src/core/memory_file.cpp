#include "core/memory_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <format>

namespace genrekit {

MemoryFile::MemoryFile() : descriptor_(memfd_create("genrekit", MFD_CLOEXEC)) {
  check_system_call(descriptor_ >= 0, "cannot create an in-memory file");
}

MemoryFile::~MemoryFile() { close(descriptor_); }

void MemoryFile::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    check_system_call(written >= 0 || errno == EINTR, "cannot write to an in-memory file");
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

Path MemoryFile::path() const { return std::format("/proc/self/fd/{}", descriptor_); }

}  // namespace genrekit
