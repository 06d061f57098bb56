#pragma once

// Patterns and their occurrences as text, CSV and JSON. Bars, beats and tracks are numbered from 1.

#include "app/patterns.hpp"
#include "report/toolkit/table.hpp"

namespace genrekit::report {

Json patterns_to_json(const app::FilePatterns& file);
std::string format_patterns(const app::FilePatterns& file);

/// CSV has one line for each occurrence. It is written in chunks, because long patterns make it very large.
std::string format_occurrence_csv_header();
void write_occurrence_csv(const app::FilePatterns& file, const std::function<void(std::string_view)>& write);

/// Returns one row for each file that contains the snippet, the most similar match first.
Table make_match_table(const std::vector<app::FilePatterns>& files);

}  // namespace genrekit::report
