#include "server/library/song_table.hpp"

#include <algorithm>
#include <chrono>

#include "core/hash.hpp"
#include "server/library/errors.hpp"

namespace genrekit::server {

// The generation starts from the clock, so that an open page detects a server restart.
SongTable::SongTable()
    : generation_(std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1)) {}

void SongTable::set_songs(const std::vector<std::string>& names) {
  const std::scoped_lock lock(mutex_);
  std::vector<SharedSong> songs;
  std::unordered_map<SongId, std::size_t> index_by_id;
  std::size_t retained_count = 0;
  for (const std::string& name : names) {
    const SongId id = hash_bytes(name);
    index_by_id.emplace(id, songs.size());
    if (const auto existing = index_by_id_.find(id); existing != index_by_id_.end()) {
      songs.push_back(songs_[existing->second]);
      ++retained_count;
    } else {
      songs.push_back(
          std::make_shared<LibrarySong>(LibrarySong{.id = id, .name = name, .revision = ++revision_}));
    }
  }
  if (retained_count < songs_.size()) ++generation_;
  songs_ = std::move(songs);
  index_by_id_ = std::move(index_by_id);
}

std::size_t SongTable::find_index(SongId id) const {
  const auto found = index_by_id_.find(id);
  if (found == index_by_id_.end()) throw NotFoundError("the library has no song with id {:016x}", id);
  return found->second;
}

void SongTable::update(SongId id, const std::function<void(LibrarySong&)>& change) {
  const std::scoped_lock lock(mutex_);
  SharedSong& slot = songs_[find_index(id)];
  auto song = std::make_shared<LibrarySong>(*slot);
  change(*song);
  song->revision = ++revision_;
  slot = std::move(song);
}

SharedSong SongTable::find(SongId id) const {
  const std::scoped_lock lock(mutex_);
  return songs_[find_index(id)];
}

std::vector<SharedSong> SongTable::get_all() const {
  const std::scoped_lock lock(mutex_);
  return songs_;
}

std::size_t SongTable::size() const {
  const std::scoped_lock lock(mutex_);
  return songs_.size();
}

SongChanges SongTable::get_changes_since(std::size_t revision, std::size_t limit) const {
  const std::scoped_lock lock(mutex_);
  SongChanges changes{generation_, revision_};
  if (limit == 0) return changes;
  std::vector<std::pair<std::size_t, std::size_t>> newer;
  for (std::size_t i = 0; i < songs_.size(); ++i) {
    if (songs_[i]->revision > revision) newer.emplace_back(songs_[i]->revision, i);
  }
  std::ranges::sort(newer);
  changes.has_more = newer.size() > limit;
  if (changes.has_more) {
    newer.resize(limit);
    changes.revision = newer.back().first;
  }
  for (const auto& [song_revision, index] : newer) changes.songs.push_back(songs_[index]);
  return changes;
}

}  // namespace genrekit::server
