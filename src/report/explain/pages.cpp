#include <algorithm>
#include <cmath>

#include "app/explain.hpp"
#include "core/text.hpp"
#include "model/training_statistics.hpp"
#include "report/explain/figures.hpp"
#include "report/explain/format.hpp"
#include "report/patterns/format.hpp"
#include "report/rhythm/format.hpp"
#include "report/toolkit/page.hpp"

namespace genrekit::report {
namespace {

using midi::patterns::LocatedPattern;

Page create_explain_page(std::string_view title) {
  Page page(title);
  page.add_asset("explain.css");
  page.add_asset("explain.js");
  return page;
}

/// `notes` may be null. A search also finds the card by its key, its token and `topic`.
void add_card(Page& page, const LocatedPattern* notes, const std::vector<std::string>& lines,
              const std::string& keywords) {
  std::string caption;
  for (const std::string& line : lines) caption += "<div>" + escape_xml(line) + "</div>";
  if (notes == nullptr) {
    return page.add_markup(
        std::format("<figure class=\"card\" data-search=\"{}\"><figcaption>{}</figcaption></figure>\n",
                    escape_xml(keywords), caption));
  }
  const auto note_to_json = [](const midi::patterns::PatternNote& note) {
    return Json::array(std::array{note.offset.value, static_cast<double>(note.pitch)});
  };
  page.add_markup(std::format(
      R"(<figure class="card" data-search="{} {} {}">{}<figcaption>{}<button data-notes="{}" data-sound="{}">)"
      "Play</button> <button data-save=\"pattern\">Save SVG</button></figcaption></figure>\n",
      escape_xml(keywords), midi::patterns::format_pattern_key(notes->key), app::format_token(notes->token),
      draw_pattern(*notes), caption, Json::array(notes->notes, note_to_json).text(),
      notes->key.sound == midi::patterns::SoundType::drums ? "drums" : "pitched"));
}

void add_song(Page& page, const explain::SongExplanation& song) {
  page.add_markup(
      std::format("<p class=\"answer\">{}</p>\n", escape_xml(describe_prediction(song.prediction))));
  if (song.prediction.genres.empty()) return;
  page.add_markup(R"(<div class="beside">)");
  if (song.attributions.empty()) {
    page.add_paragraph(describe_effects(song));
  } else {
    page.add_figure(draw_attributions(song.attributions, "For and against " + song.genre.label), "reasons",
                    describe_effects(song));
  }
  if (!song.nearest.empty()) page.add_table(make_neighbor_table(song));
  page.add_markup("</div>\n");
  const auto overview = app::load_overview(song.prediction.path);
  const auto* score = std::get_if<midi::Score>(&overview);
  page.add_figure(score != nullptr ? draw_piano_roll(*score, song.attributions)
                                   : draw_spectrogram(std::get<audio::SpectrogramOverview>(overview)),
                  "music", "The whole file.");
  page.add_markup("<div>");
  for (const explain::Attribution& item : song.attributions) {
    if (!item.patterns.empty())
      add_card(page, item.patterns.data(),
               {item.label, std::format("{}: {:+.2f}", item.description, item.effect)}, "");
  }
  page.add_markup("</div>\n");
}

void add_patterns(Page& page, const explain::GenreExplanation& explanation) {
  page.add_markup(R"(<section class="patterns">)");
  page.add_heading(explanation.genre);
  for (const explain::EnrichedPattern& item : explanation.patterns) {
    std::string statistics = "q " + format_q_value(item);
    if (!std::isnan(item.weight)) statistics += std::format(", weight {:+.4f}", item.weight);
    add_card(page, item.notes ? &*item.notes : nullptr,
             {describe_enriched_pattern(item), describe_pattern_frequency(item, explanation), statistics},
             explanation.genre);
  }
  page.add_markup("<p><button data-all>Show all</button></p></section>\n");
}

void add_genre(Page& page, const explain::GenreExplanation& explanation) {
  if (!explanation.patterns.empty()) return add_patterns(page, explanation);
  if (const std::string message = describe_missing_findings(explanation); !message.empty())
    return page.add_paragraph(explanation.genre + ": " + message + ".");
  if (explanation.network) page.add_heading(explanation.genre);
  if (!explanation.attributions.empty()) {
    page.add_figure(draw_attributions(explanation.attributions,
                                      std::format("{} ({})", explanation.genre,
                                                  format_count(explanation.song_count, "song"))),
                    explanation.genre,
                    std::isnan(explanation.attributions.front().effect)
                        ? "Deviations from the average song."
                        : "Effects on its log-odds, against the average song.");
  }
  if (!explanation.network) return;
  constexpr std::size_t max_transitions = 12;
  page.add_markup(R"(<div class="beside network">)");
  page.add_figure(draw_rhythm_network(*explanation.network, explanation.genre),
                  explanation.genre + " network", "The drums' note values.");
  page.add_table(make_transition_table(*explanation.network, max_transitions));
  page.add_markup("</div>\n");
}

void add_model(Page& page, const explain::ModelExplanation& model) {
  if (std::ranges::any_of(model.genres,
                          [](const explain::GenreExplanation& item) { return !item.patterns.empty(); })) {
    page.add_paragraph(
        std::format("Patterns that a genre's songs have more often than other songs, counted once a song, "
                    "the surest first. "
                    "q is the share of such findings that chance would give, and none is above {}. The "
                    "weight is what one "
                    "count adds to the genre's log-odds in the model.",
                    model::false_discovery_rate));
    page.add_markup(
        R"(<p><input type="search" id="search" size="40" aria-label="Search the patterns" )"
        R"(placeholder="Search: a genre, a drum, notes, a key"> <span id="found" role="status"></span></p>)");
  }
  for (const explain::GenreExplanation& explanation : model.genres) add_genre(page, explanation);
  if (!model.weights.empty()) {
    page.add_heading("AHP weights");
    page.add_markup(R"(<div class="beside tall">)");
    for (const explain::StepWeights& step : model.weights) page.add_table(make_weight_table(step, SIZE_MAX));
    page.add_markup("</div>\n");
  }
  for (const explain::StepTree& step : model.trees) {
    page.add_heading("The tree " + describe_step_scope(step.parent_genre));
    page.add_figure(draw_decision_tree(*step.tree, step.names), "tree",
                    "Thresholds are in each feature's own units.");
  }
}

}  // namespace

std::string render_songs_page(const std::vector<explain::SongExplanation>& songs) {
  const auto get_filename = [](const explain::SongExplanation& song) {
    return song.prediction.path.filename().string();
  };
  Page page = create_explain_page(songs.size() == 1 ? get_filename(songs.front())
                                                    : "The genres of " + format_count(songs.size(), "song"));
  for (std::size_t i = 0; i < songs.size(); ++i) {
    if (songs.size() > 1) page.add_heading(get_filename(songs[i]));
    add_song(page, songs[i]);
  }
  return page.to_html();
}

std::string render_models_page(const std::vector<explain::ModelExplanation>& models) {
  Page page = create_explain_page("What marks each genre" +
                                  (models.size() == 1 ? " in " + models.front().subject : ""));
  for (const explain::ModelExplanation& model : models) {
    if (models.size() > 1) page.add_heading("In " + model.subject);
    add_model(page, model);
  }
  return page.to_html();
}

}  // namespace genrekit::report
