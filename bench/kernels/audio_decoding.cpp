// Decodes the given files and discards the output: the lower bound for any analysis of complete files.

#include "audio/io/decoder.hpp"

int main(int count, char** arguments) {
  for (const char* path : std::span(arguments, static_cast<std::size_t>(count)).subspan(1)) {
    genrekit::audio::FrameDecoder decoder(path);
    while (decoder.read_frame() != nullptr) {
    }
  }
}
