#include "features/sets/chords.hpp"

#include "audio/chords/chroma.hpp"
#include "audio/chords/recognize.hpp"
#include "audio/io/decoder.hpp"
#include "core/error.hpp"
#include "features/sets/registry.hpp"
#include "midi/score.hpp"

namespace genrekit::features {
namespace {

/// Returns the result of `analyze` on the decoded blocks of the input.
template <class Analyze>
auto analyze_decoded(MusicReader& file, const Analyze& analyze) {
  audio::Decoder decoder(file.input());
  auto result = analyze([&] { return decoder.read(); });
  decoder.append_warnings(decoder.position(), file.warnings());
  return result;
}

std::vector<audio::TimedNote> collect_pitched_notes(const midi::Score& score) {
  std::vector<audio::TimedNote> notes;
  for (const midi::Note& note : score.notes) {
    if (!note.drum)
      notes.push_back(
          {score.to_seconds(note.start), score.to_seconds(note.end()), note.pitch, note.velocity});
  }
  return notes;
}

ExtractorPlan prepare_chords(const Options& /*options*/) {
  return {audio::get_chord_columns(), [](MusicReader& file) {
            const audio::ChordSheet sheet = extract_chord_sheet(file);
            if (sheet.silent) throw NoPrediction(Status::silent, "is silent");
            return audio::extract_chord_statistics(sheet);
          }};
}

OptionList make_pitch_framing_options(audio::Framing defaults) {
  return {Option::make_integer("frame", defaults.length,
                               {audio::min_pitch_frame_length, audio::max_pitch_frame_length},
                               "Samples in a frame, at 22,050 Hz"),
          Option::make_integer("hop", defaults.hop, {32, audio::max_pitch_frame_length},
                               "Samples from one frame to the next")};
}

audio::Framing get_framing(const Options& options) {
  return {options.get_integer("frame"), options.get_integer("hop")};
}

std::vector<std::string> make_pitch_class_columns(std::initializer_list<std::string_view> families) {
  std::vector<std::string> columns;
  for (const std::string_view family : families) {
    for (const char* note :
         {"c", "c_sharp", "d", "d_sharp", "e", "f", "f_sharp", "g", "g_sharp", "a", "a_sharp", "b"})
      columns.push_back(std::format("{}.{}", family, note));
  }
  return columns;
}

/// Prepares an extractor of the frames that `analyze(bands, next)` computes.
template <class Analyze>
ExtractorPlan prepare_band_frames(std::vector<std::string> columns, audio::PitchBands bands,
                                  Analyze analyze) {
  return {std::move(columns), [bands = std::move(bands), analyze](MusicReader& file) {
            return analyze_decoded(file,
                                   [&](const audio::BlockReader& next) { return analyze(bands, next); });
          }};
}

ExtractorPlan prepare_log_spectrogram(const Options& options) {
  std::vector<std::string> columns;
  columns.reserve(audio::pitch_bins);
  for (std::size_t bin = 0; bin < audio::pitch_bins; ++bin)
    columns.push_back(std::format("log_spectrogram.{}", bin));
  return prepare_band_frames(columns, audio::PitchBands::make_log_frequency(get_framing(options)),
                             std::mem_fn(&audio::PitchBands::compute_frames));
}

ExtractorPlan prepare_chroma(const Options& options) {
  return prepare_band_frames(make_pitch_class_columns({"chroma"}),
                             audio::PitchBands::make_pitch_classes(get_framing(options)),
                             std::mem_fn(&audio::PitchBands::compute_frames));
}

ExtractorPlan prepare_nnls_chroma(const Options& options) {
  return prepare_band_frames(
      make_pitch_class_columns({"bass_chroma", "treble_chroma"}),
      audio::PitchBands::make_log_frequency(get_framing(options)),
      [](const auto& bands, const auto& next) { return audio::compute_nnls_chroma(bands, next).frames; });
}

}  // namespace

audio::ChordSheet extract_chord_sheet(MusicReader& file) {
  if (file.modality() == Modality::midi)
    return audio::recognize_chords(audio::compute_note_chroma(collect_pitched_notes(file.score())));
  return analyze_decoded(file, [](const audio::BlockReader& next) { return audio::recognize_chords(next); });
}

void add_chord_features(std::vector<FeatureSet>& sets) {
  for (const Modality kind : {Modality::audio, Modality::midi}) {
    sets.push_back({"chords",
                    kind,
                    FeatureType::vector,
                    3,
                    "Chord types, degrees in the key, root moves and rate of change",
                    {},
                    prepare_chords});
  }
  sets.push_back({"log-spectrogram", Modality::audio, FeatureType::frames, 1,
                  "Magnitudes in 256 bins, three a semitone, from 26 to 3,520 Hz",
                  make_pitch_framing_options(audio::chord_framing), prepare_log_spectrogram});
  sets.push_back({"chroma", Modality::audio, FeatureType::frames, 1,
                  "The power of the 12 pitch classes, as librosa's chroma_stft",
                  make_pitch_framing_options({.length = 2048, .hop = 512}), prepare_chroma});
  sets.push_back({"nnls-chroma", Modality::audio, FeatureType::frames, 1,
                  "Tuned bass and treble pitch classes, without overtones",
                  make_pitch_framing_options(audio::chord_framing), prepare_nnls_chroma});
}

}  // namespace genrekit::features
