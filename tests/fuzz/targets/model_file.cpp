// Fuzzes a model file, or a model body that gets a valid header so that the checksum does not reject it.

#include "model/model_file.hpp"

#include <algorithm>

#include "core/random.hpp"
#include "fuzz/target.hpp"
#include "model/feature_values.hpp"
#include "model/prediction.hpp"
#include "support/model_bytes.hpp"
#include "support/recorder.hpp"

namespace genrekit::fuzz {
namespace {

/// Returns a row of the type and width of `feature_union`.
learn::Row make_random_row(const features::FeatureUnion& feature_union, Random& random) {
  const std::size_t width = feature_union.columns().size();
  const auto values = [&](std::size_t count) {
    Vector result(count);
    for (float& value : result) value = static_cast<float>(1 + random.uniform());
    return result;
  };
  if (feature_union.feature_type() == FeatureType::vector) return learn::make_row(values(width));
  if (feature_union.feature_type() == FeatureType::frames)
    return learn::make_row(Frames{Matrix(4, width, values(4 * width)), Seconds(0.01)});
  if (feature_union.feature_type() == FeatureType::tokens)
    return learn::make_row(Tokens{{0x10001, 0x10002, 0x20001 + random.uniform_index(3)}, values(3)});
  Matrix covariance(width, width);
  for (std::size_t i = 0; i < width; ++i) covariance(i, i) = values(1).front();
  return learn::make_row(Gaussian{values(width), covariance});
}

using Genres = std::vector<std::vector<std::string>>;

/// The songs take the entries of `genres` in turn.
model::Model fit_small_model(const model::PipelineSpec& spec, const Genres& genres,
                             std::size_t song_count = 12) {
  Random random(1);
  std::vector<dataset::Song> songs(song_count);
  learn::Rows rows;
  for (dataset::Song& song : songs) {
    song.genres = genres[rows.size() % genres.size()];
    song.content_hash = song.duplicate_group = song.canonical_hash = rows.size();
    rows.push_back(make_random_row(spec.feature_union, random));
  }
  test::RecordingReporter reporter;
  return model::fit_model(songs, rows, spec, {reporter});
}

std::vector<model::Model> fit_small_models() {
  const Genres single{{"a"}, {"b"}};
  const auto make_custom = [](const std::string& transforms, const std::string& classifier) {
    return model::make_pipeline_spec("custom", features::Modality::midi,
                                     {{"features", "two-step"},
                                      {"group", "entropy"},
                                      {"transforms", transforms},
                                      {"classifier", classifier},
                                      {"hidden-units", "2"}});
  };
  std::vector<model::Model> models;
  for (const model::PipelineSpec& spec :
       {make_custom("none", "blend"), make_custom("pca", "quadratic-bayes"),
        make_custom("standardise", "logistic"), make_custom("exponential-check", "tree"),
        make_custom("ahp", "ann"), model::make_pipeline_spec("patterns", features::Modality::midi, {}),
        model::make_pipeline_spec("rhythm-network", features::Modality::midi, {}),
        model::make_pipeline_spec("timbre-knn", features::Modality::audio, {{"coefficients", "3"}}),
        model::make_pipeline_spec("custom", features::Modality::audio,
                                  {{"features", "gaussian"},
                                   {"coefficients", "3"},
                                   {"transforms", "gaussian-vector"},
                                   {"classifier", "knn"}})}) {
    models.push_back(fit_small_model(spec, single));
  }
  models.push_back(fit_small_model(make_custom("none", "tree"), {{"a", "b"}, {"b"}, {"c"}}));
  models.push_back(fit_small_model(model::make_pipeline_spec("two-step", features::Modality::midi,
                                                             {{"group", "entropy"}, {"classifier", "knn"}}),
                                   {{"a > x"}, {"a > y"}, {"b"}}));
  models.push_back(fit_small_model(make_custom("none", "blend"), {{"a > x"}, {"a > y"}, {"b"}}, 42));
  check_invariant(models.back().precision > 0, "a seed has songs enough to measure its trust");
  return models;
}

}  // namespace

std::vector<std::string> make_seeds() {
  std::vector<std::string> files;
  for (model::Model& model : fit_small_models()) {
    model.settings.clear();  // They are only displayed, and would absorb most mutations.
    files.push_back(test::unpack_model(model::encode_model(model)));
  }
  files.push_back(test::pack_model(files.front()));
  return files;
}

void consume_input(std::string_view bytes) {
  setenv("HF_HUB_OFFLINE", "1", 1);  // A model may name an encoder.
  const model::Model model =
      model::decode_model(bytes.starts_with("GENREKIT") ? bytes : test::pack_model(bytes));
  Random random(1);
  const learn::Rows rows{make_random_row(model.feature_union, random),
                         make_random_row(model.feature_union, random)};
  check_invariant(!model.describe().empty(), "a model can be described");
  for (const model::Prediction& prediction : model::predict_rows(model, rows)) {
    check_invariant(
        std::ranges::all_of(prediction.probabilities,
                            [](float probability) { return probability >= 0 && probability <= 1.001; }),
        "probabilities are between 0 and 1");
  }
  const model::FeatureValues feature_values(model);
  check_invariant(feature_values.compute_values(rows.front()).size() == feature_values.names().size(),
                  "each measure has a name");
}

}  // namespace genrekit::fuzz
