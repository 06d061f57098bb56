#include "midi/order.hpp"

#include <tuple>

namespace genrekit::midi {

void sort_notes(std::vector<Note>& notes) {
  sort_by_start(notes);
  const auto precedes = [](const Note& left, const Note& right) {
    const int left_key = left.channel << 8U | left.pitch;
    const int right_key = right.channel << 8U | right.pitch;
    if (left_key != right_key) return left_key < right_key;
    return std::tie(left.length, left.velocity, left.program, left.track) <
           std::tie(right.length, right.velocity, right.program, right.track);
  };
  for (auto first = notes.begin(); first != notes.end();) {
    auto last = first + 1;
    bool ordered = true;
    for (; last != notes.end() && last->start == first->start; ++last) ordered &= !precedes(*last, last[-1]);
    if (!ordered) std::sort(first, last, precedes);
    first = last;
  }
}

}  // namespace genrekit::midi
