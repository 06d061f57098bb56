#pragma once

#include "app/file_info.hpp"
#include "report/toolkit/table.hpp"

namespace genrekit::report {

/// The fields that `info` prints for a model or a music file.
struct InfoFields {
  Path path;
  std::vector<std::pair<std::string, Cell>> properties;
  std::vector<std::string> repairs{};  ///< Errors in the file that the reader recovered from.

  // For a model only.
  features::Settings settings{};
  std::vector<std::pair<std::string, std::size_t>> genres{};  ///< With their training song counts.
  std::vector<std::string> steps{};  ///< One line for each step, then its indented details.
};

InfoFields describe_model(const model::Model& model, const Path& path);
InfoFields describe_file(const Path& path, const app::FileContents& contents);

Json info_to_json(const InfoFields& info);

/// One row of key and value for each field.
std::vector<Cells> make_info_rows(const InfoFields& info);

/// Prints each key once for all its rows.
std::string format_info(const InfoFields& info);

}  // namespace genrekit::report
