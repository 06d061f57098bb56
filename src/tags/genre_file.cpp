#include "tags/genre_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "audio/io/probe.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "storage/file_cache.hpp"
#include "storage/file_version.hpp"
#include "tags/completeness.hpp"
#include "tags/reader.hpp"
#include "tags/writer_guard.hpp"

namespace genrekit::tags {
namespace {

std::uint64_t compute_non_genre_hash(const OpenFile& file, const Layout& layout) {
  Fields empty_fields = layout.fields;
  for (auto& [tag_format, field] : empty_fields) field.reset();
  std::uint64_t hash = 0;
  file.read_spliced(layout.make_splices(empty_fields),
                    [&](std::string_view block) { hash = hash_bytes(block, hash); });
  return hash;
}

std::uint64_t hash_packets(const Path& path) {
  try {
    return audio::identify_audio(path).content_hash;
  } catch (const Error& error) {
    throw UnsafeEditError("{}", error.what());
  }
}

/// Other formats can start with bytes that resemble an MP3 frame, and a leading tag would corrupt them.
void check_is_mpeg(const Path& path) {
  const std::string container = audio::probe_stream(path).container;
  if (container != "mp3" && container != "aac")
    throw UnsafeEditError("has the format '{}', whose tags cannot be written", container);
}

bool is_genre_key(std::string_view key) {
  const std::string name = normalize_name(key);
  return name == "genre" || name == "com.apple.quicktime.genre";
}

/// Many readers show only one of a file's tags, so adding or filling a tag can hide another.
void check_fields_visible(std::string_view library, const audio::Metadata& before,
                          const audio::Metadata& after) {
  for (const auto& [key, value] : before) {
    if (!is_genre_key(key) && !value.empty() && !after.contains({key, value}))
      throw UnsafeEditError("writing a genre would hide its field '{}' from {}", escape_unprintable(key),
                            library);
  }
}

}  // namespace

Layout parse_layout(const OpenFile& file) {
  switch (const FileFormat format = detect_format(file)) {
    case FileFormat::mpeg:
      return parse_mpeg_layout(file);
    case FileFormat::flac:
      return parse_flac_layout(file);
    case FileFormat::mp4:
      return parse_mp4_layout(file);
    case FileFormat::wav:
    case FileFormat::aiff:
      return parse_chunk_layout(file, format);
    case FileFormat::vorbis:
    case FileFormat::opus:
    case FileFormat::speex:
    case FileFormat::ogg_flac:
      return parse_ogg_layout(file, format);
    case FileFormat::midi:
      throw UnsafeEditError("is MIDI, which has no genre tag");
    default:
      throw UnsafeEditError("is not MP3, FLAC, M4A, Ogg, Opus, AIFF or plain WAV");
  }
}

GenreFile::GenreFile(const Path& path)
    : identity_(get_file_identity(path)),
      version_(storage::get_file_version(identity_.path)),
      file_(identity_.path),
      layout_(parse_layout(file_)),
      genres_(read_tags(identity_.path).genres) {}

std::uint64_t GenreFile::hash_without_genre() const {
  if (!non_genre_hash_) non_genre_hash_ = compute_non_genre_hash(file_, layout_);
  return *non_genre_hash_;
}

bool GenreFile::has_genres(const Genres& genres) const {
  return has_only_id3v1() ? are_same_genres(genres_, genres) : genres_ == genres;
}

bool GenreFile::has_hidden_genre() const {
  if (layout_.has_secondary_genre) return true;
  if (!genres_.empty()) return false;
  const auto is_genre = [](const auto& field) {
    return is_genre_key(field.first) && is_genre_text(field.second);
  };
  return std::ranges::any_of(fields(),
                             [](const auto& field) { return contains_genre(field.first, field.second); }) ||
         std::ranges::any_of(audio::read_metadata(file_.path()), is_genre);
}

void GenreFile::check_writable(bool is_journaled) const {
  using namespace std::chrono;
  constexpr seconds min_idle_time(60);
  const struct stat status = read_file_status(file_.descriptor());
  if (status.st_nlink > 1)
    throw UnsafeEditError("has {} hard links, which replacing the file would break", status.st_nlink);
  if ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 || access(file_.path().c_str(), W_OK) != 0)
    throw UnsafeEditError("is read-only");
  if (access(file_.path().parent_path().c_str(), W_OK) != 0)
    throw UnsafeEditError("is in a read-only directory");
  check_not_downloading(file_.path());
  // Without a lease, a recent modification is the only evidence of a writer on another host or account.
  const auto idle_time = abs(system_clock::now().time_since_epoch() - nanoseconds(identity_.mtime_ns));
  if (!WriterGuard(file_).has_lease() && !is_journaled && idle_time < min_idle_time) {
    throw UnsafeEditError("was modified in the last {} s and may still be open for writing; try again later",
                          min_idle_time.count());
  }
}

