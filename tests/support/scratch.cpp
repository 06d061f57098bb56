#include "support/scratch.hpp"

#include <cstdlib>
#include <fstream>

#include "core/error.hpp"

namespace genrekit::test {

TemporaryDirectory::TemporaryDirectory() {
  std::string name = std::filesystem::temp_directory_path() / "genrekit-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot create the directory {}", name);
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path TemporaryDirectory::write(const Path& name, std::string_view bytes) const {
  Path file = path_ / name;
  create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::string read_contents(const Path& path) { return read_file(path, SIZE_MAX); }

}  // namespace genrekit::test
