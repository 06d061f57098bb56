#include "midi/rhythm/values.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace genrekit::midi {
namespace {

constexpr int breve = -1;
constexpr int thirty_second = 5;

}  // namespace

Beats RhythmValue::length() const {
  constexpr std::array<double, 3> whole_notes{4.0, 6.0, 8.0 / 3};
  return Beats(std::ldexp(whole_notes[static_cast<std::size_t>(form)], -halvings));
}

std::string RhythmValue::name() const {
  constexpr std::array<std::string_view, 3> forms{"", "dotted_", "triplet_"};
  constexpr std::array<std::string_view, 7> notes{"breve",  "whole",     "half",         "quarter",
                                                  "eighth", "sixteenth", "thirty_second"};
  return std::string(forms[static_cast<std::size_t>(form)]).append(notes[halvings - breve]);
}

const std::array<RhythmValue, rhythm_value_count>& get_rhythm_values() {
  static const auto values = [] {
    std::array<RhythmValue, rhythm_value_count> all{};
    std::size_t count = 0;
    for (int halvings = thirty_second; halvings >= breve; --halvings) {
      all[count++] = {halvings, RhythmValue::Form::triplet};
      if (halvings < thirty_second) all[count++] = {halvings + 1, RhythmValue::Form::dotted};
      all[count++] = {halvings, RhythmValue::Form::plain};
    }
    return all;
  }();
  return values;
}

std::size_t find_nearest_rhythm_value(Beats length) {
  static const auto bounds = [] {
    std::array<double, rhythm_value_count - 1> between{};
    for (std::size_t i = 0; i < between.size(); ++i)
      between[i] =
          std::sqrt(get_rhythm_values()[i].length().value * get_rhythm_values()[i + 1].length().value);
    return between;
  }();
  return std::ranges::count_if(bounds, [&](double bound) { return bound < length.value; });
}

}  // namespace genrekit::midi
