// Every rank runs these cases, under mpirun.
#include "isokern/mpi/sums.hpp"

#include "isokern/layout.hpp"
#include "tests/layout/terms.hpp"
#include "tests/mpi/world.hpp"

namespace test {
namespace {

/// The last rank of several gets nothing.
template <class T>
std::vector<T> share_of(const World& world, const std::vector<T>& all) {
  const int holders = std::max(world.ranks - 1, std::min(world.ranks, 2));
  std::vector<T> share;
  for (std::size_t i = world.rank; world.rank < holders && i < all.size(); i += holders)
    share.push_back(all[i]);
  return share;
}

TEMPLATE_TEST_CASE("sums over ranks have the bits of one rank", "[.][mpi]", float, double) {
  using T = TestType;
  const World world;
  const ExecutionSpace exec;
  Random random(71);
  const std::vector<T> terms = random_terms<T>(random, 5003, -60, 60);
  const Placed<T> all(terms);
  const Placed<T> own(share_of(world, terms));

  std::array<isokern::Accumulator, 3> totals;
  isokern::accumulate(exec, own.vector(), totals[0]);
  isokern::accumulate_products(exec, own.vector(), own.vector(), totals[1]);
  totals[2] += world.is_last() ? -HUGE_VAL : 1;
  isokern::mpi::allreduce(MPI_COMM_WORLD, totals);
  CHECK(totals[0].rounded<T>() == isokern::sum(exec, all.vector()));
  CHECK(totals[1].square_root<T>() == isokern::norm(exec, all.vector()));
  CHECK(totals[2].rounded() == -HUGE_VAL);

  std::vector<int> cells(terms.size());
  for (int& cell : cells) cell = static_cast<int>(random.below(90));
  const Placed<T> expected(std::vector<T>(90, 1));
  const Placed<T> found(std::vector<T>(90, 1));
  isokern::scatter_add(exec, all.vector(), Placed<int>(cells).vector(), expected.vector());
  isokern::MeshAccumulator<T> mesh(exec, 90, 1, isokern::largest_magnitude(exec, all.vector()));
  mesh.add(own.vector(), Placed<int>(share_of(world, cells)).vector());
  isokern::mpi::allreduce(MPI_COMM_WORLD, mesh);
  mesh.add_to(found.vector());
  CHECK(identical(found.values(), expected.values()));
}

TEST_CASE("meshes that differ are refused on every rank", "[.][mpi]") {
  const World world;
  const auto error_with = [](int64_t size, float largest) {
    isokern::MeshAccumulator<float> mesh(ExecutionSpace(), size, 1, largest);
    return error_of([&] { isokern::mpi::allreduce(MPI_COMM_WORLD, mesh); });
  };
  CHECK_THAT(error_with(5 + world.rank, 1),
             has(world.ranks == 1 ? "(no error)" : "mesh has shape 6 x 1; expected 5 x 1"));
  CHECK_THAT(error_with(5, world.rank == 1 ? 2 : 1),
             has(world.ranks == 1 ? "(no error)" : "has the largest term 2; expected 1"));
}

}  // namespace
}  // namespace test
