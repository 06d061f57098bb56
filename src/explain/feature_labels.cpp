#include "explain/feature_labels.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <regex>

#include "core/text.hpp"
#include "explain/label_tables.hpp"
#include "midi/rhythm/markov_chain.hpp"

namespace genrekit::explain {
namespace {

std::string get_register_name(int hertz) {
  return hertz < 300 ? "bass" : hertz < 2200 ? "midrange" : "treble";
}

/// Converts one part of a column name to readable text.
std::string expand_name_part(const std::string& part) {
  static const std::map<std::string_view, std::string_view> expansions{
      {"middle", "midrange"},    {"rhythm", "pitched parts"},
      {"drum_feel", "drums"},    {"cymbal", "hi-hat or ride"},
      {"maj", "major"},          {"min", "minor"},
      {"maj6", "major sixth"},   {"min6", "minor sixth"},
      {"maj7", "major seventh"}, {"min7", "minor seventh"},
      {"dim", "diminished"},     {"hdim7", "half-diminished"},
      {"aug", "augmented"},      {"thirty_second", "thirty-second"}};
  if (part.ends_with("hz")) return get_register_name(std::stoi(part));
  const auto expansion = expansions.find(part);
  return expansion != expansions.end() ? std::string(expansion->second) : replace_underscores(part);
}

/// Converts "flat_3" or "b3" to "flat third".
std::string describe_degree(const std::string& part) {
  constexpr std::array names{"tonic", "second", "third", "fourth", "fifth", "sixth", "seventh"};
  return std::format("{}{}", part.size() > 1 ? "flat " : "", names.at(part.back() - '1'));
}

std::string expand_template(std::string_view label_template, const std::smatch& match) {
  std::string result;
  for (std::size_t i = 0; i < label_template.size(); ++i) {
    if (label_template[i] == '$') {
      result += expand_name_part(match[label_template[++i] - '0']);
    } else if (label_template[i] == '^') {
      result += describe_degree(match[label_template[++i] - '0']);
    } else {
      result += label_template[i];
    }
  }
  return result;
}

/// `states` are rhythm state names, such as "eighth.kick.soft".
std::string describe_state_path(std::vector<std::string> states) {
  for (std::string& state : states) {
    const std::vector<std::string> parts = split(replace_underscores(state), '.');
    state = parts.front();
    if (parts.size() > 1) state += " (" + join({parts.begin() + 1, parts.end()}, ", ") + ")";
  }
  return "drums going from " + join(states, " to ");
}

struct ColumnLabel {
  std::string group_label;
  Direction direction = Direction::more;
  std::string label{};  ///< Empty if `group_label` also describes the column.
};

class LabelMatcher {
 public:
  explicit LabelMatcher(features::Modality modality) {
    for (const auto table :
         {modality == features::Modality::audio ? get_audio_label_rules() : get_midi_label_rules(),
          get_chord_label_rules()}) {
      for (const LabelRule& rule : table)
        rules_.emplace_back(std::regex(rule.column_pattern.begin(), rule.column_pattern.end()), &rule);
    }
  }

  [[nodiscard]] ColumnLabel match_column(const std::string& column) const {
    if (column.find('>') != std::string::npos) return {describe_state_path(split(column, '>'))};
    std::smatch match;
    for (const auto& [expression, rule] : rules_) {
      if (std::regex_match(column, match, expression))
        return {expand_template(rule->group_label, match), rule->direction,
                expand_template(rule->column_label, match)};
    }
    return {column};
  }

 private:
  std::vector<std::pair<std::regex, const LabelRule*>> rules_;
};

}  // namespace

std::string replace_underscores(std::string_view name) { return join(split(name, '_'), " "); }

FeatureLabels make_feature_labels(const std::vector<std::string>& columns, features::Modality modality) {
  const LabelMatcher matcher(modality);
  FeatureLabels result;
  std::map<std::string, std::size_t> group_indices;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const auto [group_label, direction, label] = matcher.match_column(columns[column]);
    const auto [entry, is_new] = group_indices.emplace(group_label, group_indices.size());
    if (is_new) result.groups.push_back({group_label, {}, {}});
    result.groups[entry->second].columns.push_back(column);
    result.groups[entry->second].directions.push_back(static_cast<float>(direction));
    result.labels.push_back(!label.empty()                 ? label
                            : direction == Direction::less ? "lack of " + group_label
                                                           : group_label);
  }
  return result;
}

std::uint64_t make_transition_token(std::size_t from, std::size_t to) {
  return (from + 1) << midi::rhythm_state_bits | (to + 1);
}

std::string describe_transition(std::uint64_t path) {
  std::vector<std::string> states;
  for (; path != 0; path >>= midi::rhythm_state_bits)
    states.insert(states.begin(),
                  midi::get_rhythm_state_names().at(path % (1U << midi::rhythm_state_bits) - 1));
  return describe_state_path(std::move(states));
}

midi::patterns::LocatedPattern decode_pattern(const midi::patterns::PatternKey& key, Ticks resolution) {
  using namespace midi::patterns;
  const auto [lowest, highest] = std::ranges::minmax(key.notes, {}, &midi::patterns::Point::pitch);
  const int first = key.sound == midi::patterns::SoundType::drums
                        ? 0
                        : std::max(std::min(60, 127 - highest.pitch()), -lowest.pitch());
  midi::patterns::LocatedPattern pattern{midi::patterns::encode_token(key), key, {}, {}};
  for (const midi::patterns::Point note : key.notes)
    pattern.notes.push_back(
        {Beats(note.time() / static_cast<double>(resolution.value)), first + note.pitch()});
  return pattern;
}

std::string describe_pattern(const midi::patterns::LocatedPattern& pattern) {
  constexpr std::size_t max_listed_notes = 8;
  midi::patterns::LocatedPattern prefix{pattern.token, pattern.key, pattern.notes, {}};
  prefix.notes.resize(std::min(prefix.notes.size(), max_listed_notes));
  std::vector<std::string> beats;
  for (const midi::patterns::PatternNote& note : prefix.notes) {
    std::string beat = std::format("{:.3g}", 1 + note.offset.value);
    if (beats.empty() || beats.back() != beat) beats.push_back(std::move(beat));
  }
  const std::size_t omitted_count = pattern.notes.size() - prefix.notes.size();
  return std::format("{} {}{}",
                     replace_underscores(join(split(midi::patterns::format_note_names(prefix), ' '), ", ")),
                     beats.size() == 1 ? "together" : "at beats " + join(beats, ", "),
                     omitted_count > 0 ? ", and " + format_count(omitted_count, "more note") : "");
}

}  // namespace genrekit::explain
