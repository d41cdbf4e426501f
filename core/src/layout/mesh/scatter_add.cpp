#include "isokern/scatter_add.hpp"

#include <algorithm>
#include <string>

#include "core/src/common/clear.hpp"
#include "core/src/common/fetch.hpp"
#include "core/src/layout/mesh/kernels.hpp"
#include "core/src/layout/points.hpp"

namespace isokern {
namespace detail::layout {
namespace {

/// Queues the zeroing of cells for the indices in `range`.
template <class Space, class T>
Mesh blank_mesh(const Space& exec, Workspace<Space>& workspace, IndexRange range,
                std::int64_t components, T largest) {
  // Threads that add to one cell take turns, so a small mesh is kept several times.
  constexpr std::int64_t enough_cells = 1 << 15;
  constexpr int most_copies = 64;
  Mesh mesh{nullptr,    range.first, range.last - range.first,
            components, 1,           unit_exponent_for(largest)};
  while (mesh.copies < most_copies && mesh.cell_count() < enough_cells) mesh.copies *= 2;
  mesh.cells = static_cast<Cell*>(workspace.reserve(exec, mesh.cell_count() * sizeof(Cell)));
  clear(exec, mesh.cells, mesh.cell_count());
  return mesh;
}

template <class T>
void check_largest(const Call& call, T largest) {
  if (!(largest >= 0) || !backend::is_finite(largest))
    call.fail("largest", "is " + to_text(largest), "a finite value, 0 or more");
}

template <class Space, class T>
T largest_in(const Space& exec, const Points<const T>& source) {
  return backend::ordered_reduce(exec, "isokern::layout::find_largest", source.size,
                                 source.components * sizeof(T), FindLargest<T>{source})
      .largest;
}

template <class Space, class T>
void deposit(const Space& exec, const Points<const T>& source, const Indices& indices,
             const Mesh& mesh) {
  using Kernel = Deposit<Space, T>;
  backend::for_each(exec, "isokern::layout::deposit", backend::divide_up(indices.size, Kernel::run),
                    Kernel{source, indices, mesh, backend::concurrency(exec) == 1});
}

template <class Space, class T>
void round_into(const Space& exec, const Mesh& mesh, const Points<T>& target) {
  backend::for_each(exec, "isokern::layout::round_cells", mesh.size, RoundCells<T>{mesh, target});
}

}  // namespace

template <class Space, class T>
void ScatterAdd<Space, T>::run(const Space& exec, const Points<const T>& source,
                               const Indices& indices, const Points<T>& target,
                               IndexingOptions options, Workspace<Space>* workspace) {
  const Call call("scatter_add");
  check_points(call, "source", source, indices.size, target.components, "indices x components");
  call.check_separate(Arguments{argument("target", target)},
                      Arguments{argument("source", source), argument(indices)});
  if (indices.size == 0) return;
  IndexRange range{0, target.size};
  if (!options.trust_indices) {
    const IndexSurvey survey = IndexChecks<Space>::survey(exec, call, indices, target.size);
    range = {survey.lowest, survey.highest + 1};
  }
  BorrowedWorkspace<Space> scratch(exec, workspace);
  const Mesh mesh =
      blank_mesh(exec, scratch.get(), range, target.components, largest_in(exec, source));
  deposit(exec, source, indices, mesh);
  round_into(exec, mesh, target);
}

template <class Space, class T>
T ScatterAdd<Space, T>::largest_magnitude(const Space& exec, const Points<const T>& source) {
  const Call call("largest_magnitude");
  return largest_in(exec, source);
}

}  // namespace detail::layout

template <class T, class Space>
MeshAccumulator<T, Space>::MeshAccumulator(const Space& exec, std::int64_t size, int components,
                                           T largest)
    : exec_(exec) {
  const detail::Call call("MeshAccumulator");
  // Far past any memory, and low enough that no size in bytes overflows.
  constexpr std::int64_t limit = std::int64_t{1} << 56;
  if (components < 1) call.fail("components", "is " + std::to_string(components), "1 or more");
  if (size < 0 || size > limit / components)
    call.fail("size", "is " + std::to_string(size), "0 to 2^56 values in all");
  detail::layout::check_largest(call, largest);
  mesh_.size = size;
  mesh_.components = components;
  reset(largest);
}

template <class T, class Space>
MeshAccumulator<T, Space>::~MeshAccumulator() {
  if (memory_.bytes() > 0) backend::fence(exec_, "isokern::layout::release");
}

template <class T, class Space>
void MeshAccumulator<T, Space>::reset(T largest) {
  const detail::Call call("MeshAccumulator::reset");
  detail::layout::check_largest(call, largest);
  mesh_ = detail::layout::blank_mesh(exec_, memory_, {0, mesh_.size}, mesh_.components, largest);
  largest_ = largest;
}

template <class T, class Space>
void MeshAccumulator<T, Space>::add_points(const detail::layout::Points<const T>& source,
                                           const detail::layout::Indices& indices,
                                           IndexingOptions options) {
  using namespace detail::layout;
  const detail::Call call("MeshAccumulator::add");
  check_points(call, "source", source, indices.size, mesh_.components, "indices x components");
  if (!options.trust_indices) IndexChecks<Space>::survey(exec_, call, indices, mesh_.size);
  if (largest_in(exec_, source) > largest_) {
    const TermsAbove<T> terms{source, largest_};
    const std::int64_t term = detail::find_first(exec_, "isokern::layout::find_term",
                                                 source.size * source.components, terms)
                                  .position;
    const std::int64_t point = term / source.components;
    call.fail(
        "source" + (source.components == 1 ? position_text({point})
                                           : position_text({point, term % source.components})),
        "is " + to_text(detail::fetch_element(exec_, terms, term)),
        "a magnitude of at most " + to_text(largest_) + ", the mesh's largest");
  }
  deposit(exec_, source, indices, mesh_);
}

template <class T, class Space>
void MeshAccumulator<T, Space>::merge(const MeshAccumulator& other) {
  const detail::Call call("MeshAccumulator::merge");
  const detail::Matrix<T> shape{nullptr, other.mesh_.size, other.mesh_.components};
  call.check_extents(detail::Argument("other", shape), mesh_.size, mesh_.components, "this mesh's");
  if (other.largest_ != largest_)
    call.fail("other", "has the largest term " + to_text(other.largest_),
              to_text(largest_) + ", as this mesh has");
  backend::fence(other.exec_, "isokern::layout::merge");
  backend::for_each(exec_, "isokern::layout::join_cells", mesh_.cell_count(),
                    detail::layout::JoinCells{other.mesh_.cells, mesh_.cells});
  backend::fence(exec_, "isokern::layout::merge");
}

template <class T, class Space>
void MeshAccumulator<T, Space>::add_to_points(const detail::layout::Points<T>& target) const {
  const detail::Call call("MeshAccumulator::add_to");
  detail::layout::check_points(call, "target", target, mesh_.size, mesh_.components, "the mesh's");
  call.check_separate(detail::Arguments{detail::layout::argument("target", target)},
                      detail::Arguments{});
  detail::layout::round_into(exec_, mesh_, target);
}

#define ISOKERN_INSTANTIATE(Space, T)                   \
  template struct detail::layout::ScatterAdd<Space, T>; \
  template class MeshAccumulator<T, Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern
