#include "audio/chords/chord.hpp"

#include <format>

namespace genrekit::audio {
namespace {

/// Returns the position on the line of fifths (C is 0, F is -1) in the range [flattest, flattest + 11].
int to_fifths_position(std::size_t pitch_class, int flattest) {
  return flattest + (static_cast<int>(pitch_class) * 7 + 24 - flattest) % 12;
}

/// Double accidentals, Fb, Cb, E# and B# are replaced by their common enharmonic equivalents.
std::string format_note_name(int fifths) {
  if (fifths < -6) fifths += 12;
  if (fifths > 10) fifths -= 12;
  return "FCGDAEB"[(fifths + 8) % 7] + std::string(fifths < -1 ? "b" : fifths > 5 ? "#" : "");
}

/// Roots of major chords range from the key signature's flat second to its sharp fourth. Minor and diminished
/// chords have flatter upper tones, so their roots are biased toward sharps.
int spell_root(const Chord& chord, Key key) {
  const std::size_t relative_major = (key.tonic + (key.mode == Mode::minor ? 3 : 0)) % 12;
  const int signature = to_fifths_position(relative_major, key.mode == Mode::major ? -5 : -6);
  const Quality triad = chord.get_definition().triad;
  return to_fifths_position(chord.root, signature - (triad == Quality::dim   ? 1
                                                     : triad == Quality::min ? 3
                                                                             : 5));
}

}  // namespace

std::string format_key(Key key) {
  return format_note_name(spell_root({key.tonic}, key)) + (key.mode == Mode::major ? " major" : " minor");
}

std::string format_harte_label(const std::optional<Chord>& chord, Key key) {
  if (!chord) return "N";
  const std::string text =
      std::format("{}:{}", format_note_name(spell_root(*chord, key)), chord->get_definition().harte);
  return chord->bass == 0 ? text : std::format("{}/{}", text, degree_names[chord->bass]);
}

std::string format_chord_symbol(const std::optional<Chord>& chord, Key key) {
  if (!chord) return "N.C.";
  const int root = spell_root(*chord, key);
  const std::string text = format_note_name(root) + std::string(chord->get_definition().symbol);
  return chord->bass == 0 ? text : text + '/' + format_note_name(root + to_fifths_position(chord->bass, -5));
}

}  // namespace genrekit::audio
