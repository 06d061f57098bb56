#include "audio/io/container.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "audio/io/mp3_frames.hpp"
#include "core/error.hpp"

extern "C" {
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
}

namespace genrekit::audio {
namespace {

// FFmpeg demuxer names. Each of these formats contains its audio and references no other file.
constexpr const char* supported_formats =
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dts,dtshd,eac3,flac,flv,iff,ircam,loas,matroska,mlp,mov,mp3,mpc,"
    "mpc8,mpeg,mpegts,mxf,nistsphere,nut,ogg,oma,rm,shn,sox,tak,truehd,tta,voc,w64,wav,wv,xwma";
constexpr const char* playlist_formats = "concat,dash,hls,imf,sdp";
/// These can be decoded from the header alone, without the slow avformat_find_stream_info.
constexpr const char* self_describing_formats = "aiff,au,flac,mov,mp3,ogg,wav";
/// These have no exact index, so a seek would read up to the target anyway.
constexpr const char* unindexed_formats = "aac,ac3,dts,eac3,loas";

bool is_format_in(const AVInputFormat& format, const char* names) {
  const std::string_view aliases = format.name;
  return av_match_name(std::string(aliases.substr(0, aliases.find(','))).c_str(), names) != 0;
}

bool has_playlist_signature(std::string_view start) {
  const std::string_view line = start.substr(0, start.find('\n'));
  return line.find("#EXTM3U") != line.npos || line.starts_with("[playlist]") ||
         line.substr(0, 12).find("://") != line.npos;
}

const AVInputFormat& detect_format(const ByteSource& source) {
  constexpr std::size_t max_probe_size = 1 << 20;
  constexpr int min_score = 2;  // A few MP3 headers score 1, which is accepted only at offset 0.
  constexpr std::uint8_t mpeg_sync = 0xFF;
  std::vector<std::uint8_t> start;
  const AVInputFormat* format = nullptr;
  int score = 0;
  for (std::size_t probe_size = 2048; probe_size <= max_probe_size && score <= AVPROBE_SCORE_RETRY;
       probe_size *= 2) {
    start.assign(probe_size + AVPROBE_PADDING_SIZE, 0);
    const std::int64_t byte_count = source.read(source.stream_start(), {start.data(), probe_size});
    if (byte_count < 0) throw Error("cannot be read: {}", std::generic_category().message(errno));
    const AVProbeData data{"", start.data(), static_cast<int>(byte_count), nullptr};
    format = av_probe_input_format3(&data, 1, &score);
    if (static_cast<std::size_t>(byte_count) < probe_size) break;
  }
  if (score < min_score && start[0] != mpeg_sync) format = nullptr;
  if (format != nullptr && is_format_in(*format, supported_formats)) return *format;
  if ((format != nullptr && is_format_in(*format, playlist_formats)) ||
      has_playlist_signature(reinterpret_cast<const char*>(start.data()))) {
    throw Error("is a playlist or a link, not audio; pass the paths of the audio files");
  }
  if (format == nullptr || score <= AVPROBE_SCORE_RETRY) throw Error("is not in a known audio format");
  throw Error("is not in a supported audio format: it looks like {}", format->name);
}

/// Ogg stores no total length, and FFmpeg silently drops a truncated page.
bool ends_inside_ogg_page(const ByteSource& source) {
  constexpr std::int64_t max_page_size = 65307;
  constexpr std::size_t header_size = 27;
  const std::int64_t count = std::min(max_page_size, source.size());
  const std::string tail = source.read_exactly(source.size() - count, count);
  const std::size_t page = tail.rfind(std::string_view("OggS\0", 5));
  if (page == tail.npos || page + header_size > tail.size()) return true;
  const std::size_t segments = static_cast<std::uint8_t>(tail[page + header_size - 1]);
  std::size_t end = page + header_size + segments;
  for (const char size : tail.substr(page + header_size, segments)) end += static_cast<std::uint8_t>(size);
  return end > tail.size();
}

Packet to_packet(const AVPacket& packet) {
  return {{reinterpret_cast<const char*>(packet.data), static_cast<std::size_t>(packet.size)},
          packet.pts,
          packet.duration};
}

int reject_nested_open(AVFormatContext* /*format*/, AVIOContext** /*io*/, const char* /*url*/, int /*flags*/,
                       AVDictionary** /*options*/) {
  return AVERROR(EPERM);
}

}  // namespace

Container::Container(const Input& input, OuterTags tags)
    : source_(input, tags), packet_(make_ffmpeg_ptr(av_packet_alloc())) {
  disable_ffmpeg_logging();
  const AVInputFormat& demuxer = detect_format(source_);
  constexpr int buffer_size = 1 << 16;
  auto* buffer = static_cast<std::uint8_t*>(av_malloc(buffer_size));
  if (buffer == nullptr) throw std::bad_alloc();
  io_ = make_ffmpeg_ptr(avio_alloc_context(buffer, buffer_size, 0, this, read_bytes, nullptr, seek_bytes));

  AVFormatContext* format = make_ffmpeg_ptr(avformat_alloc_context()).release();
  format->pb = io_.get();
  format->io_open = reject_nested_open;
  // FFmpeg searches this many packets of a WAV file for a hidden DTS stream, which is slow.
  if (is_format_in(demuxer, "wav")) format->max_probe_packets = 4;
  av_opt_set(format, "protocol_whitelist", "none", 0);
  if (avformat_open_input(&format, "", &demuxer, nullptr) < 0) {  // Frees the context on failure.
    throw Error("has a corrupt, incomplete or unsupported header ({})", demuxer.long_name);
  }
  format_.reset(format);
  // A failure here surfaces later as a missing stream or a decoding error.
  if (!is_format_in(demuxer, self_describing_formats)) avformat_find_stream_info(format, nullptr);
  select_stream();
}

void Container::select_stream() {
  const auto is_default = [](const AVStream* stream) {
    return (stream->disposition & AV_DISPOSITION_DEFAULT) != 0;
  };
  for (AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
    stream->discard = AVDISCARD_ALL;
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO) continue;
    if (stream_ == nullptr || (is_default(stream) && !is_default(stream_))) stream_ = stream;
  }
  if (stream_ == nullptr) throw Error("has no audio stream");
  stream_->discard = AVDISCARD_DEFAULT;
}

