#include "storage/directories.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "core/text.hpp"

namespace genrekit::storage {
namespace {

namespace fs = std::filesystem;

bool has_music_extension(const Path& path) {
  static const std::set<std::string_view> extensions{
      ".3gp", ".aac",  ".ac3",  ".aif",  ".aifc", ".aiff", ".alac", ".amr", ".ape", ".asf",  ".au",
      ".avi", ".caf",  ".dff",  ".dsf",  ".dts",  ".flac", ".flv",  ".kar", ".m4a", ".m4b",  ".m4v",
      ".mid", ".midi", ".mka",  ".mkv",  ".mov",  ".mp2",  ".mp3",  ".mp4", ".mpc", ".mpeg", ".mpg",
      ".oga", ".ogg",  ".ogv",  ".opus", ".rf64", ".rmi",  ".smf",  ".snd", ".spx", ".tak",  ".tta",
      ".w64", ".wav",  ".wave", ".weba", ".webm", ".wma",  ".wmv",  ".wv"};
  return extensions.contains(get_extension(path));
}

void walk_directory(const Path& directory, std::vector<Path>& ancestors, std::vector<Path>& found,
                    ProgressReporter& reporter) {
  std::error_code error;
  Path canonical_path = fs::canonical(directory, error);
  if (std::ranges::find(ancestors, canonical_path) != ancestors.end()) return;

  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator entry(directory, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (!is_system_file(entry->path().filename())) entries.push_back(*entry);
  }
  if (error) reporter.report_failure(directory, "cannot be read: " + error.message());
  std::ranges::sort(entries, {},
                    [](const auto& entry) -> const std::string& { return entry.path().native(); });

  ancestors.push_back(std::move(canonical_path));
  for (const auto& entry : entries) {
    if (entry.is_directory(error)) {
      walk_directory(entry.path(), ancestors, found, reporter);
    } else if (has_music_extension(entry.path())) {
      found.push_back(entry.path());
    } else if (entry.is_symlink(error) && !entry.exists(error)) {
      reporter.report_warning(entry.path().string() + ": skipped a dangling symbolic link");
    }
  }
  ancestors.pop_back();
}

}  // namespace

std::string get_extension(const Path& path) { return normalize_name(path.extension().native()); }

bool is_system_file(const std::string& name) {
  return (name.starts_with('.') && name.find_first_of("0123456789. ", 1) != 1) || name == "__MACOSX" ||
         name == "@eaDir" || name == "$RECYCLE.BIN" || name == "System Volume Information" ||
         name == "lost+found";
}

Path resolve_listed_path(std::string listed_path, const Path& directory) {
  const auto resolve = [&](const std::string& name) { return directory / name; };
  std::error_code error;
  if (exists(resolve(listed_path), error)) return resolve(listed_path);
  std::ranges::replace(listed_path, '\\', '/');
  return exists(resolve(normalize_whitespace(listed_path)), error)
             ? resolve(normalize_whitespace(listed_path))
             : resolve(listed_path);
}

std::vector<Path> list_music_files(const Path& directory, ProgressReporter& reporter) {
  // A link to an ancestor of `directory` is a cycle too, and would add all of its siblings.
  std::vector<Path> ancestors;
  std::error_code error;
  for (Path canonical_path = fs::canonical(directory, error); canonical_path.has_relative_path();) {
    ancestors.push_back(canonical_path = canonical_path.parent_path());
  }
  std::vector<Path> found;
  walk_directory(directory, ancestors, found, reporter);
  return found;
}

InputList expand_directories(const InputList& inputs, ProgressReporter& reporter) {
  InputList expanded;
  for (const Input& input : inputs) {
    if (std::error_code error; !input.is_file() || !fs::is_directory(input.name(), error)) {
      expanded.push_back(input);
      continue;
    }
    const std::vector<Path> found = list_music_files(input.name(), reporter);
    if (found.empty())
      reporter.report_warning(std::format("{}: holds no audio or MIDI files", input.name().string()));
    expanded.insert(expanded.end(), found.begin(), found.end());
  }
  return expanded;
}

std::vector<Path> find_music_files(const std::vector<Path>& paths, ProgressReporter& reporter) {
  const InputList inputs = expand_directories(paths, reporter);
  return inputs | std::views::transform(&Input::name) | std::ranges::to<std::vector>();
}

}  // namespace genrekit::storage
