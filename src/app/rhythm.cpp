#include "app/rhythm.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "dataset/dataset.hpp"
#include "dataset/genres.hpp"
#include "midi/io/reader.hpp"
#include "midi/rhythm/drum_generator.hpp"

namespace genrekit::app {
namespace {

/// "Rock > Punk" matches its full name, "rock" and "punk".
bool matches_genre(const std::string& genre, const std::string& requested) {
  std::vector<std::string> names = split(genre, '>');
  names.push_back(genre);
  return std::ranges::find(names, normalize_name(requested), normalize_name) != names.end();
}

void filter_by_genre(std::vector<dataset::Song>& songs, const std::string& genre) {
  const std::vector<std::string> known = dataset::encode_labels(songs).genres;
  const std::string requested = join(parse_genres(genre), "|");
  std::erase_if(songs, [&](const dataset::Song& song) {
    return std::ranges::none_of(song.genres,
                                [&](const std::string& label) { return matches_genre(label, requested); });
  });
  if (!songs.empty()) return;
  if (known.empty())
    throw UsageError("--genre needs labelled songs: a label table, or a directory of genre directories");
  throw UsageError("there is no genre '{}'; choose from: {}", genre, join(known, ", "));
}

std::string make_title(const RhythmRequest& request) {
  if (!request.genre.empty()) return request.genre;
  const std::vector<Path>& paths = request.inputs.paths;
  const Path first = (absolute(paths.front()) / "").lexically_normal().parent_path().filename();
  return paths.size() == 1 ? first.string() : std::format("{} and {} more", first.string(), paths.size() - 1);
}

midi::Score generate_drum_track(const std::vector<Path>& paths, const RhythmRequest& request,
                                const Context& context) {
  std::vector<midi::DrumGraph> pieces(paths.size());
  parallel_for(paths.size(), [&](std::size_t i) {
    try {
      pieces[i] = midi::build_drum_graph(midi::read_midi(paths[i]));
    } catch (const Error& error) {
      context.reporter.report_failure(paths[i], error.what());
    }
  });
  midi::DrumGeneratorSettings settings{.bars = request.bar_count, .seed = context.seed};
  if (request.tempo_bpm > 0) settings.beat = Seconds(60 / request.tempo_bpm);
  return midi::generate_drums(pieces, settings);
}

}  // namespace

RhythmResult analyze_rhythm(const RhythmRequest& request, const Context& context) {
  std::vector<dataset::Song> songs = dataset::list_input_songs(request.inputs, context);
  RhythmResult result{.title = make_title(request), .network = {}};
  for (const dataset::Song& song : songs) result.paths.push_back(song.path);
  if (!request.genre.empty()) filter_by_genre(songs, request.genre);
  std::vector<Path> paths(songs.size());
  std::ranges::transform(songs, paths.begin(), &dataset::Song::path);

  const features::FeatureUnion feature_union({"rhythm-transitions"}, features::Modality::midi, {});
  const std::vector<features::Analysis> analyses =
      features::analyze_inputs(paths, features::make_feature_selector(feature_union), context);
  std::vector<Path> paths_with_drums;
  std::string example;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (analyses[i].features) {
      result.network.add(std::get<Tokens>(*analyses[i].features));
      paths_with_drums.push_back(paths[i]);
    } else if (analyses[i].status != Status::error && result.skipped_count++ == 0) {
      example = std::format(" ({}: {})", paths[i].string(), analyses[i].message);
    }
  }
  if (paths_with_drums.empty()) throw Error("no file has a drum rhythm{}", example);
  if (result.skipped_count > 0)
    context.reporter.report_warning(std::format("left out {} with no drum rhythm{}",
                                                format_count(result.skipped_count, "file"), example));
  result.network.drop_links_below(request.threshold);

  if (request.with_drum_track) result.drum_track = generate_drum_track(paths_with_drums, request, context);
  return result;
}

}  // namespace genrekit::app