int Container::read_bytes(void* self, std::uint8_t* buffer, int count) {
  auto& container = *static_cast<Container*>(self);
  const std::int64_t byte_count =
      container.source_.read(container.offset_, {buffer, static_cast<std::size_t>(count)});
  container.read_failed_ |= byte_count < 0;
  if (byte_count <= 0) return AVERROR_EOF;
  container.offset_ += byte_count;
  return static_cast<int>(byte_count);
}

std::int64_t Container::seek_bytes(void* self, std::int64_t offset, int whence) {
  auto& container = *static_cast<Container*>(self);
  if (whence == AVSEEK_SIZE) return container.source_.size();
  if (whence != SEEK_SET || offset < 0) return AVERROR(EINVAL);  // FFmpeg makes other seeks absolute.
  return container.offset_ = offset;
}

std::string_view Container::format_name() const { return format_->iformat->name; }

std::string Container::read_artist() const {
  for (const char* key : {"artist", "author"}) {
    for (const AVDictionary* tags : {format_->metadata, stream_->metadata}) {
      if (const AVDictionaryEntry* tag = av_dict_get(tags, key, nullptr, 0)) return tag->value;
    }
  }
  return "";
}

Seconds Container::to_seconds(std::int64_t ticks) const {
  return Seconds(static_cast<double>(ticks) * av_q2d(stream_->time_base));
}

std::optional<Seconds> Container::get_stated_duration() const {
  if (format_->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE) return std::nullopt;
  if (stream_->duration > 0) {
    // Ogg counts the samples that Opus tells the decoder to drop.
    return to_seconds(stream_->duration - (format_name() == "ogg" ? stream_->codecpar->initial_padding : 0));
  }
  // The container's duration equals the audio's only if there are no other streams.
  if (format_->duration > 0 && format_->nb_streams == 1) {
    return Seconds(static_cast<double>(format_->duration) / AV_TIME_BASE);
  }
  return std::nullopt;
}

