#include "evaluate/split_leaks.hpp"

#include <algorithm>

#include "dataset/dataset.hpp"

namespace genrekit::evaluate {
namespace {

/// Groups the songs by `cause` alone.
learn::Indices group_by_cause(SplitLeak::Cause cause, std::vector<dataset::Song> songs) {
  for (dataset::Song& song : songs) {
    if (cause == SplitLeak::Cause::artist) {
      song.content_hash = song.duplicate_group = std::nullopt;
    } else {
      song.artist.reset();
    }
  }
  return dataset::group_songs(songs);
}

}  // namespace

std::string_view to_string(SplitLeak::Cause cause) {
  return cause == SplitLeak::Cause::duplicate ? "duplicate" : "artist";
}

std::vector<SplitLeak> find_split_leaks(const std::vector<dataset::Song>& songs,
                                        const std::vector<learn::Split>& splits) {
  std::vector<SplitLeak> leaks;
  std::vector<bool> is_reported(songs.size());
  for (const auto cause : {SplitLeak::Cause::duplicate, SplitLeak::Cause::artist}) {
    const learn::Indices groups = group_by_cause(cause, songs);
    for (const learn::Split& split : splits) {
      std::vector<const dataset::Song*> training_songs(songs.size());
      for (const std::size_t song : split.train) {
        if (songs[song].content_hash) training_songs[groups[song]] = &songs[song];
      }
      for (const std::size_t song : split.test) {
        const dataset::Song* source = training_songs[groups[song]];
        if (source == nullptr || is_reported[song]) continue;
        is_reported[song] = true;
        leaks.push_back({song, cause, source->path});
      }
    }
  }
  std::ranges::sort(leaks, {}, &SplitLeak::song);
  return leaks;
}

}  // namespace genrekit::evaluate
