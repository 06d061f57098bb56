#include "audio/io/probe.hpp"

#include <algorithm>
#include <array>

#include "audio/io/container.hpp"
#include "audio/io/decoder.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

namespace genrekit::audio {
namespace {

std::string read_artist_tag(const Input& input) {
  try {
    return Container(input, OuterTags::shown).read_artist();
  } catch (const Error&) {
    return "";  // A corrupt tag must not make the audio unreadable.
  }
}

std::uint64_t hash_parameters(const AVCodecParameters& codec) {
  const std::array<int, 3> layout{codec.sample_rate, codec.ch_layout.nb_channels, codec.block_align};
  const std::uint64_t hash = hash_values<int>(layout, hash_bytes(avcodec_get_name(codec.codec_id)));
  if (codec.codec_id == AV_CODEC_ID_VORBIS) return hash;  // Its extradata includes the comments.
  return hash_values<std::uint8_t>({codec.extradata, static_cast<std::size_t>(codec.extradata_size)}, hash);
}

}  // namespace

StreamProperties probe_stream(const Path& path) {
  // Headers may lack the rate and channels (MP3) or understate them (HE-AAC), so a frame is decoded.
  FrameDecoder decoder(path);
  decoder.read_frame();
  std::optional<Seconds> duration = decoder.container().get_stated_duration();
  if (!duration) {
    if (const Seconds measured = Container(path).measure_remaining_duration(); measured > Seconds(0))
      duration = measured;
  }
  const AVCodecContext& codec = decoder.codec();
  return {.container = std::string(decoder.container().format_name()),
          .codec = avcodec_get_name(codec.codec_id),
          .sample_rate = Hertz(codec.sample_rate),
          .channel_count = codec.ch_layout.nb_channels,
          .duration = duration,
          .artist = read_artist_tag(path)};
}

AudioIdentity identify_audio(const Input& input) {
  Container container(input);
  std::uint64_t hash = hash_parameters(*container.stream().codecpar);
  const std::optional<Seconds> stated = container.get_stated_duration();
  Seconds present;
  container.read_remaining_packets([&](const Packet& packet) {
    hash = hash_bytes(packet.bytes, hash);
    present += container.to_seconds(packet.duration);
  });
  // A truncated file is analyzed differently from the same packets with a correct header, so its hash
  // differs.
  if (stated && present > Seconds(0) && *stated > present + Seconds(0.25))
    hash = hash_bytes(std::to_string(stated->value), hash);
  return {hash, read_artist_tag(input)};
}

Metadata read_metadata(const Path& path) {
  Metadata metadata;
  const auto add_entries = [&](const AVDictionary* tags) {
    for (const AVDictionaryEntry* tag = nullptr;
         (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX)) != nullptr;)
      metadata.emplace(tag->key, tag->value);
  };
  try {
    const Container container(path, OuterTags::shown);
    const AVFormatContext& format = container.format_context();
    add_entries(format.metadata);
    for (const AVChapter* chapter : std::span(format.chapters, format.nb_chapters))
      add_entries(chapter->metadata);
    for (const AVStream* stream : std::span(format.streams, format.nb_streams)) {
      add_entries(stream->metadata);
      const std::span<const std::uint8_t> picture(stream->attached_pic.data, stream->attached_pic.size);
      if (!picture.empty()) metadata.emplace("picture", std::to_string(hash_values(picture)));
    }
  } catch (const Error&) {
    return {};
  }
  return metadata;
}

PacketSummary summarize_packets(const Path& path) {
  Container container(path);
  const AVFormatContext& format = container.format_context();
  const auto is_pcm_or_video = [](const AVStream* stream) {
    return av_get_exact_bits_per_sample(stream->codecpar->codec_id) > 0 ||
           (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && stream->attached_pic.size == 0);
  };
  const std::optional<Seconds> stated = container.get_stated_duration();
  const Seconds present = container.measure_remaining_duration();
  return {
      .missing_duration = stated.value_or(present) - present,
      .ends_inside_packet = container.ends_inside_packet(),
      .has_pcm_or_video = std::ranges::any_of(std::span(format.streams, format.nb_streams), is_pcm_or_video)};
}

}  // namespace genrekit::audio
