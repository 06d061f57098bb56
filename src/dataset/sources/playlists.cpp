#include "dataset/sources/playlists.hpp"

#include <tstring.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "dataset/genres.hpp"
#include "dataset/sources/columns.hpp"
#include "storage/directories.hpp"

namespace genrekit::dataset {
namespace {

constexpr std::size_t max_playlist_bytes = std::size_t{128} << 20U;

std::string_view trim_blanks(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

std::string decode_percent_escapes(std::string_view text) {
  std::string bytes;
  for (std::size_t index = 0; index < text.size(); ++index) {
    std::uint8_t byte = 0;
    const bool is_escape =
        text[index] == '%' && index + 2 < text.size() &&
        std::from_chars(&text[index + 1], &text[index + 2] + 1, byte, 16).ptr == &text[index + 2] + 1 &&
        byte != 0;
    bytes += is_escape ? static_cast<char>(byte) : text[index];
    if (is_escape) index += 2;
  }
  return bytes;
}

/// Returns nothing for a remote URL.
std::optional<std::string> get_local_path(std::string_view entry) {
  const std::string start = normalize_name(entry.substr(0, 32));
  for (const std::string_view local : {"file://localhost/", "file:///"}) {
    if (start.starts_with(local)) return decode_percent_escapes(entry.substr(local.size() - 1));
  }
  const std::size_t scheme = start.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-");
  if (scheme > 1 && scheme != start.npos && start.compare(scheme, 3, "://") == 0) return {};
  return start.starts_with("file:/") ? decode_percent_escapes(entry.substr(entry.find('/')))
                                     : std::string(entry);
}

Path resolve_entry(const std::string& name, const Path& directory) {
  Path path = storage::resolve_listed_path(name, directory);
  if (std::error_code error; is_utf8(name) || exists(path, error)) return path;
  return storage::resolve_listed_path(TagLib::String(name, TagLib::String::Latin1).to8Bit(true),
                                      directory);  // The encoding of plain .m3u.
}

/// Returns the file's stem, or the title if the two differ only in punctuation.
std::string get_genre_name(const Path& path, const Playlist& playlist) {
  const auto keep_alphanumerics = [](const std::string& name) {
    std::string key = normalize_name(name);
    std::erase_if(key, [](unsigned char byte) { return byte < 128 && std::isalnum(byte) == 0; });
    return key;
  };
  const std::string stem = escape_unprintable(path.stem().native());
  return !playlist.title.empty() && keep_alphanumerics(playlist.title) == keep_alphanumerics(stem)
             ? playlist.title
             : stem;
}

}  // namespace

Playlist parse_playlist(std::string_view text, const Path& directory) {
  if (text.find('\0') != text.npos) throw Error("is not a playlist in UTF-8 or Latin-1; save it as .m3u8");
  Playlist playlist;
  for (text = strip_byte_order_mark(text); !text.empty();) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
    const std::string_view line = trim_blanks(text.substr(0, text.substr(0, end).find_first_of("\r\n")));
    text.remove_prefix(end);
    playlist.predicted = playlist.predicted || line == predicted_directive;
    if (line.starts_with(title_directive))
      playlist.title = escape_unprintable(line.substr(title_directive.size()));
    if (line.empty() || line.starts_with('#')) continue;
    if (const auto name = get_local_path(line)) {
      playlist.files.push_back(resolve_entry(*name, directory));
    } else {
      playlist.remote.emplace_back(line);
    }
  }
  return playlist;
}

Playlist load_playlist(const Path& path) {
  try {
    return parse_playlist(read_file(path, max_playlist_bytes), path.parent_path());
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

bool is_playlist(const Path& path) {
  return storage::get_extension(path) == ".m3u" || storage::get_extension(path) == ".m3u8";
}

std::vector<Path> list_playlists(const Path& directory) {
  std::vector<Path> playlists;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    if (is_playlist(entry->path()) && !storage::is_system_file(entry->path().filename()))
      playlists.push_back(entry->path());
  }
  std::ranges::sort(playlists);
  return playlists;
}

std::vector<Song> read_playlist_songs(const std::vector<Path>& playlists, ProgressReporter& reporter) {
  std::vector<Song> songs;
  std::map<std::string, std::size_t> index_by_path;
  std::vector<std::string> predicted;
  for (const Path& path : playlists) {
    const Playlist playlist = load_playlist(path);
    if (playlist.predicted) {
      predicted.push_back(path.filename());
      continue;
    }
    if (!playlist.remote.empty()) {
      reporter.report_warning(std::format("{}: left out {} on other machines, such as {}", path.string(),
                                          format_count(playlist.remote.size(), "song"),
                                          playlist.remote.front()));
    }
    const std::vector<std::string> genres = parse_genres(get_genre_name(path, playlist));
    for (const Path& file : playlist.files) {
      // One playlist may give a song by a relative path, and another by an absolute one.
      std::error_code error;
      const Path canonical_path = weakly_canonical(file, error);
      const auto [position, is_new] = index_by_path.emplace(error ? file : canonical_path, songs.size());
      if (is_new) songs.emplace_back().path = file;
      std::vector<std::string>& song_genres = songs[position->second].genres;
      song_genres.insert(song_genres.end(), genres.begin(), genres.end());
      song_genres = deduplicate_genres(std::move(song_genres));
    }
  }
  if (!predicted.empty()) {
    reporter.report_warning(std::format(
        "left out {} that genrekit made, such as '{}': check one and remove its line {} to learn from it",
        format_count(predicted.size(), "playlist"), predicted.front(), predicted_directive));
  }
  return songs;
}

}  // namespace genrekit::dataset
