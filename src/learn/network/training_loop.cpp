#include "learn/network/training_loop.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numbers>

#include "core/error.hpp"
#include "core/progress_reporter.hpp"
#include "core/text.hpp"
#include "learn/network/checkpoint.hpp"

namespace genrekit::learn {
namespace {

using Clock = std::chrono::steady_clock;

double get_elapsed_seconds(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double compute_log_loss(const Vector& probabilities, const Indices& classes, LabelMode label_mode) {
  const auto negative_log = [](double probability) { return -std::log(std::max(probability, 1e-7)); };
  if (label_mode == LabelMode::single_label) return negative_log(probabilities[classes.front()]);
  double sum = 0;
  for (std::size_t label = 0; label < probabilities.size(); ++label) {
    sum +=
        negative_log(std::ranges::contains(classes, label) ? probabilities[label] : 1 - probabilities[label]);
  }
  return sum / probabilities.size();
}

struct TemperatureFit {
  float loss;
  float error = 0;  ///< The standard error of `loss`.
  float temperature = 1;
};

/// A network is overconfident long before its accuracy peaks, so the uncalibrated loss would stop too early.
TemperatureFit fit_temperature(const std::vector<Vector>& scores, const Labels& labels,
                               const Indices& class_sizes) {
  const LabelMode label_mode = get_label_mode(labels);
  TemperatureFit best{std::numeric_limits<float>::infinity()};
  for (int quarter_octaves = -4; quarter_octaves <= 12; ++quarter_octaves) {
    const float temperature = std::exp2(quarter_octaves / 4.0F);
    const auto count = static_cast<float>(scores.size());
    float mean = 0;
    float mean_square = 0;
    for (std::size_t song = 0; song < scores.size(); ++song) {
      const float loss =
          compute_log_loss(to_probabilities(scores[song], temperature, label_mode, class_sizes),
                           labels.row_classes[song], label_mode);
      mean += loss / count;
      mean_square += loss * loss / count;
    }
    if (mean < best.loss)
      best = {mean, std::sqrt(std::max(mean_square - mean * mean, 0.0F) / count), temperature};
  }
  return best;
}

class TrainingLoop {
 public:
  TrainingLoop(neural::Trainer& trainer, const Segmenter& segmenter, const TrainingSet& train_set,
               const TrainingSet& validation_set, const NetworkSettings& settings)
      : trainer_(trainer),
        segmenter_(segmenter),
        train_set_(train_set),
        validation_set_(validation_set),
        settings_(settings),
        checkpoint_(train_set, validation_set, settings),
        sample_count_(train_set.rows.size() * settings.segments),
        // Batches have equal size, so that none is too small for batch normalization.
        batch_size_(std::min(settings.batch_size, sample_count_)),
        steps_per_epoch_(sample_count_ / batch_size_),
        history_(checkpoint_.resume(trainer, steps_per_epoch_)),
        first_epoch_(history_.losses.size()) {}

  TrainingHistory run() {
    if (first_epoch_ > 0)
      report_message(std::format("resuming from the checkpoint after epoch {}", first_epoch_));
    while (!is_finished()) {
      const std::size_t epoch = history_.losses.size();
      const float training = train_epoch(epoch);
      const auto [validation, error, temperature] = compute_validation_loss();
      history_.losses.push_back({training, validation});
      // Among epochs within one standard error of the lowest validation loss, prefer the latest.
      const float lowest = std::ranges::min(history_.losses, {}, &EpochLoss::validation).validation;
      if (validation_set_.rows.empty() ? is_finished() : validation <= lowest + error) {
        history_.best_epoch = epoch;
        history_.weights = trainer_.get_weights();
        history_.temperature = temperature;
      }
      if (!is_finished()) save_if_due();
      report_epoch();
    }
    checkpoint_.remove();
    report_progress(settings_.epochs * steps_per_epoch_);
    return std::move(history_);
  }

 private:
  [[nodiscard]] bool is_finished() const {
    const std::size_t done = history_.losses.size();
    return done == settings_.epochs ||
           (!validation_set_.rows.empty() && done > history_.best_epoch + settings_.patience);
  }

  [[nodiscard]] bool has_augmentation(Augmentation augmentation) const {
    return settings_.augmentations.contains(augmentation);
  }

  float train_epoch(std::size_t epoch) {
    // Each epoch has its own random stream, so a resumed run matches an uninterrupted one exactly.
    Random random(~train_set_.seed, epoch);
    Indices order = make_index_range(sample_count_);
    random.shuffle(order);
    double sum = 0;
    for (std::size_t index = 0; index < steps_per_epoch_; ++index) {
      const std::size_t step = epoch * steps_per_epoch_ + index;
      report_progress(step);
      sum += train_batch(std::span(order).subspan(index * batch_size_, batch_size_), get_learning_rate(step),
                         random);
      check_finite(sum);
    }
    return sum / steps_per_epoch_;
  }

  float train_batch(std::span<const std::size_t> samples, float learning_rate, Random& random) {
    neural::Segments batch = segmenter_.allocate_segments(samples.size());
    Matrix targets(samples.size(), train_set_.labels.class_count);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const std::size_t song = samples[i] / settings_.segments;
      const double position = has_augmentation(Augmentation::shift)
                                  ? random.uniform()
                                  : get_even_position(samples[i] % settings_.segments, settings_.segments);
      segmenter_.extract_segment(train_set_.rows[song], position, batch, i);
      for (const std::size_t label : train_set_.labels.row_classes[song]) targets(i, label) = 1;
    }
    if (has_augmentation(Augmentation::color)) apply_mixstyle(batch, random);
    if (has_augmentation(Augmentation::mask)) apply_spec_augment(batch, random);
    if (has_augmentation(Augmentation::mix)) apply_mixup(batch, targets, random);
    return trainer_.train_step(batch, targets, learning_rate);
  }

  [[nodiscard]] float get_learning_rate(std::size_t step) const {
    if (settings_.schedule == LearningRateSchedule::constant) return settings_.learning_rate;
    const double done = (step + 0.5) / (settings_.epochs * steps_per_epoch_);
    return settings_.learning_rate * std::min(10 * done, (1 + std::cos(std::numbers::pi * done)) / 2);
  }

  [[nodiscard]] TemperatureFit compute_validation_loss() const {
    std::vector<Vector> scores;
    // Runs even without a validation set, because the last step may have made the weights non-finite.
    for (const Row& song :
         validation_set_.rows.empty() ? Rows{train_set_.rows.front()} : validation_set_.rows) {
      scores.push_back(compute_mean_row(
          trainer_.forward(segmenter_.extract_even_segments(song, settings_.segments)).view()));
      for (const float score : scores.back()) check_finite(score);
    }
    if (validation_set_.rows.empty()) return {std::numeric_limits<float>::quiet_NaN()};
    return fit_temperature(scores, validation_set_.labels, train_set_.labels.count_class_sizes());
  }

  void check_finite(double value) const {
    if (std::isfinite(value)) return;
    checkpoint_.remove();
    throw Error("the loss became NaN or infinite in epoch {}; set a learning-rate below {}",
                history_.losses.size() + 1, format_number(settings_.learning_rate));
  }

  void save_if_due() {
    if (get_elapsed_seconds(last_save_time_) < settings_.checkpoint_interval.value) return;
    try {
      checkpoint_.save(trainer_, history_);
    } catch (const Error& error) {
      report_message(std::format("training goes on without a checkpoint: {}", error.what()));
    }
    last_save_time_ = Clock::now();
  }

  void report_epoch() const {
    const std::size_t done = history_.losses.size();
    const auto [training, validation] = history_.losses.back();
    std::string line = std::format("epoch {} of {}: loss {:.3f}", done, settings_.epochs, training);
    if (!validation_set_.rows.empty()) line += std::format(", held-out loss {:.3f}", validation);
    if (!is_finished()) {
      const double remaining =
          get_elapsed_seconds(start_time_) / (done - first_epoch_) * (settings_.epochs - done);
      line += remaining < 120 ? std::format(", {:.0f} s left", remaining)
                              : std::format(", {:.0f} min left", remaining / 60);
    }
    report_message(line);
  }

  void report_progress(std::size_t step) const {
    const std::size_t before = first_epoch_ * steps_per_epoch_;
    if (train_set_.reporter == nullptr) return;
    train_set_.reporter->report_progress("Training", step - before,
                                         settings_.epochs * steps_per_epoch_ - before);
  }

  void report_message(std::string_view message) const {
    if (train_set_.reporter != nullptr) train_set_.reporter->report_warning(message);
  }

  neural::Trainer& trainer_;
  const Segmenter& segmenter_;
  const TrainingSet& train_set_;
  const TrainingSet& validation_set_;
  const NetworkSettings& settings_;
  Checkpoint checkpoint_;
  std::size_t sample_count_;
  std::size_t batch_size_;
  std::size_t steps_per_epoch_;
  TrainingHistory history_;
  std::size_t first_epoch_;
  Clock::time_point start_time_ = Clock::now();
  Clock::time_point last_save_time_ = start_time_;
};

}  // namespace

void TrainingHistory::save(Writer& writer) const {
  writer.write(losses);
  writer.write(best_epoch);
  writer.write(weights);
  writer.write(temperature);
}

TrainingHistory TrainingHistory::load(Reader& reader) {
  TrainingHistory history{reader.read<std::vector<EpochLoss>>(), reader.read<std::size_t>(),
                          reader.read<Vector>(), reader.read<float>()};
  Reader::expect_below("best_epoch", history.best_epoch, history.losses.size());
  Reader::expect(history.temperature > 0, "temperature is {:g}, expected above 0", history.temperature);
  return history;
}

Split make_validation_split(const TrainingSet& training, double fraction) {
  // Cap each class at `fraction` of its rows. Removing many of a genre's few artists costs more accuracy than
  // early stopping gains.
  Indices quotas = training.labels.count_class_sizes();
  for (std::size_t& count : quotas) count = std::min<std::size_t>(std::lround(fraction * count), count / 2);
  Split split;
  for (const Indices& rows : shuffle_groups(training.groups, training.seed)) {
    const Indices needed = training.labels.select_rows(rows).count_class_sizes();
    const bool fits = std::ranges::equal(needed, quotas, std::less_equal());
    if (fits) std::ranges::transform(quotas, needed, quotas.begin(), std::minus());
    (fits ? split.test : split.train).append_range(rows);
  }
  // With fewer validation rows, noise would determine the best epoch.
  constexpr std::size_t min_validation_rows = 5;
  return split.test.size() < min_validation_rows ? Split{make_index_range(training.rows.size()), {}} : split;
}

TrainingHistory train_epochs(neural::Trainer& trainer, const Segmenter& segmenter,
                             const TrainingSet& train_set, const TrainingSet& validation_set,
                             const NetworkSettings& settings) {
  return TrainingLoop(trainer, segmenter, train_set, validation_set, settings).run();
}

}  // namespace genrekit::learn
