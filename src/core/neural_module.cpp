#include "core/neural_module.hpp"

#include <dlfcn.h>
#include <link.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <cstdlib>

#include "core/file.hpp"

namespace genrekit::neural {
namespace {

std::atomic<Device> selected_device = Device::automatic;

/// Returns the directory of the shared object or executable that contains this code.
Path get_binary_directory() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(&selected_device, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  const bool in_program = object == nullptr || *object->l_name == '\0';
  std::error_code ignored;
  return std::filesystem::canonical(in_program ? "/proc/self/exe" : object->l_name, ignored).parent_path();
}

/// The library is beside this binary in a build tree or Python package, and in the library directory once
/// installed.
Path find_module_library() {
  constexpr std::string_view file = "libgenrekit_neural.so";
  const Path directory = get_binary_directory();
  std::vector<Path> candidates{directory / file, directory / GENREKIT_MODULE_DIRECTORY / file};
  if (const char* override_path = std::getenv("GENREKIT_NEURAL");
      override_path != nullptr && *override_path != '\0') {
    candidates = {std::filesystem::absolute(override_path)};
  }
  for (const Path& candidate : candidates) {
    if (std::error_code ignored; exists(candidate, ignored)) return candidate;
  }
  throw UnavailableError(
      "this method needs the neural module, and there is no {}; install the package genrekit-neural, or "
      "install LibTorch (Debian: libtorch-dev) and build genrekit again",
      candidates.front().string());
}

const Module& load_module() {
  void* library = dlopen(find_module_library().c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    throw UnavailableError("the neural module cannot be loaded: {}; it needs LibTorch (Debian: libtorch1.13)",
                           dlerror());
  }
  void* entry = dlsym(library, "genrekit_neural_module_1");
  if (entry == nullptr) throw UnavailableError("the neural module cannot be loaded: {}", dlerror());
  return *reinterpret_cast<decltype(&genrekit_neural_module_1)>(entry)();
}

const Module& get_local_module() {
  static const Module& loaded = load_module();
  return loaded;
}

Backend current_backend{.check_installed = [] { find_module_library(); }, .get_module = get_local_module};

}  // namespace

void set_backend(Backend backend) { current_backend = backend; }

void require_module() { current_backend.check_installed(); }

const Module& get_module() { return current_backend.get_module(); }

void select_device(Device device) { selected_device = device; }

Placement get_placement(Precision precision) {
  try {
    return get_module().resolve_placement({selected_device, precision});
  } catch (const std::runtime_error& error) {
    throw UnavailableError("{}", error.what());
  }
}

std::size_t get_available_threads() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace genrekit::neural
