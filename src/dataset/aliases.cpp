#include "dataset/aliases.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "dataset/alias_rows.hpp"
#include "dataset/genres.hpp"

namespace genrekit::dataset {
namespace {

constexpr std::size_t max_alias_file_bytes = std::size_t{16} << 20U;

/// Far longer than any real chain of aliases and parents, so reaching it means a cycle.
constexpr int max_resolution_steps = 32;

/// An alias of this genre is removed from the labels.
constexpr std::string_view ignored_genre = "-";

}  // namespace

Aliases Aliases::parse(std::string_view text) {
  Aliases aliases;
  const auto add = [](Rules& rules, const std::string& name, const Rule& rule, std::string_view relation) {
    const Rule& first = rules.emplace(normalize_name(name), rule).first->second;
    if (normalize_name(first.genre) != normalize_name(rule.genre)) {
      throw Error("line {}: '{}' {} '{}' here and '{}' in line {}; keep one", rule.line, name, relation,
                  rule.genre, first.genre, first.line);
    }
  };
  const std::vector<AliasRow> rows = parse_alias_rows(text);
  for (const AliasRow& row : rows) {
    if (split_levels(row.genre).size() > max_resolution_steps / 4)
      throw Error("line {}: a genre has too many levels, expected at most {}", row.line,
                  max_resolution_steps / 4);
    for (const std::string& alias : row.aliases) add(aliases.names_, alias, {row.genre, row.line}, "is");
  }
  // "Rock > Punk" also sets the parent of a bare "Punk", unless two genres have a sub-genre of that name.
  std::map<std::string, std::map<std::string, Rule>> parents;
  for (const AliasRow& row : rows) {
    for (std::vector<std::string> levels = split_levels(row.genre); !levels.empty();) {
      const std::string level = std::move(levels.back());
      levels.pop_back();
      aliases.names_.emplace(normalize_name(level),
                             Rule{level, row.line});  // The alias file's spelling has priority.
      if (!levels.empty())
        parents[normalize_name(level)].emplace(normalize_name(levels.back()),
                                               Rule{join_levels(levels), row.line});
    }
  }
  for (const auto& [key, candidates] : parents) {
    if (candidates.size() == 1) aliases.parents_.emplace(key, candidates.begin()->second);
  }
  for (const AliasRow& row : rows) {
    std::vector<std::string> names = row.aliases;
    names.push_back(get_last_level(row.genre));
    for (const std::string& name : names) {
      if (!aliases.resolve(name, max_resolution_steps))
        throw Error("line {}: the names and parents of '{}' form a cycle", row.line, name);
    }
  }
  return aliases;
}

std::optional<std::string> Aliases::resolve_level(const std::string& level, int steps_left) const {
  const auto rule = names_.find(normalize_name(level));
  if (rule == names_.end()) return level;
  std::string next = get_last_level(rule->second.genre);
  if (normalize_name(next) == rule->first) return next;
  return steps_left == 0 ? std::nullopt : resolve_level(next, steps_left - 1);
}

std::optional<std::string> Aliases::resolve(const std::string& genre, int steps_left) const {
  if (steps_left == 0) return {};
  const std::string key = normalize_name(genre);
  if (const auto rule = names_.find(key); rule != names_.end() && normalize_name(rule->second.genre) != key)
    return resolve(rule->second.genre, steps_left - 1);

  std::vector<std::string> ancestors = split_levels(genre);
  if (ancestors.empty()) return genre;
  std::optional<std::string> name = resolve_level(ancestors.back(), steps_left);
  ancestors.pop_back();
  if (const auto parent = parents_.find(key); ancestors.empty() && parent != parents_.end())
    ancestors = {parent->second.genre};
  if (!name || ancestors.empty()) return name;
  std::optional<std::string> parent = resolve(join_levels(ancestors), steps_left - 1);
  if (!parent || *name == ignored_genre) return parent;
  return *parent == ignored_genre ? name : join_levels({*parent, *name});
}

std::vector<std::string> Aliases::apply(const std::vector<std::string>& genres) const {
  if (names_.empty()) return genres;
  std::vector<std::string> resolved;
  resolved.reserve(genres.size());
  for (const std::string& genre : genres)
    resolved.push_back(resolve(genre, max_resolution_steps).value_or(genre));
  std::erase(resolved, ignored_genre);
  return deduplicate_genres(std::move(resolved));
}

Aliases load_aliases(const Path& path) {
  try {
    return path.empty() ? Aliases() : Aliases::parse(read_file(path, max_alias_file_bytes));
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

}  // namespace genrekit::dataset
