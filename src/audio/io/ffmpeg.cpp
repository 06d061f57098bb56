#include "audio/io/ffmpeg.hpp"

#include <mutex>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/tx.h>
#include <libswresample/swresample.h>
}

namespace genrekit::audio {

void FfmpegDeleter::operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
void FfmpegDeleter::operator()(AVFormatContext* format) const { avformat_close_input(&format); }
void FfmpegDeleter::operator()(AVFrame* frame) const { av_frame_free(&frame); }
void FfmpegDeleter::operator()(AVPacket* packet) const { av_packet_free(&packet); }
void FfmpegDeleter::operator()(AVTXContext* transform) const { av_tx_uninit(&transform); }
void FfmpegDeleter::operator()(SwrContext* resampler) const { swr_free(&resampler); }
void FfmpegDeleter::operator()(float* aligned) const { av_free(aligned); }

void FfmpegDeleter::operator()(AVIOContext* io) const {
  av_free(io->buffer);
  avio_context_free(&io);
}

void disable_ffmpeg_logging() {
  static std::once_flag once;
  std::call_once(once, [] { av_log_set_level(AV_LOG_QUIET); });
}

}  // namespace genrekit::audio
