#pragma once

// Resolves the program and drum flag of each note. Any track may configure any channel, so this runs after
// all tracks are parsed.

#include <span>
#include <string_view>
#include <vector>

#include "midi/score.hpp"

namespace genrekit::midi {

constexpr std::uint8_t gm2_drum_bank = 120;
constexpr std::uint8_t gm2_melodic_bank = 121;

/// The time, track and channel of a message.
struct MessageOrigin {
  Ticks start;
  std::uint16_t track = 0;
  std::uint16_t channel = 0;  ///< For a system message, the first channel of its port.
};

class PatchResolver {
 public:
  void add_program(MessageOrigin origin, std::uint8_t program) {
    changes_.push_back({origin, ChangeType::program, program});
  }
  void add_bank(MessageOrigin origin, std::uint8_t bank) {
    changes_.push_back({origin, ChangeType::bank, bank});
  }

  /// `message` is the payload after the F0 byte and the length.
  void add_system_exclusive(MessageOrigin origin, std::string_view message);

  /// Sets `program` and `drum` of notes that are sorted by start.
  void apply(std::span<Note> notes, std::size_t track_count);

 private:
  enum class ChangeType : std::uint8_t { program, bank, part_mode };
  struct Change : MessageOrigin {
    ChangeType type{};
    std::uint8_t value = 0;
  };

  [[nodiscard]] bool is_drum_bank(std::uint8_t bank, std::size_t channel) const;

  std::vector<Change> changes_;
  bool declares_gs_ = false;
  bool declares_xg_ = false;
};

}  // namespace genrekit::midi
