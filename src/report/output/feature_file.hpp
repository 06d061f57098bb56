#pragma once

// Features as .csv, .npy, .arff or .svm, written one song at a time.

#include "app/features.hpp"
#include "storage/output_file.hpp"

namespace genrekit::report {

/// The range of output rows that holds one file's features.
struct ExportedSong {
  Path path;
  Status status = Status::error;
  std::string message;
  std::size_t first_row = 0;  ///< Zero-based.
  std::size_t row_count = 0;
};

struct FeatureExport {
  std::vector<ExportedSong> files;
  std::size_t row_count = 0;
  std::size_t column_count = 0;
  std::vector<std::string> genres;  ///< A .svm file numbers these from 1.
};

/// Throws Error, and leaves the output unchanged, if no file has features.
FeatureExport export_features(app::FeaturesRequest request, const storage::OutputFile& output,
                              const Context& context);

}  // namespace genrekit::report
