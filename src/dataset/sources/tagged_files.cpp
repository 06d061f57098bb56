#include "dataset/sources/tagged_files.hpp"

#include <set>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "dataset/aliases.hpp"
#include "dataset/genres.hpp"
#include "tags/history.hpp"

namespace genrekit::dataset {
namespace {

/// True for the values that CD rippers write for an unknown genre.
bool is_placeholder(const std::string& genre) {
  static const std::set<std::string_view> placeholders{
      "unknown", "unknown genre", "<unknown>", "[unknown]", "genre", "no genre", "none", "n/a", "-", "?"};
  return placeholders.contains(normalize_name(genre));
}

}  // namespace

std::vector<TaggedFile> read_tagged_files(const std::vector<Path>& files, const Path& aliases,
                                          const Context& context) {
  const Aliases names = load_aliases(aliases);
  const tags::History history(tags::read_journal());
  std::vector<TaggedFile> tagged(files.size());
  std::vector<Song> songs(files.size());
  ProgressCounter progress(context, "Reading tags", files.size());
  parallel_for(files.size(), [&](std::size_t i) {
    TaggedFile& file = tagged[i];
    try {
      file.tags = tags::read_tags(files[i], context.cache);
      file.written_by_model = history.contains_genres(file.tags.genres) &&
                              history.find_origin(files[i], file.tags.genres, context.cache).written_by_model;
      if (!file.written_by_model) songs[i].genres = names.apply(file.tags.genres);
      std::erase_if(songs[i].genres, is_placeholder);
    } catch (const std::runtime_error& error) {
      file.error_message = error.what();
    }
    progress.advance();
  });
  merge_spellings(songs);
  for (std::size_t i = 0; i < files.size(); ++i) tagged[i].genres = std::move(songs[i].genres);
  return tagged;
}

}  // namespace genrekit::dataset
