#include "midi/general_midi.hpp"

#include <algorithm>

namespace genrekit::midi {

// clang-format off
const std::array<std::string_view, 128> program_names{
    "grand_piano",          "bright_piano",         "electric_grand",       "honky_tonk_piano",
    "tine_piano",           "fm_piano",             "harpsichord",          "clavinet",
    "celesta",              "glockenspiel",         "music_box",            "vibraphone",
    "marimba",              "xylophone",            "tubular_bells",        "dulcimer",
    "drawbar_organ",        "percussive_organ",     "rock_organ",           "church_organ",
    "reed_organ",           "accordion",            "harmonica",            "bandoneon",
    "nylon_guitar",         "steel_guitar",         "jazz_guitar",          "clean_guitar",
    "muted_guitar",         "overdriven_guitar",    "distortion_guitar",    "guitar_harmonics",
    "acoustic_bass",        "fingered_bass",        "picked_bass",          "fretless_bass",
    "slap_bass_1",          "slap_bass_2",          "synth_bass_1",         "synth_bass_2",
    "violin",               "viola",                "cello",                "contrabass",
    "tremolo_strings",      "pizzicato_strings",    "harp",                 "timpani",
    "strings",              "slow_strings",         "synth_strings_1",      "synth_strings_2",
    "choir_aahs",           "voice_oohs",           "synth_voice",          "orchestra_hit",
    "trumpet",              "trombone",             "tuba",                 "muted_trumpet",
    "french_horn",          "brass_section",        "synth_brass_1",        "synth_brass_2",
    "soprano_sax",          "alto_sax",             "tenor_sax",            "baritone_sax",
    "oboe",                 "english_horn",         "bassoon",              "clarinet",
    "piccolo",              "flute",                "recorder",             "pan_flute",
    "blown_bottle",         "shakuhachi",           "whistle",              "ocarina",
    "square_lead",          "sawtooth_lead",        "calliope_lead",        "chiff_lead",
    "charang_lead",         "voice_lead",           "fifths_lead",          "bass_and_lead",
    "new_age_pad",          "warm_pad",             "polysynth_pad",        "choir_pad",
    "bowed_pad",            "metallic_pad",         "halo_pad",             "sweep_pad",
    "rain",                 "soundtrack",           "crystal",              "atmosphere",
    "brightness",           "goblins",              "echoes",               "sci_fi",
    "sitar",                "banjo",                "shamisen",             "koto",
    "kalimba",              "bagpipe",              "fiddle",               "shanai",
    "tinkle_bell",          "agogo",                "steel_drums",          "woodblock",
    "taiko",                "melodic_tom",          "synth_drum",           "reverse_cymbal",
    "fret_noise",           "breath_noise",         "seashore",             "bird_tweet",
    "telephone",            "helicopter",           "applause",             "gunshot",
};

const std::array<std::string_view, 47> drum_key_names{
    "acoustic_bass_drum",   "bass_drum",            "side_stick",           "acoustic_snare",
    "hand_clap",            "electric_snare",       "low_floor_tom",        "closed_hi_hat",
    "high_floor_tom",       "pedal_hi_hat",         "low_tom",              "open_hi_hat",
    "low_mid_tom",          "high_mid_tom",         "crash_1",              "high_tom",
    "ride_1",               "china_cymbal",         "ride_bell",            "tambourine",
    "splash_cymbal",        "cowbell",              "crash_2",              "vibraslap",
    "ride_2",               "high_bongo",           "low_bongo",            "muted_high_conga",
    "open_high_conga",      "low_conga",            "high_timbale",         "low_timbale",
    "high_agogo",           "low_agogo",            "cabasa",               "maracas",
    "short_whistle",        "long_whistle",         "short_guiro",          "long_guiro",
    "claves",               "high_wood_block",      "low_wood_block",       "muted_cuica",
    "open_cuica",           "muted_triangle",       "open_triangle",
};
// clang-format on

const std::array<std::string_view, 23> family_names{
    "piano",         "electric_piano",  "plucked_keys", "mallets",          "organ",
    "free_reed",     "acoustic_guitar", "clean_guitar", "distorted_guitar", "acoustic_bass",
    "electric_bass", "synth_bass",      "solo_strings", "string_section",   "voices",
    "brass",         "saxophone",       "woodwind",     "synth_lead",       "synth_pad",
    "folk",          "percussive",      "sound_effect"};

const std::array<std::string_view, 14> drum_names{
    "kick", "snare", "side_stick", "clap",      "closed_hat", "pedal_hat", "open_hat",
    "ride", "crash", "tom",        "hand_drum", "shaker",     "block",     "other"};

InstrumentFamily get_instrument_family(std::uint8_t program) {
  struct ProgramRange {
    std::uint8_t first_program;
    InstrumentFamily family;
  };
  using enum InstrumentFamily;
  static constexpr auto ranges = std::to_array<ProgramRange>({{0, piano},
                                                              {4, electric_piano},
                                                              {6, plucked_keys},
                                                              {8, mallets},
                                                              {16, organ},
                                                              {20, free_reed},
                                                              {24, acoustic_guitar},
                                                              {26, clean_guitar},
                                                              {29, distorted_guitar},
                                                              {32, acoustic_bass},
                                                              {33, electric_bass},
                                                              {38, synth_bass},
                                                              {40, solo_strings},
                                                              {44, string_section},
                                                              {47, percussive},
                                                              {48, string_section},
                                                              {52, voices},
                                                              {55, percussive},
                                                              {56, brass},
                                                              {64, saxophone},
                                                              {68, woodwind},
                                                              {80, synth_lead},
                                                              {88, synth_pad},
                                                              {104, folk},
                                                              {112, percussive},
                                                              {120, sound_effect}});
  return std::prev(std::ranges::upper_bound(ranges, program, {}, &ProgramRange::first_program))->family;
}

DrumType get_drum_type(std::uint8_t key) {
  static constexpr auto drums = [] {
    std::array<DrumType, 128> table{};
    table.fill(DrumType::other);
    const auto assign_keys = [&](DrumType drum, std::initializer_list<int> keys) {
      for (const int drum_key : keys) table[drum_key] = drum;
    };
    // Electronic kits send 22 and 26 for the edge of the hi-hat.
    assign_keys(DrumType::kick, {35, 36});
    assign_keys(DrumType::snare, {38, 40});
    assign_keys(DrumType::side_stick, {37});
    assign_keys(DrumType::clap, {39});
    assign_keys(DrumType::closed_hat, {22, 42});
    assign_keys(DrumType::pedal_hat, {44});
    assign_keys(DrumType::open_hat, {26, 46});
    assign_keys(DrumType::ride, {51, 53, 59});
    assign_keys(DrumType::crash, {49, 52, 55, 57});
    assign_keys(DrumType::tom, {41, 43, 45, 47, 48, 50});
    assign_keys(DrumType::hand_drum, {60, 61, 62, 63, 64, 65, 66, 78, 79, 86, 87});
    assign_keys(DrumType::shaker, {54, 69, 70, 73, 74, 82});
    assign_keys(DrumType::block, {56, 67, 68, 75, 76, 77, 80, 81, 85});
    return table;
  }();
  return drums[key];
}

}  // namespace genrekit::midi
