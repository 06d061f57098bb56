#pragma once

// Declarations shared by the files of `genrekit._native`. Its Python types are in genrekit/_native.pyi.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "core/input.hpp"
#include "python/runner.hpp"
#include "report/toolkit/json.hpp"

namespace genrekit::python {

template <class Number>
using Array = nb::ndarray<const Number, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Number>
std::span<const Number> to_span(const Array<Number>& array) {
  return {array.data(), array.size()};
}

/// Returns a NumPy array that owns `values`.
template <class Number>
nb::object to_numpy(std::vector<Number> values) {
  using Values = std::vector<Number>;
  auto* owned = new Values(std::move(values));
  const nb::capsule owner(owned, [](void* pointer) noexcept { delete static_cast<Values*>(pointer); });
  return nb::ndarray<nb::numpy, Number, nb::ndim<1>>(owned->data(), {owned->size()}, owner).cast();
}

inline nb::bytes to_python_bytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }
inline std::string_view to_string_view(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// Decodes like `os.fsdecode`, so that arbitrary bytes round-trip.
inline nb::str to_python_str(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes)));
}

/// Runs a job that appends records, and returns them as one JSON array.
nb::bytes collect_json_records(Runner& runner,
                               const std::function<void(const Context&, std::vector<report::Json>&)>& work);

void bind_models(nb::module_& module);
void bind_features(nb::module_& module);
void bind_evaluation(nb::module_& module);
void bind_music(nb::module_& module);

}  // namespace genrekit::python
