#pragma once

// The modes of the `patterns` command. Results are passed to the callback in input order.

#include "app/pattern_source.hpp"
#include "midi/patterns/occurrences.hpp"

namespace genrekit::app {

/// Selected patterns of one file.
struct FilePatterns {
  Path path;
  Status status = Status::ok;
  std::string message{};
  std::vector<midi::patterns::LocatedPattern> patterns{};
};

/// The hexadecimal spelling that all outputs use for a token.
inline std::string format_token(std::uint64_t token) { return std::format("{:#018x}", token); }

}  // namespace genrekit::app

namespace genrekit::app {

using PatternCallback = std::function<void(const FilePatterns&)>;

/// Lists each file's `top` highest-ranked patterns.
void list_patterns(const PatternSource& source, std::size_t top, const Context& context,
                   const PatternCallback& on_result);

/// Lists each file's patterns that have `token`, if any.
void find_token_occurrences(const PatternSource& source, std::uint64_t token, const Context& context,
                            const PatternCallback& on_result);

constexpr std::size_t max_snippet_notes = 256;

struct Snippet {
  Path path;
  double similarity = 0.8;
};

/// Each result has the snippet as its only pattern, or no pattern if the snippet does not occur.
void find_snippet(const PatternSource& source, const Snippet& snippet, const Context& context,
                  const PatternCallback& on_result);

struct PatternCount {
  std::uint64_t token = 0;
  std::string key;
  std::size_t count = 0;
  std::optional<std::size_t> column;  ///< Zero-based column of the source's model, if it has this token.
};

/// Calls `process` on any thread with each file's token counts, and the function it returns in input order.
void count_pattern_tokens(
    const PatternSource& source, const Context& context,
    const std::function<OrderedCallback(const Path&, const std::vector<PatternCount>&)>& process);

}  // namespace genrekit::app
