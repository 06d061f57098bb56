#include "features/input.hpp"

#include "audio/io/pcm_reader.hpp"
#include "audio/io/probe.hpp"
#include "core/error.hpp"
#include "midi/io/reader.hpp"
#include "midi/score.hpp"

namespace genrekit::features {

std::string_view name(Modality kind) { return kind == Modality::audio ? "audio" : "MIDI"; }

MusicReader::MusicReader(Input input) : input_(std::move(input)) {
  if (input_.pcm() != nullptr) return;
  constexpr std::size_t header_size = 512;
  const std::string* bytes = input_.bytes();
  const std::string header =
      bytes != nullptr ? bytes->substr(0, header_size) : read_file_prefix(input_.name(), header_size);
  if (header.empty()) throw Error("is empty");
  if (!midi::has_midi_signature(header)) return;
  score_ = std::make_shared<const midi::Score>(bytes != nullptr ? midi::parse_midi(*bytes)
                                                                : midi::read_midi(input_.name()));
  notes_ = score_->repairs;
}

MusicReader::MusicReader(midi::Score score) : score_(std::make_shared<const midi::Score>(std::move(score))) {}

SongIdentity MusicReader::compute_identity() const {
  if (score_)
    return {Modality::midi, midi::compute_content_hash(*score_), midi::compute_canonical_hash(*score_), {}};
  auto [hash, artist] = input_.pcm() != nullptr ? audio::AudioIdentity{audio::hash_pcm(*input_.pcm()), {}}
                                                : audio::identify_audio(input_);
  return {
      .modality = Modality::audio, .content_hash = hash, .canonical_hash = hash, .artist = std::move(artist)};
}

}  // namespace genrekit::features
