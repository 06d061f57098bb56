#include "features/sets/descriptor_options.hpp"

namespace genrekit::features {
namespace {

using audio::Descriptor;

OptionList make_framing_options() {
  return {Option::make_choice("convention", {"librosa", "classic"},
                              "librosa's frames, filters and deltas, or those of speech processing"),
          Option::make_integer("frame", 0, {0, 65536},
                               "Samples in a frame, at 22,050 Hz; 0 for the convention's"),
          Option::make_integer("hop", 0, {0, 65536},
                               "Samples from one frame to the next; 0 for the convention's")};
}

std::vector<DescriptorSet> make_descriptor_sets() {
  const OptionList framing = make_framing_options();
  const OptionList mel = merge_options(
      {framing,
       {Option::make_integer("bands", 0, {0, 512}, "How many mel bands; 0 for the convention's number"),
        Option::make_number("lowest", 0, {0, 11025}, "Where the mel bands start, in Hz"),
        Option::make_number("highest", 11025, {0, 11025}, "Where the mel bands end, in Hz"),
        Option::make_number("pre-emphasis", -1, {-1, 1},
                            "Applied for the mel bands; below 0, the convention's")}});
  const OptionList cepstral = merge_options(
      {mel,
       {Option::make_integer("coefficients", 0, {0, 128}, "How many MFCCs; 0 for the convention's number")}});
  const OptionList deltas = merge_options(
      {cepstral,
       {Option::make_integer("lag", 0, {0, 64}, "Frames either side of a delta; 0 for the convention's")}});
  const OptionList shifted =
      merge_options({cepstral,
                     {Option::make_integer("sdc-d", 1, {1, 64}, "Frames either side of a shifted delta"),
                      Option::make_integer("sdc-p", 3, {1, 64}, "Frames from one shifted delta to the next"),
                      Option::make_integer("sdc-k", 7, {1, 32}, "How many shifted deltas are stacked")}});
  const Option order =
      Option::make_integer("lpc-order", 5, {1, audio::max_lpc_order}, "How many LPC coefficients");
  const Option roll_off_fraction = Option::make_number("roll-off-share", 0.85, {0.01, 0.999},
                                                       "The share of the magnitudes below the roll-off");
  return {{Descriptor::mfcc, "mfcc", "Mel-frequency cepstral coefficients", cepstral},
          {Descriptor::mel, "mel-spectrogram", "The level of each mel band", mel},
          {Descriptor::deltas, "deltas", "The slopes of the MFCCs", deltas},
          {Descriptor::double_deltas, "double-deltas", "The curvatures of the MFCCs", deltas},
          {Descriptor::shifted_deltas, "shifted-deltas", "Deltas of several later frames, stacked", shifted},
          {Descriptor::lpc, "lpc", "Linear prediction coefficients", merge_options({framing, {order}})},
          {Descriptor::zero_crossings, "zero-crossings", "Changes of sign, per sample", framing},
          {Descriptor::energy, "energy", "Short-time energy: the mean square", framing},
          {Descriptor::centroid, "centroid", "The spectrum's centre of mass, in Hz", framing},
          {Descriptor::flux, "flux", "The distance of a spectrum from the one before", framing},
          {Descriptor::roll_off, "roll-off", "The frequency below which most of the spectrum lies",
           merge_options({framing, {roll_off_fraction}})}};
}

}  // namespace

const std::vector<DescriptorSet>& get_descriptor_sets() {
  static const std::vector<DescriptorSet> sets = make_descriptor_sets();
  return sets;
}

Option make_min_duration_option(double seconds) {
  return Option::make_number("shortest", seconds, {0, 3600},
                             "A file with fewer seconds of sound is too-short");
}

OptionList make_descriptor_options() {
  std::vector<OptionList> lists;
  for (const DescriptorSet& set : get_descriptor_sets()) lists.push_back(set.options);
  return merge_options(lists);
}

audio::DescriptorSettings make_descriptor_settings(const Options& requested) {
  const Options options(make_descriptor_options(), requested.settings());
  auto settings = options.get_text("convention") == "librosa" ? audio::get_librosa_descriptor_settings()
                                                              : audio::get_classic_descriptor_settings();
  const auto override_if_set = [&](const std::string& name, std::size_t& count) {
    if (options.get_integer(name) > 0) count = options.get_integer(name);
  };
  override_if_set("frame", settings.mfcc.framing.length);
  override_if_set("hop", settings.mfcc.framing.hop);
  override_if_set("bands", settings.mfcc.bands.count);
  override_if_set("coefficients", settings.mfcc.coefficient_count);
  override_if_set("lag", settings.lag);
  override_if_set("lpc-order", settings.lpc_order);
  settings.mfcc.bands.min_frequency = Hertz(options.get_number("lowest"));
  settings.mfcc.bands.max_frequency = Hertz(options.get_number("highest"));
  if (options.get_number("pre-emphasis") >= 0)
    settings.mfcc.pre_emphasis = options.get_number("pre-emphasis");
  settings.shifted = {options.get_integer("sdc-d"), options.get_integer("sdc-p"),
                      options.get_integer("sdc-k")};
  settings.roll_off = options.get_number("roll-off-share");
  return settings;
}

}  // namespace genrekit::features
