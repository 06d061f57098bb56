#include "features/windows.hpp"

#include "audio/segmenter.hpp"
#include "core/parallel.hpp"
#include "midi/segmenter.hpp"

namespace genrekit::features {
namespace {

/// Increment this when the windows change.
constexpr int windows_version = 1;
constexpr std::size_t windows_per_batch = 16;
constexpr int max_hours = 24;

struct WindowBatch {
  std::vector<Analysis> windows;
  std::optional<Seconds> length;  ///< The song's duration, set in its last batch.
};

/// A batch that has been read and not yet analyzed.
struct PendingBatch {
  std::vector<std::function<Analysis()>> windows;
  std::optional<Seconds> length;
};

Analysis analyze_segment(MusicReader segment, const FeatureUnion& feature_union, const Context& context) {
  Analysis analysis =
      analyze_input(CachedInput(std::move(segment)), make_feature_selector(feature_union), context);
  if (analysis.status == Status::error) throw Error("{}", analysis.message);
  return analysis;
}

void check_duration(Seconds length) {
  if (length > Seconds(max_hours * 3600))
    throw Error("is longer than the timeline limit of {} hours", max_hours);
}

class WindowReader {
 public:
  WindowReader(MusicReader& file, const FeatureUnion& feature_union, const Context& context)
      : feature_union_(feature_union), context_(context) {
    if (file.modality() == Modality::midi) {
      score_segmenter_.emplace(file.score());
      duration_ = file.score().compute_duration();
      check_duration(*duration_);
    } else {
      audio_segmenter_.emplace(file.input());
    }
  }

  /// Batches must be requested in order.
  PendingBatch read_batch(std::size_t batch) {
    PendingBatch pending;
    while (!pending.length && pending.windows.size() < windows_per_batch) {
      const Seconds start =
          window_hop * static_cast<double>(batch * windows_per_batch + pending.windows.size());
      const Seconds end = start + get_window_length(feature_union_.modality());
      check_duration(start);
      pending.windows.push_back(audio_segmenter_ ? read_audio_window(start, end)
                                                 : read_score_window(start, end));
      if (duration_ && end >= *duration_) pending.length = duration_;
    }
    return pending;
  }

 private:
  std::function<Analysis()> read_audio_window(Seconds start, Seconds end) {
    std::vector<float> samples = audio_segmenter_->read_segment(start, end);
    duration_ = audio_segmenter_->duration();
    return [this, samples = std::move(samples)] {
      const Input segment({}, PcmBuffer{.samples = samples, .sample_rate = audio::Segmenter::sample_rate});
      return analyze_segment(MusicReader(segment), feature_union_, context_);
    };
  }

  std::function<Analysis()> read_score_window(Seconds start, Seconds end) {
    return [this, segment = score_segmenter_->read_segment(start, end)] {
      return analyze_score(segment, feature_union_, context_);
    };
  }

  const FeatureUnion& feature_union_;
  const Context& context_;
  std::optional<audio::Segmenter> audio_segmenter_;
  std::optional<midi::Segmenter> score_segmenter_;
  std::optional<Seconds> duration_;
};

std::string encode_batch(const WindowBatch& batch) {
  Writer writer;
  writer.write(batch.length.value_or(Seconds(-1)));
  for (const Analysis& window : batch.windows) {
    writer.write(window.status);
    writer.write(window.message);
    if (window.status == Status::ok) write_features(writer, *window.features);
  }
  return writer.bytes();
}

WindowBatch decode_batch(std::string_view bytes, Modality kind) {
  WindowBatch batch;
  Reader reader(bytes);
  if (const auto length = reader.read<Seconds>(); length >= Seconds(0)) batch.length = length;
  while (!reader.at_end()) {
    Analysis window{reader.read<Status>(), reader.read<std::string>(), {}, kind, {}};
    if (window.status == Status::ok) window.features = learn::make_row(read_features(reader));
    batch.windows.push_back(std::move(window));
  }
  return batch;
}

}  // namespace

Analysis analyze_score(const midi::Score& score, const FeatureUnion& feature_union, const Context& context) {
  return analyze_segment(MusicReader(score), feature_union, context);
}

Seconds analyze_windows(CachedInput& file, const FeatureUnion& feature_union, const Context& context,
                        const std::function<void(const std::vector<Analysis>&)>& on_batch) {
  const auto make_key_prefix = [hash = hash_feature_union(feature_union)](std::size_t batch) {
    return std::format("windows {} {:x} {}", windows_version, hash, batch);
  };
  std::size_t batch_index = 0;
  for (; const std::optional<std::string> entry = file.find(make_key_prefix(batch_index)); ++batch_index) {
    const WindowBatch batch = decode_batch(*entry, feature_union.modality());
    on_batch(batch.windows);
    if (batch.length) return *batch.length;
  }

  WindowReader reader(file.get_reader(), feature_union, context);
  for (PendingBatch pending = reader.read_batch(batch_index);; ++batch_index) {
    WindowBatch batch{std::vector<Analysis>(pending.windows.size()), pending.length};
    PendingBatch next;
    // Decoding is serial, so the next batch is read while this one is analyzed.
    parallel_for(1 + pending.windows.size(), [&](std::size_t task) {
      if (task > 0) {
        batch.windows[task - 1] = pending.windows[task - 1]();
      } else if (!pending.length) {
        next = reader.read_batch(batch_index + 1);
      }
    });
    file.store(make_key_prefix(batch_index), encode_batch(batch));
    on_batch(batch.windows);
    if (batch.length) return *batch.length;
    pending = std::move(next);
  }
}

}  // namespace genrekit::features
