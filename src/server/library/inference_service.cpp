#include "server/library/inference_service.hpp"

#include "app/explain.hpp"
#include "core/progress_reporter.hpp"

namespace genrekit::server {

InferenceService::InferenceService(ModelPair models, const Context& job)
    : cache_(job.cache), seed_(job.seed), models_(std::move(models)) {}

template <class Work>
auto InferenceService::run_in_pool(const Work& work) {
  NullReporter reporter;  // The result already contains the file's warnings and errors.
  std::optional<decltype(work(make_context(reporter)))> result;
  workers_.run([&] { result = work(make_context(reporter)); });
  return std::move(*result);
}

ModelPair InferenceService::models() const {
  const std::scoped_lock lock(mutex_);
  return models_;
}

void InferenceService::load_model(const Path& file) {
  ModelPair next = models();
  next.load(file);
  const std::scoped_lock lock(mutex_);
  models_ = std::move(next);
}

model::Prediction InferenceService::predict(const Input& input) {
  return run_in_pool([&](const Context& job) {
    model::Prediction result;
    model::predict_files({input}, models(), job,
                         [&](const model::Prediction& prediction) { result = prediction; });
    return result;
  });
}

std::vector<model::Section> InferenceService::predict_timeline(const Input& input) {
  return run_in_pool(
      [&](const Context& job) { return genrekit::model::predict_timeline(input, models(), job); });
}

app::SongChords InferenceService::recognize_chords(const Input& input) {
  return run_in_pool([&](const Context& job) {
    app::SongChords result;
    app::recognize_song_chords(InputList{input}, job, [&](const app::SongChords& song) { result = song; });
    return result;
  });
}

explain::SongExplanation InferenceService::explain(const Input& input, const std::string& genre) {
  return run_in_pool([&](const Context& job) {
    app::ExplainRequest request;
    request.genre = genre;
    return app::explain_songs(InputList{input}, request, models(), job).at(0);
  });
}

std::variant<audio::Waveform, midi::Score> InferenceService::compute_outline(const Input& input) {
  return run_in_pool([&](const Context& /*job*/) -> std::variant<audio::Waveform, midi::Score> {
    const features::MusicReader music(input);
    if (music.modality() == features::Modality::midi) return music.score();
    return audio::compute_waveform(input);
  });
}

std::function<std::string()> InferenceService::stream_wav(const Input& input) {
  const auto stream = run_in_pool([&](const Context& /*job*/) {
    if (features::MusicReader(input).modality() == features::Modality::midi)
      throw Error("is a MIDI file; the wav endpoint requires audio");
    return std::make_shared<audio::WaveStream>(input);
  });
  return [this, stream] { return run_in_pool([&](const Context& /*job*/) { return stream->read_chunk(); }); };
}

}  // namespace genrekit::server
