#include "dataset/duplicates.hpp"

#include <algorithm>
#include <map>

#include "audio/fingerprint.hpp"
#include "core/parallel.hpp"
#include "learn/matching.hpp"
#include "midi/fingerprint.hpp"

namespace genrekit::dataset {
namespace {

/// Scores that share half of their hashes almost certainly share one of the lowest few.
constexpr std::size_t indexed_hash_count = 24;

Signature get_song_signature(const Song& song, const Context& context) {
  const std::string bytes = get_or_compute_for_song(
      song, signature_key_prefix, context, [](const features::MusicReader& file, Writer& out) {
        out.write(file.modality() == features::Modality::midi ? midi::compute_fingerprint(file.score())
                                                              : audio::compute_fingerprint(file.input()));
      });
  return bytes.empty() ? Signature() : Reader(bytes).read<Signature>();
}

}  // namespace

std::string get_or_compute_for_song(
    const Song& song, std::string_view key_prefix, const Context& context,
    const std::function<void(const features::MusicReader&, Writer&)>& compute) {
  const storage::FileCache cache(song.input(), context.cache);
  try {
    return cache.get_or_compute(std::format("{} {:x}", key_prefix, song.content_hash.value()), [&] {
      if (cache.is_enabled() &&
          features::identify_input(song.path, context).content_hash != song.content_hash)
        throw Error("was modified after its content hash was computed");
      Writer value;
      compute(features::MusicReader(song.input()), value);
      return value.bytes();
    });
  } catch (const std::runtime_error&) {
    return {};
  }
}

learn::Indices match_signatures(const std::vector<Signature>& signatures, features::Modality kind) {
  std::vector<std::span<const std::uint32_t>> indexed(signatures.begin(), signatures.end());
  if (kind == features::Modality::midi) {
    for (auto& hashes : indexed) hashes = hashes.first(std::min(hashes.size(), indexed_hash_count));
  }
  return learn::match_items(indexed, [&](const learn::MatchCandidate& pair) {
    const Signature& a = signatures[pair.first];
    const Signature& b = signatures[pair.second];
    return kind == features::Modality::midi ? midi::is_same_sequence(a, b)
                                            : audio::is_same_recording(a, b, pair.shift);
  });
}

void find_duplicates(std::vector<Song>& songs, features::Modality kind, const Context& context) {
  find_duplicates(songs, kind, [&](const Song& song) { return get_song_signature(song, context); }, context);
}

void find_duplicates(std::vector<Song>& songs, features::Modality kind,
                     const std::function<Signature(const Song&)>& get_signature, const Context& context) {
  // Sorted by content hash, so that the result does not depend on the order of `songs`.
  std::map<std::uint64_t, std::vector<Song*>> songs_by_hash;
  for (Song& song : songs) {
    if (song.content_hash) songs_by_hash[*song.content_hash].push_back(&song);
  }
  std::vector<const Song*> distinct;
  distinct.reserve(songs_by_hash.size());
  for (const auto& [content, copies] : songs_by_hash) distinct.push_back(copies.front());

  std::vector<Signature> signatures(distinct.size());
  ProgressCounter progress(context, "Finding copies", distinct.size());
  parallel_for(distinct.size(), [&](std::size_t i) {
    signatures[i] = get_signature(*distinct[i]);
    progress.advance();
  });
  const learn::Indices representatives = match_signatures(signatures, kind);
  auto representative = representatives.begin();
  for (const auto& [content, copies] : songs_by_hash) {
    for (Song* song : copies) song->duplicate_group = distinct[*representative]->content_hash;
    ++representative;
  }
}

}  // namespace genrekit::dataset
