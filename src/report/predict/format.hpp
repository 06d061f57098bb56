#pragma once

// Formats a prediction's `top` genres as JSON, CSV or a table row.

#include "model/timeline.hpp"
#include "report/toolkit/table.hpp"

namespace genrekit::report {

Json prediction_to_json(const model::Prediction& prediction, std::size_t top);

/// Also adds the "sections" key.
Json prediction_to_json(const model::Prediction& prediction, const std::vector<model::Section>& sections,
                        std::size_t top);

/// An array of {"start", "end", "status", "genres"}, in seconds.
Json sections_to_json(const std::vector<model::Section>& sections, std::size_t top);

Cells make_prediction_csv_header(std::size_t top);
Cells make_prediction_csv_row(const model::Prediction& prediction, std::size_t top);

Table make_prediction_table();
Cells make_prediction_table_row(const model::Prediction& prediction, std::size_t top);

/// Returns one row for each section, or a single row for a file without sections.
Cells make_timeline_csv_header(std::size_t top);
std::vector<Cells> make_timeline_csv_rows(const model::Prediction& prediction,
                                          const std::vector<model::Section>& sections, std::size_t top);

/// Returns a row for the whole file, followed by one for each section.
Table make_timeline_table();
std::vector<Cells> make_timeline_table_rows(const model::Prediction& prediction,
                                            const std::vector<model::Section>& sections, std::size_t top);

}  // namespace genrekit::report
