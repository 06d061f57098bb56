#include <sys/eventfd.h>

#include <csignal>

#include "cli/command.hpp"
#include "cli/commands/commands.hpp"
#include "server/api.hpp"
#include "server/library/library.hpp"
#include "server/server.hpp"

namespace genrekit::cli {
namespace {

struct ServeArguments {
  server::LibraryRequest library;
  Path model;
  double precision = 0;
  std::size_t port = 8440;
  std::size_t max_upload_megabytes = 512;
};

/// Returns a descriptor that becomes readable on SIGINT or SIGTERM. A second signal terminates the program.
int create_stop_event() {
  static const int event = eventfd(0, EFD_CLOEXEC);
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { eventfd_write(event, 1); };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  return event;
}

void run_serve(const ServeArguments& args, const Context& job, Console& console) {
  const bool has_directory = !args.library.source.path.empty();
  if (!has_directory && !args.library.output.empty())
    throw UsageError("--output applies to retraining, which requires a DIRECTORY");
  server::ModelPair models(args.precision);
  if (!args.model.empty()) models.load(args.model);
  const server::Server server(args.port);
  const int stop_descriptor = create_stop_event();
  server::InferenceService service(std::move(models), job);
  std::optional<server::Library> library;
  if (has_directory) library.emplace(args.library, service, console);

  if (console.format() == Format::table) {
    console.print(server.address() + '\n');
    console.report_warning("open that address in a browser; Ctrl-C stops the server");
  } else {
    console.print(report::Table{{"address"}, {{server.address()}}});
  }
  const std::size_t max_upload_bytes = args.max_upload_megabytes << 20U;
  server.run(server::make_router(service, library ? &*library : nullptr, max_upload_bytes), max_upload_bytes,
             stop_descriptor, [&] {
               if (library) library->tasks().stop();
               service.workers().stop();
             });
}

}  // namespace

Command make_serve_command() {
  return {
      "serve", "Open a local web page to play, label and tag music",
      "Only your account on this computer can connect. No file changes until you write tags on the page.\n\n"
      "Examples:\n"
      "  genrekit serve\n"
      "  genrekit serve ~/Music --model mine.model --output mine.model\n"
      "  curl --data-binary @song.mp3 http://127.0.0.1:8440/api/predict",
      [](Arguments& arguments) {
        auto args = std::make_shared<ServeArguments>();
        dataset::DataSource& source = args->library.source;
        arguments.add_path({"DIRECTORY", "", "A library to browse, label and tag"}, source.path);
        arguments.add_integer({"--port", "N", "The port to listen on (default: 8440; 0 for any free port)"},
                              {0, 65535}, args->port);
        arguments.add_path(
            {"-m,--model", "FILE",
             "A model from `train` (default: the last one retrained for DIRECTORY, or the bundled one)"},
            args->model);
        add_precision_argument(arguments, args->precision);
        arguments.add_path({"-o,--output", "FILE",
                            "Output path of a retrained model (default: a new file in your data directory)"},
                           args->library.output);
        arguments.add_force(args->library.force);
        arguments.add_choice({"--labels", "", "The source of the labels (default: tags)"},
                             {"tags", "folders", "playlists"}, [&source](std::size_t index) {
                               source.labels =
                                   std::array{dataset::LabelSource::tags, dataset::LabelSource::directories,
                                              dataset::LabelSource::playlists}
                                       .at(index);
                             });
        arguments.add_integer(
            {"--min-songs", "N", "Retrain without genres that have fewer songs (default: 5 for tags)"},
            {2, 1e6}, args->library.min_songs);
        arguments.add_flag("--subgenres", "With --labels folders, read subdirectories as sub-genres",
                           source.subgenres);
        arguments.add_path({"--aliases", "FILE", "Other spellings and parents of genres"}, source.aliases);
        arguments.add_integer({"--max-upload", "MB", "The maximum size of an uploaded file (default: 512)"},
                              {1, 16384}, args->max_upload_megabytes);
        return [args](const Context& job, Console& console) { run_serve(*args, job, console); };
      }};
}

}  // namespace genrekit::cli
