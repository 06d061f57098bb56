#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/input.hpp"

namespace genrekit::midi {
struct Score;
}

namespace genrekit::features {

/// Models and the cache store these numbers.
enum class Modality : std::uint8_t { audio, midi };

/// Returns "audio" or "MIDI".
std::string_view name(Modality kind);

/// Identifies a song independently of its file name.
struct SongIdentity {
  Modality modality = Modality::audio;
  std::uint64_t content_hash = 0;    ///< A hash of the music without its tags.
  std::uint64_t canonical_hash = 0;  ///< Also equal for the same MIDI notes in another encoding.
  std::string artist;                ///< From the tags. It groups folds, and is never passed to a classifier.
};

/// What an extractor reads: audio in any form of `Input`, or a score. The modality of a file is detected
/// from its content, never from its name.
class MusicReader {
 public:
  /// Throws Error if `input` cannot be opened, or is MIDI and cannot be parsed.
  explicit MusicReader(Input input);
  explicit MusicReader(midi::Score score);

  [[nodiscard]] const Input& input() const { return input_; }
  [[nodiscard]] const Path& name() const { return input_.name(); }
  [[nodiscard]] Modality modality() const { return score_ ? Modality::midi : Modality::audio; }
  [[nodiscard]] const midi::Score& score() const { return *score_; }

  /// Reads all of an audio file, without decoding it.
  [[nodiscard]] SongIdentity compute_identity() const;

  /// Describes each defect of the input and its repair. Extractors append to it.
  std::vector<std::string>& warnings() { return notes_; }

 private:
  Input input_;
  std::shared_ptr<const midi::Score> score_;
  std::vector<std::string> notes_;
};

}  // namespace genrekit::features
