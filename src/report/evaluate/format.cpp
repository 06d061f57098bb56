#include "report/evaluate/format.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace genrekit::report {
namespace {

/// Accuracy is shown as a percentage, and the other metrics as fractions.
Cell make_metric_cell(std::string_view key, double value) {
  return key == "accuracy" ? Cell::percent(value) : Cell::number(value, 3);
}

Cell make_metric_cell(std::string_view key, const learn::Interval& interval) {
  if (std::isnan(interval.low)) return {};
  return make_metric_cell(key, interval.low).to_text() + " to " +
         make_metric_cell(key, interval.high).to_text();
}

/// Appends a row, and sets the table's header to the names of its cells.
void add_row(Table& table, const NamedCells& cells) {
  table.header.clear();
  Cells& row = table.rows.emplace_back();
  for (const auto& [name, cell] : cells) {
    table.header.push_back(name);
    row.push_back(cell);
  }
}

NamedCells make_summary_cells(const evaluate::MethodResult& result, const evaluate::Metrics& metrics,
                              const learn::Labels& labels) {
  NamedCells cells{{"method", result.title}};
  for (const Estimate& estimate : get_estimates(metrics, labels)) {
    cells.emplace_back(estimate.heading, make_metric_cell(estimate.key, estimate.value));
    // A third interval would not fit on a screen.
    if (cells.size() < 5)
      cells.emplace_back("95% interval", make_metric_cell(estimate.key, estimate.interval));
  }
  return cells;
}

/// Tabulates each method's alternative metrics, with the accuracy difference from its main metrics.
Table make_alternative_table(const evaluate::Evaluation& evaluation,
                             std::optional<evaluate::Metrics> evaluate::MethodResult::* other) {
  Table table;
  for (const evaluate::MethodResult& result : evaluation.method_results) {
    if (!(result.*other)) continue;
    NamedCells cells = make_summary_cells(result, *(result.*other), evaluation.labels);
    const double change = (result.*other)->scores.accuracy - result.metrics.scores.accuracy;
    cells.emplace_back("change in " + cells[1].first, std::format("{:+.1f} points", 100 * change));
    add_row(table, cells);
  }
  return table;
}

ReportSection make_leaks_section(const evaluate::Evaluation& evaluation) {
  const std::size_t leaked_count = evaluation.leaks.size();
  const std::size_t clean_count = evaluation.songs.size() - leaked_count;
  const std::size_t duplicate_count = std::ranges::count(
      evaluation.leaks, evaluate::SplitLeak::Cause::duplicate, &evaluate::SplitLeak::cause);
  std::vector<std::string> shared;
  if (duplicate_count > 0) shared.push_back("a duplicate of " + format_count(duplicate_count, "tested song"));
  if (leaked_count > duplicate_count)
    shared.push_back("the artist of " + format_count(leaked_count - duplicate_count,
                                                     duplicate_count > 0 ? "other" : "tested song"));
  return {"The split leaks",
          std::format("The training side holds {}.\n{}", join(shared, ", and "),
                      clean_count == 0
                          ? "That is all of them; --protocol folds keeps such songs together."
                          : std::format("The scores of the other {}:", format_count(clean_count, "song"))),
          make_alternative_table(evaluation, &evaluate::MethodResult::without_leaks)};
}

ReportSection make_tests_section(const evaluate::Evaluation& evaluation) {
  Table table;
  for (const evaluate::Comparison& test : evaluation.comparisons) {
    const auto& [difference, interval, p] = test.difference;
    const std::string_view accuracy = evaluation.labels.multi_label ? "exact match" : "accuracy";
    const std::string& better = difference > 0 ? test.first : test.second;
    add_row(table, {{"first", test.first},
                    {"second", test.second},
                    {"measure", test.metric == "accuracy" ? accuracy : "macro-F1"},
                    {"difference", make_metric_cell(test.metric, difference)},
                    {"95% interval", make_metric_cell(test.metric, interval)},
                    {"p", Cell::number(test.corrected_p, 4)},
                    {"better", test.is_significant() ? better : "not shown"}});
  }
  return {"Paired tests",
          std::format("Answers are swapped artist by artist, and p is corrected for all {} tests (Holm).",
                      table.rows.size()),
          table};
}

/// Columns are labeled by row number, so that 40 genres fit on a screen.
Table make_confusion_table(const learn::Scores& scores, const std::vector<std::string>& genres) {
  const std::size_t count = genres.size();
  Table table{{"", "true genre"}};
  for (std::size_t label = 0; label < count; ++label) table.header.push_back(std::to_string(label + 1));
  table.header.insert(table.header.end(), {"none", "songs", "precision", "recall", "F1"});
  for (std::size_t label = 0; label < count; ++label) {
    Cells& row = table.rows.emplace_back(Cells{label + 1, genres[label]});
    for (std::size_t predicted = 0; predicted <= count; ++predicted) {
      const std::size_t songs = scores.confusion[label][predicted];
      row.push_back(songs > 0 || predicted == label ? Cell(songs) : Cell(predicted < count ? "." : ""));
    }
    const learn::ClassScores& class_scores = scores.classes[label];
    row.insert(row.end(), {class_scores.support, Cell::percent(class_scores.precision),
                           Cell::percent(class_scores.recall), Cell::number(class_scores.f1, 2)});
  }
  return table;
}

ReportSection make_confusion_section(const evaluate::MethodResult& result,
                                     const evaluate::Evaluation& evaluation) {
  const learn::Scores& scores = result.metrics.scores;
  const learn::Agreement& agreement = scores.agreement;
  std::string text =
      evaluation.labels.multi_label
          ? std::format("Weighted F1 {:.3f}", scores.weighted_f1)
          : std::format("Agreement {} (kappa's variance {:.4f}); Matthews {:.3f}",
                        learn::describe_kappa(agreement.kappa), agreement.kappa_variance, agreement.matthews);
  for (const auto& [status, songs] : count_unpredicted_songs(result))
    text += std::format("; {} {}", songs, status);
  return {result.title, text + ".\nBest answers, by the number of the genre answered:",
          make_confusion_table(scores, evaluation.genres)};
}

ReportSection make_sweep_section(const evaluate::Evaluation& evaluation) {
  constexpr double max_bar_length = 50;
  Table table;
  for (const evaluate::MethodResult& result : evaluation.method_results) {
    const Estimate last = get_estimates(result.metrics, evaluation.labels).back();
    add_row(table, {{"method", result.name},
                    {evaluation.sweep.key, result.sweep_value.value_or("")},
                    {last.heading, make_metric_cell(last.key, last.value)},
                    {"95% interval", make_metric_cell(last.key, last.interval)},
                    {"", std::string(last.value > 0 ? std::lround(max_bar_length * last.value) : 0, '#')}});
  }
  return {"Sweep", format_sweep_warning(evaluation.sweep), table};
}

std::string format_section(const ReportSection& section) {
  return std::format("\n{}: {}\n{}", escape_unprintable(section.heading), section.text,
                     format_table(section.table));
}

}  // namespace

