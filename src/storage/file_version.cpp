#include "storage/file_version.hpp"

#include <sys/stat.h>

#include <format>

namespace genrekit::storage {

std::string get_file_version(const Path& path) {
  struct stat metadata{};
  if (stat(path.c_str(), &metadata) != 0 || metadata.st_nlink == 0) return {};
  // The ctime detects editors that restore the mtime.
  return std::format("{} {}.{} {}.{}", metadata.st_size, metadata.st_mtim.tv_sec, metadata.st_mtim.tv_nsec,
                     metadata.st_ctim.tv_sec, metadata.st_ctim.tv_nsec);
}

}  // namespace genrekit::storage
