#include <cmath>

#include "audio/encoder_input.hpp"
#include "core/error.hpp"
#include "core/kernels.hpp"
#include "core/text.hpp"
#include "features/encoder/pretrained.hpp"
#include "features/sets/precision.hpp"
#include "features/sets/registry.hpp"

namespace genrekit::features {
namespace {

struct Pooling {
  std::string_view name;
  Matrix neural::Encoding::* values;
};

constexpr std::array poolings{Pooling{"mean", &neural::Encoding::means},
                              Pooling{"deviation", &neural::Encoding::deviations}};

/// The columns of one pooling of one layer.
struct ColumnGroup {
  const Pooling* pooling;
  std::size_t layer;  ///< 1-based.
};

const Pooling& get_pooling(const std::string& name) {
  for (const Pooling& pooling : poolings) {
    if (pooling.name == name) return pooling;
  }
  throw UsageError("pooling lists mean, deviation or both, not '{}'", name);
}

std::vector<std::size_t> parse_layers(const std::string& text, std::size_t depth) {
  if (text == "auto") {
    // Later layers of a speech model encode words, and carry less information about music.
    const std::size_t last = std::min<std::size_t>(depth, 5);
    return last > 1 ? std::vector{last - 1, last} : std::vector{last};
  }
  const Option layer = Option::make_integer("layers", 1, {1, static_cast<double>(depth)}, "");
  std::vector<std::size_t> layers;
  for (const std::string& token : split(text, ',')) {
    layers.push_back(Options({layer}, {{layer.name, token}}).get_integer(layer.name));
  }
  return layers;
}

std::vector<ColumnGroup> parse_column_groups(const Options& options, std::size_t depth) {
  std::vector<ColumnGroup> groups;
  for (const std::size_t layer : parse_layers(options.get_text("layers"), depth)) {
    for (const std::string& name : split(options.get_text("pooling"), ','))
      groups.push_back({&get_pooling(name), layer});
  }
  if (groups.empty()) throw UsageError("layers or pooling is empty, expected at least one of each");
  return groups;
}

Vector average_encodings(const std::vector<neural::Encoding>& encodings,
                         const std::vector<ColumnGroup>& groups) {
  Vector embedding;
  for (const auto& [pooling, layer] : groups) {
    Vector mean((encodings.front().*pooling->values).columns());
    for (const neural::Encoding& encoding : encodings) {
      add_scaled(mean, 1.0F / encodings.size(), (encoding.*pooling->values).row(layer - 1));
    }
    embedding.insert(embedding.end(), mean.begin(), mean.end());
  }
  if (!std::ranges::all_of(embedding, [](float value) { return std::isfinite(value); })) {
    throw Error("the encoder's output is NaN or infinite, so its weights are corrupt");
  }
  return embedding;
}

ExtractorPlan prepare_embedding(const Options& options) {
  EncoderSource source = find_encoder(options.get_text("encoder"));
  const std::vector<ColumnGroup> groups = parse_column_groups(options, source.config.layers);
  source.config.layers = std::ranges::max(groups, {}, &ColumnGroup::layer).layer;
  const audio::ExcerptSettings excerpts{options.get_integer("excerpts"),
                                        Seconds(options.get_integer("excerpt-seconds"))};
  constexpr std::size_t positions_per_second = 50;
  if (const std::size_t max_seconds = source.config.positions / positions_per_second;
      excerpts.length.value > max_seconds) {
    throw UsageError("this encoder takes excerpt-seconds up to {}", max_seconds);
  }
  // The names include the hash of the weights, so that a model rejects other weights.
  std::vector<std::string> columns;
  for (const auto& [pooling, layer] : groups) {
    for (std::size_t unit = 0; unit < source.config.width; ++unit) {
      columns.push_back(std::format("encoder-{}.layer{}.{}.{}", source.identity, layer, pooling->name, unit));
    }
  }
  const auto encoder = std::make_shared<PretrainedEncoder>(
      source, get_enum_choice<neural::Precision>(options, make_precision_option()));
  return {std::move(columns),
          [=, bands = source.config.bands](MusicReader& file) {
            return average_encodings(
                encoder->encode(audio::compute_whisper_input(file.input(), excerpts, bands, file.warnings())),
                groups);
          },
          [encoder](ProgressReporter& reporter) { encoder->ensure_downloaded(reporter); }, source.identity};
}

}  // namespace

void add_embedding_features(std::vector<FeatureSet>& sets) {
  sets.push_back(
      {"embedding",
       Modality::audio,
       FeatureType::vector,
       1,
       "The pooled layers of a pretrained encoder",
       {Option::make_text("encoder", "openai/whisper-small",
                          "A Hugging Face id, owner/name@commit, or a folder"),
        Option::make_text("layers", "auto",
                          "Numbers from 1, with commas; auto is 4,5, or the last two of fewer"),
        Option::make_text("pooling", "mean,deviation", "Over time: mean, deviation or both"),
        Option::make_integer("excerpts", 3, {1, 100}, "How many are heard, spread over the track"),
        Option::make_integer("excerpt-seconds", 5, {2, 30}, "The length of each"), make_precision_option()},
       prepare_embedding});
}

}  // namespace genrekit::features
