#pragma once

#include "support/synth.hpp"

namespace genrekit::test {

/// MIDI note numbers; none for a rest.
using Voicing = std::vector<int>;

/// Renders each chord as decaying notes with five harmonics, `tuning` semitones above A = 440 Hz.
Waveform synthesize_chords(const std::vector<Voicing>& chords, Seconds chord_duration, double tuning = 0,
                           Hertz rate = Hertz(11025));

/// Returns C, Am, F and G7 in root position, transposed by `semitones`.
std::vector<Voicing> make_turnaround(int semitones = 0);

}  // namespace genrekit::test
