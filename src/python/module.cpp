#include "core/neural_module.hpp"
#include "core/text.hpp"
#include "dataset/input_songs.hpp"
#include "dataset/songs.hpp"
#include "dataset/sources/playlists.hpp"
#include "features/input.hpp"
#include "python/bindings.hpp"
#include "python/neural/connection.hpp"
#include "storage/cache.hpp"
#include "storage/directories.hpp"
#include "storage/output_file.hpp"

namespace genrekit::python {
namespace {

void set_python_error(const char* type, const std::exception& error) {
  PyErr_SetObject(nb::module_::import_("genrekit._errors").attr(type).ptr(),
                  to_python_str(error.what()).ptr());
}

void translate_exception(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const UsageError& error) {
    set_python_error("UsageError", error);
  } catch (const UnavailableError& error) {
    set_python_error("Unavailable", error);
  } catch (const std::runtime_error& error) {
    set_python_error("Error", error);
  }
}

nb::list list_messages(const Runner& runner) {
  nb::list messages;
  for (const auto& [topic, text] : runner.messages())
    messages.append(nb::make_tuple(topic, to_python_str(text)));
  return messages;
}

/// Expands each directory to its music files, and each label table to its rows' paths.
std::vector<Input> expand_inputs(Runner& runner, const std::vector<Input>& inputs) {
  std::vector<Input> songs;
  runner.run([&](const Context& job) {
    for (const Input& input : inputs) {
      if (input.is_file() && dataset::is_label_table(input.name())) {
        const dataset::TableColumns columns = dataset::read_columns(input.name());
        songs.append_range(columns.at("path"));
      } else {
        songs.append_range(storage::expand_directories({input}, job.reporter));
      }
    }
  });
  return songs;
}

/// Returns None if `path` is not a label table.
nb::object read_table_columns(const Path& path) {
  if (!dataset::is_label_table(path)) return nb::none();
  nb::dict columns;
  for (const auto& [name, cells] : dataset::read_columns(path)) {
    nb::list texts;
    for (const std::string& cell : cells) texts.append(to_python_str(cell));
    columns[name.c_str()] = texts;
  }
  return columns;
}

void bind_input(nb::module_& module) {
  nb::class_<Input>(module, "Input")
      .def(nb::init_implicit<Path>())
      .def("__init__",
           [](Input* input, const Path& name, const Array<float>& samples, std::size_t channel_count,
              double rate) {
             new (input) Input(name, PcmBuffer{.samples = to_span(samples),
                                               .channel_count = channel_count,
                                               .sample_rate = Hertz(rate),
                                               .owner = std::make_shared<Array<float>>(samples)});
           })
      .def_prop_ro("name", [](const Input& input) { return to_python_str(input.name().native()); });
}

}  // namespace

nb::bytes collect_json_records(Runner& runner,
                               const std::function<void(const Context&, std::vector<report::Json>&)>& work) {
  const report::Json array = runner.run_and_return([&](const Context& job) {
    std::vector<report::Json> records;
    work(job, records);
    return report::Json::array(records);
  });
  return to_python_bytes(array.text());
}

}  // namespace genrekit::python

NB_MODULE(_native, module) {
  using namespace genrekit;
  using namespace genrekit::python;
  nb::set_leak_warnings(false);  // Notebooks and caches keep objects alive until the interpreter exits.
  nb::register_exception_translator(translate_exception);
  neural::set_backend(make_remote_backend());
  module.attr("version") = GENREKIT_VERSION;

  nb::enum_<features::Modality>(module, "Kind")
      .value("audio", features::Modality::audio)
      .value("midi", features::Modality::midi);
  nb::enum_<neural::Device>(module, "Device")
      .value("auto", neural::Device::automatic)
      .value("cpu", neural::Device::cpu)
      .value("cuda", neural::Device::cuda);
  nb::class_<storage::OutputFile>(module, "OutputFile").def(nb::init<Path, bool>());
  nb::class_<Runner>(module, "Runner")
      .def(nb::init<std::size_t, std::uint64_t, std::optional<Path>, nb::object>(), nb::arg(), nb::arg(),
           nb::arg().none(), nb::arg().none())
      .def("messages", list_messages);
  module.def("select_device", neural::select_device);
  module.def("get_default_cache_directory",
             [] { return to_python_str(storage::get_default_cache_directory().native()); });
  module.def("join_idle_threads", join_idle_threads);
  module.def("write_file", [](const Path& path, const nb::bytes& content) {
    const std::string_view bytes = to_string_view(content);
    const nb::gil_scoped_release released;
    write_file(path, bytes);
  });
  module.def("is_playlist", dataset::is_playlist);
  module.def("expand_inputs", expand_inputs);
  module.def("read_table_columns", read_table_columns);
  module.def("make_name_key", normalize_name);
  module.attr("label_columns") = dataset::get_label_columns();
  bind_input(module);
  bind_models(module);
  bind_features(module);
  bind_evaluation(module);
  bind_music(module);
}
