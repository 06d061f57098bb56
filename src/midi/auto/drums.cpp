#include <algorithm>

#include "midi/auto/families.hpp"
#include "midi/auto/onset_features.hpp"

namespace genrekit::midi {
namespace {

/// Drums grouped by their function in a groove.
enum Voice : std::uint8_t { kick, snare, cymbal, percussion, accent, voice_count };

/// Accents (crashes, toms and the pedal hi-hat) have no regular pattern, so they have no columns.
constexpr std::array<std::string_view, accent> voice_names{"kick", "snare", "cymbal", "percussion"};

Voice get_drum_voice(DrumType drum) {
  using enum DrumType;
  if (drum == kick) return Voice::kick;
  if (is_backbeat(drum)) return Voice::snare;
  if (drum == closed_hat || drum == open_hat || drum == ride) return cymbal;
  return drum == crash || drum == tom || drum == pedal_hat ? accent : percussion;
}

struct VoiceStatistics {
  std::vector<OnsetMask> patterns;
  Counts<slot_count> weight{};  ///< Summed velocity.
  Counts<12> twelfths{};
  RunningMoments velocity;
};

struct KitStatistics {
  Counts<128> key_hits{};
  Counts<drum_names.size()> hits{};

  Counts<4> open_hats{};  ///< By sixteenth of the beat.
  Counts<4> pedal_hats{};
  Counts<4> toms{};
  Counts<128> snare_velocities{};
  std::array<VoiceStatistics, voice_count> voices;
};

KitStatistics accumulate_kit_statistics(const AnalyzedScore& analyzed) {
  KitStatistics kit;
  for (VoiceStatistics& voice : kit.voices) voice.patterns.resize(analyzed.bars.size());

  for (const std::size_t index : analyzed.drum_notes) {
    const Note& note = analyzed.notes[index];
    const NotePosition& position = analyzed.positions[index];
    const DrumType drum = get_drum_type(note.pitch);

    ++kit.key_hits[note.pitch];
    ++kit.hits[static_cast<std::size_t>(drum)];

    kit.open_hats[position.slot % 4] += static_cast<float>(drum == DrumType::open_hat);
    kit.pedal_hats[position.slot % 4] += static_cast<float>(drum == DrumType::pedal_hat);
    kit.toms[position.slot % 4] += static_cast<float>(drum == DrumType::tom);
    kit.snare_velocities[note.velocity] += static_cast<float>(drum == DrumType::snare);
    VoiceStatistics& voice = kit.voices[get_drum_voice(drum)];
    voice.patterns[position.bar] |= 1U << position.slot;
    voice.weight[position.slot] += note.velocity;
    ++voice.twelfths[position.get_twelfth()];
    voice.velocity.add(note.velocity);
  }
  return kit;
}

/// In `notation`, x is a hit, a dot is a rest and ? matches either.
struct GrooveTemplate {
  std::string_view name;
  Voice voice;
  std::string_view notation;
};

constexpr auto groove_templates = std::to_array<GrooveTemplate>({
    {"four_on_the_floor", kick, "x.?.x.?.x.?.x.??"},
    {"kick_on_one_and_three", kick, "x.......x......."},
    {"kick_pushes_three", kick, "x.....x.x.....?."},
    {"kick_skips_three", kick, "x???.???.?x?.???"},
    {"kick_tresillo", kick, "x..x?.x?????????"},
    {"kick_samba", kick, "x..xx..xx..xx..x"},
    {"kick_on_two_and_four", kick, "....x..?....x..?"},
    {"kick_on_three", kick, "........x.....??"},
    {"backbeat", snare, "....x.......x..."},
    {"decorated_backbeat", snare, ".???x??x.???x???"},
    {"half_time", snare, ".?...???x???.???"},
    {"double_time", snare, ".?x?.?x?.?x?.?x?"},
    {"cymbal_quarters", cymbal, "x...x...x...x..."},
    {"cymbal_eighths", cymbal, "x.x.x.x.x.x.x.x."},
    {"cymbal_sixteenths", cymbal, "..?.?.?.?.?.?.?."},
    {"cymbal_off_beats", cymbal, ".?x?.?x?.?x?.?x?"},
    {"cymbal_swing", cymbal, "x..?x..xx..?x..x"},
});

void extract_groove_features(const KitStatistics& kit, double bars, FeatureWriter& writer) {
  for (const GrooveTemplate& groove : groove_templates) {
    const OnsetMask hits = parse_onset_mask(groove.notation, 'x');
    const OnsetMask fixed = hits | parse_onset_mask(groove.notation, '.');
    const auto matches = [&](OnsetMask mask) { return (mask & fixed) == hits; };
    writer.add_fraction(
        groove.name, static_cast<double>(std::ranges::count_if(kit.voices[groove.voice].patterns, matches)),
        bars);
  }
}

void extract_voice_features(const VoiceStatistics& voice, double seconds, FeatureWriter& writer) {
  const double hits = voice.velocity.count();
  const Counts<12>& twelfths = voice.twelfths;

  writer.add_rate("per_second", hits, seconds);
  writer.add_fraction("on_beat", twelfths[11] + twelfths[0] + twelfths[1], hits);
  writer.add_fraction("off_beat", twelfths[6], hits);
  writer.add_fraction("sixteenths", twelfths[3] + twelfths[9], hits);
  writer.add_fraction("triplets", twelfths[4] + twelfths[8], hits);
  writer.add_fraction("swung_sixteenths", twelfths[10], hits);
  writer.add("velocity", voice.velocity.get_smoothed_mean(85));
  writer.add("velocity_spread", std::sqrt(voice.velocity.deviation()));
  extract_repetition_features(voice.patterns, "", writer);
}

void extract_kit_program_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  constexpr std::array<std::string_view, 7> kits{"standard", "room",  "power",    "electronic",
                                                 "jazz",     "brush", "orchestra"};
  Counts<kits.size()> notes{};
  for (const Part& part : analyzed.parts) {
    const std::size_t kit = part.program / 8;
    if (part.drum) notes[kit < kits.size() ? kit : 0] += static_cast<float>(part.note_count);
  }
  writer.add_fractions("kit", kits, notes);
}

}  // namespace

