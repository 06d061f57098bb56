#pragma once

// Explanations as text, CSV and JSON. `top` limits the patterns, transitions and weights of a genre or step.

#include "explain/explanation.hpp"
#include "report/toolkit/table.hpp"

namespace genrekit::report {

/// Returns text such as "jazz 81.0%, blues 12.0%, rock 3.0%", or the reason why there is no prediction.
std::string describe_prediction(const model::Prediction& prediction);

/// Returns a sentence that states the baseline of the effects and their sum.
std::string describe_effects(const explain::SongExplanation& song);

Table make_neighbor_table(const explain::SongExplanation& song);

std::string format_song_explanation(const explain::SongExplanation& song);
Json song_explanation_to_json(const explain::SongExplanation& song);
Table make_song_explanation_table(const std::vector<explain::SongExplanation>& songs);

/// Lists the pattern's notes or, for an unresolved hash, says how to obtain them.
std::string describe_enriched_pattern(const explain::EnrichedPattern& pattern);

/// Returns text such as "in 12 of 40 songs, and 3 of 300 others".
std::string describe_pattern_frequency(const explain::EnrichedPattern& pattern,
                                       const explain::GenreExplanation& explanation);

/// Formats the q-value (false discovery rate), which may underflow a double.
std::string format_q_value(const explain::EnrichedPattern& pattern);

/// Returns an empty string if the genre has any finding.
std::string describe_missing_findings(const explain::GenreExplanation& explanation);

/// Returns "among the genres", or text such as "within Rock".
std::string describe_step_scope(const std::string& choice);

Table make_transition_table(const midi::RhythmNetwork& network, std::size_t top);
Table make_weight_table(const explain::StepWeights& step, std::size_t top);

std::string format_model_explanation(const explain::ModelExplanation& model, std::size_t top);
Json model_explanation_to_json(const explain::ModelExplanation& model);
Table make_model_explanation_table(const std::vector<explain::ModelExplanation>& models, std::size_t top);

Table make_attribution_table(const std::vector<explain::Attribution>& attributions,
                             const std::string& heading);
Json attribution_to_json(const explain::Attribution& attribution);

/// Draws a bar for each attribution: its effect or, if that is undefined, its z-score.
std::string draw_attributions(const std::vector<explain::Attribution>& attributions,
                              const std::string& title);

/// Reads the file of each song that has a prediction, to draw it.
std::string render_songs_page(const std::vector<explain::SongExplanation>& songs);

std::string render_models_page(const std::vector<explain::ModelExplanation>& models);

}  // namespace genrekit::report
