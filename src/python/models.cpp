#include "app/models.hpp"

#include <algorithm>
#include <cmath>

#include "app/feature_store.hpp"
#include "app/train.hpp"
#include "model/abstention.hpp"
#include "model/bundled.hpp"
#include "model/model_file.hpp"
#include "python/ragged.hpp"
#include "report/info/format.hpp"
#include "report/predict/format.hpp"
#include "storage/directories.hpp"

namespace genrekit::python {
namespace {

using ReleaseGil = nb::call_guard<nb::gil_scoped_release>;

nb::bytes serialize_model_info(const model::Model& model) {
  report::Json::Members members;
  for (const auto& [key, value] : report::describe_model(model, {}).properties)
    members.emplace_back(key, value.to_json());
  return to_python_bytes(report::Json::object(members).text());
}

enum class Extent : std::uint8_t { whole, sections };

/// A null `model` selects the bundled models of `method`.
nb::bytes predict_records(Runner& runner, const std::vector<Input>& inputs, const model::Model* model,
                          const std::string& method, double precision, std::size_t top, Extent extent) {
  return collect_json_records(runner, [&](const Context& job, std::vector<report::Json>& records) {
    const model::ModelSelector models =
        model != nullptr ? model::make_model_selector(*model) : app::open_models({{}, method, precision});
    const InputList files = storage::expand_directories(inputs, job.reporter);
    if (extent == Extent::sections) {
      return model::predict_file_timelines(
          files, models, job, [&](const model::Prediction& prediction, const auto& sections) {
            records.push_back(report::prediction_to_json(prediction, sections, top));
          });
    }
    model::predict_files(files, models, job, [&](const model::Prediction& prediction) {
      records.push_back(report::prediction_to_json(prediction, top));
    });
  });
}

/// Returns a flattened (files, genres) array, with NaN for files that have no prediction.
nb::object predict_probabilities(const model::Model& model, Runner& runner,
                                 const std::vector<Input>& inputs) {
  Vector values;
  runner.run([&](const Context& job) {
    model::predict_files(storage::expand_directories(inputs, job.reporter), model::make_model_selector(model),
                         job, [&](const model::Prediction& prediction) {
                           const std::size_t end = values.size() + model.genres.size();
                           values.insert(values.end(), prediction.probabilities.begin(),
                                         prediction.probabilities.end());
                           values.resize(end, NAN);
                         });
  });
  return to_numpy(std::move(values));
}

model::Model train_from_request(Runner& runner, const app::TrainRequest& request,
                                const app::FeatureStore* store) {
  return runner.run_and_return([&](const Context& job) {
    return store != nullptr ? app::run_training(request, *store, job) : app::run_training(request, job);
  });
}

/// Unlike the rows of a label table, these songs may repeat, and their genres are not parsed.
model::Model train_from_songs(Runner& runner, const app::TrainRequest& request,
                              const std::vector<Input>& inputs, const std::vector<std::string>& genres,
                              const std::vector<std::string>& artists) {
  std::vector<dataset::Song> songs(inputs.size());
  for (std::size_t i = 0; i < songs.size(); ++i) {
    songs[i].path = inputs[i].name();
    songs[i].data = inputs[i].data();
    songs[i].genres = {genres.at(i)};
    if (!artists.empty()) songs[i].artist = artists.at(i);
  }
  return runner.run_and_return(
      [&](const Context& job) { return app::run_training(std::move(songs), request, job); });
}

/// A method's transforms and classifier, fitted on arbitrary columns.
struct FittedEstimator {
  learn::FittedClassifier classifier;
};

learn::Estimator make_method_estimator(const std::string& method_name, const features::Settings& settings) {
  model::validate_method_settings({method_name}, settings);
  const model::Method& method = model::get_method(method_name);
  const auto features = method.make_components(features::Options(method.options, settings)).features;
  return model::make_pipeline_spec(method_name, features::get_supported_modalities(features.front()).back(),
                                   settings)
      .estimator;
}

learn::Rows to_rows(const RaggedArray& features) {
  learn::Rows rows;
  for (std::size_t i = 0; i < features.size(); ++i) rows.push_back(features.row(i));
  return rows;
}

FittedEstimator fit_rows(Runner& runner, const app::TrainRequest& request, const RaggedArray& features,
                         const learn::Indices& classes, const learn::Indices& groups) {
  return runner.run_and_return([&](const Context& job) {
    if (classes.empty() || classes.size() != features.size() || groups.size() != features.size())
      throw UsageError("X has {} rows, y has {} and groups has {}; expected equal, nonzero counts",
                       features.size(), classes.size(), groups.size());
    const auto labels = learn::Labels::make_single_label(std::ranges::max(classes) + 1, classes);
    return FittedEstimator{make_method_estimator(request.method, request.settings)
                               .fit({to_rows(features), labels, groups, job.seed, &job.reporter})};
  });
}

void bind_fitted_estimator(nb::module_& module) {
  // Pickled classifiers store the Python class name.
  nb::class_<FittedEstimator>(module, "Learned")
      .def("probabilities",
           [](const FittedEstimator& estimator, Runner& runner, const RaggedArray& features) {
             const Matrix result = runner.run_and_return(
                 [&](const Context&) { return estimator.classifier->predict(to_rows(features)); });
             return to_numpy(Vector(result.values().begin(), result.values().end()));
           })
      .def("__getstate__",
           [](const FittedEstimator& estimator) {
             Writer writer;
             learn::save_step(writer, *estimator.classifier);
             return to_python_bytes(writer.bytes());
           })
      .def("__setstate__", [](FittedEstimator& estimator, const nb::bytes& state) {
        Reader reader(to_string_view(state));
        new (&estimator) FittedEstimator{learn::load_classifier(reader)};
      });
  module.def("get_input_feature_type", [](const std::string& method, const features::Settings& settings) {
    return make_method_estimator(method, settings).input_type;
  });
  module.def("fit_rows", fit_rows);
}

/// The cells are bytes, because a label may come from a file name that is not UTF-8.
void set_song_table(dataset::DataSource& source, std::vector<Input> inputs,
                    const std::map<std::string, std::vector<nb::bytes>>& columns) {
  source.table = dataset::SongTable{.inputs = std::move(inputs), .columns = {}};
  for (const auto& [name, cells] : columns) {
    for (const nb::bytes& cell : cells) source.table->columns[name].emplace_back(to_string_view(cell));
  }
}

void bind_requests(nb::module_& module) {
  nb::enum_<dataset::LabelSource>(module, "LabelsFrom")
      .value("auto", dataset::LabelSource::automatic)
      .value("folders", dataset::LabelSource::directories)
      .value("tags", dataset::LabelSource::tags)
      .value("playlists", dataset::LabelSource::playlists);
  nb::class_<dataset::DataSource>(module, "DataSource")
      .def(nb::init<>())
      .def_rw("path", &dataset::DataSource::path)
      .def("set_table", set_song_table)
      .def_rw("subgenres", &dataset::DataSource::subgenres)
      .def_rw("labels", &dataset::DataSource::labels)
      .def_rw("more_playlists", &dataset::DataSource::extra_playlists)
      .def_rw("aliases", &dataset::DataSource::aliases);
  nb::class_<dataset::DatasetRequest>(module, "Data")
      .def(nb::init<>())
      .def_rw("source", &dataset::DatasetRequest::source)
      .def_rw("only", &dataset::DatasetRequest::modality)
      .def_rw("min_songs", &dataset::DatasetRequest::min_songs);
  nb::class_<app::TrainRequest>(module, "TrainRequest")
      .def(nb::init<>())
      .def_rw("data", &app::TrainRequest::data)
      .def_rw("method", &app::TrainRequest::method)
      .def_rw("settings", &app::TrainRequest::settings)
      .def_rw("precision", &app::TrainRequest::precision)
      .def_rw("no_names", &app::TrainRequest::no_names);
}

}  // namespace

void bind_models(nb::module_& module) {
  nb::class_<model::Model>(module, "Model")
      .def_ro("method", &model::Model::method)
      .def_ro("settings", &model::Model::settings)
      .def_ro("genres", &model::Model::genres)
      .def_ro("genre_songs", &model::Model::genre_song_counts)
      .def_ro("precision", &model::Model::precision)
      .def_prop_ro("kind", [](const model::Model& model) { return model.feature_union.modality(); })
      .def_prop_ro("coverage", [](const model::Model& model) { return model::compute_coverage(model); })
      .def("serialize_info", serialize_model_info)
      .def("describe", &model::Model::describe, ReleaseGil())
      .def("at_precision", &model::Model::with_precision)
      .def("save", app::save_model, ReleaseGil())
      .def("probabilities", predict_probabilities)
      .def("encode", [](const model::Model& model) {
        std::string bytes;
        {
          const nb::gil_scoped_release released;
          bytes = model::encode_model(model);
        }
        return to_python_bytes(bytes);
      });
  module.def("load_model", model::load_model, ReleaseGil());
  module.def("decode_model", [](const nb::bytes& bytes) {
    const std::string_view view = to_string_view(bytes);
    const nb::gil_scoped_release released;
    return model::decode_model(view);
  });
  module.def(
      "bundled_model", [](features::Modality kind) { return model::get_bundled_model(kind); }, ReleaseGil());
  module.def("bundled_embedding_model", model::load_bundled_embedding_model, ReleaseGil());
  bind_requests(module);
  bind_fitted_estimator(module);
  nb::enum_<Extent>(module, "Extent").value("whole", Extent::whole).value("sections", Extent::sections);
  module.def("predict", predict_records, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg());
  module.def("train", train_from_request, nb::arg(), nb::arg(), nb::arg().none());
  module.def("train_from_songs", train_from_songs);
}

}  // namespace genrekit::python
