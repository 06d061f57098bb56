#include <algorithm>

#include "midi/auto/families.hpp"

namespace genrekit::midi {
namespace {

void extract_velocity_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  Counts<128> levels{};
  std::array<RunningMoments, 4> in_beat;
  RunningMoments all;
  RunningMoments change;
  double unchanged = 0;
  for (const Part& part : analyzed.parts) {
    const Onset* last = nullptr;
    for (const Onset& onset : part.onsets) {
      ++levels[onset.velocity];
      all.add(onset.velocity);
      if (last != nullptr) {
        const int step = onset.velocity - last->velocity;
        change.add(std::abs(step));
        in_beat[analyzed.get_position(onset).slot % 4].add(step);
        unchanged += step == 0 ? 1 : 0;
      }
      last = &onset;
    }
  }
  writer.set_family("dynamics");
  writer.add("velocity", all.get_smoothed_mean(90));
  writer.add("spread", all.deviation());
  writer.add("variety", compute_entropy(levels));
  writer.add("note_to_note", std::sqrt(change.mean()));
  writer.add("evenness", divide_or_zero(unchanged, change.count()));
  writer.add("beat_accent", std::asinh(in_beat[0].mean()));
  writer.add("off_beat_accent", std::asinh(in_beat[2].mean()));
}

/// Counts controller gestures instead of messages, because the message rate depends on the sequencer.
void extract_controller_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  struct Gesture {
    std::string_view name;
    Controller controller;
  };
  using enum Controller;
  constexpr auto gestures = std::to_array<Gesture>({{"bend", bend},
                                                    {"vibrato", modulation},
                                                    {"pedal", pedal},
                                                    {"swell", expression},
                                                    {"fade", volume},
                                                    {"pressure", pressure},
                                                    {"glide", portamento}});
  struct ChannelState {
    std::int32_t value = 0;
    bool is_initialized = false;
    bool moved = false;
    double next_beat = 0;
  };
  std::vector<std::array<ChannelState, channel_count>> states(gestures.size());
  Counts<gestures.size()> beats{};
  Counts<gestures.size()> channels{};
  double bends = 0;
  double bends_up = 0;
  for (const Control& control : analyzed.score.controls) {
    const auto type = static_cast<std::size_t>(
        std::ranges::find(gestures, control.controller, &Gesture::controller) - gestures.begin());
    ChannelState& channel = states[type][control.channel];
    const bool moves = channel.is_initialized && channel.value != control.value;
    channel.is_initialized = true;
    channel.value = control.value;
    const double time = analyzed.score.to_beats(control.start).value;
    if (!moves || time < channel.next_beat) continue;
    channel.next_beat = time + 1;
    ++beats[type];
    channels[type] += channel.moved ? 0 : 1;
    channel.moved = true;
    bends += control.controller == bend && control.value != 0 ? 1 : 0;
    bends_up += control.controller == bend && control.value > 0 ? 1 : 0;
  }
  writer.set_family("expression");
  for (std::size_t type = 0; type < gestures.size(); ++type) {
    writer.add_fraction(gestures[type].name, beats[type], analyzed.bar_count());
    writer.add(gestures[type].name, "parts", std::log1p(channels[type]));
  }
  writer.add("bend_upward", (bends_up + 1) / (bends + 2));
}

}  // namespace

void extract_dynamics_features(const AnalyzedScore& analyzed, FeatureWriter& writer) {
  extract_velocity_features(analyzed, writer);
  extract_controller_features(analyzed, writer);
}

}  // namespace genrekit::midi
