#include "report/toolkit/page.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "report/cluster/format.hpp"
#include "report/evaluate/figures.hpp"
#include "report/evaluate/format.hpp"
#include "report/toolkit/svg.hpp"

namespace genrekit::report {
namespace {

/// Subsamples a long sweep at evenly spaced values, because more curves cannot be distinguished.
MethodResultList select_plotted_results(const evaluate::Evaluation& evaluation) {
  constexpr std::size_t max_curves = 6;
  std::vector<MethodResultList> methods;
  for (const evaluate::MethodResult& result : evaluation.method_results) {
    if (methods.empty() || methods.back().front()->name != result.name) methods.emplace_back();
    methods.back().push_back(&result);
  }
  MethodResultList selected;
  for (const MethodResultList& values : methods) {
    const std::size_t count = std::clamp<std::size_t>(max_curves / methods.size(), 1, values.size());
    for (std::size_t i = 0; i < count; ++i)
      selected.push_back(values[i * (values.size() - 1) / std::max<std::size_t>(count - 1, 1)]);
  }
  return selected;
}

/// Returns the path relative to the parent directory of the dataset.
std::string format_relative_path(const Path& song, const evaluate::Evaluation& evaluation) {
  const Path relative = song.lexically_relative(evaluation.provenance.data.path.parent_path());
  return escape_unprintable(relative.empty() || *relative.begin() == ".." ? song.string()
                                                                          : relative.string());
}

std::string quote_shell_argument(const std::string& argument) {
  constexpr std::string_view safe_characters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./,=";
  if (!argument.empty() && argument.find_first_not_of(safe_characters) == std::string::npos) return argument;
  return '\'' + join(split(argument, '\''), R"('\'')") + '\'';
}

void add_section_body(Page& page, const ReportSection& section) {
  page.add_paragraph(join(split(section.text, '\n'), " "));
  if (!section.table.rows.empty()) page.add_table(section.table);
}

void add_collapsed_table(Page& page, const std::string& summary, const Table& table) {
  page.add_markup(std::format("<details><summary>{}</summary>\n", escape_xml(summary)));
  page.add_table(table);
  page.add_markup("</details>\n");
}

void add_comparison(Page& page, const evaluate::Evaluation& evaluation) {
  page.add_figure(draw_comparison(evaluation), "comparison",
                  "Every method was fitted and tested on the same splits. Lines are 95% intervals.");
  add_section_body(page, make_scores_section(evaluation));
  for (const ReportSection& section : make_validity_sections(evaluation)) {
    page.add_heading(section.heading);
    add_section_body(page, section);
  }
  if (evaluation.sweep.key.empty()) return;
  page.add_heading("Sweep");
  page.add_paragraph(format_sweep_warning(evaluation.sweep));
  const std::vector<Estimate> metrics =
      get_estimates(evaluation.majority_baseline.metrics, evaluation.labels);
  for (std::size_t i = 0; i < metrics.size(); ++i)
    page.add_figure(draw_sweep(evaluation, i), "sweep-" + metrics[i].key, "With 95% intervals.");
}

void add_prediction_figures(Page& page, const evaluate::Evaluation& evaluation,
                            const MethodResultList& results) {
  page.add_heading("Genres");
  page.add_figure(draw_genre_scores(evaluation, results), "genres",
                  "The number of tested songs is in brackets.");
  page.add_heading("Confusion");
  page.add_paragraph(std::format(
      "Choose a cell to list its songs. The shade is the cell's share of its row.{}",
      evaluation.labels.multi_label
          ? " A right best answer counts on the diagonal, and a wrong one against the song's first genre."
          : ""));
  for (std::size_t i = 0; i < results.size(); ++i) {
    page.add_figure(draw_confusion_matrix(*results[i], evaluation.genres, i),
                    std::format("confusion-{}", i + 1), "");
  }
  page.add_heading("ROC and reliability");
  page.add_figure(draw_roc_curves(evaluation, results), "roc",
                  "Each genre against the rest, pooled over the splits, with the area under each curve.");
  page.add_figure(draw_reliability_diagram(evaluation, results), "reliability",
                  "Below the diagonal a method is surer than it should be. Larger markers hold more songs.");
  const auto is_network = [](const evaluate::MethodResult* result) {
    return !result->training_curves.empty();
  };
  if (std::ranges::any_of(results, is_network)) page.add_heading("Training");
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!is_network(results[i])) continue;
    page.add_figure(
        draw_training_curves(*results[i]), std::format("training-{}", i + 1),
        results[i]->title + ", for each split. Any validation songs come from the training side.");
  }
}

