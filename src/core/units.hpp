#pragma once

#include <compare>
#include <cstdint>

namespace genrekit {

/// A number that can be added to and compared with values of the same unit only.
template <class Unit, class Number>
struct Quantity {
  Number value{};

  constexpr Quantity() = default;
  constexpr explicit Quantity(Number number) : value(number) {}

  constexpr auto operator<=>(const Quantity&) const = default;
  constexpr Quantity operator+(Quantity other) const { return Quantity(value + other.value); }
  constexpr Quantity operator-(Quantity other) const { return Quantity(value - other.value); }
  constexpr Quantity operator*(Number factor) const { return Quantity(value * factor); }
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
};

using Ticks = Quantity<struct TicksUnit, std::int64_t>;
using Beats = Quantity<struct BeatsUnit, double>;  ///< Quarter notes.
using Seconds = Quantity<struct SecondsUnit, double>;
using Hertz = Quantity<struct HertzUnit, double>;

}  // namespace genrekit
