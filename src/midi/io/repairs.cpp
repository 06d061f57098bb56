#include "midi/io/repairs.hpp"

#include <format>

namespace genrekit::midi {
namespace {

/// Indexed by RepairType. `compute_content_hash` covers these texts, so they must not change.
constexpr std::array repair_messages{
    "corrected the length of the header",
    "read an unknown format as format 1",
    "replaced a resolution of 0 by 480 ticks a quarter",
    "corrected the number of tracks in the header",
    "corrected the length of a track",
    "skipped bytes outside any track",
    "closed a track that had no end-of-track",
    "read on past an early end-of-track",
    "dropped a truncated event",
    "ended an overlong number after four bytes",
    "skipped data that had no status byte",
    "skipped a system message that does not belong in a file",
    "lowered a data byte to 127",
    "ignored an impossible tempo",
    "ignored an impossible time signature",
    "ended a note that was never released after one beat",
};

}  // namespace

std::vector<std::string> Repairs::format_messages() const {
  static_assert(repair_messages.size() == std::tuple_size_v<decltype(counts_)>);
  std::vector<std::string> messages;
  for (std::size_t type = 0; type < counts_.size(); ++type) {
    if (counts_[type] == 0) continue;
    messages.emplace_back(repair_messages[type]);
    if (counts_[type] > 1) messages.back() += std::format(" ({} times)", counts_[type]);
  }
  return messages;
}

}  // namespace genrekit::midi
