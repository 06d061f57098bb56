#pragma once

// Detects duplicate and near-duplicate songs.

#include <functional>

#include "dataset/song.hpp"
#include "features/analysis.hpp"

namespace genrekit::dataset {

using Signature = std::vector<std::uint32_t>;

/// Increment the number whenever the audio or the MIDI signature changes.
inline constexpr std::string_view signature_key_prefix = "signature 1";

/// Returns, for each signature, the index of the first one of the same recording or sequence.
learn::Indices match_signatures(const std::vector<Signature>& signatures, features::Modality kind);

/// Sets `duplicate_group` of identified songs to the lowest content hash among their near duplicates.
void find_duplicates(std::vector<Song>& songs, features::Modality kind, const Context& context);

/// As above, with precomputed signatures.
void find_duplicates(std::vector<Song>& songs, features::Modality kind,
                     const std::function<Signature(const Song&)>& get_signature, const Context& context);

/// Returns the bytes that `compute` writes for an identified song, cached by content hash. `key_prefix` names
/// the computation and its version. Empty if the song cannot be read, which its analysis reports.
std::string get_or_compute_for_song(
    const Song& song, std::string_view key_prefix, const Context& context,
    const std::function<void(const features::MusicReader&, Writer&)>& compute);

}  // namespace genrekit::dataset
