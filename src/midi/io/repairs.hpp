#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace genrekit::midi {

enum class RepairType : std::uint8_t {
  header_length,
  format,
  resolution,
  track_count,
  track_length,
  extraneous_bytes,
  missing_end,
  early_end,
  truncated_event,
  overlong_quantity,
  missing_status,
  realtime_message,
  data_byte,
  tempo,
  meter,
  unreleased_note,
};

/// Counts the repairs made to one file.
class Repairs {
 public:
  void add(RepairType type) { ++counts_[static_cast<std::size_t>(type)]; }

  /// Returns one message per repair type that occurred.
  [[nodiscard]] std::vector<std::string> format_messages() const;

 private:
  std::array<std::size_t, static_cast<std::size_t>(RepairType::unreleased_note) + 1> counts_{};
};

}  // namespace genrekit::midi
