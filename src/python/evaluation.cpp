#include "app/evaluate.hpp"
#include "python/bindings.hpp"
#include "report/evaluate/format.hpp"
#include "report/output/exports.hpp"

namespace genrekit::python {
namespace {

/// `distribute` takes the serialized training set and a list of folds, and returns a list of results, all as
/// bytes.
evaluate::FoldExecutor make_fold_executor(Runner& runner, const nb::handle& distribute) {
  return [&](const std::string& training_set, const std::vector<std::string>& folds) {
    std::vector<std::string> results;
    runner.call_in_python([&] {
      nb::list tasks;
      for (const std::string& fold : folds) tasks.append(to_python_bytes(fold));
      for (const nb::handle result : distribute(to_python_bytes(training_set), tasks))
        results.emplace_back(to_string_view(nb::cast<nb::bytes>(result)));
    });
    return results;
  };
}

evaluate::Evaluation run_evaluation(Runner& runner, app::EvaluateRequest request,
                                    const storage::OutputFile& report, nb::handle distribute) {
  if (!distribute.is_none()) request.fold_executor = make_fold_executor(runner, distribute);
  request.protocol = evaluate::resolve_protocol_options(request.protocol);
  evaluate::Evaluation evaluation = runner.run_and_return(
      [&](const Context& job) { return report::export_evaluation(request, report, job); });
  evaluation.provenance.data.table.reset();  // The result must not keep the caller's arrays alive.
  return evaluation;
}

nb::bytes run_fold(Runner& runner, const nb::bytes& training_set, const nb::bytes& fold) {
  return to_python_bytes(runner.run_and_return(
      [training_bytes = to_string_view(training_set), fold_bytes = to_string_view(fold)](const Context& job) {
        return evaluate::predict_serialized_fold(training_bytes, fold_bytes, job.reporter);
      }));
}

}  // namespace

void bind_evaluation(nb::module_& module) {
  using app::EvaluateRequest;
  nb::enum_<evaluate::Protocol> protocols(module, "Protocol");
  for (std::size_t i = 0; i < evaluate::protocol_names.size(); ++i)
    protocols.value(evaluate::protocol_names[i].c_str(), static_cast<evaluate::Protocol>(i));
  nb::class_<evaluate::ProtocolOptions>(module, "ProtocolOptions")
      .def(nb::init<evaluate::Protocol, std::size_t, double, bool, bool>());
  nb::class_<EvaluateRequest>(module, "EvaluateRequest")
      .def(nb::init<>())
      .def_rw("data", &EvaluateRequest::data)
      .def_rw("methods", &EvaluateRequest::methods)
      .def_rw("settings", &EvaluateRequest::settings)
      .def_rw("model", &EvaluateRequest::model)
      .def_rw("protocol", &EvaluateRequest::protocol)
      .def_rw("sweep", &EvaluateRequest::sweep)

      .def_rw("fitted", &EvaluateRequest::loaded_model, nb::for_setter(nb::keep_alive<1, 2>()))
      .def_rw("store", &EvaluateRequest::store, nb::for_setter(nb::keep_alive<1, 2>()));
  nb::class_<evaluate::Evaluation>(module, "Evaluation")
      .def("json",
           [](const evaluate::Evaluation& evaluation) {
             return to_python_bytes(report::evaluation_to_json(evaluation).text());
           })
      .def("scores",
           [](const evaluate::Evaluation& evaluation) {
             return to_python_bytes(report::table_to_json_lines(report::make_evaluation_table(evaluation)));
           })
      .def("text",
           [](const evaluate::Evaluation& evaluation) {
             return to_python_str(report::format_evaluation(evaluation));
           })
      .def("page", [](const evaluate::Evaluation& evaluation) {
        return to_python_str(report::render_evaluation_page(evaluation));
      });
  module.def("evaluate", run_evaluation, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("run_fold", run_fold);
}

}  // namespace genrekit::python
