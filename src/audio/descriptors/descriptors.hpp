#pragma once

// Standard frame-level audio descriptors.

#include <initializer_list>

#include "audio/mfcc.hpp"

namespace genrekit::audio {

enum class Descriptor : std::uint8_t {
  mfcc,
  mel,
  deltas,
  double_deltas,
  shifted_deltas,
  lpc,
  zero_crossings,
  energy,
  centroid,
  flux,
  roll_off
};

/// `regression` is the derivative of a polynomial fitted to the frames within the lag, as in librosa.
/// `difference` is c(t + lag) - c(t - lag).
enum class DeltaRule : std::uint8_t { regression, difference };

/// Block i of `blocks` is c(t + i shift + lag) - c(t + i shift - lag): d, P and k in the literature.
struct ShiftedDeltas {
  std::size_t lag = 1;
  std::size_t shift = 3;
  std::size_t blocks = 7;
};

constexpr std::size_t max_lpc_order = 64;

/// Initialize from a preset. Lags are in frames.
struct DescriptorSettings {
  MfccSettings mfcc;  ///< Its framing applies to all descriptors, its pre-emphasis only to mel bands.
  DeltaRule rule = DeltaRule::regression;
  std::size_t lag = 4;
  ShiftedDeltas shifted{};
  std::size_t lpc_order = 5;
  double roll_off = 0.85;
};

DescriptorSettings get_librosa_descriptor_settings();
DescriptorSettings get_classic_descriptor_settings();

/// A list of descriptors that are computed in one pass, with validated settings.
class DescriptorSet {
 public:
  /// Throws UsageError for invalid settings.
  DescriptorSet(std::vector<Descriptor> list, const DescriptorSettings& settings);

  [[nodiscard]] const std::vector<Descriptor>& list() const { return list_; }
  [[nodiscard]] const DescriptorSettings& settings() const { return settings_; }
  [[nodiscard]] std::vector<std::string> get_column_names() const;
  [[nodiscard]] Seconds hop() const {
    return Seconds(settings_.mfcc.framing.hop / settings_.mfcc.rate.value);
  }

  [[nodiscard]] bool has_any(std::initializer_list<Descriptor> candidates) const;
  [[nodiscard]] bool needs_cepstrum() const;
  [[nodiscard]] bool needs_mel_bands() const { return needs_cepstrum() || has_any({Descriptor::mel}); }

 private:
  std::vector<Descriptor> list_;
  DescriptorSettings settings_;
};

}  // namespace genrekit::audio
