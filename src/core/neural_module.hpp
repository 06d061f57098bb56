#pragma once

// The neural module is loaded on first use, because LibTorch takes half a second to initialize.

#include "core/error.hpp"
#include "core/neural.hpp"

namespace genrekit {

/// A library, device or weights file that a method needs for every input is missing. It aborts the whole job.
class UnavailableError : public Error {
 public:
  using Error::Error;
};

}  // namespace genrekit

namespace genrekit::neural {

/// Provides the neural module. The default backend loads the shared library into this process.
struct Backend {
  void (*check_installed)();
  const Module& (*get_module)();
};

/// Replaces the backend of this process. Call it before any other function of this header.
void set_backend(Backend backend);

/// Throws UnavailableError if the module was not built or installed. Does not load it.
void require_module();

/// Returns the module. Throws UnavailableError if it cannot be loaded.
const Module& get_module();

/// Selects the device for the whole process.
void select_device(Device device);

/// Returns the selected device and `precision`, with `automatic` values resolved. Throws UnavailableError.
Placement get_placement(Precision precision);

/// Returns the number of threads that the calling job may use.
std::size_t get_available_threads();

}  // namespace genrekit::neural
