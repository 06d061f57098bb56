#include "report/output/playlist.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <ranges>
#include <set>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "dataset/genres.hpp"
#include "dataset/sources/playlists.hpp"

namespace genrekit::report {
namespace {

constexpr std::string_view similar_marker = "#GENREKIT:similar";
constexpr std::string_view filename_prefix = "#GENREKIT:file=";
constexpr std::string_view checksum_prefix = "#GENREKIT:checksum=";

bool is_windows_device(const std::string& stem) {
  const std::string key = normalize_name(stem.substr(0, stem.find('.')));
  const bool is_port =
      key.size() == 4 && (key.starts_with("com") || key.starts_with("lpt")) && key[3] >= '0' && key[3] <= '9';
  return is_port || key == "con" || key == "prn" || key == "aux" || key == "nul";
}

/// Returns a file stem that is not hidden and is also valid on FAT and Windows file systems.
std::string sanitize_stem(const std::string& title) {
  constexpr std::size_t max_bytes = 120;
  std::string stem = escape_unprintable(normalize_whitespace(join(split_levels(title), " - ")));
  std::ranges::replace_if(
      stem,
      [](char character) {
        return std::string_view("/\\:*?\"<>|").find(character) != std::string_view::npos;
      },
      '_');
  stem.resize(std::min(stem.size(), max_bytes));
  while (!is_utf8(stem)) stem.pop_back();
  if (stem.empty() || stem[0] == '.' || stem[0] == '-' || is_windows_device(stem)) stem.insert(0, "_");
  return stem;
}

/// Returns a file name that is unique even on case-insensitive file systems.
std::string make_unique_filename(const std::string& title, std::set<std::string>& used_names) {
  const std::string stem = sanitize_stem(title);
  std::string name = stem + ".m3u8";
  for (int number = 2; !used_names.insert(normalize_name(name)).second; ++number)
    name = std::format("{} ({}).m3u8", stem, number);
  return name;
}

Path resolve_song_path(const Path& song) {
  // Players resolve ".." lexically, which is wrong after a symbolic link.
  const Path path = absolute(song);
  if (std::ranges::find(path, "..") == path.end()) return path.lexically_normal();
  return weakly_canonical(path.parent_path()) / path.filename();
}

/// Players trim whitespace from lines, and treat a backslash as a separator.
bool is_safe_as_line(const std::string& path) {
  return escape_unprintable(path) == path && !path.ends_with(' ') && path.find('\\') == std::string::npos;
}

std::string to_file_url(const std::string& path) {
  std::string url = "file://";
  for (const char character : path) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_unreserved = (byte < 128 && std::isalnum(byte) != 0) ||
                               std::string_view("/-._~").find(character) != std::string_view::npos;
    url += is_unreserved ? std::string(1, character) : std::format("%{:02X}", byte);
  }
  return url;
}

/// A path that a line cannot hold, or that players would alter, is written as a file:// URL.
std::string format_entry(const Path& song) {
  const Path path = resolve_song_path(song);
  return is_safe_as_line(path) ? path.string() : to_file_url(path);
}

std::string format_checksum_line(std::string_view text) {
  return std::format("{}{:016x}\n", checksum_prefix, hash_bytes(text));
}

/// The songs of the current run, against which a playlist without a checksum is validated.
struct ScanScope {
  const std::vector<Path>& roots;
  std::span<const Path> ordered_songs;

  /// Whether each entry is under a root and, if `is_ordered`, the scanned entries are in scan order.
  [[nodiscard]] bool contains(std::span<const std::string> entries, bool is_ordered) const {
    std::map<std::string, std::size_t> scan_indices;
    for (const Path& song : ordered_songs) scan_indices.emplace(format_entry(song), scan_indices.size());
    std::vector<std::size_t> indices;
    for (const std::string& entry : entries) {
      if (const auto found = scan_indices.find(entry); found != scan_indices.end())
        indices.push_back(found->second);
    }
    if (is_ordered && !std::ranges::is_sorted(indices)) return false;
    return std::ranges::all_of(entries, [&](const std::string& entry) {
      return std::ranges::any_of(roots, [&](const Path& root) {
        const Path prefix = resolve_song_path(root) / "";
        return entry == format_entry(root) || entry.starts_with(prefix.native()) ||
               entry.starts_with(to_file_url(prefix));
      });
    });
  }
};

enum class PlaylistState : std::uint8_t {
  foreign,  ///< It has no marker line, or was renamed.
  edited,
  unverified,  ///< Version 0.2 wrote no checksum. It shows no edit, but a deleted entry would not show.
  unchanged,
};

Path get_backup_path(const Path& path) { return path.native() + ".bak"; }

PlaylistState inspect_playlist(const Path& path, std::string_view marker, const ScanScope& scope) try {
  constexpr std::size_t max_bytes = 1U << 28U;
  std::string text = read_file(path, max_bytes);
  std::erase(text, '\r');  // Changing the line endings is not an edit.
  const std::vector<std::string> lines = split(text, '\n');
  const auto is_other_filename = [&](const std::string& line) {
    return line.starts_with(filename_prefix) &&
           normalize_name(line.substr(filename_prefix.size())) != normalize_name(path.filename().native());
  };
  if (!std::ranges::contains(lines, marker) || std::ranges::any_of(lines, is_other_filename))
    return PlaylistState::foreign;
  if (const std::size_t start = text.find(std::format("\n{}", checksum_prefix)); start != std::string::npos) {
    const std::string line = text.substr(start + 1, format_checksum_line({}).size());
    return line == format_checksum_line(text.erase(start + 1, line.size())) ? PlaylistState::unchanged
                                                                            : PlaylistState::edited;
  }
  const bool is_predicted = marker == dataset::predicted_directive;
  const std::size_t header_size = is_predicted ? 4 : 2;
  const bool has_layout =
      lines.size() > header_size + 1 && lines[0] == "#EXTM3U" && lines[1] == marker && lines.back().empty() &&
      (!is_predicted ||
       (lines[2].starts_with(filename_prefix) && lines[3].starts_with(dataset::title_directive)));
  const bool is_ordered = !path.filename().native().starts_with('_');  // The review playlists are ranked.
  return has_layout && !exists(get_backup_path(path)) &&
                 scope.contains(std::span(lines).subspan(header_size, lines.size() - header_size - 1),
                                is_ordered)
             ? PlaylistState::unverified
             : PlaylistState::edited;
} catch (const Error&) {
  return PlaylistState::foreign;
}

void back_up_playlist(const Path& path, ProgressReporter& reporter) {
  copy_file(path, get_backup_path(path));
  reporter.report_warning(std::format("{}: has no checksum, so a copy is kept as {}", path.string(),
                                      get_backup_path(path).filename().string()));
}

/// `comments` are whole lines, each starting with #.
void write_playlist(const Path& path, PlaylistState state, const std::vector<std::string>& comments,
                    const std::vector<Path>& songs, ProgressReporter& reporter) {
  const std::string header = std::format("#EXTM3U\n{}\n", join(comments, "\n"));
  std::string entries;
  for (const Path& song : songs) entries += format_entry(song) + '\n';
  if (state == PlaylistState::unverified && read_file(path, SIZE_MAX) != header + entries)
    back_up_playlist(path, reporter);
  write_file(path, header + format_checksum_line(header + entries) + entries);
}

}  // namespace

