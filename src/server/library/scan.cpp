// Scans a library: lists its files, reads their labels and predicts their genres.

#include <malloc.h>

#include <algorithm>
#include <chrono>

#include "app/active_learning.hpp"
#include "core/parallel.hpp"
#include "server/library/library.hpp"

namespace genrekit::server {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t max_stored_genres = 5;
constexpr std::size_t max_suggested_songs = 200;

struct ScanResult {
  features::Modality kind = features::Modality::audio;
  model::Prediction prediction;
  learn::Row features;  ///< The `auto` features. Null if the song has no features or no prediction.
};

bool has_genres(const LibrarySong& song) { return song.prediction && !song.prediction->genres.empty(); }

/// Analyzes songs that were just identified. A song that has a prediction keeps it, and only its features are
/// read.
std::vector<ScanResult> analyze_batch(std::span<const SharedSong> songs, const RootDirectory& directory,
                                      const ModelPair& models, const Context& job) {
  static const features::FeatureUnion audio({"auto"}, features::Modality::audio, {});
  static const features::FeatureUnion midi({"auto"}, features::Modality::midi, {});
  std::vector<features::Analysis> analyses(songs.size());
  std::vector<ScanResult> results(songs.size());
  for (std::size_t i = 0; i < songs.size(); ++i) {
    const Path path = directory.root() / songs[i]->name;
    analyses[i].message = "is no longer in the directory";
    if (!songs[i]->modality && !directory.get_relative_path(path)) continue;
    analyses[i] = features::analyze_input(
        path,
        [&](features::Modality kind) -> const features::FeatureUnion& { return models(kind).feature_union; },
        job);
    if (!analyses[i].features) continue;
    const features::Modality kind = results[i].kind = analyses[i].modality;
    const features::FeatureUnion& default_extractor = kind == features::Modality::audio ? audio : midi;
    results[i].features =
        models(kind).feature_union.columns() == default_extractor.columns()
            ? analyses[i].features
            : features::analyze_input(path, features::make_feature_selector(default_extractor), job).features;
    if (results[i].features && has_genres(*songs[i])) analyses[i].features = nullptr;
  }
  const std::vector<model::Prediction> predictions = model::predict_analyses(analyses, std::cref(models));
  for (std::size_t i = 0; i < songs.size(); ++i) {
    model::Prediction& prediction = results[i].prediction =
        results[i].features && has_genres(*songs[i]) ? *songs[i]->prediction : predictions[i];
    if (prediction.genres.empty()) results[i].features = nullptr;
    const auto chosen =
        static_cast<std::size_t>(std::ranges::count(prediction.genres, true, &model::RankedGenre::chosen));
    prediction.genres.resize(std::min(prediction.genres.size(), std::max(max_stored_genres, chosen)));
    prediction.subgenres.resize(std::min(prediction.subgenres.size(), max_stored_genres));
  }
  return results;
}

/// Accumulates the features of the songs of one modality.
struct FeatureCollector {
  std::vector<SongId> songs;
  app::SongVectors features;

  explicit FeatureCollector(std::size_t capacity) : features(capacity) {}

  void add(SongId song, const Vector& row) {
    features.add(row);
    songs.push_back(song);
  }

  void build_index(features::Modality kind, const SongTable& table, std::uint64_t seed,
                   LibraryIndex& result) && {
    result.maps[kind] = std::make_shared<LibraryMap>(compute_library_map(songs, features, table, seed));
    result.indexes[kind] = std::make_shared<NeighborIndex>(std::move(songs), std::move(features));
  }
};

std::vector<SongId> suggest_songs_to_label(const SongTable& table, const Path& root, const ModelPair& models,
                                           const Context& job) {
  std::vector<SongId> candidates;
  std::vector<model::Prediction> predictions;
  for (const SharedSong& song : table.get_all()) {
    if (!song->label().empty() || !has_genres(*song)) continue;
    if (song->prediction->status == Status::ok && song->prediction->subgenres.empty()) continue;
    candidates.push_back(song->id);
    predictions.emplace_back(*song->prediction).path = root / song->name;
  }
  return learn::select_items(
      candidates, app::select_songs_to_label(predictions, max_suggested_songs, std::cref(models), job));
}

}  // namespace

void Library::list_files() {
  tasks_.report_progress("Listing", 0, 0);
  const std::vector<std::string> names = directory_.list_relative_paths(tasks_);
  {
    const std::scoped_lock lock(correction_mutex_);
    songs_.set_songs(names);
    ++edit_count_;
  }
  read_labels();
  // Retraining may interrupt the rest of the scan, so every labeled song must be identified here.
  identify_matching_songs("Reading labelled songs", [&](const LibrarySong& song) {
    return !song.source_genres.empty() || corrections_.has_correction_at(song.name);
  });
}

void Library::find_moved_corrections() {
  if (!corrections_.has_missing_file()) return;
  identify_matching_songs("Looking for moved songs", [](const LibrarySong& song) { return !song.modality; });
}

void Library::identify_matching_songs(std::string_view stage,
                                      const std::function<bool(const LibrarySong&)>& predicate) {
  std::vector<SharedSong> songs = songs_.get_all();
  std::erase_if(songs, [&](const SharedSong& song) { return !predicate(*song); });
  ProgressCounter progress(make_context(), stage, songs.size());
  parallel_for(songs.size(), [&](std::size_t i) {
    identify_song(*songs[i], make_context());
    progress.advance();
  });
}

