#pragma once

// A music directory that is scanned, labeled, used for training and tagged interactively.

#include "app/tag.hpp"
#include "dataset/aliases.hpp"
#include "dataset/songs.hpp"
#include "server/library/correction_store.hpp"
#include "server/library/feature_space.hpp"
#include "server/library/inference_service.hpp"
#include "server/library/root_directory.hpp"
#include "server/library/task_runner.hpp"

namespace genrekit::server {

struct LibraryRequest {
  dataset::DataSource source{{}, false, dataset::LabelSource::tags};  ///< The directory and its label source.
  std::size_t min_songs = 0;  ///< Genres with fewer songs are excluded; 0 selects the default.
  Path output;                ///< Path of retrained models. If empty, each gets a new name.
  bool force = false;         ///< Allows `output` to replace a file that is not a model.
};

enum class TagScope : std::uint8_t { all, corrections };

struct SongTagResult {
  SharedSong song;
  app::ChosenBy chosen_by = app::ChosenBy::model;
  app::TagResult result;  ///< Its `path` is empty.
};

/// The results of the latest preview, write or undo task.
struct TagReport {
  std::string task;
  std::size_t number = 0;  ///< The task number. A preview's number identifies its plan.
  std::vector<SongTagResult> songs{};
};

/// Library-wide results of a scan.
struct LibraryIndex {
  std::size_t version = 0;  ///< Incremented on each change.
  std::map<features::Modality, std::shared_ptr<const LibraryMap>> maps;
  std::map<features::Modality, std::shared_ptr<const NeighborIndex>> indexes;
  std::vector<SongId> suggested_songs;  ///< Most informative first.
};

/// Thread-safe. Methods that return a task number start that task, and throw ConflictError if a task other
/// than a scan is running.
class Library {
 public:
  /// Starts a scan. Each bundled model of `service` is replaced by the model last trained for this directory.
  Library(LibraryRequest request, InferenceService& service, ProgressReporter& reporter);

  [[nodiscard]] const RootDirectory& directory() const { return directory_; }
  [[nodiscard]] const SongTable& songs() const { return songs_; }
  [[nodiscard]] TaskRunner& tasks() { return tasks_; }
  [[nodiscard]] std::shared_ptr<const LibraryIndex> get_index() const;
  [[nodiscard]] std::shared_ptr<const TagReport> get_tag_report() const;

  /// Throws ConflictError if the scan has not indexed the song yet.
  std::vector<SongNeighbor> find_similar(SongId id, std::size_t count);

  /// Labels the songs and their copies, and returns all changed songs. An empty `genres` removes the
  /// corrections.
  std::vector<SharedSong> correct_labels(const std::vector<SongId>& ids,
                                         const std::vector<std::string>& genres);

  /// If `kind` is absent, retrains the modality that has more labeled songs.
  std::size_t retrain(std::optional<features::Modality> kind);

  /// Corrections replace a file's genre. Confident predictions are written only to unlabeled songs.
  std::size_t preview_tags(TagScope scope);

  /// Applies the preview numbered `plan`. Throws ConflictError if a label or a model has changed since.
  std::size_t write_tags(std::size_t plan);
  std::size_t undo_tags();

 private:
  // Defined in scan.cpp.
  void list_files();
  void read_labels();
  void find_moved_corrections();
  void identify_matching_songs(std::string_view stage,
                               const std::function<bool(const LibrarySong&)>& predicate);
  void identify_song(const LibrarySong& song, const Context& job);
  void analyze_songs();
  void update_index(const std::function<void(LibraryIndex&)>& change);

  // Defined in tagging.cpp.
  std::size_t start_tagging(const std::string& name, const std::function<std::vector<SongTagResult>()>& work);
  std::vector<SongTagResult> set_genres(std::vector<SongTagResult> requests, app::TagMode mode);

  [[nodiscard]] std::vector<std::string> normalize_genres(const std::vector<std::string>& genres) const;
  void update_song(SongId id, const std::function<void(LibrarySong&)>& change);
  void train_and_save(std::optional<features::Modality> requested);
  [[nodiscard]] Context make_context() { return service_.make_context(tasks_); }

  LibraryRequest request_;
  InferenceService& service_;
  RootDirectory directory_;
  dataset::Aliases aliases_;
  CorrectionStore corrections_;
  SongTable songs_;
  std::mutex correction_mutex_;              ///< Keeps the correction store and the song table consistent.
  std::atomic<std::size_t> edit_count_ = 0;  ///< Counts the changes that can invalidate a preview.
  std::atomic<std::size_t> previewed_edit_count_ = 0;
  mutable std::mutex mutex_;  ///< Guards the next two members.
  std::shared_ptr<const LibraryIndex> index_ = std::make_shared<LibraryIndex>();
  std::shared_ptr<const TagReport> tag_report_ = std::make_shared<TagReport>();
  TaskRunner tasks_;  ///< Declared last, so that its thread is joined first.
};

}  // namespace genrekit::server
