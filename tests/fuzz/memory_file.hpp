#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include "core/error.hpp"
#include "core/file.hpp"

namespace genrekit {

/// An anonymous file, for fuzzing readers that take a path without touching the disk.
class MemoryFile {
 public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  void append(std::string_view bytes) const {
    if (write(descriptor_, bytes.data(), bytes.size()) != std::ssize(bytes))
      throw std::system_error(errno, std::generic_category(), "cannot write to the memory file");
  }

  [[nodiscard]] Path path() const { return std::format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_ = memfd_create("genrekit", MFD_CLOEXEC);
};

}  // namespace genrekit
