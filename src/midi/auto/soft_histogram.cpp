#include "midi/auto/soft_histogram.hpp"

#include <algorithm>
#include <format>

namespace genrekit::midi {

void SoftHistogram::add(double value, double weight) {
  std::size_t lower = 0;
  for (const int center : centers_.subspan(1, centers_.size() - 2)) lower += center <= value ? 1 : 0;
  const double upper_fraction =
      std::clamp((value - centers_[lower]) / (centers_[lower + 1] - centers_[lower]), 0.0, 1.0);
  weights_[lower] += static_cast<float>(weight * (1 - upper_fraction));
  weights_[lower + 1] += static_cast<float>(weight * upper_fraction);
}

void SoftHistogram::write_fractions(std::string_view prefix, std::string_view unit, double total,
                                    FeatureWriter& writer) const {
  for (std::size_t bin = 0; bin < centers_.size(); ++bin) {
    writer.add_fraction([&] { return std::format("{}_near_{}{}", prefix, centers_[bin], unit); },
                        weights_[bin], total);
  }
}

}  // namespace genrekit::midi
