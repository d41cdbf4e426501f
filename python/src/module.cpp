#include <regex>

#include <nanobind/stl/filesystem.h>

#include "cli/commands/commands.hpp"
#include "isokern/io/saved_kind.hpp"
#include "isokern/machine.hpp"
#include "python/src/bindings.hpp"
#include "python/src/call.hpp"
#include "python/src/lifetime.hpp"
#include "python/src/options.hpp"

namespace isokern::python {
namespace {

PyObject* exception_for(ErrorKind kind) {
  if (kind == ErrorKind::argument) return PyExc_ValueError;
  if (kind == ErrorKind::file) return PyExc_OSError;
  return kind == ErrorKind::memory ? PyExc_MemoryError : PyExc_RuntimeError;
}

/// In Python an option is a keyword, so the names of C++ calls and structs would only confuse.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const std::regex names(R"(^isokern[\w:]*: |\b(options|inputs|maps|setup|ensemble|topology)\.)");
    const bool names_file = error.kind() == ErrorKind::file;
    PyErr_SetString(
        exception_for(error.kind()),
        names_file ? error.what() : std::regex_replace(error.what(), names, "").c_str());
  }
}

nb::dict describe_machine() {
  Machine found;
  Call::run({Work::unknown}, [&](Call& /*call*/) { found = machine(); });
  nb::dict described;
  described["backend"] = found.backend;
  described["device"] = found.device;
  described["threads"] = found.threads;
  described["kokkos"] = found.kokkos;
  return described;
}

/// In the backend's memory, for a caller whose own arrays cannot be written to. `kind` is NumPy's
/// letter for the type.
nb::ndarray<nb::array_api> new_array(const std::vector<std::size_t>& shape, char kind, int bytes) {
  using Code = nb::dlpack::dtype_code;
  const Code code = kind == 'f'   ? Code::Float
                    : kind == 'c' ? Code::Complex
                    : kind == 'i' ? Code::Int
                    : kind == 'u' ? Code::UInt
                                  : Code::Bool;
  std::size_t size = bytes;
  for (const std::size_t extent : shape) size *= extent;
  ensure_running();
  Owned<backend::Memory> memory(new backend::Memory(backend::allocate(size)));
  void* data = memory->get();
  const nb::capsule owner(memory.release(), [](void* held) noexcept {
    Owned<backend::Memory>(static_cast<backend::Memory*>(held)).reset();
  });
  return {data,
          shape.size(),
          shape.data(),
          owner,
          nullptr,
          {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * bytes), 1},
          backend::is_gpu ? nb::device::cuda::value : nb::device::cpu::value,
          backend::gpu_number()};
}

int run_command(const std::vector<nb::bytes>& words) {
  std::vector<std::string> held;
  std::vector<char*> arguments;
  held.reserve(words.size());
  arguments.reserve(words.size() + 1);
  for (const nb::bytes& word : words) arguments.push_back(held.emplace_back(word.c_str()).data());
  arguments.push_back(nullptr);
  return cli::run_command_line(static_cast<int>(words.size()), arguments.data());
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param, readability-identifier-naming)
NB_MODULE(_native, module) {
  // Objects may well be alive at exit.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(end_other_threads_calls));
  module.attr("version") = ISOKERN_VERSION;
  module.attr("is_gpu") = backend::is_gpu;
  module.def("machine", describe_machine);
  module.def("new_array", new_array);
  module.def("run_command", run_command);
  module.def("was_saved_as", io::was_saved_as);
  module.def("stream", [] {
    ensure_running();
    return backend::stream();
  });
  module.def("follow", [](std::uintptr_t stream) {
    ensure_running();
    backend::follow(stream);
  });
  module.def("release_workspace", [] {
    Call::run({0}, [](Call& /*call*/) {
      if (backend::workspace() != nullptr) *backend::workspace() = {};
    });
  });
  bind_layout(module);
  bind_compare(module);
  bind_smooth(module);
  bind_search(module);
  bind_network(module);
  bind_table(module);
}

}  // namespace isokern::python
