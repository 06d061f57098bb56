#pragma once

#include "core/file.hpp"

namespace genrekit {

/// An anonymous in-memory file that can be opened by path. It is never written to disk or cached.
class MemoryFile {
 public:
  MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  void append(std::string_view bytes) const;

  /// The path is valid in this process for the lifetime of the object.
  [[nodiscard]] Path path() const;

 private:
  int descriptor_;
};

}  // namespace genrekit
