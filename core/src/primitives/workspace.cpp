#include "isokern/workspace.hpp"

#include <exception>
#include <string>

#include "backends/bridge.hpp"
#include "backends/traits.hpp"
#include "core/src/primitives/checks.hpp"

namespace isokern {

template <class Space>
void* Workspace<Space>::reserve(const Space& exec, std::size_t size) {
  if (size <= bytes()) return storage_.data();
  backend::fence(exec, "isokern::workspace::grow");
  storage_ = {};
  try {
    storage_ = backend::allocate<decltype(storage_)>(exec, "isokern::workspace::storage", size);
  } catch (const std::exception&) {
    detail::Checks("Workspace::reserve")
        .fail("size", "is " + std::to_string(size) + " bytes", "no more than the free memory");
  }
  return storage_.data();
}

#define ISOKERN_INSTANTIATE(Space) template class Workspace<Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern
