#include "core/text.hpp"
#include "dataset/aliases.hpp"
#include "dataset/genres.hpp"
#include "fuzz/target.hpp"

namespace genrekit::fuzz {

std::vector<std::string> make_seeds() {
  return {"# Mine\nDnB | D&B = Drum & Bass\nRock > Punk\nOi -> Punk\n(17) => Rock\nOther \u2192 -\n",
          "\uFEFFAlias;Genre;Parent\r\nDnB;Drum & Bass;Électro\r\n\"a;b\";Punk;Rock\r\nOi;#N/A;Punk\r\n",
          "DnB\tJungle\nOi\tPunk\tRock\n"};
}

void consume_input(std::string_view bytes) {
  std::vector<std::string> genres = parse_genres(to_valid_utf8(bytes.substr(0, 16)));
  genres.insert(genres.end(), {"DnB", "Oi", "Rock > Punk", "Other"});
  for (const std::string& genre : dataset::Aliases::parse(bytes).apply(genres))
    check_invariant(!genre.empty() && is_utf8(genre), "a genre is text");
}

}  // namespace genrekit::fuzz
