#include "cli/command.hpp"
#include "dataset/sources/label_source.hpp"

namespace genrekit::cli {

void Arguments::add_dataset(dataset::DatasetRequest& target) {
  add_path(
      {"DATA", "",
       "A directory of genre directories, tagged files or playlists; a table (path, genre); or a playlist",
       true},
      target.source.path);
  add_paths({"PLAYLIST", "", "More playlists. Each one's name is a genre"}, target.source.extra_playlists);
  add_choice(
      {"--labels", "", "Label source for a directory (default: folders, unless their names are not genres)"},
      dataset::label_source_names,
      [&target](std::size_t index) { target.source.labels = static_cast<dataset::LabelSource>(index + 1); });
  add_path({"--aliases", "FILE", "Genre aliases and parents, in lines such as \"DnB = Drum & Bass\""},
           target.source.aliases);
  add_integer({"--min-songs", "N", "Exclude genres with fewer songs (default: 5 for tags, otherwise 2)"},
              {2, 1e6}, target.min_songs);
  add_flag("--subgenres", "Read the subdirectories of a genre's directory as sub-genres",
           target.source.subgenres);
  add_choice({"--only", "", "Use one modality from a dataset that has both"}, {"audio", "midi"},
             [&target](std::size_t index) { target.modality = static_cast<features::Modality>(index); });
}

void add_model_arguments(Arguments& arguments, app::ModelSelection& target) {
  arguments.add_path(
      {"-m,--model", "FILE", "A model from `train` (default: the bundled one for each file's modality)"},
      target.file);
  arguments.add_text(
      {"--method", "NAME", "Method of the bundled model: auto (default), or embedding for audio"},
      target.method);
  add_precision_argument(arguments, target.precision);
}

void add_precision_argument(Arguments& arguments, double& target) {
  arguments.add_number({"--precision", "P", "Target precision of `ok` predictions, such as 0.9"},
                       {0.01, 0.999}, target);
}

}  // namespace genrekit::cli
