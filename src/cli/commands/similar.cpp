#include "cli/commands/commands.hpp"
#include "report/output/playlist.hpp"

namespace genrekit::cli {
namespace {

void print_similar_songs(const std::vector<app::SimilarSong>& songs, Console& console) {
  report::Table table{{"rank", "distance", "path", "path_base64"}};
  for (const auto& [path, distance] : songs) {
    const std::size_t rank = table.rows.size() + 1;
    table.rows.push_back({rank, report::Cell::number(distance, 3), report::Cell::path(path),
                          console.format() == Format::table ? "" : report::encode_path_base64(path)});
  }
  console.print(table);
}

}  // namespace

Command make_similar_command() {
  return {
      "similar", "List the songs that are most similar to a query",
      "Audio is compared with audio and MIDI with MIDI. The first search analyses the directory; later ones\n"
      "read the cache.\n\n"
      "Examples:\n"
      "  genrekit similar song.mp3 --in ~/Music\n"
      "  genrekit similar song.mp3 --in ~/Music --top 25 --playlist mix.m3u\n"
      "  genrekit similar tune.mid --in tunes --features rhythm-network",
      [](Arguments& arguments) {
        auto request = std::make_shared<app::SimilarRequest>();
        auto query = std::make_shared<Path>();
        auto directory = std::make_shared<Path>();
        arguments.add_path({"FILE", "", "An audio or MIDI file", true}, *query);
        arguments.add_path({"--in", "DIRECTORY", "Directory to search recursively (required)", true},
                           *directory);
        arguments.add_integer({"--top", "K", "Number of songs to list (default: 10)"}, {1, 1e9},
                              request->top);
        auto output = std::make_shared<storage::OutputFile>();
        arguments.add_output({"--playlist", "FILE", "Also write them as .m3u or .m3u8"}, *output);
        arguments.add_list({"--features", "A,B", "Feature sets to compare (default: auto)"},
                           request->features);
        arguments.add_settings(request->settings);
        return [=](const Context& context, Console& console) {
          if (std::error_code ignored; !is_directory(*directory, ignored))
            throw Error("{}: is not a directory", directory->string());
          request->query = *query;
          request->candidates = {Input(*directory)};

          print_similar_songs(report::export_similar_songs(*request, *output, context), console);
        };
      }};
}

}  // namespace genrekit::cli