void add_projections(Page& page, const evaluate::Evaluation& evaluation,
                     const evaluate::Projections& projections) {
  const std::string features = "the features of " + evaluation.method_results.front().title;
  page.add_heading("Maps");
  page.add_paragraph(std::format(
      "The songs by {}. Point at a marker for its song, or choose a genre in the legend to see it alone.{}",
      features,
      projections.labels.multi_label ? " A song with several genres has their markers side by side." : ""));
  const std::size_t songs = projections.songs.size();
  page.add_figure(draw_song_projection(projections.pca, projections.labels, evaluation.genres), "pca",
                  std::format("PCA, fitted on {} of the {} songs that it shows, without their genres.",
                              projections.pca.fitted_song_count == songs
                                  ? "all"
                                  : std::to_string(projections.pca.fitted_song_count),
                              songs));
  if (projections.lda) {
    page.add_figure(
        draw_song_projection(*projections.lda, projections.labels, evaluation.genres), "lda",
        std::format("LDA, fitted on {} and showing the {} by other artists, whose labels it never saw.",
                    format_count(projections.lda->fitted_song_count, "song"), projections.lda->songs.size()));
  }
  const std::size_t clusters = std::min(evaluation.genres.size(), projections.leaves.size());
  page.add_heading("Dendrogram");
  page.add_figure(draw_dendrogram({features + ", ward linkage",
                                   learn::select_items(projections.songs, projections.leaves),
                                   evaluation.genres, projections.labels.select_rows(projections.leaves),
                                   projections.tree, clusters, projections.tree.cut_tree(clusters)},
                                  std::max<std::size_t>(clusters, 40)),
                  "dendrogram",
                  std::format("{} songs, clustered without their genres.",
                              projections.leaves.size() == songs ? "All the" : "A random sample of the"));
}

void add_provenance(Page& page, const evaluate::Evaluation& evaluation) {
  page.add_heading("The run");
  std::string command = "genrekit";
  for (const std::string& argument : get_reproduction_arguments(evaluation))
    command += ' ' + quote_shell_argument(argument);
  page.add_markup(std::format("<pre>{}</pre>\n", escape_xml(command)));
  page.add_paragraph(std::format("genrekit {}; the data's fingerprint is {:016x}.",
                                 evaluation.provenance.version, evaluation.provenance.fingerprint));
  Table settings{{"method", "settings"}};
  for (const evaluate::MethodResult& result : evaluation.method_results) {
    std::vector<std::string> pairs;
    for (const auto& [key, value] : result.settings) pairs.push_back(std::format("{}={}", key, value));
    settings.rows.push_back({result.title, join(pairs, ", ")});
  }
  add_collapsed_table(page, "Every setting", settings);
  Table leaks{{"tested song", "shared", "training song"}};
  for (const evaluate::SplitLeak& leak : evaluation.leaks) {
    leaks.rows.push_back({format_relative_path(evaluation.songs[leak.song].path, evaluation),
                          evaluate::to_string(leak.cause), format_relative_path(leak.source, evaluation)});
  }
  if (!leaks.rows.empty()) add_collapsed_table(page, "The leaked songs", leaks);
  const ReportSection time = make_timing_section(evaluation);
  page.add_heading(time.heading);
  add_section_body(page, time);
}

/// Returns the data that assets/evaluation.js needs to list the songs of a cell or marker.
Json make_script_data(const evaluate::Evaluation& evaluation, const MethodResultList& results) {
  const auto to_nested_array = [](const std::vector<learn::Indices>& rows) {
    return Json::array(rows, [](const learn::Indices& row) { return Json::array(row); });
  };
  const auto songs_to_json = [&](const std::vector<dataset::Song>& songs, const learn::Labels& labels) {
    return Json::object({{"names", Json::array(songs,
                                               [&](const dataset::Song& song) {
                                                 return format_relative_path(song.path, evaluation);
                                               })},
                         {"truth", to_nested_array(labels.row_classes)}});
  };
  const auto predictions_to_json = [&](const evaluate::MethodResult* result) {
    const auto percent = [&](std::size_t song) {
      return static_cast<int>(
          std::lround(100 * std::ranges::max(result->predictions.probabilities.row(song))));
    };
    return Json::object(
        {{"title", result->title},
         {"chosen", to_nested_array(result->predictions.labels)},
         {"percent", Json::array(learn::make_index_range(evaluation.songs.size()), percent)}});
  };
  const auto& projections = evaluation.projections;
  return Json::object(
      {{"genres", Json::array(evaluation.genres)},
       {"tested", songs_to_json(evaluation.songs, evaluation.labels)},
       {"mapped", projections ? songs_to_json(projections->songs, projections->labels) : Json()},
       {"trials", Json::array(results, predictions_to_json)}});
}

}  // namespace

std::string render_evaluation_page(const evaluate::Evaluation& evaluation) {
  const Path data = (evaluation.provenance.data.path / "").lexically_normal().parent_path();
  const Path last_names = data.parent_path().filename() / data.filename();
  Page page(last_names.empty() ? "Evaluation" : "Evaluation of " + last_names.string());
  page.add_asset("evaluation.css");
  page.add_asset("evaluation.js");
  page.add_paragraph(format_evaluation_heading(evaluation) + '.');
  const MethodResultList results = select_plotted_results(evaluation);
  add_comparison(page, evaluation);
  add_prediction_figures(page, evaluation, results);
  if (evaluation.projections) add_projections(page, evaluation, *evaluation.projections);
  add_provenance(page, evaluation);
  page.add_data("songs", make_script_data(evaluation, results));
  return page.to_html();
}

}  // namespace genrekit::report
