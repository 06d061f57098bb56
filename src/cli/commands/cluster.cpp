#include "cli/commands/commands.hpp"
#include "report/cluster/format.hpp"
#include "report/output/exports.hpp"

namespace genrekit::cli {
namespace {

void declare_input_arguments(Arguments& arguments, app::ClusterRequest& request) {
  arguments.add_paths(
      {"PATH", "", "Files, directories, directories of genre directories, or label tables", true},
      request.inputs.paths);
  arguments.add_flag("--subgenres", "Read the subdirectories of a genre's directory as sub-genres",
                     request.inputs.subgenres);
  arguments.add_flag("--unlabelled", "Do not treat directory names as genres", request.unlabeled);
  arguments.add_choice(
      {"--only", "", "Use one modality from a dataset that has both"}, {"audio", "midi"},
      [&request](std::size_t index) { request.modality = static_cast<features::Modality>(index); });
}

void declare_feature_arguments(Arguments& arguments, app::ClusterRequest& request) {
  arguments.add_list({"--features", "A,B", "Feature sets (default: auto)"}, request.features);
  arguments.add_path({"-m,--model", "FILE", "Use the columns of a fitted model instead"}, request.model);
  arguments.add_list(
      {"--transforms", "A,B", "Such as standardise,pca, or none (default: standardise where needed)"},
      request.transforms);
  arguments.add_settings(request.settings);
}

void declare_linkage_arguments(Arguments& arguments, app::ClusterRequest& request) {
  arguments.add_text(
      {"--linkage", "NAME", "ward (default), single, complete, average, weighted, centroid or median"},
      request.linkage);
  arguments.add_integer(
      {"-k,--clusters", "K", "Number of clusters (default: the genre count, or the most persistent)"},
      {1, 1e6}, request.cluster_count);
}

void print_clustering(const app::Clustering& clustering, Console& console) {
  if (console.format() == Format::json) return console.print(report::clustering_to_json(clustering));
  if (console.format() == Format::csv) return console.print(report::make_clustering_table(clustering));
  console.print(report::format_clustering(clustering));
}

}  // namespace

Command make_cluster_command() {
  return {"cluster", "Cluster songs by similarity, and draw the dendrogram",
          "With --format csv or json it prints each song's cluster.\n\n"
          "Examples:\n"
          "  genrekit cluster ~/Music/sorted -o tree.svg\n"
          "  genrekit cluster ~/Music --unlabelled -k 12 --format csv\n"
          "  genrekit cluster labels.csv --features two-step --transforms standardise,pca",
          [](Arguments& arguments) {
            auto request = std::make_shared<app::ClusterRequest>();
            for (const auto declare :
                 {declare_input_arguments, declare_feature_arguments, declare_linkage_arguments})
              declare(arguments, *request);
            auto output = std::make_shared<storage::OutputFile>();
            auto max_rows = std::make_shared<std::size_t>();
            arguments.add_output({"-o,--output", "FILE", "Draw the dendrogram as .svg"}, *output);
            arguments.add_integer(
                {"--rows", "N", "Maximum rows drawn (default: up to 200 songs, or else 60 branches)"},
                {2, 1e6}, *max_rows);
            return [=](const Context& context, Console& console) {
              print_clustering(report::export_clustering(*request, *output, *max_rows, context), console);
            };
          }};
}

}  // namespace genrekit::cli