const AVPacket* Container::read_packet() {
  for (std::int64_t failure_offset = -1;;) {
    av_packet_unref(packet_.get());
    const int result = av_read_frame(format_.get(), packet_.get());
    if (read_failed_) throw Error("cannot be read: input/output error");
    if (result < 0) {
      // Corrupt data is skipped as long as the read position advances.
      if (result == AVERROR_EOF || avio_tell(io_.get()) <= failure_offset) return nullptr;
      failure_offset = avio_tell(io_.get());
    } else if (packet_->stream_index == stream_->index && packet_->size > 0) {
      is_last_packet_truncated_ = (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0 && offset_ >= source_.size();
      return packet_.get();
    }
  }
}

void Container::skip_mp3_frames(Seconds time, const std::function<void(const Packet&)>& on_packet) {
  Packet packet = to_packet(*packet_);
  if (remaining_skips_ == 0 || format_name() != "mp3" || packet.timestamp == AV_NOPTS_VALUE ||
      packet.duration <= 0)
    return;
  --remaining_skips_;
  Mp3FrameReader frames(source_, packet_->pos);
  if (packet.bytes.empty() || frames.read_frame() != packet.bytes) return;
  // FFmpeg reports a change of sample rate only after several frames.
  if (std::abs((to_seconds(packet.duration) - frames.frame_duration()).value) > 1e-9) return;
  const std::int64_t first = packet.timestamp += packet.duration;
  for (; to_seconds(packet.timestamp) + to_seconds(packet.duration) < time;
       packet.timestamp += packet.duration) {
    packet.bytes = frames.read_frame();
    if (packet.bytes.empty()) break;
    on_packet(packet);
  }
  if (packet.timestamp == first) return;
  // FFmpeg seeks directly to an index entry, unless it is the last one.
  for (const std::int64_t ticks : {packet.timestamp, packet.timestamp + 1})
    av_add_index_entry(stream_, frames.offset(), ticks, 0, 0, AVINDEX_KEYFRAME);
  if (av_seek_frame(format_.get(), stream_->index, packet.timestamp, AVSEEK_FLAG_BACKWARD) < 0)
    throw Error("cannot be read: input/output error");
}

void Container::read_remaining_packets(const std::function<void(const Packet&)>& on_packet) {
  while (const AVPacket* packet = read_packet()) {
    on_packet(to_packet(*packet));
    skip_mp3_frames(Seconds(HUGE_VAL), on_packet);
  }
}

Seconds Container::measure_remaining_duration() {
  // Packet durations may be rounded down or missing, and timestamps may restart, so both estimates are lower
  // bounds.
  Seconds total;
  Seconds elapsed;
  std::optional<Seconds> first;
  read_remaining_packets([&](const Packet& packet) {
    const Seconds length = to_seconds(std::max<std::int64_t>(packet.duration, 0));
    total += length;
    if (packet.timestamp == AV_NOPTS_VALUE) return;
    if (!first) first = to_seconds(packet.timestamp);
    elapsed = to_seconds(packet.timestamp) + length - *first;
  });
  return std::max(total, elapsed);
}

bool Container::ends_inside_packet() const {
  // A WAV file written to a pipe states no length, so any last packet is complete.
  if (source_.read_exactly(0, 8) == "RIFF\xFF\xFF\xFF\xFF") return false;
  return is_last_packet_truncated_ || (format_name() == "ogg" && ends_inside_ogg_page(source_));
}

void Container::seek(Seconds time) {
  if (format_name() == "mp3") return skip_mp3_frames(time, [](const Packet& /*skipped*/) {});
  if (is_format_in(*format_->iformat, unindexed_formats)) return;
  const double ticks = time.value / av_q2d(stream_->time_base);
  // If the seek fails, the caller continues from the current position.
  if (std::abs(ticks) < 0x1p62) {
    av_seek_frame(format_.get(), stream_->index, std::llround(ticks), AVSEEK_FLAG_BACKWARD);
  }
}

}  // namespace genrekit::audio
