#include "server/library/library.hpp"

#include <algorithm>
#include <set>

#include "app/label_errors.hpp"
#include "app/train.hpp"
#include "core/text.hpp"
#include "dataset/genres.hpp"
#include "model/training_statistics.hpp"
#include "server/library/errors.hpp"

namespace genrekit::server {
namespace {

constexpr std::size_t max_genre_count = 16;
constexpr std::size_t max_genre_bytes = 200;

features::Modality find_most_labeled_modality(const std::vector<SharedSong>& songs) {
  const auto count_labeled = [&](features::Modality kind) {
    return std::ranges::count_if(
        songs, [&](const SharedSong& song) { return song->modality == kind && !song->label().empty(); });
  };
  return count_labeled(features::Modality::midi) > count_labeled(features::Modality::audio)
             ? features::Modality::midi
             : features::Modality::audio;
}

bool omits_song_names(const model::Model& model) {
  return model.statistics && !model.statistics->exemplar_names.empty() &&
         std::ranges::all_of(model.statistics->exemplar_names, &std::string::empty);
}

}  // namespace

Library::Library(LibraryRequest request, InferenceService& service, ProgressReporter& reporter)
    : request_(std::move(request)),
      service_(service),
      directory_(request_.source.path),
      aliases_(dataset::load_aliases(request_.source.aliases)),
      corrections_(directory_.root()),
      tasks_({[this] { service_.workers().run([this] { list_files(); }); }, [this] { analyze_songs(); }}) {
  for (const features::Modality kind : {features::Modality::audio, features::Modality::midi}) {
    const Path saved_model = corrections_.find_last_model(kind);
    if (saved_model.empty() || !service_.models().file(kind).empty()) continue;
    try {
      ModelPair candidate = service_.models();
      if (candidate.load(saved_model) == kind) service_.load_model(saved_model);
    } catch (const Error& error) {
      reporter.report_warning(
          std::format("ignoring the model last trained for this directory: {}", error.what()));
    }
  }
  tasks_.schedule_scan();
}

std::shared_ptr<const LibraryIndex> Library::get_index() const {
  const std::scoped_lock lock(mutex_);
  return index_;
}

void Library::update_song(SongId id, const std::function<void(LibrarySong&)>& change) {
  songs_.update(id, [&](LibrarySong& song) {
    change(song);
    song.disputed = song.modality && song.prediction && !song.label().empty() &&
                    app::score_label_error(song.label(), *song.prediction, service_.models()(*song.modality),
                                           song.canonical_hash);
  });
}

std::vector<SongNeighbor> Library::find_similar(SongId id, std::size_t count) {
  const SharedSong song = songs_.find(id);
  if (song->prediction && song->prediction->genres.empty()) throw Error("{}", song->prediction->message);
  std::optional<std::vector<SongNeighbor>> neighbors;
  const std::shared_ptr<const LibraryIndex> index = get_index();
  if (song->modality && index->indexes.contains(*song->modality))
    service_.workers().run([&] { neighbors = index->indexes.at(*song->modality)->find_nearest(id, count); });
  if (!neighbors)
    throw ConflictError("{}: is not in the similarity index yet; wait for the scan", song->name);
  return *neighbors;
}

std::vector<std::string> Library::normalize_genres(const std::vector<std::string>& genres) const {
  std::vector<std::string> parsed = aliases_.apply(tags::parse_tag_genres(genres));
  const auto is_too_long = [](const std::string& genre) { return genre.size() > max_genre_bytes; };
  if (parsed.size() > max_genre_count || std::ranges::any_of(parsed, is_too_long))
    throw UsageError("genres must have at most {} entries of at most {} bytes each", max_genre_count,
                     max_genre_bytes);
  if (parsed.empty() && !genres.empty())
    throw UsageError("genres is '{}', expected at least one non-blank name", join(genres, ","));
  std::set<std::string> known;
  for (const SharedSong& song : songs_.get_all()) known.insert(song->label().begin(), song->label().end());
  for (std::string& genre : parsed) {
    const auto match = std::ranges::find(known, normalize_name(genre), normalize_name);
    if (match != known.end() && !known.contains(genre)) genre = *match;
  }
  return parsed;
}

std::vector<SharedSong> Library::correct_labels(const std::vector<SongId>& ids,
                                                const std::vector<std::string>& genres) {
  const std::vector<std::string> label = normalize_genres(genres);
  std::set<std::pair<features::Modality, std::uint64_t>> content_keys;
  for (const SongId id : ids) {
    if (const SharedSong song = songs_.find(id); !song->modality)
      service_.workers().run([&] { identify_song(*song, make_context()); });
    const SharedSong song = songs_.find(id);
    if (!song->modality) throw Error("{}: cannot be read, so it cannot be labelled", song->name);
    content_keys.emplace(*song->modality, song->content_hash);
  }
  const std::scoped_lock lock(correction_mutex_);
  std::vector<SharedSong> changed = songs_.get_all();
  std::erase_if(changed, [&](const SharedSong& song) {
    return !song->modality || !content_keys.contains({*song->modality, song->content_hash});
  });
  corrections_.store_corrections(changed, label);
  ++edit_count_;
  for (SharedSong& song : changed) {
    update_song(song->id, [&](LibrarySong& stored) { stored.correction = label; });
    song = songs_.find(song->id);
  }
  return changed;
}

std::size_t Library::retrain(std::optional<features::Modality> kind) {
  return tasks_.start("retrain", [this, kind] { service_.workers().run([&] { train_and_save(kind); }); });
}

void Library::train_and_save(std::optional<features::Modality> requested) {
  find_moved_corrections();
  const std::vector<SharedSong> all = songs_.get_all();
  const features::Modality kind = requested.value_or(find_most_labeled_modality(all));
  std::vector<dataset::Song> labeled;
  for (const SharedSong& song : all) {
    if (song->modality != kind || song->label().empty() ||
        !directory_.get_relative_path(directory_.root() / song->name))
      continue;
    labeled.emplace_back().path = directory_.root() / song->name;
    labeled.back().genres = song->label();
    if (!song->tags.artist.empty()) labeled.back().artist = song->tags.artist;
  }
  if (labeled.empty())
    throw Error("no {} file has a label; label some songs before retraining", features::name(kind));
  dataset::merge_spellings(labeled);
  dataset::drop_rare_multi_labels(labeled, tasks_);

  const ModelPair models = service_.models();
  app::TrainRequest request;
  request.data.source = request_.source;
  request.data.modality = kind;
  request.data.min_songs = request_.min_songs;
  request.precision = models.precision();
  if (!models.file(kind).empty()) {
    const model::Model& previous = models(kind);
    request.method = previous.method;
    request.settings = previous.settings;
    request.precision = previous.precision;
    request.no_names = omits_song_names(previous);
  }
  const features::Modality other =
      kind == features::Modality::audio ? features::Modality::midi : features::Modality::audio;
  std::error_code ignored;
  const bool can_use_output =
      !request_.output.empty() && !equivalent(request_.output, models.file(other), ignored);
  request.output = can_use_output ? absolute(request_.output) : corrections_.make_unused_model_path(kind);
  request.force = request_.force;
  app::run_training(std::move(labeled), request, make_context());
  using std::filesystem::perms;
  if (!can_use_output) permissions(request.output, perms::owner_read | perms::owner_write);

  service_.load_model(request.output);
  ++edit_count_;
  // Discard the old model's predictions, so that they cannot be written to tags as the new model's.
  for (const SharedSong& song : all) {
    if (song->modality == kind) update_song(song->id, [](LibrarySong& stored) { stored.prediction.reset(); });
  }
  tasks_.schedule_analysis();
  corrections_.store_last_model(kind, request.output);
}

}  // namespace genrekit::server
