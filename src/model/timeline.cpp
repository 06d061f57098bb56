#include "model/timeline.hpp"

#include <algorithm>
#include <cmath>

#include "audio/chords/viterbi.hpp"
#include "core/kernels.hpp"
#include "core/parallel.hpp"
#include "features/windows.hpp"
#include "midi/segmenter.hpp"

namespace genrekit::model {
namespace {

// In units of one window's log-probability.
constexpr float transition_penalty = 10;
constexpr float probability_offset = 0.02F;  ///< Added to each, to limit the effect of outlier windows.

/// The penalty for a state that contradicts the window's status. An inner section pays for two transitions,
/// so it needs four windows of speech or 10 s of silence.
float get_mismatch_penalty(Status window) {
  if (window == Status::silent) return 1.1F * transition_penalty;
  return (window == Status::too_short ? 0.46F : 0.6F) * transition_penalty;
}

/// The Viterbi states that follow the model's genres.
constexpr std::array non_genre_states{Status::silent, Status::not_music, Status::not_applicable};

struct WindowPrediction {
  Status status;
  std::string message;
  Vector probabilities;
  learn::Row features;  ///< Kept only if their mean describes a longer segment.
};

/// A window is too short if it is nearly all silence.
Status get_state(Status status) { return status == Status::too_short ? Status::silent : status; }

Vector compute_log_likelihoods(const WindowPrediction& window, std::size_t genres) {
  const Status state = get_state(window.status);
  Vector log_likelihoods(genres + non_genre_states.size(), -get_mismatch_penalty(window.status));
  for (std::size_t i = 0; i < non_genre_states.size(); ++i) {
    if (non_genre_states[i] == Status::silent)
      log_likelihoods[genres + i] = -get_mismatch_penalty(Status::silent);
    if (non_genre_states[i] == state) log_likelihoods[genres + i] = 0;
  }
  for (std::size_t i = 0; i < window.probabilities.size(); ++i)
    log_likelihoods[i] = std::log(window.probabilities[i] + probability_offset);
  return log_likelihoods;
}

/// Holds a song's windows, and predicts any range of them.
class WindowedSong {
 public:
  WindowedSong(features::CachedInput& file, const Model& model, const Context& context)
      : file_(file), model_(model), context_(context) {
    const bool keep_features =
        kind() == features::Modality::audio && model.feature_union.feature_type() == FeatureType::vector;
    duration_ = features::analyze_windows(
        file, model.feature_union, context, [&](const std::vector<features::Analysis>& batch) {
          std::vector<Prediction> predictions = predict_analyses(batch, make_model_selector(model));
          for (std::size_t i = 0; i < batch.size(); ++i) {
            const bool is_music = !predictions[i].probabilities.empty();
            windows_.push_back({predictions[i].status, predictions[i].message,
                                std::move(predictions[i].probabilities),
                                keep_features && is_music ? batch[i].features : nullptr});
          }
        });
  }

  [[nodiscard]] std::vector<audio::StateSegment> decode_segments() const {
    audio::ViterbiDecoder viterbi(model_.genres.size() + non_genre_states.size(), transition_penalty);
    for (const WindowPrediction& window : windows_)
      viterbi.add_frame(compute_log_likelihoods(window, model_.genres.size()));
    return viterbi.get_best_path();
  }

  /// `segments` must be in time order.
  [[nodiscard]] std::vector<Section> predict_sections(
      const std::vector<audio::StateSegment>& segments) const {
    std::optional<midi::Segmenter> score_segmenter;
    if (kind() == features::Modality::midi) score_segmenter.emplace(file_.get_reader().score());
    std::vector<Section> sections;
    for (const audio::StateSegment& segment : segments) {
      const Seconds start = get_boundary(segment.first);
      const Seconds end = get_boundary(segment.end);
      sections.push_back({start, end,
                          score_segmenter ? predict_score(score_segmenter->read_segment(start, end))
                                          : predict_audio(segment)});
    }
    return sections;
  }

 private:
  [[nodiscard]] features::Modality kind() const { return model_.feature_union.modality(); }

  /// Returns the time between the centers of this window and the previous one.
  [[nodiscard]] Seconds get_boundary(std::size_t window) const {
    if (window == 0) return Seconds(0);
    if (window == windows_.size()) return duration_;
    const Seconds time = features::window_hop * (static_cast<double>(window) - 0.5) +
                         features::get_window_length(kind()) * 0.5;
    return Seconds(std::floor(2 * time.value) / 2);
  }

