#include "learn/reference.hpp"

#include <nlohmann/json.hpp>

#include "core/file.hpp"

namespace genrekit::learn {

Matrix load_reference(const std::string& name) {
  static const auto tables =
      nlohmann::json::parse(read_file(GENREKIT_SOURCE_DIR "/tests/learn/reference.json", SIZE_MAX / 2));
  const auto rows = tables.at(name).get<std::vector<std::vector<float>>>();
  Matrix table(0, rows.front().size());
  for (const auto& row : rows) table.append_row(row);
  return table;
}

}  // namespace genrekit::learn
