#include "midi/patterns/key.hpp"

#include <bit>
#include <format>

#include "core/hash.hpp"

namespace genrekit::midi::patterns {
namespace {

constexpr std::uint64_t hashed_flag = std::uint64_t{1} << 63U;

/// Multiplying by an odd constant is invertible and distributes packed keys uniformly in hash tables.
constexpr std::uint64_t multiplier = 0x9E3779B97F4A7C15ULL;
constexpr std::uint64_t inverse_multiplier = 0xF1DE83E19937733DULL;
static_assert(multiplier * inverse_multiplier == 1);

// From the lowest bit, a packed key holds its sound type, the step to each note, and a terminating 1. A step
// is its time and then its pitch, as exponential Golomb codes of these orders, so small steps take few bits.
constexpr int time_order = 1;
constexpr int pitch_order = 3;

class GolombEncoder {
 public:
  explicit GolombEncoder(SoundType sound) : bits_(static_cast<std::uint64_t>(sound)) {}

  void add(std::uint32_t number, int order) {
    const std::uint64_t biased = number + (std::uint64_t{1} << order);
    const int width = std::bit_width(biased) - 1;
    const int zeros = width - order;
    const int start = used_ + zeros;
    used_ = start + 1 + width;
    if (fits()) bits_ |= (2 * (biased - std::bit_floor(biased)) + 1) << start;
  }

  [[nodiscard]] bool fits() const { return used_ < 63; }
  [[nodiscard]] std::uint64_t finish() const { return bits_ | std::uint64_t{1} << used_; }

 private:
  std::uint64_t bits_;
  int used_ = 1;
};

/// Decodes and removes the next number from `bits`, which is set to 0 if it is truncated.
std::int32_t decode_golomb(std::uint64_t& bits, int order) {
  const int zeros = std::countr_zero(bits);
  const int width = zeros + order;
  if (width > 22) return static_cast<std::int32_t>(bits = 0);
  bits >>= zeros + 1;
  const auto low = static_cast<std::int32_t>(bits & ((1U << width) - 1));
  bits >>= width;
  return (1 << width) + low - (1 << order);
}

/// Returns the origin of the first step: near the bass drum for drums, and (0|0) otherwise.
constexpr Point get_start_point(SoundType sound) { return Point::at(0, sound == SoundType::drums ? 38 : 0); }

}  // namespace

PatternKey make_pattern_key(std::span<const Point> pattern, const PointSet& set, Ticks resolution) {
  PatternKey key{set.sound(), {pattern.begin(), pattern.end()}};
  const Point shift = set.get_origin_shift(pattern);
  for (Point& note : key.notes) {
    note = Point::at(quantize_down((note + shift).time(), set.grid(), resolution), (note + shift).pitch());
  }
  return key;
}

std::string format_pattern_key(const PatternKey& key) {
  std::string text = key.sound == SoundType::drums ? "drums " : "";
  for (const Point note : key.notes) text += std::format("({}|{})", note.time(), note.pitch());
  return text;
}

std::uint64_t encode_token(const PatternKey& key) {
  GolombEncoder encoder(key.sound);
  Point previous = get_start_point(key.sound);
  for (const Point note : std::span(key.notes).subspan(key.sound == SoundType::drums ? 0 : 1)) {
    const std::int32_t interval = note.pitch() - previous.pitch();
    encoder.add(note.time() - previous.time(), time_order);
    encoder.add(interval < 0 ? -2 * interval - 1 : 2 * interval, pitch_order);
    previous = note;
  }
  if (encoder.fits()) return encoder.finish() * multiplier;
  return (hash_values<Point>(key.notes, static_cast<std::uint64_t>(key.sound)) | hashed_flag) * multiplier;
}

std::optional<PatternKey> decode_token(std::uint64_t token) {
  std::uint64_t bits = token * inverse_multiplier;
  if ((bits & hashed_flag) != 0) return {};
  PatternKey key{static_cast<SoundType>(bits & 1U), {}};
  Point note = get_start_point(key.sound);
  if (key.sound == SoundType::pitched) key.notes.push_back(note);
  for (bits >>= 1U; bits > 1;) {
    const std::int32_t time = decode_golomb(bits, time_order);
    const std::int32_t zigzag = decode_golomb(bits, pitch_order);
    if (time > Point::max_time - note.time() || zigzag >= Point::tick) return {};
    note = note + Point::at(time, zigzag % 2 == 0 ? zigzag / 2 : -(zigzag + 1) / 2);
    key.notes.push_back(note);
  }
  if (bits == 0) return {};
  return key;
}

}  // namespace genrekit::midi::patterns
