#include "core/genre_names.hpp"

#include <set>

#include "core/text.hpp"

namespace genrekit {
namespace {

constexpr std::string_view level_separator = " > ";

/// Puts spaces around each ">" that separates levels. A ">" that closes a "<", as in "<none>", is literal.
std::string normalize_separators(std::string_view genre) {
  std::string normalized;
  bool bracket_open = false;
  for (const char character : genre) {
    if (character == '>' && !bracket_open) {
      normalized += level_separator;
    } else {
      normalized += character;
    }
    if (character == '<' || character == '>') bracket_open = character == '<';
  }
  return normalized;
}

}  // namespace

std::vector<std::string> split_levels(std::string_view genre) {
  std::vector<std::string> levels;
  for (std::size_t end = 0; end != std::string_view::npos;) {
    end = genre.find(level_separator);
    if (std::string level = normalize_whitespace(genre.substr(0, end)); !level.empty())
      levels.push_back(std::move(level));
    if (end != std::string_view::npos) genre.remove_prefix(end + level_separator.size());
  }
  return levels;
}

std::vector<std::string> parse_genres(std::string_view text) {
  std::vector<std::string> genres;
  for (const std::string& part : split(text, '|')) {
    if (const auto levels = split_levels(normalize_separators(part)); !levels.empty()) {
      genres.push_back(join_levels(levels));
    }
  }
  return genres;
}

std::string join_levels(const std::vector<std::string>& levels) { return join(levels, level_separator); }

std::string get_top_level(const std::string& genre) { return genre.substr(0, genre.find(level_separator)); }

std::string get_last_level(const std::string& genre) {
  const std::size_t position = genre.rfind(level_separator);
  return position == std::string::npos ? genre : genre.substr(position + level_separator.size());
}

std::vector<std::string> deduplicate_genres(std::vector<std::string> genres) {
  if (genres.size() < 2) return genres;
  std::set<std::string> seen;
  std::erase_if(genres, [&](const std::string& genre) { return !seen.insert(normalize_name(genre)).second; });
  return genres;
}

}  // namespace genrekit