std::vector<Estimate> get_estimates(const evaluate::Metrics& metrics, const learn::Labels& labels) {
  const auto& [songs, scores, intervals] = metrics;
  return {{"accuracy", labels.multi_label ? "exact match" : "accuracy", scores.accuracy, intervals.accuracy},
          {"macro_f1", "macro-F1", scores.macro_f1, intervals.macro_f1},
          labels.multi_label ? Estimate{"micro_f1", "micro-F1", scores.micro_f1, intervals.micro_f1}
                             : Estimate{"kappa", "kappa", scores.agreement.kappa, intervals.kappa}};
}

NamedCells make_score_cells(const evaluate::Metrics& metrics) {
  const auto& [songs, scores, intervals] = metrics;
  const auto exact = [](double value) { return Cell::number(value, 3); };
  NamedCells cells{{"accuracy", exact(scores.accuracy)},
                   {"top_accuracy", exact(scores.top_accuracy)},
                   {"macro_f1", exact(scores.macro_f1)},
                   {"micro_f1", exact(scores.micro_f1)},
                   {"weighted_f1", exact(scores.weighted_f1)},
                   {"macro_auc", exact(scores.macro_auc)},
                   {"kappa", exact(scores.agreement.kappa)},
                   {"kappa_variance", exact(scores.agreement.kappa_variance)},
                   {"kappa_scale", learn::describe_kappa(scores.agreement.kappa)},
                   {"matthews", exact(scores.agreement.matthews)},
                   {"calibration_error", exact(scores.calibration_error)},
                   {"answered", exact(scores.coverage)}};
  const auto add = [&](const std::string& key, const learn::Interval& interval) {
    cells.insert(cells.end(), {{key + "_low", exact(interval.low)}, {key + "_high", exact(interval.high)}});
  };
  add("accuracy", intervals.accuracy);
  add("macro_f1", intervals.macro_f1);
  add("micro_f1", intervals.micro_f1);
  add("kappa", intervals.kappa);
  return cells;
}

NamedCells make_method_cells(const evaluate::MethodResult& result) {
  NamedCells cells = make_score_cells(result.metrics);
  cells.emplace(cells.begin() + 2, "parent_accuracy",
                Cell::percent(result.parent_accuracy.value_or(learn::undefined)));
  cells.emplace(cells.begin(), "name", result.name);
  return cells;
}

std::vector<const evaluate::MethodResult*> list_methods_and_baselines(
    const evaluate::Evaluation& evaluation) {
  std::vector<const evaluate::MethodResult*> results;
  results.reserve(evaluation.method_results.size() + 2);
  for (const evaluate::MethodResult& result : evaluation.method_results) results.push_back(&result);
  results.insert(results.end(), {&evaluation.majority_baseline, &evaluation.random_baseline});
  return results;
}