  [[nodiscard]] Prediction predict_score(const midi::Score& score) const {
    Prediction answer = predict_analyses({features::analyze_score(score, model_.feature_union, context_)},
                                         make_model_selector(model_))
                            .front();
    answer.warnings.clear();
    return answer;
  }

  [[nodiscard]] Prediction make_empty_prediction(std::span<const WindowPrediction> windows,
                                                 Status state) const {
    auto example = std::ranges::find(windows, state, &WindowPrediction::status);
    if (example == windows.end() && windows.size() < windows_.size()) return {{}, state, "is silent", {}, {}};
    if (example == windows.end()) example = windows.begin();
    return {{}, example->status, example->message, {}, {}};
  }

  [[nodiscard]] Prediction predict_audio(const audio::StateSegment& segment) const {
    const auto windows = std::span(windows_).subspan(segment.first, segment.end - segment.first);
    if (segment.state >= model_.genres.size())
      return make_empty_prediction(windows, non_genre_states.at(segment.state - model_.genres.size()));
    std::vector<const WindowPrediction*> music_windows;
    for (const WindowPrediction& window : windows) {
      if (!window.probabilities.empty()) music_windows.push_back(&window);
    }
    if (music_windows.empty()) return make_empty_prediction(windows, get_state(windows.front().status));
    const auto mean = [&](const auto& get_values) {
      Vector sum(get_values(*music_windows.front()).size());
      for (const WindowPrediction* window : music_windows)
        add_scaled(sum, 1.0F / static_cast<float>(music_windows.size()), get_values(*window));
      return sum;
    };
    if (!music_windows.front()->features)
      return predict_from_probabilities(
          model_, mean([](const WindowPrediction& window) { return std::span(window.probabilities); }));
    const Vector features =
        mean([](const WindowPrediction& window) { return std::span(std::get<Vector>(*window.features)); });
    return predict_rows(model_, {learn::make_row(features)}).front();
  }

  features::CachedInput& file_;
  const Model& model_;
  const Context& context_;
  std::vector<WindowPrediction> windows_;
  Seconds duration_;
};

bool have_same_label(const Prediction& a, const Prediction& b) {
  if (a.genres.empty() || b.genres.empty()) return a.status == b.status;
  return a.genres.front().label == b.genres.front().label;
}

}  // namespace

std::vector<Section> predict_timeline(const Input& input, const ModelSelector& select_model,
                                      const Context& context) {
  features::CachedInput file(input, context.cache);
  const WindowedSong song(file, select_model(file.get_modality()), context);
  // When predicted as a whole, two adjacent sections may have the same genre, and are then merged.
  for (std::vector<audio::StateSegment> segments = song.decode_segments();;) {
    std::vector<Section> sections = song.predict_sections(segments);
    std::vector<audio::StateSegment> merged_segments{segments.front()};
    for (std::size_t i = 1; i < segments.size(); ++i) {
      if (have_same_label(sections[i - 1].prediction, sections[i].prediction)) {
        merged_segments.back().end = segments[i].end;
      } else {
        merged_segments.push_back(segments[i]);
      }
    }
    if (merged_segments.size() == segments.size()) return sections;
    segments = std::move(merged_segments);
  }
}

void predict_file_timelines(
    const InputList& inputs, const ModelSelector& select_model, const Context& context,
    const std::function<void(const Prediction&, const std::vector<Section>&)>& on_result) {
  const features::FeatureUnionSelector select_features =
      [&](features::Modality kind) -> const features::FeatureUnion& {
    return select_model(kind).feature_union;
  };
  ProgressCounter progress(context, "Analysing", inputs.size());
  parallel_in_order(inputs.size(), 1, [&](std::size_t index, std::size_t /*count*/) {
    features::Analysis analysis = features::analyze_input(inputs[index], select_features, context);
    std::vector<Section> sections;
    try {
      if (analysis.status != Status::error) sections = predict_timeline(inputs[index], select_model, context);
    } catch (const std::runtime_error& error) {
      analysis = {Status::error, error.what(), analysis.warnings, analysis.modality, nullptr};
    }
    Prediction prediction = predict_analyses({analysis}, select_model).front();
    prediction.path = inputs[index].name();
    progress.advance();
    return [&, analysis, prediction, sections] {
      features::report_problems(prediction.path, analysis, context.reporter);
      on_result(prediction, sections);
    };
  });
}

}  // namespace genrekit::model
