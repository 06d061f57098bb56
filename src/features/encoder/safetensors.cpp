#include "features/encoder/safetensors.hpp"

#include <cmath>
#include <format>
#include <nlohmann/json.hpp>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"

namespace genrekit::features {
namespace {

float decode_bfloat16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }

float decode_float16(std::uint16_t bits) {
  constexpr std::uint32_t infinity = 0x7C00;
  const std::uint32_t magnitude = bits & 0x7FFFU;
  if (magnitude >= infinity) return std::numeric_limits<float>::infinity();
  // The exponent biases differ by 112. Multiplying also converts subnormal numbers correctly.
  const float value = std::bit_cast<float>(magnitude << 13U) * 0x1p112F;
  return magnitude == bits ? value : -value;
}

}  // namespace

Safetensors::Safetensors(const Path& path) {
  constexpr std::size_t length_bytes = sizeof(std::uint64_t);
  constexpr std::size_t max_header_bytes = 100'000'000;
  const std::string start = read_file_prefix(path, length_bytes);
  const std::size_t length = start.size() == length_bytes ? Reader(start).read<std::uint64_t>() : SIZE_MAX;
  if (length > max_header_bytes)
    throw Error("is not a safetensors file: the header length exceeds {} bytes", max_header_bytes);
  stream_.open(path, std::ios::binary);
  const std::size_t data_offset = length_bytes + length;
  const std::size_t size = file_size(path);
  try {
    const auto header = nlohmann::json::parse(read_bytes(length_bytes, length));
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") continue;
      const auto [begin, end] = entry.at("data_offsets").get<std::array<std::size_t, 2>>();
      if (begin > end || end > size - data_offset)
        throw Error("is truncated: tensor '{}' has data_offsets [{}, {}]", name, begin, end);
      constexpr std::string_view prefix = "model.";
      entries_[name.substr(name.starts_with(prefix) ? prefix.size() : 0)] = {
          entry.at("dtype"), entry.at("shape"), data_offset + begin, data_offset + end};
    }
  } catch (const nlohmann::json::exception&) {
    throw Error("is not a safetensors file: the JSON header is invalid");
  }
}

std::string Safetensors::read_bytes(std::size_t offset, std::size_t count) {
  std::string bytes(count, '\0');
  if (!stream_.seekg(offset).read(bytes.data(), count))
    throw Error("is truncated: cannot read {} bytes at offset {}", count, offset);
  return bytes;
}

std::vector<float> Safetensors::read(const std::string& name, const std::vector<std::int64_t>& shape) {
  if (!entries_.contains(name)) throw Error("has no tensor '{}'", name);
  const Entry& entry = entries_[name];
  if (entry.shape != shape) {
    throw Error("tensor '{}' has shape {}, expected {}", name, entry.shape, shape);
  }
  const bool is_float32 = entry.type == "F32";
  if (!is_float32 && entry.type != "F16" && entry.type != "BF16") {
    throw Error("tensor '{}' has dtype {}, expected F32, F16 or BF16", name, entry.type);
  }
  std::size_t count = 1;
  for (const std::int64_t length : shape) count *= length;
  if (entry.end - entry.begin != count * (is_float32 ? 4 : 2))
    throw Error("tensor '{}' has {} bytes, which is not {} values of {}", name, entry.end - entry.begin,
                count, entry.type);

  const std::string bytes = read_bytes(entry.begin, entry.end - entry.begin);
  std::vector<float> values(count);
  if (is_float32) {
    std::memcpy(values.data(), bytes.data(), bytes.size());
  } else {
    const auto decode = entry.type == "F16" ? decode_float16 : decode_bfloat16;
    Reader reader(bytes);
    for (float& value : values) value = decode(reader.read<std::uint16_t>());
  }
  for (const float value : values) {
    if (!std::isfinite(value)) throw Error("tensor '{}' contains NaN or infinity", name);
  }
  return values;
}

std::uint64_t Safetensors::hash(std::string_view prefix) {
  std::uint64_t hash = 0;
  for (const auto& [name, entry] : entries_) {
    if (name.starts_with(prefix)) hash = hash_bytes(read_bytes(entry.begin, entry.end - entry.begin), hash);
  }
  return hash;
}

}  // namespace genrekit::features
