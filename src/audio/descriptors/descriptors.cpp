#include "audio/descriptors/descriptors.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace genrekit::audio {
namespace {

void validate_count(std::string_view parameter, std::size_t count, std::size_t max_count) {
  if (count == 0 || count > max_count)
    throw UsageError("{} must be 1 to {}, not {}", parameter, max_count, count);
}

void validate_mel_bands(const MfccSettings& settings) {
  const MelBands& bands = settings.bands;
  validate_count("the number of mel bands", bands.count, 512);
  if (!(bands.min_frequency >= Hertz(0) && bands.min_frequency < bands.max_frequency &&
        bands.max_frequency * 2 <= settings.rate)) {
    throw UsageError("the mel frequency range must be increasing and within 0 to {} Hz, not {} to {} Hz",
                     format_number(settings.rate.value / 2), format_number(bands.min_frequency.value),
                     format_number(bands.max_frequency.value));
  }
}

void validate_cepstrum(const DescriptorSettings& settings) {
  const MfccSettings& mfcc = settings.mfcc;
  if (mfcc.coefficient_count == 0 || mfcc.coefficient_count > mfcc.bands.count ||
      mfcc.first_coefficient > mfcc.bands.count - mfcc.coefficient_count) {
    throw UsageError("{} mel bands are too few for {} coefficients starting at index {}", mfcc.bands.count,
                     mfcc.coefficient_count, mfcc.first_coefficient);
  }
  validate_count("the lag of deltas", settings.lag, 64);
  validate_count("the lag of shifted deltas", settings.shifted.lag, 64);
  validate_count("the shift of shifted deltas", settings.shifted.shift, 64);
  validate_count("the number of shifted deltas", settings.shifted.blocks, 32);
}

void add_columns(std::vector<std::string>& names, Descriptor descriptor, const DescriptorSettings& settings) {
  const auto add_numbered = [&](std::string_view family, std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) names.push_back(std::format("{}.{}", family, i));
  };
  const auto add_cepstral = [&](std::string_view family) {
    add_numbered(family, settings.mfcc.first_coefficient, settings.mfcc.coefficient_count);
  };
  switch (descriptor) {
    case Descriptor::mfcc:
      return add_cepstral("mfcc");
    case Descriptor::mel:
      return add_numbered("mel", 0, settings.mfcc.bands.count);
    case Descriptor::deltas:
      return add_cepstral("delta");
    case Descriptor::double_deltas:
      return add_cepstral("double_delta");
    case Descriptor::shifted_deltas:
      for (std::size_t i = 0; i < settings.shifted.blocks; ++i)
        add_cepstral(std::format("shifted_delta{}", i));
      return;
    case Descriptor::lpc:
      return add_numbered("lpc", 1, settings.lpc_order);
    case Descriptor::zero_crossings:
      return names.push_back({"zero_crossings"});
    case Descriptor::energy:
      return names.push_back({"energy"});
    case Descriptor::centroid:
      return names.push_back({"centroid"});
    case Descriptor::flux:
      return names.push_back({"flux"});
    case Descriptor::roll_off:
      return names.push_back({"roll_off"});
  }
}

}  // namespace

DescriptorSettings get_librosa_descriptor_settings() { return {.mfcc = get_librosa_mfcc_settings()}; }

DescriptorSettings get_classic_descriptor_settings() {
  return {.mfcc = get_classic_mfcc_settings(), .rule = DeltaRule::difference, .lag = 2};
}

DescriptorSet::DescriptorSet(std::vector<Descriptor> list, const DescriptorSettings& settings)
    : list_(std::move(list)), settings_(settings) {
  assert(!list_.empty());
  validate_framing(settings.mfcc.framing, 4);
  if (needs_mel_bands()) validate_mel_bands(settings.mfcc);
  if (needs_cepstrum()) validate_cepstrum(settings);
  if (has_any({Descriptor::lpc}))
    validate_count("the LPC order", settings.lpc_order,
                   std::min(settings.mfcc.framing.length - 1, max_lpc_order));
  if (const bool is_fraction = settings.roll_off > 0 && settings.roll_off < 1; !is_fraction)
    throw UsageError("the roll-off fraction must be between 0 and 1, not {}",
                     format_number(settings.roll_off));
}

std::vector<std::string> DescriptorSet::get_column_names() const {
  std::vector<std::string> names;
  for (const Descriptor descriptor : list_) add_columns(names, descriptor, settings_);
  return names;
}

bool DescriptorSet::has_any(std::initializer_list<Descriptor> candidates) const {
  return std::ranges::find_first_of(list_, candidates) != list_.end();
}

bool DescriptorSet::needs_cepstrum() const {
  using enum Descriptor;
  return has_any({mfcc, deltas, double_deltas, shifted_deltas});
}

}  // namespace genrekit::audio
