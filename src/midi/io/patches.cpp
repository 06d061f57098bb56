#include "midi/io/patches.hpp"

#include <array>
#include <optional>

#include "midi/order.hpp"

namespace genrekit::midi {

using namespace std::string_view_literals;

void PatchResolver::add_system_exclusive(MessageOrigin origin, std::string_view message) {
  constexpr char roland = 0x41;
  constexpr char yamaha = 0x43;
  if (message.size() < 7) return;
  const std::string_view body = message.substr(2);  // Skips the manufacturer and device IDs.
  const auto byte = [&](std::size_t index) { return static_cast<std::uint8_t>(body[index]); };

  if (message[0] == roland && body.starts_with("\x42\x12\x40"sv) && body.size() > 5) {
    declares_gs_ = true;
    if (byte(3) >> 4U != 1 || byte(4) != 0x15) return;
    const unsigned block = byte(3) & 0x0FU;  // GS numbers its parts 10, 1 to 9, 11 to 16.
    origin.channel += block == 0 ? drum_channel : block - (block <= drum_channel ? 1 : 0);
    changes_.push_back({origin, ChangeType::part_mode, byte(5)});
  } else if (message[0] == yamaha && byte(0) == 0x4C) {
    declares_xg_ = true;
    if (byte(1) != 0x08 || byte(2) >= channels_per_port || byte(3) != 0x07) return;
    origin.channel += byte(2);
    changes_.push_back({origin, ChangeType::part_mode, byte(4)});
  }
}

bool PatchResolver::is_drum_bank(std::uint8_t bank, std::size_t channel) const {
  constexpr std::uint8_t first_xg_drum_bank = 126;
  if (channel % channels_per_port == drum_channel) return bank != gm2_melodic_bank;
  // On a GS module the top banks hold the melodic sounds of the MT-32 and CM-64.
  return bank == gm2_drum_bank || (bank >= first_xg_drum_bank && (declares_xg_ || !declares_gs_));
}

void PatchResolver::apply(std::span<Note> notes, std::size_t track_count) {
  struct Program {
    Ticks since{-1};
    std::uint8_t number = 0;
  };
  struct Channel {
    Program program;
    bool drum_bank = false;
    std::optional<bool> drum_part;
  };
  std::array<Channel, channel_count> channels{};
  for (std::size_t channel = 0; channel < channel_count; ++channel)
    channels[channel].drum_bank = is_drum_bank(0, channel);
  std::vector<std::array<Program, channels_per_port>> programs_by_track(track_count);

  sort_by_start(changes_);
  auto change = changes_.begin();
  for (Note& note : notes) {
    for (; change != changes_.end() && change->start <= note.start; ++change) {
      Channel& channel = channels[change->channel];
      if (change->type == ChangeType::program) {
        channel.program = {change->start, change->value};
        programs_by_track[change->track][change->channel % channels_per_port] = channel.program;
      } else if (change->type == ChangeType::bank) {
        channel.drum_bank = is_drum_bank(change->value, change->channel);
      } else {
        channel.drum_part = change->value != 0;
      }
    }
    const Channel& channel = channels[note.channel];
    const Program& track_program = programs_by_track[note.track][note.channel % channels_per_port];
    note.program =
        track_program.since == channel.program.since ? track_program.number : channel.program.number;
    note.drum = channel.drum_part.value_or(channel.drum_bank);
  }
}

}  // namespace genrekit::midi
