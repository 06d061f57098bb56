#pragma once

// Each function runs a command of app/ and writes its result to `output`, after the checks of
// storage/output_file.hpp. With an empty output path it only runs the command.

#include "app/chords.hpp"
#include "app/cluster.hpp"
#include "app/evaluate.hpp"
#include "app/explain.hpp"
#include "app/patterns.hpp"
#include "app/rhythm.hpp"
#include "storage/output_file.hpp"

namespace genrekit::report {

void export_chords(const std::vector<Path>& paths, const storage::OutputFile& output, const Context& context,
                   const std::function<void(const app::SongChords&)>& on_result);

/// `max_rows` is as for `draw_dendrogram`.
app::Clustering export_clustering(const app::ClusterRequest& request, const storage::OutputFile& output,
                                  std::size_t max_rows, const Context& context);

evaluate::Evaluation export_evaluation(app::EvaluateRequest request, const storage::OutputFile& output,
                                       const Context& context);

std::vector<explain::SongExplanation> export_song_explanations(const app::ExplainRequest& request,
                                                               const storage::OutputFile& output,
                                                               const Context& context);
std::vector<explain::ModelExplanation> export_model_explanations(const app::ExplainRequest& request,
                                                                 const storage::OutputFile& output,
                                                                 const Context& context);

/// Writes the network to `figure` and a generated drum track to `drumming`.
app::RhythmResult export_rhythm(app::RhythmRequest request, const storage::OutputFile& figure,
                                const storage::OutputFile& drumming, const Context& context);

void export_decision_tree(const Path& model_path, const storage::OutputFile& output);

struct PatternExport {
  std::size_t file_count = 0;
  std::size_t row_count = 0;
};

/// Writes a row for each file and token. Throws Error, and leaves the output unchanged, if no file has any.
PatternExport export_patterns(const app::PatternSource& source, const storage::OutputFile& output,
                              const Context& context);

/// Whether genrekit 0.2 or later can have written this figure, page, table, .lab or MIDI file, judged by its
/// extension and contents. Throws Error if the file cannot be read.
bool is_generated_file(const Path& path);

}  // namespace genrekit::report
