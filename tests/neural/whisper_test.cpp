// Compares the encoder and its input with reference loops. bench/neural.py checks real weights against
// `transformers`.

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <numbers>

#include "audio/encoder_input.hpp"
#include "audio/filter_bank.hpp"
#include "core/kernels.hpp"
#include "core/neural_module.hpp"
#include "core/random.hpp"
#include "learn/classifiers/softmax.hpp"
#include "support/neural.hpp"
#include "support/scratch.hpp"
#include "support/synth.hpp"

namespace genrekit::test {
namespace {

Vector make_noise(std::size_t count) {
  Random random(3);
  Vector values(count);
  for (float& value : values) value = random.normal();
  return values;
}

Matrix apply_gelu(Matrix rows) {
  for (float& value : rows.values()) value *= (1 + std::erf(value / std::numbers::sqrt2)) / 2;
  return rows;
}

Matrix compute_column_means(const Matrix& rows) {
  Matrix means(1, rows.columns());
  for (std::size_t row = 0; row < rows.rows(); ++row)
    add_scaled(means.row(0), 1.0F / rows.rows(), rows.row(row));
  return means;
}

Matrix compute_column_deviations(Matrix rows) {
  const Matrix means = compute_column_means(rows);
  for (std::size_t row = 0; row < rows.rows(); ++row) add_scaled(rows.row(row), -1, means.row(0));
  for (float& value : rows.values()) value *= value;
  Matrix deviations = compute_column_means(rows);
  for (float& value : deviations.values()) value = std::sqrt(value);
  return deviations;
}

struct ReferenceWhisper {
  Tensors tensors = make_tiny_whisper_weights(0);
  neural::EncoderConfig plan = make_tiny_whisper_config();

  const Vector& get_tensor(const std::string& name) { return tensors["encoder." + name].values; }

  Matrix apply_linear(const Matrix& input, const std::string& name) {
    const Vector& weight = get_tensor(name + ".weight");
    Matrix output = multiply_transposed(
        input.view(), Matrix(weight.size() / input.columns(), input.columns(), weight).view());
    if (const Vector& bias = get_tensor(name + ".bias"); !bias.empty()) {
      for (std::size_t row = 0; row < output.rows(); ++row) add_scaled(output.row(row), 1, bias);
    }
    return output;
  }

  Matrix convolve(const Matrix& input, const std::string& name, std::size_t stride) {
    Matrix patches((input.rows() + stride - 1) / stride, 3 * input.columns());
    for (std::size_t row = 0; row < patches.rows(); ++row) {
      for (std::size_t column = 0; column < patches.columns(); ++column) {
        const std::size_t frame = row * stride + column % 3 - 1;
        if (frame < input.rows()) patches(row, column) = input(frame, column / 3);
      }
    }
    return apply_gelu(apply_linear(patches, name));
  }

  Matrix normalize(Matrix rows, const std::string& name) {
    const Matrix means = compute_column_means(transpose_matrix(rows.view()));
    const Matrix deviations = compute_column_deviations(transpose_matrix(rows.view()));
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      for (std::size_t i = 0; i < rows.columns(); ++i) {
        const double standardized =
            (rows(row, i) - means(0, row)) / std::sqrt(std::pow(deviations(0, row), 2) + 1e-5);
        rows(row, i) = standardized * get_tensor(name + ".weight")[i] + get_tensor(name + ".bias")[i];
      }
    }
    return rows;
  }

  Matrix apply_attention(const Matrix& input, const std::string& name) {
    const std::size_t width = plan.width / plan.heads;
    Matrix output(input.rows(), plan.width);
    for (std::size_t first = 0; first < plan.width; first += width) {
      const auto project_head = [&](const char* part) {
        return transpose_matrix(apply_linear(input, name + part).view().slice_columns(first, width));
      };
      Matrix scores(input.rows(), input.rows());
      add_product_transposed(scores.view(), 1 / std::sqrt(width),
                             transpose_matrix(project_head("q_proj").view()).view(),
                             transpose_matrix(project_head("k_proj").view()).view());
      add_product_transposed(output.view().slice_columns(first, width), 1, learn::softmax(scores).view(),
                             project_head("v_proj").view());
    }
    return apply_linear(output, name + "out_proj");
  }

