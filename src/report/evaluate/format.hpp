#pragma once

// Formats an evaluation as tables and text, for the terminal and the HTML report.

#include "evaluate/results.hpp"
#include "report/toolkit/table.hpp"

namespace genrekit::report {

/// A score that has a confidence interval.
struct Estimate {
  std::string key;
  std::string heading;
  double value = 0;
  learn::Interval interval;
};

/// Returns accuracy, macro-F1, and kappa or, for multi-label data, micro-F1.
std::vector<Estimate> get_estimates(const evaluate::Metrics& metrics, const learn::Labels& labels);

/// Cells keyed by their names in JSON and CSV.
using NamedCells = std::vector<std::pair<std::string, Cell>>;
NamedCells make_score_cells(const evaluate::Metrics& metrics);
NamedCells make_method_cells(const evaluate::MethodResult& result);

std::vector<const evaluate::MethodResult*> list_methods_and_baselines(const evaluate::Evaluation& evaluation);

/// Counts the songs without a prediction, by status.
std::map<std::string, std::size_t> count_unpredicted_songs(const evaluate::MethodResult& result);

/// A table with its heading and explanatory text.
struct ReportSection {
  std::string heading;
  std::string text;
  Table table;  ///< May have no rows.
};

/// Returns text such as "290 songs tested, 10 genres: the table's split".
std::string format_evaluation_heading(const evaluate::Evaluation& evaluation);

ReportSection make_scores_section(const evaluate::Evaluation& evaluation);

/// Returns the applicable sections on leaks, the naive score and the paired tests.
std::vector<ReportSection> make_validity_sections(const evaluate::Evaluation& evaluation);

/// Timings are the only part of a report that differs between runs.
ReportSection make_timing_section(const evaluate::Evaluation& evaluation);

/// Warns that the best score of a sweep is optimistically biased.
std::string format_sweep_warning(const evaluate::Sweep& sweep);

/// Returns one row for each method and baseline, with the JSON keys as column names and without timings.
Table make_evaluation_table(const evaluate::Evaluation& evaluation);

/// Formats the report sections, then the sweep curve or each confusion matrix, then the timings.
std::string format_evaluation(const evaluate::Evaluation& evaluation);

/// Returns the command-line arguments that reproduce the run, starting with "evaluate".
std::vector<std::string> get_reproduction_arguments(const evaluate::Evaluation& evaluation);

/// Serializes the configuration, the metrics and each test song's prediction. Only "seconds" varies by run.
Json evaluation_to_json(const evaluate::Evaluation& evaluation);

/// Renders the metrics, validity checks and figures of an evaluation as one HTML document.
std::string render_evaluation_page(const evaluate::Evaluation& evaluation);

}  // namespace genrekit::report