void create_playlist_directory(const Path& directory) {
  std::error_code error;
  create_directories(directory, error);
  if (!error && access(directory.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw Error("{}: cannot be used as the playlist directory: {}", directory.string(), error.message());
}

void update_playlists(const storage::OutputFile& directory, const std::vector<Path>& roots,
                      const app::PredictedPlaylists& predicted, ProgressReporter& reporter) {
  // This happens when a drive is not mounted, for example.
  if (predicted.songs.empty())
    return reporter.report_warning("no file got a genre, so the playlists were left as they are");
  const ScanScope scope{roots, predicted.songs};
  const auto must_keep = [&](const Path& path, PlaylistState state) {
    if (directory.force || (state != PlaylistState::foreign && state != PlaylistState::edited)) return false;
    reporter.report_warning(
        std::format("{}: left alone, because {}; --force overrides this", path.string(),
                    state == PlaylistState::edited ? "it was edited" : "`predict` did not write it"));
    return true;
  };
  std::set<std::string> used_names;
  std::vector<Path> targets;
  std::size_t written_count = 0;
  std::error_code ignored;
  for (const auto& [title, songs] : predicted.playlists) {
    const std::string name = make_unique_filename(title, used_names);
    if (songs.empty()) continue;
    const Path& path = targets.emplace_back(directory.path / name);
    const PlaylistState state = exists(symlink_status(path, ignored))
                                    ? inspect_playlist(path, dataset::predicted_directive, scope)
                                    : PlaylistState::unchanged;
    if (must_keep(path, state)) continue;
    write_playlist(path, state,
                   {std::string(dataset::predicted_directive), std::string(filename_prefix) + name,
                    std::string(dataset::title_directive) + escape_unprintable(title)},
                   songs, reporter);
    ++written_count;
  }
  for (const Path& path : dataset::list_playlists(directory.path)) {
    if (std::ranges::any_of(targets, [&](const Path& target) { return equivalent(path, target, ignored); }))
      continue;
    const PlaylistState state = inspect_playlist(path, dataset::predicted_directive, scope);
    if (state == PlaylistState::foreign || must_keep(path, state)) continue;
    if (state == PlaylistState::unverified) back_up_playlist(path, reporter);
    remove(path);
    reporter.report_warning(std::format("{}: removed, because this run has no songs for it", path.string()));
  }
  reporter.report_warning(
      std::format("{}: wrote {}", directory.path.string(), format_count(written_count, "playlist")));
}

std::vector<app::SimilarSong> export_similar_songs(const app::SimilarRequest& request,
                                                   const storage::OutputFile& output,
                                                   const Context& context) {
  const auto roots =
      request.candidates | std::views::transform(&Input::name) | std::ranges::to<std::vector>();
  storage::require_extension(output.path, {".m3u", ".m3u8"});
  storage::require_not_input(output.path, roots);
  storage::require_not_input(output.path, {request.query.name()});
  PlaylistState state = PlaylistState::unchanged;
  storage::require_replaceable(output, [&](const Path& path) {
    state = inspect_playlist(path, similar_marker, {roots, {}});
    return state == PlaylistState::unchanged || state == PlaylistState::unverified;
  });
  std::vector<app::SimilarSong> songs = app::find_similar_songs(request, context);
  if (!output.path.empty()) {
    write_playlist(output.path, state, {std::string(similar_marker)},
                   songs | std::views::transform(&app::SimilarSong::path) | std::ranges::to<std::vector>(),
                   context.reporter);
  }
  return songs;
}

}  // namespace genrekit::report
