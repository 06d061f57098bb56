#include "learn/network/network.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "core/neural_module.hpp"
#include "core/parallel.hpp"
#include "learn/network/training_loop.hpp"
#include "learn/transforms/inputs.hpp"

namespace genrekit::learn {
namespace {

/// Two minutes at the default segment length.
constexpr std::size_t max_inference_segments = 40;

struct NetworkState {
  neural::Architecture architecture;
  neural::Precision precision;
  LabelMode label_mode;
  Indices class_sizes;
  Segmenter segmenter;
  TrainingHistory history;
  std::vector<std::string> layers;  ///< Stored so that `describe` does not need LibTorch.
};

class FittedNetwork final : public Classifier {
 public:
  explicit FittedNetwork(NetworkState fitted) : state_(std::move(fitted)) {}

  [[nodiscard]] const std::vector<EpochLoss>& losses() const { return state_.history.losses; }

  [[nodiscard]] Matrix predict(const Rows& rows) const override {
    const neural::Network& loaded = get_network();
    Matrix probabilities(rows.size(), state_.class_sizes.size());
    parallel_for(rows.size(), [&](std::size_t row) {
      const Matrix scores =
          loaded.forward(state_.segmenter.extract_even_segments(rows[row], max_inference_segments));
      std::ranges::copy(to_probabilities(compute_mean_row(scores.view()), state_.history.temperature,
                                         state_.label_mode, state_.class_sizes),
                        probabilities.row(row).begin());
    });
    return probabilities;
  }

  [[nodiscard]] std::string_view type() const override { return "network"; }

  void save(Writer& writer) const override {
    writer.write(state_.architecture);
    writer.write(state_.precision);
    writer.write(state_.label_mode);
    writer.write(state_.class_sizes);
    state_.segmenter.save(writer);
    state_.history.save(writer);
    writer.write(state_.layers);
  }

  [[nodiscard]] std::vector<std::string> describe(const DisplayNames& /*names*/) const override {
    const auto [training, validation] = losses()[state_.history.best_epoch];
    std::vector<std::string> lines{std::format("Network after epoch {} of {}: loss {:.3f}",
                                               state_.history.best_epoch + 1, losses().size(), training)};
    if (!std::isnan(validation)) lines.front() += std::format(", held-out loss {:.3f}", validation);
    append_indented(lines, state_.layers);
    return lines;
  }

 private:
  const neural::Network& get_network() const {
    const std::scoped_lock lock(mutex_);
    if (!network_) {
      network_ =
          neural::get_module().load_network({state_.architecture, state_.segmenter.frames(),
                                             state_.segmenter.bands(), state_.class_sizes.size()},
                                            state_.history.weights, neural::get_placement(state_.precision));
    }
    return *network_;
  }

  NetworkState state_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<neural::Network> network_;
};

FittedClassifier fit_network(const TrainingSet& training, const NetworkSettings& settings) {
  // One training run uses every thread, so folds are serialized.
  static std::mutex training_mutex;
  const std::scoped_lock lock(training_mutex);

  const Split split = make_validation_split(training, settings.validation_fraction);
  const TrainingSet train_set = training.select_rows(split.train);
  Segmenter segmenter(train_set.rows, settings.frames);
  const auto trainer = neural::get_module().create_trainer(
      {settings.architecture, segmenter.frames(), segmenter.bands(), training.labels.class_count},
      {.loss = training.labels.multi_label ? neural::Loss::binary_cross_entropy
                                           : neural::Loss::categorical_cross_entropy,
       .weight_decay = static_cast<float>(settings.weight_decay),
       .seed = training.seed,
       .threads = neural::get_available_threads()},
      neural::get_placement(settings.precision));
  TrainingHistory history =
      train_epochs(*trainer, segmenter, train_set, training.select_rows(split.test), settings);
  return std::make_shared<const FittedNetwork>(
      NetworkState{settings.architecture, settings.precision, get_label_mode(training.labels),
                   training.labels.count_class_sizes(), std::move(segmenter), std::move(history),
                   trainer->format_summary()});
}

}  // namespace

Estimator make_network(const NetworkSettings& settings) {
  return {"network", FeatureType::frames,
          [settings](const TrainingSet& training) { return fit_network(training, settings); }};
}

FittedClassifier load_network(Reader& reader) {
  NetworkState fitted{reader.read<neural::Architecture>(),
                      reader.read<neural::Precision>(),
                      read_label_mode(reader),
                      reader.read<Indices>(),
                      Segmenter(reader),
                      TrainingHistory::load(reader),
                      reader.read<std::vector<std::string>>()};
  Reader::expect_at_most("architecture", std::to_underlying(fitted.architecture),
                         std::to_underlying(neural::Architecture::lstm_cnn));
  Reader::expect_at_most("precision", std::to_underlying(fitted.precision),
                         std::to_underlying(neural::Precision::bfloat16));
  Reader::expect_at_least("class_count", fitted.class_sizes.size(), 1);
  return std::make_shared<const FittedNetwork>(std::move(fitted));
}

std::vector<EpochLoss> get_training_curve(const Classifier& classifier) {
  const auto* fitted = classifier.find_estimator<FittedNetwork>();
  return fitted != nullptr ? fitted->losses() : std::vector<EpochLoss>();
}

}  // namespace genrekit::learn
