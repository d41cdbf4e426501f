#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "backends/runtime/buffer.hpp"
#include "core/src/common/call.hpp"
#include "core/src/layout/mesh/cell.hpp"
#include "isokern/mpi/sums.hpp"
#include "isokern/mpi/together.hpp"

namespace isokern {
namespace detail::layout {
namespace {

/// MPI counts in int. This also bounds the buffers that it takes.
constexpr std::size_t most_in_message = 1 << 22;

template <class Element>
void reduce_in_place(MPI_Comm communicator, Element* data, std::size_t count, MPI_Datatype type,
                     MPI_Op operation) {
  for (std::size_t first = 0; first < count; first += most_in_message)
    MPI_Allreduce(MPI_IN_PLACE, data + first,
                  static_cast<int>(std::min(most_in_message, count - first)), type, operation,
                  communicator);
}

void join_cells(void* from, void* to, int* count, MPI_Datatype* /*type*/) {
  for (int i = 0; i < *count; ++i)
    static_cast<Cell*>(to)[i].join(static_cast<const Cell*>(from)[i]);
}

void reduce_cells(MPI_Comm communicator, Cell* cells, std::size_t count) {
  MPI_Datatype type;
  MPI_Op join;
  MPI_Type_contiguous(2, MPI_UNSIGNED_LONG_LONG, &type);
  MPI_Type_commit(&type);
  MPI_Op_create(join_cells, 1, &join);
  reduce_in_place(communicator, cells, count, type, join);
  MPI_Op_free(&join);
  MPI_Type_free(&type);
}

}  // namespace

struct MeshReduction {
  template <class T, class Space>
  static void run(MPI_Comm communicator, MeshAccumulator<T, Space>& accumulator) {
    const Call call("mpi::allreduce");
    const Mesh& mesh = accumulator.mesh_;
    std::int64_t shape[] = {mesh.size, mesh.components};
    double largest = accumulator.largest_;
    MPI_Bcast(shape, 2, MPI_INT64_T, 0, communicator);
    MPI_Bcast(&largest, 1, MPI_DOUBLE, 0, communicator);
    std::vector<Cell> cells;
    mpi::together(communicator, [&] {
      call.check_extents(Argument("mesh", Matrix<T>{nullptr, mesh.size, mesh.components}), shape[0],
                         shape[1], "that on rank 0");
      if (largest != accumulator.largest_)
        call.fail("mesh", "has the largest term " + to_text(accumulator.largest_),
                  to_text(static_cast<T>(largest)) + ", as on rank 0");
      cells = backend::Transfer<Space>::to_host(accumulator.exec_, mesh.cells, mesh.cell_count());
    });
    // Only the first copy travels.
    const auto one_copy = static_cast<std::size_t>(mesh.size * mesh.components);
    for (std::size_t i = one_copy; i < cells.size(); ++i)
      cells[i % one_copy].join(std::exchange(cells[i], {}));
    reduce_cells(communicator, cells.data(), one_copy);
    backend::Transfer<Space>::to_device(accumulator.exec_, mesh.cells, cells);
  }
};

}  // namespace detail::layout

void mpi::allreduce(MPI_Comm communicator, Accumulator* accumulators, std::size_t count) {
  using detail::exact::long_sum_words;
  std::vector<detail::exact::LongSum::value_type> words(count * long_sum_words);
  detail::exact::LongSum sum;
  for (std::size_t i = 0; i < count; ++i) {
    sum = detail::exact::words_of(accumulators[i]);
    std::copy(sum.begin(), sum.end(), &words[i * long_sum_words]);
  }
  detail::layout::reduce_in_place(communicator, words.data(), words.size(), MPI_UNSIGNED_LONG_LONG,
                                  MPI_SUM);
  for (std::size_t i = 0; i < count; ++i) {
    std::copy_n(&words[i * long_sum_words], long_sum_words, sum.begin());
    accumulators[i] = detail::exact::accumulator_of(sum);
  }
}

template <class T, class Space>
void mpi::allreduce(MPI_Comm communicator, MeshAccumulator<T, Space>& mesh) {
  detail::layout::MeshReduction::run(communicator, mesh);
}

#define ISOKERN_INSTANTIATE(Space, T) \
  template void mpi::allreduce(MPI_Comm, MeshAccumulator<T, Space>&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern
