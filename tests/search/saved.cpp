#include "isokern/io/index.hpp"
#include "tests/search/checks.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

namespace io = isokern::io;

TEMPLATE_TEST_CASE("a saved index loads on any backend, whole or in parts", "[search]", float,
                   double) {
  const ScratchFolder folder;
  Random random(60);
  for (const auto& [size, is_diagonal] :
       {std::pair(0, false), std::pair(1100, false), std::pair(30, true)}) {
    Given items = random_gaussians(random, true, size, 1000, 1, 0, is_diagonal);
    items.log_weights = random.grid(size, 1, -5, 5).values;
    const Given queries = random_gaussians(random, false, 2, 1000, 1);
    auto index = index_of<TestType>(items);
    io::save_index(folder / "a", index);
    io::save_index(folder / "b", io::load_index<TestType>(ReferenceSpace(), folder / "a"));
    CHECK((read_bytes(folder / "a") == read_bytes(folder / "b")));
    auto loaded = io::load_index<TestType>(ExecutionSpace(), folder / "b");
    CHECK((best_of(loaded, queries, 20) == best_of(index, queries, 20)));
    loaded.truncate(0);
    for (int part = 0; part < 3; ++part)
      io::add_saved(io::IndexReader(folder / "a"), loaded, io::Part{part, 3});
    CHECK((best_of(loaded, queries, 20) == best_of(index, queries, 20)));
    CHECK_THAT(error_of([&] {
                 io::add_saved(io::IndexReader(folder / "a"), loaded, {3, 3});
               }),
               has("part is number 3 of 3"));
    CHECK(io::load_index<TestType>(ExecutionSpace(), folder / "a", {isokern::Variances::diagonal})
              .variances() == isokern::Variances::diagonal);
  }
}

TEST_CASE("a saved index keeps its metric, its ids and its count", "[search]") {
  const ScratchFolder folder;
  Random random(75);
  Given items = random_gaussians(random, false, 1100, 1000, 1);
  const Given queries = random_gaussians(random, false, 2, 1000, 1);
  for (int64_t row = 0; row < 1100; ++row) items.ids.push_back((int64_t{1} << 60) - 3 * row);
  auto index = vectors_of<float>(items, Metric::cosine);
  index.remove(Placed<int64_t>(Extents{items.ids[0]}).vector());
  io::save_index(folder / "vectors", index);
  auto loaded = io::load_vector_index<float>(ExecutionSpace(), folder / "vectors");
  CHECK(loaded.next_id() == items.ids[0] + 1);
  CHECK_THAT(error_of([&] {
               io::add_saved(io::IndexReader(folder / "vectors"), loaded, {1, 2});
             }),
             has("expected an id that no other item has"));
  CHECK((best_of(loaded, queries, 2000) == best_of(index, queries, 2000)));

  auto gaussians = index_of<float>(items);
  io::save_index(folder / "gaussians", gaussians);
  auto again = io::load_index<float>(ExecutionSpace(), folder / "gaussians");
  CHECK((best_of(again, queries, 20) == best_of(gaussians, queries, 20)));
  CHECK_THAT(error_of([&] { io::load_index<float>(ExecutionSpace(), folder / "vectors"); }),
             has("holds vectors; expected Gaussians"));
  CHECK_THAT(
      error_of([&] { io::load_vector_index<float>(ExecutionSpace(), folder / "gaussians"); }),
      has("holds Gaussians; expected vectors"));
}

}  // namespace
}  // namespace test
