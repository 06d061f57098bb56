#include "app/feature_source.hpp"
#include "app/feature_store.hpp"
#include "core/parallel.hpp"
#include "python/ragged.hpp"

namespace genrekit::python {
namespace {

using app::FeatureSource;

/// Returns the arrays of a RaggedWriter, with each song's status and message.
nb::dict extract_arrays(const FeatureSource& source, Runner& runner, const std::vector<Input>& inputs) {
  RaggedWriter writer(source.feature_union().feature_type());
  std::vector<std::pair<Status, std::string>> outcomes;
  runner.run([&](const Context& job) {
    source.extract_each(inputs, job, [&](std::size_t /*index*/, const features::Analysis& analysis) {
      writer.add(analysis.features.get(), inputs.size());
      outcomes.emplace_back(analysis.status, analysis.message);
    });
  });
  nb::list statuses;
  nb::list messages;
  for (const auto& [status, message] : outcomes) {
    statuses.append(to_python_str(to_string(status)));
    messages.append(to_python_str(message));
  }
  nb::dict result = std::move(writer).to_arrays();
  result["statuses"] = statuses;
  result["messages"] = messages;
  return result;
}

/// Returns serialized fingerprints. The bytes are empty for an unreadable file.
nb::list compute_fingerprints(Runner& runner, const std::vector<Path>& paths) {
  std::vector<std::optional<app::Fingerprint>> found(paths.size());
  runner.run([&](const Context& /*job*/) {
    parallel_for(paths.size(), [&](std::size_t i) { found[i] = app::compute_fingerprint(paths[i]); });
  });
  nb::list serialized;
  for (const auto& fingerprint : found) {
    Writer writer;
    if (fingerprint) {
      const auto& [identity, signature] = *fingerprint;
      writer.write(identity.modality);
      writer.write(identity.content_hash);
      writer.write(identity.canonical_hash);
      writer.write(identity.artist);
      writer.write(signature);
    }
    serialized.append(to_python_bytes(writer.bytes()));
  }
  return serialized;
}

std::optional<app::Fingerprint> deserialize_fingerprint(Reader reader) {
  if (reader.at_end()) return {};
  return app::Fingerprint{{reader.read<features::Modality>(), reader.read<std::uint64_t>(),
                           reader.read<std::uint64_t>(), reader.read<std::string>()},
                          reader.read<dataset::Signature>()};
}

Status parse_status(std::string_view text) {
  auto status = Status::ok;
  while (status != Status::error && to_string(status) != text)
    status = static_cast<Status>(static_cast<int>(status) + 1);
  return status;
}

void add_shard(app::FeatureStore& store, const std::vector<Path>& paths, const RaggedArray& features,
               const std::vector<std::string>& statuses, const std::vector<std::string>& messages,
               const std::vector<nb::bytes>& serialized_fingerprints) {
  for (std::size_t i = 0; i < paths.size(); ++i) {
    features::Analysis analysis;
    analysis.status = parse_status(statuses.at(i));
    analysis.message = messages.at(i);
    if (analysis.status == Status::ok) analysis.features = features.row(i);
    store.add(paths[i], std::move(analysis),
              deserialize_fingerprint(Reader(to_string_view(serialized_fingerprints.at(i)))));
  }
}

}  // namespace

void bind_features(nb::module_& module) {
  using Names = std::vector<std::string>;
  nb::enum_<FeatureType>(module, "Shape")
      .value("vector", FeatureType::vector)
      .value("frames", FeatureType::frames)
      .value("gaussian", FeatureType::gaussian)
      .value("tokens", FeatureType::tokens);
  nb::class_<RaggedArray>(module, "Ragged")
      .def(nb::init<FeatureType, std::size_t, double, Array<float>, Array<std::uint64_t>,
                    Array<std::int64_t>>());
  nb::class_<FeatureSource>(module, "FeatureSource")
      .def(nb::init<Names, features::Modality, features::Settings>(),
           nb::call_guard<nb::gil_scoped_release>())
      .def(nb::init<const model::Model&>())
      .def_prop_ro("kind", [](const FeatureSource& source) { return source.feature_union().modality(); })
      .def_prop_ro("shape", [](const FeatureSource& source) { return source.feature_union().feature_type(); })
      .def_prop_ro("width",
                   [](const FeatureSource& source) { return source.feature_union().columns().size(); })
      .def_prop_ro(
          "version",
          [](const FeatureSource& source) { return app::get_extractor_version(source.feature_union()); })
      .def("columns", [](const FeatureSource& source,
                         FeatureType shape) { return app::flatten_column_names(shape, source.columns()); })
      .def("extract", extract_arrays);
  nb::class_<app::FeatureStore>(module, "FeatureStore")
      .def(nb::init<std::string, features::Modality>())
      .def("add", add_shard);
  module.def(
      "infer_modality",
      [](const Names& names, const std::vector<Input>& inputs) { return app::infer_modality(names, inputs); },
      nb::call_guard<nb::gil_scoped_release>());
  module.def("compute_fingerprints", compute_fingerprints);
  module.attr("fingerprint_version") = app::get_fingerprint_version();
  module.def("get_method_features", [](const std::string& method_name, const features::Settings& settings) {
    model::validate_method_settings({method_name}, settings);
    const model::Method& method = model::get_method(method_name);
    return method.make_components(features::Options(method.options, settings)).features;
  });
  module.def("make_method_source",
             [](const std::string& method, features::Modality kind, const features::Settings& settings) {
               return FeatureSource(model::make_pipeline_spec(method, kind, settings).feature_union);
             });
}

}  // namespace genrekit::python