void GenreFile::check_contents(storage::Cache* cache) const {
  const std::string reason = storage::get_or_compute("taggable 1", file_.path(), cache, [&]() -> std::string {
    // The file is opened again, so that the result describes the version under which it is cached.
    const OpenFile file(file_.path());
    try {
      const Layout layout = parse_layout(file);
      check_audio_complete(file, layout);
      layout.validate();
      return "";
    } catch (const UnsafeEditError& error) {
      return error.what();
    }
  });
  if (!reason.empty()) throw UnsafeEditError("{}", reason);
}

Fields GenreFile::make_fields(const Genres& genres, const Fields& overrides) const {
  Fields result;
  for (const auto& [tag_format, field] : fields())
    result[tag_format] =
        overrides.contains(tag_format) ? overrides.at(tag_format) : render_field(tag_format, genres);
  if (!genres.empty() && overrides.empty() && result == Fields{{TagFormat::id3v1, ""}})
    throw UnsafeEditError("has only an ID3v1 tag, whose fixed list of genres lacks '{}'", join(genres, "; "));
  return result;
}

void GenreFile::verify_copy(const OpenFile& copy, const Genres& genres, EditKind kind) const {
  if (compute_non_genre_hash(copy, parse_layout(copy)) != hash_without_genre() ||
      hash_packets(copy.path()) != hash_packets(file_.path()))
    throw UnsafeEditError("has a layout in which writing a genre would change other data");
  if (const Genres actual = read_tags(copy.path()).genres; !are_same_genres(actual, genres))
    throw UnsafeEditError("would show the genre '{}', expected '{}'", join(actual, "; "), join(genres, "; "));
  if (kind == EditKind::restore) return;
  if (detect_format(file_) == FileFormat::mpeg) check_is_mpeg(file_.path());
  check_fields_visible("FFmpeg", audio::read_metadata(file_.path()), audio::read_metadata(copy.path()));
  check_fields_visible("TagLib", read_properties(file_.path()), read_properties(copy.path()));
}

void GenreFile::rewrite(const Fields& fields, const Genres& genres, EditKind kind,
                        const std::function<void(const FileIdentity&)>& before_commit) const {
  const WriterGuard guard(file_);
  TemporaryFile copy(file_, layout_.make_splices(fields));
  verify_copy(OpenFile(copy.temporary_path()), genres, kind);
  FileIdentity copy_identity = get_file_identity(copy.temporary_path());
  copy_identity.path = file_.path();
  before_commit(copy_identity);
  copy.commit([&](const Path& old_file) {
    guard.check_no_writer();
    // Exchanging the files changes the ctime, which is part of the version.
    const FileIdentity current = get_file_identity(old_file);
    check_unmodified(current.file_id == identity_.file_id && current.mtime_ns == identity_.mtime_ns &&
                     (old_file != file_.path() || storage::get_file_version(old_file) == version_));
  });
}

}  // namespace genrekit::tags