void extract_drum_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  const KitStatistics kit = accumulate_kit_statistics(analyzed);

  const double bars = count_active_bars(compute_bar_masks(analyzed, analyzed.drums));
  const double hits = sum_counts(kit.hits);
  const double seconds = analyzed.active_duration.value * bars / analyzed.bar_count();

  writer.set_family("drum_key");
  writer.add_fractions("", drum_key_names,
                       std::span(kit.key_hits).subspan(first_drum_key, drum_key_names.size()), hits);
  for (std::size_t voice = 0; voice < voice_names.size(); ++voice) {
    writer.set_family(voice_names[voice]);
    const VoiceStatistics& statistics = kit.voices[voice];
    extract_voice_features(statistics, seconds, writer);
    // Weighted by velocity, so that ghost notes do not blur the pattern.
    if (voice != percussion)
      writer.add_fractions("at", slot_labels, statistics.weight, bars * statistics.velocity.mean());
  }
  writer.set_family("drums");
  extract_kit_program_features(analyzed, writer);
  extract_groove_features(kit, bars, writer);
  extract_note_value_features(analyzed.drums, writer);
  writer.add_fractions("share", drum_names, kit.hits);

  writer.add("presence", bars / analyzed.bar_count());
  writer.add_rate("hits_per_bar", hits, bars);
  writer.add_rate("hits_per_onset", hits, static_cast<double>(analyzed.drums.size()));
  writer.add("variety", compute_entropy(kit.key_hits));
  writer.add_fraction("open_hat_on_beat", kit.open_hats[0], bars);
  writer.add_fraction("open_hat_off_beat", kit.open_hats[2], bars);
  writer.add_fraction("pedal_hat_on_beat", kit.pedal_hats[0], bars);
  writer.add_fraction("pedal_hat_off_beat", kit.pedal_hats[2], bars);
  writer.add_fraction("toms_off_beat", sum_counts(kit.toms) - kit.toms[0], bars);
  constexpr std::size_t ghost_velocity = 50;
  writer.add_fraction("ghost_notes", sum_counts(std::span(kit.snare_velocities).first(ghost_velocity)),
                      sum_counts(kit.snare_velocities));
  writer.add("kick_with_bass", compute_jaccard_similarity(kit.voices[kick].patterns,
                                                          compute_bar_masks(analyzed, analyzed.bass)));
  writer.add("kick_with_snare",
             compute_jaccard_similarity(kit.voices[kick].patterns, kit.voices[snare].patterns));
  writer.add("kick_with_cymbal",
             compute_jaccard_similarity(kit.voices[kick].patterns, kit.voices[cymbal].patterns));
  writer.add("snare_with_cymbal",
             compute_jaccard_similarity(kit.voices[snare].patterns, kit.voices[cymbal].patterns));
  writer.add("snare_with_chords", compute_jaccard_similarity(kit.voices[snare].patterns,
                                                             compute_bar_masks(analyzed, analyzed.chords)));
}

}  // namespace genrekit::midi