  /// Returns the statistics of the last layer.
  neural::Encoding encode(const Matrix& input) {
    Matrix residual = convolve(convolve(input, "conv1", 1), "conv2", 2);
    add_scaled(residual.values(), 1,
               std::span(get_tensor("embed_positions.weight")).first(residual.values().size()));

    for (std::size_t index = 0; index < plan.layers; ++index) {
      const std::string layer = std::format("layers.{}.", index);
      add_scaled(residual.values(), 1,
                 apply_attention(normalize(residual, layer + "self_attn_layer_norm"), layer + "self_attn.")
                     .values());
      const Matrix inner =
          apply_gelu(apply_linear(normalize(residual, layer + "final_layer_norm"), layer + "fc1"));
      add_scaled(residual.values(), 1, apply_linear(inner, layer + "fc2").values());
    }
    return {compute_column_means(residual), compute_column_deviations(residual)};
  }
};

TEST(Whisper, MatchesReferenceAtEachPrecision) {
  if (!has_neural_module()) GTEST_SKIP();
  ReferenceWhisper reference;
  const Matrix input(41, reference.plan.bands, make_noise(41 * reference.plan.bands));
  const neural::Encoding expected = reference.encode(input);
  const auto weights = [&](const std::string& name, const auto& /*shape*/) {
    return reference.tensors.at(name).values;
  };
  for (const auto& [precision, tolerance] :
       {std::pair{neural::Precision::float32, 1e-4}, {neural::Precision::automatic, 0.05}}) {
    const neural::Encoding result = neural::get_module()
                                        .load_encoder(reference.plan, weights, {.precision = precision})
                                        ->encode({input, input.rows()});
    for (const auto part : {&neural::Encoding::means, &neural::Encoding::deviations}) {
      for (std::size_t unit = 0; unit < (expected.*part).columns(); ++unit) {
        EXPECT_NEAR((result.*part)(1, unit), (expected.*part)(0, unit), tolerance);
      }
    }
  }
}

TEST(WhisperInput, MatchesReferenceDftIncludingEdges) {
  using std::numbers::pi;
  const Vector samples = make_noise(480);
  const Matrix result = audio::compute_whisper_spectrogram(samples, 80);
  ASSERT_EQ(result.rows(), 3);
  const Matrix filters = audio::make_mel_filters(
      {.count = 80, .min_frequency = Hertz(0), .max_frequency = Hertz(8000)}, 201, Hertz(40));
  for (int frame = 0; frame < 3; ++frame) {
    Vector power;
    for (int bin = 0; bin <= 200; ++bin) {
      std::complex<double> sum;
      for (int i = 0; i < 400; ++i) {
        const int mirrored = 479 - std::abs(479 - std::abs(160 * frame - 200 + i));
        sum +=
            std::polar(std::pow(std::sin(pi * i / 400), 2), pi * bin * i / 200) * double{samples[mirrored]};
      }
      power.push_back(std::norm(sum));
    }
    for (std::size_t band = 0; band < 80; ++band) {
      EXPECT_NEAR(result(frame, band), std::log10(dot(filters.row(band), power)) / 4 + 1, 1e-3);
    }
  }
}

TEST(WhisperInput, SpacesExcerptsEvenlyAndSkipsSilence) {
  // Each 2 s part is 1 dB louder than the previous one, so an excerpt's level identifies its position.
  constexpr std::size_t parts = 40;
  Waveform sound{Vector(64000), Hertz(16000)};
  const Vector part = make_noise(32000);
  for (std::size_t index = 0; index < parts; ++index) {
    for (const float sample : part) sound.samples.push_back(sample * 0.002 * std::pow(10, index / 20.0));
  }
  const TemporaryDirectory scratch;
  std::vector<std::string> notes;
  const auto excerpts =
      audio::compute_whisper_input(scratch.write("long.wav", encode_wav(sound, WavEncoding::float32)),
                                   {.max_count = 2, .length = Seconds(2)}, 80, notes);
  ASSERT_EQ(excerpts.size(), 2);
  const float first =
      audio::compute_whisper_spectrogram(std::span(sound.samples).subspan(64000, 32000), 80)(50, 40);
  EXPECT_NEAR((excerpts[0](50, 40) - first) * 40, 10, 3);
  EXPECT_NEAR((excerpts[1](50, 40) - first) * 40, 30, 3);
}

}  // namespace
}  // namespace genrekit::test
