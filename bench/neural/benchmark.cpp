// Times training steps and encoding on made-up numbers, and checks each device and precision against the
// processor in float32. It needs only the module, so it runs on a machine that has nothing but LibTorch.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string_view>

#include "core/neural.hpp"
#include "core/random.hpp"

namespace genrekit::neural {
namespace {

constexpr Placement reference{Device::cpu, Precision::float32};
constexpr double largest_difference = 0.05;

std::vector<float> noise(std::size_t count, float spread, std::uint64_t seed) {
  Random random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = spread * (2 * random.uniform() - 1);
  return values;
}

Segments noise_segments(std::size_t count, std::size_t frames, std::size_t bands) {
  return {Matrix(count * frames, bands, noise(count * frames * bands, 1, 0)), frames};
}

double milliseconds(const std::function<void()>& work) {
  constexpr int repeats = 3;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i) work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() /
         repeats;
}

/// Prints a row of the table, and says whether the result agrees with the reference.
bool report(const char* name, double time, const Matrix& result, const Matrix& expected) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < result.values().size(); ++i) {
    error += std::pow(result.values()[i] - expected.values()[i], 2);
    size += std::pow(expected.values()[i], 2);
  }
  const double difference = std::sqrt(error / size);
  std::printf("| %s | %.1f | %.1e |\n", name, time, difference);
  return difference < largest_difference;
}

bool time_training(const Module& module, Placement placement, const char* name, Architecture architecture) {
  const NetworkConfig plan{.architecture = architecture, .frames = 130, .bands = 13, .classes = 10};
  const Segments batch = noise_segments(64, plan.frames, plan.bands);
  Matrix targets(batch.count(), plan.classes);
  for (std::size_t row = 0; row < targets.rows(); ++row) targets(row, row % plan.classes) = 1;
  const auto trainer = module.create_trainer(plan, {}, placement);
  const auto step = [&] { trainer->train_step(batch, targets, 1e-4F); };
  step();
  const double time = milliseconds(step);
  const Segments few = noise_segments(4, plan.frames, plan.bands);
  return report(name, time, trainer->forward(few),
                module.load_network(plan, trainer->get_weights(), reference)->forward(few));
}

bool time_encoding(const Module& module, Placement placement) {
  const EncoderConfig plan{.architecture = "whisper",
                           .bands = 80,
                           .width = 512,
                           .inner_width = 2048,
                           .heads = 8,
                           .positions = 1500,
                           .layers = 6};
  const WeightSource weights = [](const std::string& name, const std::vector<std::int64_t>& shape) {
    std::size_t count = 1;
    for (const std::int64_t length : shape) count *= length;
    return noise(count, std::sqrt(static_cast<float>(shape.front()) / count), std::hash<std::string>()(name));
  };
  const Segments excerpt = noise_segments(1, 500, plan.bands);
  const auto encoder = module.load_encoder(plan, weights, placement);
  Encoding result = encoder->encode(excerpt);
  const double time = milliseconds([&] { result = encoder->encode(excerpt); });
  return report("whisper-base, 5 s", time, result.deviations,
                module.load_encoder(plan, weights, reference)->encode(excerpt).deviations);
}

bool run(const std::vector<std::string_view>& words) {
  Placement wanted;
  for (const std::string_view word : words) {
    if (word == "cpu" || word == "cuda") {
      wanted.device = word == "cpu" ? Device::cpu : Device::cuda;
    } else if (word == "float32" || word == "bfloat16") {
      wanted.precision = word == "float32" ? Precision::float32 : Precision::bfloat16;
    } else {
      throw std::runtime_error("usage: neural_benchmark [cpu|cuda] [float32|bfloat16]");
    }
  }
  const Module& module = *genrekit_neural_module_1();
  const Placement placement = module.resolve_placement(wanted);
  std::printf("| %s, %s | ms | difference from cpu, float32 |\n| --- | --- | --- |\n",
              placement.device == Device::cpu ? "cpu" : "cuda",
              placement.precision == Precision::float32 ? "float32" : "bfloat16");
  bool agree = time_training(module, placement, "lenet5, a step of 64", Architecture::lenet5);
  agree &= time_training(module, placement, "alexnet", Architecture::alexnet);
  agree &= time_training(module, placement, "vgg", Architecture::vgg);
  agree &= time_training(module, placement, "resnet50", Architecture::resnet50);
  agree &= time_training(module, placement, "lstm-cnn", Architecture::lstm_cnn);
  return time_encoding(module, placement) && agree;
}

}  // namespace
}  // namespace genrekit::neural

int main(int count, char** words) {
  try {
    return genrekit::neural::run({words + 1, words + count}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
