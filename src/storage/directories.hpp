#pragma once

#include <vector>

#include "core/input.hpp"
#include "core/progress_reporter.hpp"

namespace genrekit::storage {

/// Returns the extension in lower case, with its dot.
std::string get_extension(const Path& path);

/// True for resource forks, recycle bins and thumbnails; false for titles such as ".38 Special" and "...Baby
/// One More Time".
bool is_system_file(const std::string& name);

/// Returns `listed_path` if that file exists, and otherwise normalizes its backslashes and whitespace.
/// Relative paths start at `directory`.
Path resolve_listed_path(std::string listed_path, const Path& directory);

/// Lists the files under `directory` with an audio, video or MIDI extension, in name order, without system
/// files. Symbolic links are followed unless they lead to an ancestor. An unreadable directory is reported as
/// failed.
std::vector<Path> list_music_files(const Path& directory, ProgressReporter& reporter);

/// Returns `paths` in order, with each directory replaced by its music files. An explicit file is kept
/// whatever its extension.
std::vector<Path> find_music_files(const std::vector<Path>& paths, ProgressReporter& reporter);

/// As `find_music_files`, for inputs. Those in memory are kept as they are.
InputList expand_directories(const InputList& inputs, ProgressReporter& reporter);

}  // namespace genrekit::storage