std::map<std::string, std::size_t> count_unpredicted_songs(const evaluate::MethodResult& result) {
  std::map<std::string, std::size_t> counts;
  for (const Status status : result.statuses) {
    if (status != Status::ok) ++counts[std::string(to_string(status))];
  }
  return counts;
}

std::string format_evaluation_heading(const evaluate::Evaluation& evaluation) {
  return std::format("{} tested, {}: {}", format_count(evaluation.songs.size(), "song"),
                     format_count(evaluation.genres.size(), "genre"), evaluation.protocol);
}

ReportSection make_scores_section(const evaluate::Evaluation& evaluation) {
  constexpr std::size_t min_reliable_groups = 30;
  Table table;
  for (const evaluate::MethodResult* result : list_methods_and_baselines(evaluation)) {
    const learn::Scores& scores = result->metrics.scores;
    const bool is_baseline = table.rows.size() >= evaluation.method_results.size();
    NamedCells cells = make_summary_cells(*result, result->metrics, evaluation.labels);
    if (evaluation.labels.multi_label)
      cells.emplace_back("best is right", Cell::percent(scores.top_accuracy));
    if (result->parent_accuracy) cells.emplace_back("top level", Cell::percent(*result->parent_accuracy));
    cells.insert(cells.end(), {{"macro AUC", Cell::number(scores.macro_auc, 3)},
                               {"calib. error",
                                Cell::number(is_baseline ? learn::undefined : scores.calibration_error, 3)},
                               {"answered", Cell::percent(scores.coverage)}});
    add_row(table, cells);
  }
  return {
      "Scores",
      std::format("Intervals resample {} (an artist with any duplicates, or a lone song){}.",
                  format_count(evaluation.group_count, "group"),
                  evaluation.group_count < min_reliable_groups ? ";\nwith so few, they are too narrow" : ""),
      table};
}

std::vector<ReportSection> make_validity_sections(const evaluate::Evaluation& evaluation) {
  std::vector<ReportSection> sections;
  if (!evaluation.leaks.empty()) sections.push_back(make_leaks_section(evaluation));
  if (!evaluation.naive_protocol.empty()) {
    sections.push_back({"Naive score",
                        std::format("What random splits would claim ({}).", evaluation.naive_protocol),
                        make_alternative_table(evaluation, &evaluate::MethodResult::naive)});
  }
  sections.push_back(make_tests_section(evaluation));
  return sections;
}

ReportSection make_timing_section(const evaluate::Evaluation& evaluation) {
  Table table;
  for (const evaluate::MethodResult& result : evaluation.method_results) {
    add_row(table, {{"method", result.title},
                    {"analysing", Cell::number(result.timing.feature_extraction.value, 2)},
                    {"fitting and testing", Cell::number(result.timing.fit_and_predict.value, 2)}});
  }
  return {"Time", "In seconds. Analysis is quick where features were cached or shared.", table};
}

std::string format_sweep_warning(const evaluate::Sweep& sweep) {
  return std::format("A value of {} that is picked by these scores must be tested on other songs.",
                     escape_unprintable(sweep.key));
}

Table make_evaluation_table(const evaluate::Evaluation& evaluation) {
  Table table;
  for (const evaluate::MethodResult* result : list_methods_and_baselines(evaluation)) {
    NamedCells cells = make_method_cells(*result);
    cells.emplace_back("swept", result->sweep_value.value_or(""));
    const auto add = [&](const std::string& prefix, const std::optional<evaluate::Metrics>& metrics) {
      cells.emplace_back(prefix + "accuracy", metrics ? Cell::percent(metrics->scores.accuracy) : Cell());
      cells.emplace_back(prefix + "macro_f1", metrics ? Cell::percent(metrics->scores.macro_f1) : Cell());
    };
    add("naive_", result->naive);
    cells.emplace_back("leaked_songs", evaluation.leaks.size());
    add("without_leaks_", result->without_leaks);
    add_row(table, cells);
  }
  return table;
}

std::string format_evaluation(const evaluate::Evaluation& evaluation) {
  const ReportSection scores = make_scores_section(evaluation);
  std::string text = std::format("{}\n\n{}{}\n", format_evaluation_heading(evaluation),
                                 format_table(scores.table), scores.text);
  for (const ReportSection& section : make_validity_sections(evaluation)) text += format_section(section);
  if (evaluation.sweep.key.empty()) {
    for (const evaluate::MethodResult& result : evaluation.method_results)
      text += format_section(make_confusion_section(result, evaluation));
  } else {
    text += format_section(make_sweep_section(evaluation));
  }
  return text + format_section(make_timing_section(evaluation));
}

}  // namespace genrekit::report
