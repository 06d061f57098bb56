#pragma once

// General MIDI program and percussion names, and their grouping into families.

#include <array>
#include <cstdint>
#include <format>
#include <string>
#include <string_view>

namespace genrekit::midi {

extern const std::array<std::string_view, 128> program_names;

constexpr std::size_t first_drum_key = 35;
extern const std::array<std::string_view, 47> drum_key_names;  ///< From `first_drum_key`.

enum class InstrumentFamily : std::uint8_t {
  piano,
  electric_piano,
  plucked_keys,
  mallets,
  organ,
  free_reed,
  acoustic_guitar,
  clean_guitar,
  distorted_guitar,
  acoustic_bass,
  electric_bass,
  synth_bass,
  solo_strings,
  string_section,
  voices,
  brass,
  saxophone,
  woodwind,
  synth_lead,
  synth_pad,
  folk,
  percussive,
  sound_effect,
};
extern const std::array<std::string_view, 23> family_names;
InstrumentFamily get_instrument_family(std::uint8_t program);

constexpr bool is_bass(InstrumentFamily family) {
  return family >= InstrumentFamily::acoustic_bass && family <= InstrumentFamily::synth_bass;
}

enum class DrumType : std::uint8_t {
  kick,
  snare,
  side_stick,
  clap,
  closed_hat,
  pedal_hat,
  open_hat,
  ride,
  crash,
  tom,
  hand_drum,
  shaker,
  block,
  other,
};
extern const std::array<std::string_view, 14> drum_names;
DrumType get_drum_type(std::uint8_t key);

/// Returns whether `drum` is a snare or a substitute for one: side stick or clap.
constexpr bool is_backbeat(DrumType drum) { return drum >= DrumType::snare && drum <= DrumType::clap; }

/// Returns the scientific pitch notation of a MIDI note number: "C4" for 60.
inline std::string format_pitch_name(int pitch) {
  constexpr std::array letters{"C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"};
  return std::format("{}{}", letters.at(pitch % 12), pitch / 12 - 1);
}

}  // namespace genrekit::midi
