#include "audio/reference.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <iterator>
#include <numbers>

namespace genrekit::audio {

Vector make_reference_signal() {
  Vector samples(8000);
  for (int index = 0; index < 5000; ++index) {
    const double time = index / 22050.0;
    const double chirp = std::sin(2 * std::numbers::pi * (100 * time + 20000 * time * time));
    const double pseudo_noise = (index * index % 1009) / 1009.0 - 0.5;
    samples[index] = (1 - index / 5000.0) *
                     (0.5 * chirp + 0.3 * std::sin(2 * std::numbers::pi * 440 * time) + 0.01 * pseudo_noise);
  }
  return samples;
}

void expect_reference(const Frames& frames, const std::string& name, double tolerance) {
  std::ifstream file(GENREKIT_SOURCE_DIR "/tests/audio/" + name);
  const Vector expected{std::istream_iterator<float>(file), {}};
  ASSERT_EQ(frames.values.values().size(), expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i)
    ASSERT_NEAR(frames.values.values()[i], expected[i], tolerance) << name << ", value " << i;
}

}  // namespace genrekit::audio
