// Past 2^31 elements. These need up to 46 GB of device memory, or 9 GB on a CPU: run them with
// make test ARGS="-C huge -R huge".
#include "isokern/isokern.hpp"
#include "tests/support/placed.hpp"

namespace test {
namespace {

using isokern::backend::Buffer;

constexpr int64_t huge_rows = 65'539;
constexpr int64_t huge_columns = 32'772;
constexpr int64_t huge_size = huge_rows * huge_columns;
static_assert(huge_size > int64_t{1} << 31);

template <class T>
void set(T* first, int64_t count, T value) {
  Kokkos::parallel_for(
      "test::set", Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<int64_t>>(0, count),
      KOKKOS_LAMBDA(int64_t i) { first[i] = value; });
}

}  // namespace

TEST_CASE("compare reaches past 2^31 elements", "[.][huge]") {
  using T = std::conditional_t<is_host_backend, std::uint8_t, float>;
  const ExecutionSpace exec;
  const Buffer<T> actual(huge_size);
  const Buffer<T> expected(huge_size);
  set<T>(actual.data(), huge_size, 3);
  set<T>(expected.data(), huge_size, 3);
  CHECK(isokern::approx_equal(exec, actual.vector(), expected.vector()));
  set<T>(actual.data() + huge_size - 2, 1, 5);
  CHECK_FALSE(isokern::approx_equal(exec, actual.vector(), expected.vector()));
  CHECK(isokern::compare(exec, actual.vector(), expected.vector()).first_mismatch->position ==
        Extents{huge_size - 2});

  const auto crossed =
      isokern::compare(exec, actual.matrix(huge_rows, huge_columns),
                       expected.matrix<Kokkos::LayoutLeft>(huge_rows, huge_columns));
  CHECK(crossed.mismatches == 1);
  CHECK(crossed.largest_absolute.position == Extents{huge_rows - 1, huge_columns - 2});
  set<T>(actual.data(), huge_size, 4);
  CHECK(isokern::compare(exec, actual.vector(), expected.vector()).mismatches == huge_size);
}

#ifdef ISOKERN_BACKEND_CUDA
TEST_CASE("the cascade reaches past 2^31 pixels", "[.][huge]") {
  const ExecutionSpace exec;
  // Every row is the same, and only the last column has counts.
  const Buffer<float> row(huge_columns);
  set<float>(row.data(), huge_columns, 0);
  set<float>(row.data() + huge_columns - 1, 1, 3);
  const Buffer<float>::View<const float**, Kokkos::LayoutStride> image(
      row.data(), Kokkos::LayoutStride(huge_rows, 0, huge_columns, 1));
  const Buffer<float> out(huge_size);
  isokern::smooth(exec, image, out.matrix(huge_rows, huge_columns));
  CHECK_THAT(isokern::sum(exec, out.vector()), WithinRel(3.0 * huge_rows, 1e-5));
  const float last = out.to_host(huge_size - 1, 1)[0];
  CHECK((last > 0.1 && last < 2));
}
#endif

TEST_CASE("search reaches past 2^31 values, and survives a lack of memory", "[.][huge]") {
  constexpr int64_t size = 8'388'609;
  constexpr int64_t dimension = 256;
  constexpr int64_t block = 1 << 16;
  isokern::GaussianIndex<float> index(ExecutionSpace(), dimension);
  const Buffer<float> ones(std::vector<float>(block * dimension, 1));
  const Buffer<float> zeros(std::vector<float>(8 * dimension, 0));
  index.reserve(size);
  while (index.size() + 1 < size) index.add(ones.matrix(block, dimension), ones.vector(block));
  index.add(zeros.matrix(1, dimension), ones.vector(1));

  constexpr int64_t too_many = int64_t{1} << 31;
  const Buffer<float>::View<float**, Kokkos::LayoutStride> means(
      ones.data(), Kokkos::LayoutStride(too_many, 0, dimension, 1));
  const Buffer<float>::View<float*, Kokkos::LayoutStride> variances(
      ones.data(), Kokkos::LayoutStride(too_many, 0));
  CHECK_THAT(error_of([&] { index.add(means, variances); }), has("memory ran out"));

  for (const int64_t queries : {1, 8}) {
    const Buffer<float> scores(queries * 3);
    const Buffer<int64_t> ids(queries * 3);
    index.search(zeros.matrix(queries, dimension), ones.vector(queries), scores.matrix(queries, 3),
                 ids.matrix(queries, 3));
    CHECK(ids.to_host(queries * 3 - 3, 3) == Extents{size - 1, 0, 1});
    CHECK_THAT(scores.to_host()[0], WithinRel(-128 * std::log(4 * M_PI), 1e-6));
  }
}

TEST_CASE("layout reaches past 2^31 elements", "[.][huge]") {
  const ExecutionSpace exec;
  constexpr int64_t count = huge_size / 3;
  const Buffer<float> values(huge_size);
  const auto aos = values.matrix(count, 3);
  isokern::fill(exec, 0, values.vector());
  const Placed<int64_t> far(Extents{huge_size - 1, 0, huge_size - 1});
  isokern::scatter(exec, Placed<float>(std::vector<float>{1, 2, 4}).vector(), far.vector(),
                   values.vector());
  CHECK(isokern::sum(exec, values.vector()) == 6);
  CHECK(isokern::sum(exec, values.vector(), far.vector()) == 10);
  CHECK(isokern::component_sums(exec, aos) == isokern::ComponentSums<float>{2, 0, 4, 0});
  CHECK(isokern::component_sums(exec, values.matrix<Kokkos::LayoutLeft>(count, 3))[2] == 4);

  // The repeat lies in the last of several windows.
  CHECK_THAT(
      error_of([&] {
        isokern::normalize(exec, Placed<int64_t>(Extents{count - 1, 0, count - 1}).vector(), aos);
      }),
      has("indices(2)"));
  isokern::normalize(exec, aos);
  CHECK(values.to_host(huge_size - 3, 3) == std::vector<float>{0, 0, 1});
  if (!is_host_backend) {
    const isokern::Aosoa<float> blocks("blocks", count, 3, 8);
    isokern::convert(exec, aos, blocks);
    CHECK(isokern::component_sums(exec, blocks) == isokern::ComponentSums<float>{1, 0, 1, 0});
  }
  isokern::fill(exec, 1, values.vector());
  CHECK(isokern::sum(exec, values.vector()) == static_cast<float>(huge_size));
}

}  // namespace test
