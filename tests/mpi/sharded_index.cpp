// Every rank runs these cases, under mpirun.
#include "isokern/io/sharded_index.hpp"

#include "tests/mpi/world.hpp"
#include "tests/search/given.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

using isokern::mpi::ShardedIndex;

TEMPLATE_TEST_CASE("uneven and empty shards give the single index's bits", "[.][mpi]", float,
                   double) {
  const World world;
  Random random(61);
  for (const bool is_diagonal : {false, true}) {
    const isokern::GaussianIndexOptions kind{is_diagonal ? isokern::Variances::diagonal
                                                         : isokern::Variances::isotropic};
    isokern::GaussianIndex<TestType> single(ExecutionSpace(), 10, kind);
    ShardedIndex<TestType> sharded(ExecutionSpace(), MPI_COMM_WORLD, 10, kind);
    const Given queries = random_gaussians(random, false, 40, 10, 1);
    const Given pool = random_gaussians(random, false, 3000, 10, 1, 0, is_diagonal);
    // The batches repeat rows, so that there are ties across ranks.
    for (const Extents& shares :
         {Extents{0, 0, 0}, Extents{0, 3, 0}, Extents{3000, 0, 17}, Extents{5, 2500, 1}}) {
      for (int rank = 0; rank < world.ranks; ++rank)
        single.add(pool.rows(0, shares[rank % 3]).on_host<TestType>());
      sharded.add(pool.rows(0, shares[world.rank % 3]).on_host<TestType>());
      CHECK(sharded.size() == single.size());
      std::vector<std::uint8_t> allowed(single.size());
      for (auto& flag : allowed) flag = random.below(2);
      const Placed<std::uint8_t> flags(allowed);
      for (const int64_t k : {1, 25, 2000}) {
        CHECK((best_of(sharded, queries, k, {}, left) == best_of(single, queries, k)));
        const isokern::SearchOptions<> options{Score::codec, flags.vector()};
        CHECK((best_of(sharded, queries.rows(0, 1), k, options) ==
               best_of(single, queries.rows(0, 1), k, options)));
      }
    }
  }
}

TEST_CASE("shards take ids, remove, match and save as one index does", "[.][mpi]") {
  using isokern::mpi::ShardedVectorIndex;
  const World world;
  Random random(76);
  Given pool = random_gaussians(random, false, 400L * world.ranks, 700, 1);
  const Given queries = random_gaussians(random, false, 5, 700, 1);
  for (int64_t row = 0; row < pool.centres.rows; ++row) pool.ids.push_back(100'000 - 7 * row);
  isokern::VectorIndex<float> single(ExecutionSpace(), 700, {Metric::cosine});
  ShardedVectorIndex<float> sharded(ExecutionSpace(), MPI_COMM_WORLD, 700, {Metric::cosine});
  add_from_host(single, pool);
  add_views(sharded, pool.rows(400L * world.rank, 400), left);
  const Given of_next_rank =
      pool.rows(400L * ((world.rank + 1) % world.ranks), world.is_last() ? 1 : 0);
  CHECK_THAT(error_of([&] { add_from_host(sharded, of_next_rank); }), has("ids(0) is 100000"));

  const Placed<int64_t> removed(Extents{pool.ids.back(), 3, pool.ids[0], pool.ids[5]});
  CHECK(sharded.remove(removed.vector()) == single.remove(removed.vector()));
  const ScratchFolder folder;
  std::string file = folder / "db";
  file.resize(4096);
  MPI_Bcast(file.data(), 4096, MPI_CHAR, 0, MPI_COMM_WORLD);
  file.resize(file.find('\0'));
  isokern::io::save_index(file, sharded);
  isokern::io::save_index(folder / "single", single);
  CHECK((read_bytes(file) == read_bytes(folder / "single")));
  CHECK_THAT(error_of([&] { isokern::io::save_index(file + "/below", sharded); }), has("below"));

  ShardedVectorIndex<float> loaded(ExecutionSpace(), MPI_COMM_WORLD, 700, {Metric::cosine});
  isokern::io::add_saved(file, loaded);
  add_from_host(single, queries);
  for (auto* index : {&sharded, &loaded}) {
    add_from_host(*index, queries.rows(0, world.is_last() ? 5 : 0));
    CHECK((best_of(*index, queries, 30) == best_of(single, queries, 30)));
    CHECK((all_beyond(*index, queries, 0.05) == all_beyond(single, queries, 0.05)));
  }
}

TEST_CASE("an error on one rank is raised on all, and changes no shard", "[.][mpi]") {
  const World world;
  Random random(62);
  const Given items = random_gaussians(random, false, 20, 4, 1);
  ShardedIndex<float> sharded(ExecutionSpace(), MPI_COMM_WORLD, 4);
  sharded.add(items.on_host<float>());
  const auto before = best_of(sharded, items, 70);

  Given bad_on_last = items;
  if (world.is_last()) bad_on_last.spreads[7] = -1;
  const std::string where =
      world.ranks > 1 ? "(on rank " + std::to_string(world.ranks - 1) + ")" : "";
  CHECK_THAT(error_of([&] { sharded.add(bad_on_last.on_host<float>()); }),
             has("variances(7) is -1") && has(where));
  CHECK_THAT(error_of([&] { best_of(sharded, bad_on_last, 3); }),
             has("query_variances(7) is -1") && has(where));
  CHECK_THAT(error_of([&] {
               ShardedIndex<float>(ExecutionSpace(), MPI_COMM_WORLD, world.is_last() ? 0 : 4);
             }),
             has("dimension is 0"));
  if (world.ranks > 1) {
    CHECK_THAT(error_of([&] { best_of(sharded, items.rows(world.rank, 2), 3); }),
               has("differ between ranks"));
    CHECK_THAT(error_of([&] { best_of(sharded, items, 1 + world.rank); }),
               has("differ between ranks"));
    std::vector<std::uint8_t> allowed(sharded.size(), 1);
    allowed[world.rank] = 0;
    const Placed<std::uint8_t> flags(allowed);
    CHECK_THAT(error_of([&] {
                 best_of(sharded, items, 3, {Score::overlap, flags.vector()});
               }),
               has("differ between ranks"));
    CHECK_THAT(
        error_of([&] { ShardedIndex<float>(ExecutionSpace(), MPI_COMM_WORLD, 1 + world.rank); }),
        has("differs between ranks"));
  }
  CHECK(sharded.shard().size() == 20);
  CHECK((best_of(sharded, items, 70) == before));
}

}  // namespace
}  // namespace test
