#include "evaluate/audit/finding.hpp"

#include <algorithm>

namespace genrekit::evaluate {

const std::vector<CheckDescription>& get_check_descriptions() {
  static const std::vector<CheckDescription> checks{
      {Check::unusable, "unusable", "Files that cannot be used",
       "Replace or remove them: train leaves them out, and evaluate counts them as wrong."},
      {Check::duplicate_leak, "duplicate-leak", "Duplicates that cross the split or folds",
       "They raise scores. Move the copies to one side, or evaluate with --protocol folds."},
      {Check::artist_leak, "artist-leak", "Artists that cross the split or folds",
       "They raise scores. Move each artist to one side, or evaluate with --protocol folds."},
      {Check::shortcut, "shortcut", "Genres that a file's format or length gives away",
       "A model may learn the source and not the music. Bring all files to one format and length, or mix "
       "the sources."},
      {Check::conflicting_labels, "conflicting-labels", "Duplicates with different labels",
       "Keep one copy, with the right genre or with several joined by |."},
      {Check::wrong_label, "wrong-label", "Labels that may be wrong",
       "Listen, and correct those that are. Removing test songs only because they are hard raises scores."},
      {Check::exact_duplicate, "exact-duplicate", "Exact duplicates",
       "Keep one of each: copies count twice in training and in scores."},
      {Check::near_duplicate, "near-duplicate", "Near duplicates",
       "Keep the best of each. Until then, the folds that genrekit makes keep them together."},
      {Check::tiny_genre, "tiny-genre", "Genres with too few songs or artists",
       "Add songs by other artists, or merge each with a neighbouring genre."},
      {Check::damaged, "damaged", "Corrupt files that were partly readable",
       "Replace those that lost music; the rest need nothing."},
  };
  return checks;
}

const CheckDescription& get_check_description(Check check) {
  return get_check_descriptions().at(static_cast<std::size_t>(check));
}

std::vector<std::string> get_partition_names(const std::vector<dataset::Song>& songs) {
  const bool has_split = std::ranges::any_of(songs, &dataset::Song::held_out);
  std::vector<std::string> partitions;
  for (const dataset::Song& song : songs) {
    if (has_split) {
      partitions.emplace_back(song.held_out ? "test" : "train");
    } else {
      partitions.push_back(song.fold.empty() ? "" : "fold " + song.fold);
    }
  }
  return partitions;
}

}  // namespace genrekit::evaluate
