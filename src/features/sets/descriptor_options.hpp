#pragma once

// The names and settings of the audio descriptors.

#include "audio/descriptors/descriptors.hpp"
#include "features/options.hpp"

namespace genrekit::features {

struct DescriptorSet {
  audio::Descriptor descriptor;
  std::string name;
  std::string summary;
  OptionList options;
};

const std::vector<DescriptorSet>& get_descriptor_sets();

/// Returns the options of all descriptor sets, `convention` first.
OptionList make_descriptor_options();

/// Options that `requested` lacks take their defaults.
audio::DescriptorSettings make_descriptor_settings(const Options& requested);

/// The setting `shortest`, with a default of `seconds`.
Option make_min_duration_option(double seconds);

}  // namespace genrekit::features
