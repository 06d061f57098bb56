#include <format>

#include "cli/program.hpp"
#include "support/synth.hpp"

namespace genrekit::test {

void Program::write_audio_collection(const Path& directory, std::size_t songs_per_genre) const {
  for (const Style style : {Style::ambient, Style::dance, Style::rock}) {
    for (std::size_t i = 0; i < songs_per_genre; ++i) {
      scratch.write(directory / to_string(style) / std::format("{}.wav", i),
                    encode_wav(synthesize_music(style, i, Seconds(6))));
    }
  }
}

}  // namespace genrekit::test
