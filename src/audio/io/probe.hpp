#pragma once

// Reads the properties of an audio file without analyzing it. Error messages omit the path.

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "core/input.hpp"
#include "core/units.hpp"

namespace genrekit::audio {

struct StreamProperties {
  std::string container;
  std::string codec;
  Hertz sample_rate;
  int channel_count = 0;
  std::optional<Seconds> duration;  ///< From the header, or else the sum of the packet durations.
  std::string artist;               ///< Empty without a tag.
};

StreamProperties probe_stream(const Path& path);

struct AudioIdentity {
  /// A hash of the audio packets and codec parameters. It does not depend on the file name or tags.
  std::uint64_t content_hash = 0;
  std::string artist;
};

/// Reads the whole file without decoding it.
AudioIdentity identify_audio(const Input& input);

using Metadata = std::set<std::pair<std::string, std::string>>;

/// Returns the keys and values that FFmpeg shows for the file, its streams and its chapters, and a hash of
/// each attached picture. The result is empty if FFmpeg cannot open the file.
Metadata read_metadata(const Path& path);

struct PacketSummary {
  Seconds missing_duration{};  ///< The duration in the header minus that of the packets.
  bool ends_inside_packet = false;
  bool has_pcm_or_video = false;
};

/// Reads every packet without decoding.
PacketSummary summarize_packets(const Path& path);

}  // namespace genrekit::audio
