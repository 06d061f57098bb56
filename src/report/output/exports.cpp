#include "report/output/exports.hpp"

#include <algorithm>
#include <ranges>

#include "app/file_info.hpp"
#include "midi/io/writer.hpp"
#include "report/chords/format.hpp"
#include "report/cluster/format.hpp"
#include "report/evaluate/format.hpp"
#include "report/explain/figures.hpp"
#include "report/explain/format.hpp"
#include "report/rhythm/format.hpp"
#include "storage/directories.hpp"

namespace genrekit::report {
namespace {

const std::vector<std::string> html_extensions{".html", ".htm"};

std::vector<Path> get_paths(const std::vector<dataset::Song>& songs) {
  return songs | std::views::transform(&dataset::Song::path) | std::ranges::to<std::vector>();
}

/// Runs every check before a long computation, so that its result is not wasted.
void check_output(const storage::OutputFile& output, const std::vector<std::string>& extensions,
                  const std::vector<Path>& inputs, const Path& model) {
  storage::require_extension(output.path, extensions);
  storage::require_not_input(output.path, inputs);
  storage::require_not_input(output.path, {model});
  storage::require_replaceable(output, is_generated_file);
}

void write_output(const storage::OutputFile& output, std::string_view bytes) {
  storage::require_replaceable(output, is_generated_file);
  write_file(output.path, bytes);
}

}  // namespace

void export_chords(const std::vector<Path>& paths, const storage::OutputFile& output, const Context& context,
                   const std::function<void(const app::SongChords&)>& on_result) {
  storage::require_extension(output.path, {".lab"});
  storage::require_not_input(output.path, paths);
  if (!output.path.empty() && !app::is_single_file(paths))
    throw UsageError("a .lab file stores the chords of one file; for several use --format csv or json");
  app::recognize_song_chords(InputList(paths), context, [&](const app::SongChords& song) {
    if (!output.path.empty() && !song.sheet.chords.empty()) write_output(output, format_lab_file(song.sheet));
    on_result(song);
  });
}

app::Clustering export_clustering(const app::ClusterRequest& request, const storage::OutputFile& output,
                                  std::size_t max_rows, const Context& context) {
  check_output(output, {".svg"}, request.inputs.paths, request.model);
  app::Clustering clustering = app::cluster_songs(request, context);
  storage::require_not_input(output.path, get_paths(clustering.songs));
  if (!output.path.empty()) write_output(output, draw_dendrogram(clustering, max_rows));
  return clustering;
}

evaluate::Evaluation export_evaluation(app::EvaluateRequest request, const storage::OutputFile& output,
                                       const Context& context) {
  if (output.path.empty()) return app::run_evaluation(request, context);
  storage::require_not_input(output.path, {request.data.source.path, request.data.source.aliases});
  storage::require_extension(output.path, html_extensions);
  request.detail = evaluate::Detail::with_projections;
  request.on_songs_listed = [&](const std::vector<dataset::Song>& songs) {
    check_output(output, html_extensions, get_paths(songs), request.model);
  };
  evaluate::Evaluation evaluation = app::run_evaluation(request, context);
  write_output(output, render_evaluation_page(evaluation));
  return evaluation;
}

std::vector<explain::SongExplanation> export_song_explanations(const app::ExplainRequest& request,
                                                               const storage::OutputFile& output,
                                                               const Context& context) {
  check_output(output, html_extensions, request.inputs.paths, request.model);
  std::vector<explain::SongExplanation> songs = app::explain_songs(request, context);
  const auto has_genres = [](const explain::SongExplanation& song) {
    return !song.prediction.genres.empty();
  };
  if (!output.path.empty() && std::ranges::any_of(songs, has_genres))
    write_output(output, render_songs_page(songs));
  return songs;
}

std::vector<explain::ModelExplanation> export_model_explanations(const app::ExplainRequest& request,
                                                                 const storage::OutputFile& output,
                                                                 const Context& context) {
  check_output(output, html_extensions, request.inputs.paths, request.model);
  std::vector<explain::ModelExplanation> models = app::explain_models(request, context);
  if (!output.path.empty()) write_output(output, render_models_page(models));
  return models;
}

app::RhythmResult export_rhythm(app::RhythmRequest request, const storage::OutputFile& figure,
                                const storage::OutputFile& drumming, const Context& context) {
  storage::require_extension(figure.path, {".gv", ".svg", ".dot", ".graphml"});
  storage::require_extension(drumming.path, {".mid", ".midi"});
  request.with_drum_track = !drumming.path.empty();
  app::RhythmResult rhythm = app::analyze_rhythm(request, context);
  // Both outputs are checked before either is written.
  for (const storage::OutputFile& output : {figure, drumming}) {
    storage::require_not_input(output.path, rhythm.paths);
    storage::require_replaceable(output, is_generated_file);
  }
  if (rhythm.drum_track) write_file(drumming.path, midi::write_midi(*rhythm.drum_track));
  const std::string extension = storage::get_extension(figure.path);
  const auto draw = extension == ".svg"       ? draw_rhythm_network
                    : extension == ".graphml" ? rhythm_to_graphml
                                              : rhythm_to_dot;
  if (!figure.path.empty()) write_file(figure.path, draw(rhythm.network, rhythm.title));
  return rhythm;
}

void export_decision_tree(const Path& model_path, const storage::OutputFile& output) {
  storage::require_extension(output.path, {".svg"});
  storage::require_not_input(output.path, {model_path});
  const explain::StepTree step = app::load_decision_tree(model_path);
  write_output(output, draw_decision_tree(*step.tree, step.names));
}

PatternExport export_patterns(const app::PatternSource& source, const storage::OutputFile& output,
                              const Context& context) {
  storage::require_extension(output.path, {".csv", ".json", ".jsonl"});
  storage::require_not_input(output.path, source.paths);
  storage::require_not_input(output.path, {source.model});
  const bool is_csv = storage::get_extension(output.path) == ".csv";
  std::vector<std::string> header{"path", "token", "key", "count"};
  if (!source.model.empty()) header.emplace_back("column");
  AtomicFile file(output.path);
  PatternExport result;
  app::count_pattern_tokens(
      source, context, [&](const Path& path, const auto& counts) -> app::OrderedCallback {
        Table table{header};
        for (const auto& [token, key, count, column] : counts) {
          Cells& row = table.rows.emplace_back(Cells{Cell::path(path), app::format_token(token), key, count});
          if (!source.model.empty())
            row.push_back(column ? Cell(*column + 1) : Cell::number(learn::undefined, 0));
        }
        return [&, path, text = is_csv ? table_to_csv(table) : table_to_json_lines(table),
                row_count = counts.size()] {
          storage::require_not_input(output.path, {path});
          if (result.file_count == 0) storage::require_replaceable(output, is_generated_file);
          const bool repeats_header = is_csv && result.file_count > 0;
          file.write(std::string_view(text).substr(repeats_header ? text.find('\n') + 1 : 0));
          ++result.file_count;
          result.row_count += row_count;
        };
      });
  if (result.file_count == 0) throw Error("no file has patterns, so nothing was written");
  file.commit();
  return result;
}

}  // namespace genrekit::report
