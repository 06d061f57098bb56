#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "explain/feature_labels.hpp"
#include "report/explain/format.hpp"
#include "report/patterns/format.hpp"
#include "report/rhythm/format.hpp"

namespace genrekit::report {
namespace {

template <class Item>
std::vector<Item> take_first(std::vector<Item> items, std::size_t count) {
  items.resize(std::min(items.size(), count));
  return items;
}

std::string describe_edge(const midi::RhythmLink& edge) {
  return explain::describe_transition(explain::make_transition_token(edge.from, edge.to));
}

double compute_edge_fraction(const midi::RhythmLink& edge, const midi::RhythmNetwork& network) {
  return static_cast<double>(edge.count) / static_cast<double>(network.count_transitions());
}

std::string format_genre(const explain::GenreExplanation& explanation, std::size_t top) {
  const std::string heading =
      std::format("{} ({})", explanation.genre, format_count(explanation.song_count, "song"));
  if (const std::string message = describe_missing_findings(explanation); !message.empty())
    return escape_unprintable(heading + ": " + message) + '\n';
  std::vector<std::string> parts;
  if (!explanation.attributions.empty())
    parts.push_back(format_table(make_attribution_table(explanation.attributions, heading)));
  if (explanation.network) {
    Table table = make_transition_table(*explanation.network, top);
    table.header[0] += " in " + explanation.genre;
    parts.push_back(format_table(table));
  }
  Table table{{heading, "found", "q", "weight"}};
  for (const explain::EnrichedPattern& item : take_first(explanation.patterns, top))
    table.rows.push_back({describe_enriched_pattern(item), describe_pattern_frequency(item, explanation),
                          format_q_value(item), Cell::number(item.weight, 4)});
  if (!table.rows.empty()) parts.push_back(format_table(table));
  return join(parts, "\n");
}

Json enriched_pattern_to_json(const explain::EnrichedPattern& pattern) {
  return Json::object(
      {{"token", app::format_token(pattern.token)},
       {"key", pattern.notes ? Json(midi::patterns::format_pattern_key(pattern.notes->key)) : Json()},
       {"words", describe_enriched_pattern(pattern)},
       {"songs", pattern.song_count},
       {"other_songs", pattern.other_song_count},
       {"log10_q", pattern.log10_q},
       {"weight", pattern.weight}});
}

Json genre_to_json(const explain::GenreExplanation& explanation) {
  return Json::object(
      {{"label", explanation.genre},
       {"songs", explanation.song_count},
       {"other_songs", explanation.other_song_count},
       {"themes", Json::array(explanation.attributions, attribution_to_json)},
       {"patterns", Json::array(explanation.patterns, enriched_pattern_to_json)},
       {"network", explanation.network ? Json::object(make_rhythm_members(*explanation.network)) : Json()}});
}

Json weights_to_json(const explain::StepWeights& step) {
  const auto weight_to_json = [](const explain::FeatureWeight& item) {
    return Json::object({{"words", item.label},
                         {"feature", item.feature},
                         {"weight", item.weight},
                         {"kept", item.is_selected}});
  };
  return Json::object(
      {{"within", step.parent_genre}, {"weights", Json::array(step.weights, weight_to_json)}});
}

Json tree_to_json(const explain::StepTree& step) {
  return Json::object(
      {{"within", step.parent_genre}, {"lines", Json::array(step.tree->describe(step.names))}});
}

}  // namespace

std::string describe_enriched_pattern(const explain::EnrichedPattern& pattern) {
  return pattern.notes ? explain::describe_pattern(*pattern.notes)
                       : "a long pattern; give the songs too, to see its notes";
}

std::string describe_pattern_frequency(const explain::EnrichedPattern& pattern,
                                       const explain::GenreExplanation& explanation) {
  return std::format("in {} of {}, and {} of {}", pattern.song_count,
                     format_count(explanation.song_count, "song"), pattern.other_song_count,
                     format_count(explanation.other_song_count, "other"));
}

std::string format_q_value(const explain::EnrichedPattern& pattern) {
  return pattern.log10_q < -300 ? "<1e-300" : std::format("{:.2g}", std::pow(10, pattern.log10_q));
}

std::string describe_missing_findings(const explain::GenreExplanation& explanation) {
  if (!explanation.attributions.empty() || !explanation.patterns.empty() || explanation.network) return "";
  return "nothing marks it clearly; more songs may show something";
}

std::string describe_step_scope(const std::string& choice) {
  return choice.empty() ? "among the genres" : "within " + choice;
}

Table make_transition_table(const midi::RhythmNetwork& network, std::size_t top) {
  Table table{{"strongest transitions", "share", "from that value"}};
  for (const midi::RhythmLink& edge : take_first(network.get_links(), top))
    table.rows.push_back({describe_edge(edge), Cell::percent(compute_edge_fraction(edge, network)),
                          Cell::percent(edge.probability)});
  return table;
}

Table make_weight_table(const explain::StepWeights& step, std::size_t top) {
  Table table{{"AHP weights " + describe_step_scope(step.parent_genre), "weight", "used"}};
  for (const explain::FeatureWeight& item : take_first(step.weights, top))
    table.rows.push_back({item.label, Cell::percent(item.weight), item.is_selected ? "yes" : "no"});
  return table;
}

std::string format_model_explanation(const explain::ModelExplanation& model, std::size_t top) {
  std::vector<std::string> parts{
      escape_unprintable(std::format("What marks each genre in {} ({})", model.subject, model.method)) +
      '\n'};
  for (const explain::GenreExplanation& explanation : model.genres)
    parts.push_back(format_genre(explanation, top));
  for (const explain::StepWeights& step : model.weights)
    parts.push_back(format_table(make_weight_table(step, top)));
  for (const explain::StepTree& step : model.trees) {
    std::string& text =
        parts.emplace_back(escape_unprintable("The tree " + describe_step_scope(step.parent_genre)) + '\n');
    for (const std::string& line : step.tree->describe(step.names)) text += escape_unprintable(line) + '\n';
  }
  return join(parts, "\n");
}

Json model_explanation_to_json(const explain::ModelExplanation& model) {
  return Json::object({{"model", model.subject},
                       {"method", model.method},
                       {"genres", Json::array(model.genres, genre_to_json)},
                       {"ahp", Json::array(model.weights, weights_to_json)},
                       {"trees", Json::array(model.trees, tree_to_json)}});
}

Table make_model_explanation_table(const std::vector<explain::ModelExplanation>& models, std::size_t top) {
  Table table{{"model", "genre", "kind", "words", "reading", "value"}};
  for (const explain::ModelExplanation& model : models) {
    const auto add = [&](Cells cells, double value) {
      cells.insert(cells.begin(), model.subject);
      cells.push_back(Cell::number(value, 2));
      table.rows.push_back(std::move(cells));
    };
    for (const explain::GenreExplanation& explanation : model.genres) {
      for (const explain::Attribution& item : explanation.attributions)
        add({explanation.genre, "theme", item.label, item.description}, item.effect);
      for (const explain::EnrichedPattern& item : take_first(explanation.patterns, top))
        add({explanation.genre, "pattern", describe_enriched_pattern(item),
             describe_pattern_frequency(item, explanation)},
            item.log10_q);
      if (!explanation.network) continue;
      for (const midi::RhythmLink& edge : take_first(explanation.network->get_links(), top))
        add({explanation.genre, "transition", describe_edge(edge), ""},
            compute_edge_fraction(edge, *explanation.network));
    }
    for (const explain::StepWeights& step : model.weights) {
      for (const explain::FeatureWeight& item : take_first(step.weights, top))
        add({step.parent_genre, "ahp", item.label, item.is_selected ? "used" : "dropped"}, item.weight);
    }
  }
  return table;
}

}  // namespace genrekit::report