void Library::read_labels() {
  const std::vector<SharedSong> songs = songs_.get_all();
  std::vector<Path> paths;
  paths.reserve(songs.size());
  for (const SharedSong& song : songs) paths.push_back(directory_.root() / song->name);
  std::vector<dataset::TaggedFile> files =
      dataset::read_tagged_files(paths, request_.source.aliases, make_context());

  const bool by_tags = request_.source.labels == dataset::LabelSource::tags;
  std::map<std::string, std::vector<std::string>> listed;
  for (dataset::Song& song :
       by_tags ? std::vector<dataset::Song>() : dataset::list_songs(request_.source, tasks_))
    listed[directory_.get_relative_path(song.path).value_or("")] = std::move(song.genres);
  for (std::size_t i = 0; i < songs.size(); ++i) {
    update_song(songs[i]->id, [&](LibrarySong& song) {
      song.tags = std::move(files[i].tags);
      song.tag_written_by_model = files[i].written_by_model;
      song.source_genres = std::move(by_tags ? files[i].genres : listed[song.name]);
    });
  }
}

void Library::identify_song(const LibrarySong& song, const Context& job) {
  std::optional<features::SongIdentity> identity;
  try {
    identity = genrekit::features::identify_input(directory_.resolve_path(song.name), job);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the song's later analysis reports the error.
  }
  const std::scoped_lock lock(correction_mutex_);
  update_song(song.id, [&](LibrarySong& stored) {
    if (!identity || identity->content_hash != stored.content_hash) stored.prediction.reset();
    stored.modality = identity ? std::optional(identity->modality) : std::nullopt;
    stored.content_hash = identity ? identity->content_hash : 0;
    stored.canonical_hash = identity ? identity->canonical_hash : 0;
    stored.correction = identity ? corrections_.find_correction(stored) : std::vector<std::string>();
  });
}

void Library::update_index(const std::function<void(LibraryIndex&)>& change) {
  auto next = std::make_shared<LibraryIndex>(*get_index());
  change(*next);
  ++next->version;
  const std::scoped_lock lock(mutex_);
  index_ = std::move(next);
}

void Library::analyze_songs() {
  // A first scan can take half an hour, so interim maps are computed while they are still cheap.
  constexpr std::chrono::seconds interim_map_interval(20);
  constexpr std::size_t max_interim_map_songs = 15'000;
  constexpr std::chrono::milliseconds max_batch_duration(300);

  const std::vector<SharedSong> songs = songs_.get_all();
  const ModelPair models = service_.models();
  const Context context = make_context();
  WorkerPool& workers = service_.workers();
  std::map<features::Modality, FeatureCollector> collectors;
  ProgressCounter progress(context, "Analysing", songs.size());
  update_index(
      [](LibraryIndex& index) { index.indexes.clear(); });  // Avoids holding two copies of the features.
  malloc_trim(0);  // Returns the memory that listing freed, which lowers the peak.

  Clock::time_point last_map_time = Clock::now();
  // Requests run between batches. Cached songs are processed in groups, and uncached songs one per task.
  for (std::size_t first = 0, songs_per_task = 1; first < songs.size();) {
    const Clock::time_point start_time = Clock::now();
    const std::size_t tasks = workers.thread_count() * (songs_per_task == 1 ? 8 : 2);
    const auto batch =
        std::span(songs).subspan(first, std::min(tasks * songs_per_task, songs.size() - first));
    std::vector<ScanResult> results(batch.size());
    workers.run([&] {
      parallel_ranges(batch.size(), songs_per_task, [&](std::size_t start, std::size_t count) {
        std::vector<SharedSong> identified;
        for (const SharedSong& song : batch.subspan(start, count)) {
          identify_song(*song, context);
          identified.push_back(songs_.find(song->id));
        }
        std::ranges::move(analyze_batch(identified, directory_, models, context), results.data() + start);
        for (std::size_t i = 0; i < count; ++i) progress.advance();
      });
    });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      update_song(batch[i]->id, [&](LibrarySong& song) { song.prediction = results[i].prediction; });
      if (!results[i].features) continue;
      FeatureCollector& collector = collectors.try_emplace(results[i].kind, songs.size()).first->second;
      collector.add(batch[i]->id, std::get<Vector>(*results[i].features));
    }
    first += batch.size();
    songs_per_task = (Clock::now() - start_time) * (songs_per_task == 1 ? 4 : 1) < max_batch_duration
                         ? features::default_batch_size
                         : 1;
    if (first < std::min(songs.size(), max_interim_map_songs) &&
        Clock::now() - last_map_time > interim_map_interval) {
      workers.run([&] {
        update_index([&](LibraryIndex& index) {
          for (const auto& [kind, collector] : collectors)
            FeatureCollector(collector).build_index(kind, songs_, context.seed, index);
        });
      });
      last_map_time = Clock::now();
    }
  }

  workers.run([&] {
    tasks_.report_progress("Drawing the map", 0, 0);
    update_index([&](LibraryIndex& index) {
      index.maps.clear();
      index.indexes.clear();
      for (auto& [kind, collector] : collectors)
        std::move(collector).build_index(kind, songs_, context.seed, index);
    });
  });
  workers.run([&] {
    tasks_.report_progress("Choosing songs to label", 0, 0);
    update_index([&](LibraryIndex& index) {
      index.suggested_songs = suggest_songs_to_label(songs_, directory_.root(), models, context);
    });
  });
}

}  // namespace genrekit::server
