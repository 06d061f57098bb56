#pragma once

#include "tags/layout.hpp"
#include "tags/temporary_file.hpp"

namespace genrekit::storage {
class Cache;
}

namespace genrekit::tags {

using Genres = std::vector<std::string>;

/// `restore` reproduces bytes that the file had before, so the checks that protect a first edit are skipped.
enum class EditKind : std::uint8_t { change, restore };

/// An audio file in which only the genre may be changed. Error messages omit the path.
class GenreFile {
 public:
  /// Throws UnsafeEditError if the format is unsupported or the file is corrupt.
  explicit GenreFile(const Path& path);

  /// These describe the file at the time it was opened.
  [[nodiscard]] const FileIdentity& identity() const { return identity_; }
  [[nodiscard]] const std::string& version() const { return version_; }
  [[nodiscard]] const Genres& genres() const { return genres_; }
  [[nodiscard]] const Fields& fields() const { return layout_.fields; }
  [[nodiscard]] bool has_only_id3v1() const {
    return fields().size() == 1 && fields().contains(TagFormat::id3v1);
  }

  /// Returns a hash that is equal for all copies of the recording, whatever their tags.
  [[nodiscard]] std::uint64_t hash_audio() const { return layout_.hash_audio(); }

  /// Returns a hash of every byte except the genre fields.
  [[nodiscard]] std::uint64_t hash_without_genre() const;

  /// Returns whether the file stores `genres`. ID3v1 stores an index, which reads back in its own spelling.
  [[nodiscard]] bool has_genres(const Genres& genres) const;

  /// Returns whether the file has a genre that is missing from `genres()`, but that other programs may show.
  [[nodiscard]] bool has_hidden_genre() const;

  /// Throws UnsafeEditError if the file is read-only, hard-linked or being written. `is_journaled` says that
  /// the journal explains its modification time.
  void check_writable(bool is_journaled) const;

  /// Throws UnsafeEditError if the file is incomplete or has offsets that cannot be updated. It reads all of
  /// the audio, unless `cache`, which may be null, has the result.
  void check_contents(storage::Cache* cache) const;

  /// Takes a field from `overrides` if it is there. Throws UnsafeEditError if the tags cannot store `genres`.
  [[nodiscard]] Fields make_fields(const Genres& genres, const Fields& overrides = {}) const;

  /// Writes a copy with `fields`, verifies that it has `genres` and no other difference, calls
  /// `before_commit` with its identity, and replaces the file. After any exception the file is unchanged.
  void rewrite(const Fields& fields, const Genres& genres, EditKind kind,
               const std::function<void(const FileIdentity&)>& before_commit) const;

 private:
  void verify_copy(const OpenFile& copy, const Genres& genres, EditKind kind) const;

  FileIdentity identity_;
  std::string version_;
  OpenFile file_;
  Layout layout_;
  Genres genres_;
  mutable std::optional<std::uint64_t> non_genre_hash_;
};

}  // namespace genrekit::tags
