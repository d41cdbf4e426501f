#include "isokern/workspace.hpp"

#include <exception>

#include "backends/kernel.hpp"

namespace isokern {

template <class Space>
void* Workspace<Space>::reserve(const Space& exec, std::size_t size) {
  if (size <= bytes()) return storage_.data();
  backend::check_kokkos_runs("Workspace::reserve");
  backend::fence(exec, "isokern::workspace::grow");
  storage_ = {};
  try {
    storage_ = backend::allocate<Storage>(exec, "isokern::workspace::storage", size);
  } catch (const std::exception&) {
    backend::fail_out_of_memory<typename Space::memory_space>(size);
  }
  return storage_.data();
}

#define ISOKERN_INSTANTIATE(Space) template class Workspace<Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern
