#include "dataset/genres.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/text.hpp"

namespace genrekit::dataset {

void merge_spellings(std::vector<Song>& songs) {
  struct Spelling {
    std::string text;
    std::size_t count = 0;
  };
  // Calls visit(level, key of the label down to that level) for each level of a genre.
  const auto map_levels = [](const std::string& genre, const auto& visit) {
    std::vector<std::string> levels = split_levels(genre);
    std::string key;
    for (std::string& level : levels) visit(level, key += normalize_name(level) + '\n');
    return join_levels(levels);
  };
  std::map<std::string, std::vector<Spelling>> spellings;
  for (const Song& song : songs) {
    for (const std::string& genre : song.genres) {
      map_levels(genre, [&](const std::string& level, const std::string& key) {
        auto& known = spellings[key];
        auto same = std::ranges::find(known, level, &Spelling::text);
        if (same == known.end()) same = known.insert(same, {level});
        ++same->count;
      });
    }
  }
  // A tie must not depend on the order of the songs. "Rock" is preferred to "ROCK" and "rock".
  const auto get_priority = [](const Spelling& spelling) {
    const bool has_capital = spelling.text.front() >= 'A' && spelling.text.front() <= 'Z';
    return std::tuple(spelling.count, has_capital, std::string_view(spelling.text));
  };
  for (Song& song : songs) {
    std::vector<std::string> merged;
    for (const std::string& genre : song.genres) {
      std::string canonical = map_levels(genre, [&](std::string& level, const std::string& key) {
        level = std::ranges::max_element(spellings[key], {}, get_priority)->text;
      });
      if (std::ranges::find(merged, canonical) == merged.end()) merged.push_back(std::move(canonical));
    }
    song.genres = std::move(merged);
  }
}

}  // namespace genrekit::dataset
