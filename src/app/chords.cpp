#include "app/chords.hpp"

#include <algorithm>
#include <cmath>

#include "audio/chords/chord.hpp"
#include "audio/chords/templates.hpp"
#include "core/parallel.hpp"
#include "features/analysis.hpp"
#include "features/cached_input.hpp"
#include "features/sets/chords.hpp"
#include "storage/directories.hpp"

namespace genrekit::app {
namespace {

/// Encodes a sheet as a feature vector for the cache: the tuning (NaN for none), the silence flag, then each
/// chord's end time and state index.
Vector encode_sheet(const audio::ChordSheet& sheet) {
  Vector values{static_cast<float>(sheet.tuning.value_or(NAN)), static_cast<float>(sheet.silent)};
  const auto& states = audio::get_chord_states();
  for (const audio::TimedChord& segment : sheet.chords) {
    values.push_back(segment.end.value);
    values.push_back(std::ranges::find(states, segment.chord) - states.begin());
  }
  return values;
}

audio::ChordSheet decode_sheet(const Vector& values) {
  audio::ChordSheet sheet{.silent = values.at(1) != 0};
  if (!std::isnan(values[0])) sheet.tuning = values[0];
  for (std::size_t i = 2; i + 1 < values.size(); i += 2) {
    const Seconds start = sheet.chords.empty() ? Seconds(0) : sheet.chords.back().end;
    sheet.chords.push_back(
        {start, Seconds(values[i]), audio::get_chord_states().at(static_cast<std::size_t>(values[i + 1]))});
  }
  sheet.key = audio::estimate_key(sheet.chords);
  return sheet;
}

/// Sheets are cached under the version of the `chords` feature set, which is computed from them.
features::Extractor make_sheet_extractor(features::Modality modality) {
  features::Extractor extractor("chords", modality, {});
  extractor.plan.extract = [](features::MusicReader& file) {
    return encode_sheet(features::extract_chord_sheet(file));
  };
  extractor.plan.cache_key_suffix = "the whole sheet";
  return extractor;
}

SongChords recognize_input(const Input& input, const Context& context) {
  SongChords song{.path = input.name()};
  try {
    features::CachedInput file(input, context.cache);
    const features::Result<Features> features =
        file.extract(make_sheet_extractor(file.get_modality()), song.repairs);
    if (features) song.sheet = decode_sheet(std::get<Vector>(*features));
    song.status = !features ? features.error().status : song.sheet.silent ? Status::silent : Status::ok;
    song.message = !features ? features.error().message : song.sheet.silent ? "is silent" : "";
  } catch (const std::runtime_error& error) {
    song.message = error.what();
  }
  return song;
}

}  // namespace

bool is_single_file(const std::vector<Path>& paths) {
  std::error_code ignored;
  return paths.size() == 1 && !is_directory(paths.front(), ignored);
}

void recognize_song_chords(const InputList& inputs, const Context& context,
                           const std::function<void(const SongChords&)>& on_result) {
  const InputList songs = storage::expand_directories(inputs, context.reporter);
  ProgressCounter progress(context, "Finding chords", songs.size());
  parallel_in_order(songs.size(), 1, [&](std::size_t index, std::size_t /*count*/) {
    SongChords song = recognize_input(songs[index], context);
    progress.advance();
    return [&, song = std::move(song)] {
      features::report_problems(song.path,
                                {.status = song.status, .message = song.message, .warnings = song.repairs},
                                context.reporter);
      on_result(song);
    };
  });
}

}  // namespace genrekit::app
