#pragma once

// Per-file operations on an upload or a song in the library.

#include "app/chords.hpp"
#include "audio/io/playback.hpp"
#include "explain/explanation.hpp"
#include "midi/score.hpp"
#include "model/timeline.hpp"
#include "server/library/model_pair.hpp"
#include "server/library/worker_pool.hpp"

namespace genrekit::server {

/// Thread-safe. Each call uses the current models and waits for a slot in the worker pool. A per-file error
/// is returned in the result if that has a status, and is otherwise thrown as an Error without the path.
class InferenceService {
 public:
  /// Must be called on the command's thread, whose thread limit the worker pool inherits.
  InferenceService(ModelPair models, const Context& job);

  [[nodiscard]] ModelPair models() const;
  void load_model(const Path& file);

  [[nodiscard]] WorkerPool& workers() { return workers_; }

  /// Returns a context with the command's cache and seed.
  [[nodiscard]] Context make_context(ProgressReporter& reporter) const { return {reporter, cache_, seed_}; }

  model::Prediction predict(const Input& input);
  std::vector<model::Section> predict_timeline(const Input& input);
  app::SongChords recognize_chords(const Input& input);

  /// An empty `genre` explains the top prediction.
  explain::SongExplanation explain(const Input& input, const std::string& genre);

  /// Returns the waveform envelope for audio, or the notes for MIDI.
  std::variant<audio::Waveform, midi::Score> compute_outline(const Input& input);

  /// Returns a generator of WAV chunks, for browsers that cannot decode the file. The last chunk is empty.
  std::function<std::string()> stream_wav(const Input& input);

 private:
  template <class Work>
  auto run_in_pool(const Work& work);

  storage::Cache* cache_;
  std::uint64_t seed_;
  WorkerPool workers_;
  mutable std::mutex mutex_;
  ModelPair models_;
};

}  // namespace genrekit::server
