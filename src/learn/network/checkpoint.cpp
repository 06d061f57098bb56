#include "learn/network/checkpoint.hpp"

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"

namespace genrekit::learn {
namespace {

/// Increment when the file format, an architecture or the order of random draws changes.
constexpr int checkpoint_version = 1;

std::uint64_t compute_hash(const NetworkSettings& settings) {
  unsigned augmentations = 0;
  for (const Augmentation augmentation : settings.augmentations)
    augmentations |= 1U << static_cast<unsigned>(augmentation);
  return hash_bytes(std::format("{} {} {} {} {} {} {} {} {} {} {} {}", checkpoint_version,
                                static_cast<int>(settings.architecture), static_cast<int>(settings.precision),
                                settings.frames, settings.segments, settings.epochs, settings.batch_size,
                                format_number(settings.learning_rate), static_cast<int>(settings.schedule),
                                format_number(settings.weight_decay), augmentations, settings.patience));
}

std::uint64_t compute_hash(const TrainingSet& training, std::uint64_t hash) {
  Writer labels;
  labels.write(training.seed);
  labels.write(training.labels.class_count);
  labels.write(get_label_mode(training.labels));
  labels.write(training.labels.row_classes);
  for (const Row& row : training.rows) hash = hash_values(std::get<Frames>(*row).values.values(), hash);
  return hash_bytes(labels.bytes(), hash);
}

}  // namespace

Checkpoint::Checkpoint(const TrainingSet& train_set, const TrainingSet& validation_set,
                       const NetworkSettings& settings) {
  if (settings.checkpoint_directory.empty()) return;
  path_ =
      settings.checkpoint_directory /
      std::format("{:016x}", compute_hash(validation_set, compute_hash(train_set, compute_hash(settings))));
}

TrainingHistory Checkpoint::resume(neural::Trainer& trainer, std::size_t steps_per_epoch) const {
  std::error_code ignored;
  if (!is_regular_file(path_, ignored)) return {};
  const std::string bytes = read_file(path_, SIZE_MAX);
  Reader reader(bytes);
  constexpr std::size_t checksum_bytes = sizeof(std::uint64_t);
  if (bytes.size() < checksum_bytes ||
      reader.read<std::uint64_t>() != hash_bytes(std::string_view(bytes).substr(checksum_bytes))) {
    return {};
  }
  TrainingHistory history = TrainingHistory::load(reader);
  trainer.restore_state(reader.read<Vector>(), history.losses.size() * steps_per_epoch);
  return history;
}

void Checkpoint::save(const neural::Trainer& trainer, const TrainingHistory& history) const {
  if (path_.empty()) return;
  Writer body;
  history.save(body);
  body.write(trainer.get_state());
  Writer checksum;
  checksum.write(hash_bytes(body.bytes()));
  std::error_code reported_on_open;
  create_directories(path_.parent_path(), reported_on_open);
  AtomicFile file(path_);
  file.write(checksum.bytes());
  file.write(body.bytes());
  file.commit();
}

void Checkpoint::remove() const {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

}  // namespace genrekit::learn
