#include "app/patterns.hpp"

#include <algorithm>

#include "app/genre_patterns.hpp"
#include "midi/io/reader.hpp"
#include "midi/patterns/discovery.hpp"

namespace genrekit::app {
namespace {

using namespace midi::patterns;
using LocatedPatterns = std::vector<LocatedPattern>;

void search_files(const PatternSource& source, const Context& context, const PatternCallback& on_result,
                  const std::function<LocatedPatterns(const midi::Score&)>& find_patterns) {
  for_each_score(
      source.paths, context,
      [&](const Path& path, const midi::Score& score) -> OrderedCallback {
        return [&, file = FilePatterns{.path = path, .patterns = find_patterns(score)}] { on_result(file); };
      },
      [&](const Path& path, const features::Analysis& outcome) {
        on_result({path, outcome.status, outcome.message});
      });
}

/// Merges the notes of all the snippet's tracks into one part.
Part read_snippet(const Path& path, PartSettings settings) try {
  settings.tracks = TrackMode::merged;
  std::vector<Part> parts = split_into_parts(midi::read_midi(path), settings);
  if (parts.size() > 1) {
    throw Error("has both pitched notes and drums; choose with --set sounds=pitched or --set sounds=drums");
  }
  const std::size_t note_count = parts.empty() ? 0 : parts.front().notes.size();
  if (note_count < 3 || note_count > max_snippet_notes) {
    throw Error("the snippet has {} notes, expected 3 to {} notes", note_count, max_snippet_notes);
  }
  return std::move(parts.front());
} catch (const Error& error) {
  throw Error("{}: {}", path.string(), error.what());
}

std::vector<PatternCount> list_counts(const Discovery& discovery,
                                      const std::optional<TokenWeights>& columns) {
  std::vector<PatternCount> counts;
  const Tokens tokens = count_patterns(discovery);
  auto pattern = discovery.patterns.begin();
  for (std::size_t i = 0; i < tokens.keys.size(); ++i) {
    while (pattern->token != tokens.keys[i]) ++pattern;
    counts.push_back({.token = pattern->token,
                      .key = format_pattern_key(discovery.get_key(*pattern)),
                      .count = static_cast<std::size_t>(tokens.counts[i]),
                      .column = columns ? columns->find_column(pattern->token) : std::nullopt});
  }
  return counts;
}

}  // namespace

void list_patterns(const PatternSource& source, std::size_t top, const Context& context,
                   const PatternCallback& on_result) {
  search_files(source, context, on_result,
               [top, settings = resolve_pattern_source(source).settings](const midi::Score& score) {
                 const Discovery discovery = discover_patterns(score, settings);
                 LocatedPatterns located;
                 for (const Pattern* pattern : rank_patterns(discovery, top))
                   located.push_back(locate_pattern(score, discovery, *pattern));
                 return located;
               });
}

void find_token_occurrences(const PatternSource& source, std::uint64_t token, const Context& context,
                            const PatternCallback& on_result) {
  search_files(source, context, on_result,
               [token, settings = resolve_pattern_source(source).settings](const midi::Score& score) {
                 return locate_token(score, discover_patterns(score, settings), token);
               });
}

void find_snippet(const PatternSource& source, const Snippet& snippet, const Context& context,
                  const PatternCallback& on_result) {
  for (const auto& [key, value] : source.settings) {
    if (key != "tracks" && key != "sounds" && key != "grid" && key != "resolution")
      throw UsageError("--find takes the settings tracks, sounds, grid and resolution, not '{}'", key);
  }
  DiscoverySettings settings = resolve_pattern_source(source).settings;
  const Part query = read_snippet(snippet.path, settings.parts);
  settings.parts.sounds = {query.set.sound()};
  const LocatedPattern query_pattern =
      make_located_pattern(query.set.points(), query.set, settings.resolution);
  search_files(source, context, on_result, [&](const midi::Score& score) {
    LocatedPattern found = query_pattern;
    for (const Part& part : split_into_parts(score, settings.parts)) {
      std::ranges::move(find_occurrences(score, part, query.set.points(), snippet.similarity),
                        std::back_inserter(found.occurrences));
    }
    std::ranges::stable_sort(found.occurrences, {}, &Occurrence::start);
    return found.occurrences.empty() ? LocatedPatterns() : LocatedPatterns{std::move(found)};
  });
}

void count_pattern_tokens(
    const PatternSource& source, const Context& context,
    const std::function<OrderedCallback(const Path&, const std::vector<PatternCount>&)>& process) {
  const PatternConfig config = resolve_pattern_source(source);
  std::optional<TokenWeights> columns;
  if (config.model) columns.emplace(*config.model);
  for_each_score(
      source.paths, context,
      [&](const Path& path, const midi::Score& score) -> OrderedCallback {
        return process(path, list_counts(discover_patterns(score, config.settings), columns));
      },
      [&](const Path& path, const features::Analysis& outcome) {
        if (outcome.status != Status::error)
          context.reporter.report_warning(std::format("{}: left out: {}", path.string(), outcome.message));
      });
}

}  // namespace genrekit::app
