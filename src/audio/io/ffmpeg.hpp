#pragma once

// RAII owners for FFmpeg objects, which this header only forward-declares.

#include <memory>
#include <new>

struct AVCodecContext;
struct AVFormatContext;
struct AVFrame;
struct AVIOContext;
struct AVPacket;
struct AVStream;
struct AVTXContext;
struct SwrContext;

namespace genrekit::audio {

struct FfmpegDeleter {
  void operator()(AVCodecContext* codec) const;
  void operator()(AVFormatContext* format) const;
  void operator()(AVFrame* frame) const;
  void operator()(AVIOContext* io) const;
  void operator()(AVPacket* packet) const;
  void operator()(AVTXContext* transform) const;
  void operator()(SwrContext* resampler) const;
  void operator()(float* aligned) const;
};

template <class Object>
using FfmpegPtr = std::unique_ptr<Object, FfmpegDeleter>;

/// Takes ownership of the result of an FFmpeg allocator. Throws std::bad_alloc if it is null.
template <class Object>
FfmpegPtr<Object> make_ffmpeg_ptr(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return FfmpegPtr<Object>(object);
}

/// Disables FFmpeg's logging. Call it before any other FFmpeg function.
void disable_ffmpeg_logging();

}  // namespace genrekit::audio
