#include "features/sets/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "features/sets/registry.hpp"

namespace genrekit::features {
namespace {

namespace patterns = midi::patterns;

OptionList make_pattern_options() {
  std::vector<std::string> names{"p2-5"};
  for (const patterns::Preset& preset : patterns::get_presets()) {
    if (preset.name != names.front()) names.emplace_back(preset.name);
  }
  return {
      Option::make_choice("preset", names, "The algorithm and its thresholds"),
      Option::make_integer("length", 0, {0, patterns::max_query_length},
                           "Notes in a P2 query, or the fewest in a SIA pattern; 0 is the preset's"),
      Option::make_integer("offset", 0, {0, 1000}, "P2: notes from one query to the next; 0 is the preset's"),
      Option::make_number("similarity", -1, {-1, 1},
                          "P2: the share of a query that an occurrence has; below 0, the preset's"),
      Option::make_number("compactness", -1, {-1, 1},
                          "SIA: a pattern's least share of the notes in its box; below 0, the preset's"),
      Option::make_number("density", -1, {-1, 1},
                          "SIA: a pattern's least onsets a sixth of a quarter; below 0, the preset's"),
      Option::make_integer("longest", 0, {0, 4096},
                           "SIA: the most notes in a pattern; 0 is the preset's 256"),
      Option::make_choice("tracks", {"merged", "separate"}, "Whether a pitched pattern may cross tracks"),
      Option::make_choice("sounds", {"both", "pitched", "drums"}, "Which notes are searched"),
      Option::make_integer("grid", 12, {1, 960}, "Ticks a quarter to which onsets are snapped"),
      Option::make_integer("resolution", patterns::common_resolution.value, {1, 960},
                           "Ticks a quarter in a pattern's key"),
      Option::make_choice("counts", {"raw", "log", "presence", "unit"},
                          "Occurrences; log(1 + them); 1; or the logs scaled to length 1 for each song")};
}

/// Overrides a preset's values with the options that were set.
class PresetOverrides {
 public:
  explicit PresetOverrides(const Options& options) : options_(options) {}

  void operator()(patterns::P2Settings& p2) const {
    reject_settings({"compactness", "density", "longest"});
    override_if_set("length", p2.length);
    override_if_set("offset", p2.offset);
    override_if_set("similarity", p2.similarity);
  }

  void operator()(patterns::SiaSettings& sia) const {
    reject_settings({"offset", "similarity"});
    override_if_set("length", sia.min_length);
    override_if_set("longest", sia.max_length);
    override_if_set("compactness", sia.compactness);
    override_if_set("density", sia.density);
    if (sia.max_length < sia.min_length)
      throw UsageError("longest must be at least the length, {}", sia.min_length);
  }

 private:
  void override_if_set(const std::string& name, std::size_t& value) const {
    if (options_.get_integer(name) > 0) value = options_.get_integer(name);
  }

  void override_if_set(const std::string& name, double& value) const {
    if (options_.get_number(name) >= 0) value = options_.get_number(name);
  }

  void reject_settings(const std::vector<std::string>& names) const {
    for (const std::string& name : names) {
      if (options_.get_number(name) > 0)
        throw UsageError("{} does not apply to the preset {}", name, options_.get_text("preset"));
    }
  }

  const Options& options_;
};

Tokens scale_counts(Tokens tokens, const std::string& scaling) {
  if (scaling == "raw") return tokens;
  Vector& counts = tokens.counts;
  for (float& count : counts) count = scaling == "presence" ? 1 : std::log1p(count);
  if (scaling != "unit") return tokens;
  const double length = std::sqrt(std::inner_product(counts.begin(), counts.end(), counts.begin(), 0.0));
  for (float& count : counts) count /= static_cast<float>(length);
  return tokens;
}

ExtractorPlan prepare_patterns(const Options& options) {
  return {
      {},
      [settings = make_discovery_settings(options), scaling = options.get_text("counts")](MusicReader& file) {
        return scale_counts(patterns::count_patterns(patterns::discover_patterns(file.score(), settings)),
                            scaling);
      }};
}

}  // namespace

patterns::DiscoverySettings make_discovery_settings(const Options& options) {
  if (const std::size_t length = options.get_integer("length"); length == 1 || length == 2) {
    throw UsageError("length cannot be {}: a pattern has 3 notes or more", length);
  }
  if (options.get_integer("resolution") > options.get_integer("grid")) {
    throw UsageError("resolution cannot be finer than the grid, {}", options.get_integer("grid"));
  }
  patterns::DiscoverySettings settings{
      std::ranges::find(patterns::get_presets(), options.get_text("preset"), &patterns::Preset::name)
          ->algorithm};
  std::visit(PresetOverrides(options), settings.algorithm);
  settings.parts.tracks =
      options.get_text("tracks") == "separate" ? patterns::TrackMode::separate : patterns::TrackMode::merged;
  if (options.get_text("sounds") != "both")
    settings.parts.sounds = {options.get_text("sounds") == "drums" ? patterns::SoundType::drums
                                                                   : patterns::SoundType::pitched};
  settings.parts.grid = Ticks(static_cast<std::int64_t>(options.get_integer("grid")));
  settings.resolution = Ticks(static_cast<std::int64_t>(options.get_integer("resolution")));
  return settings;
}

void add_pattern_features(std::vector<FeatureSet>& sets) {
  sets.push_back({"patterns", Modality::midi, FeatureType::tokens, 1,
                  "Counts of repeating patterns, found by SIA or P2", make_pattern_options(),
                  prepare_patterns});
}

}  // namespace genrekit::features
