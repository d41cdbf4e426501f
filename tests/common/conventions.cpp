// What holds for every call: any kind of View will do, overlaps are found, and workspace is reused.
#include <set>

#include "core/src/common/reductions.hpp"
#include "isokern/io/npy.hpp"
#include "isokern/isokern.hpp"
#include "tests/support/placed.hpp"

namespace test {
namespace {

using Kokkos::ALL;
using Kokkos::subview;
using reference::Grid;

TEMPLATE_TEST_CASE("calls take managed Views, const Views and subviews", "[common]",
                   Kokkos::LayoutLeft, Kokkos::LayoutRight) {
  const ExecutionSpace exec;
  const Kokkos::View<double* [3], TestType, ExecutionSpace> points("points", 100);
  const Kokkos::View<const double**, TestType, ExecutionSpace> read_only = points;
  isokern::fill(exec, 3, subview(points, ALL, 0));
  isokern::fill(exec, 4, subview(points, std::pair(10, 60), 2));
  CHECK(isokern::component_sums(exec, read_only) == isokern::ComponentSums<double>{300, 0, 200, 0});
  CHECK(isokern::sum(exec, subview(read_only, 59, 2)) == 4);

  const isokern::Aosoa<double> blocks("blocks", 50, 3, 16);
  isokern::normalize(exec, subview(read_only, std::pair(10, 60), ALL), blocks);
  CHECK_THAT(isokern::component_sums(exec, blocks)[2], WithinRel(40, 1e-14));
}

TEST_CASE("an Aosoa indexes its storage by blocks", "[common]") {
  const isokern::Aosoa<float, Kokkos::HostSpace> blocks("blocks", 10, 3, 4);
  CHECK(blocks.storage().size() == 36);
  CHECK(&blocks(9, 2) - blocks.storage().data() == 24 + 8 + 1);
}

TEST_CASE("no overlap goes unseen, and different columns are not one", "[common]") {
  const ExecutionSpace exec;
  const isokern::backend::Buffer<float> buffer(std::vector<float>(400, 1));
  const auto matrix = buffer.matrix(40, 6);
  CHECK_NOTHROW(isokern::convert(exec, subview(matrix, ALL, std::pair(0, 3)),
                                 subview(matrix, ALL, std::pair(3, 6))));

  Random random(16);
  int accepted = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::set<const float*> seen;
    std::set<const float*> written;
    const auto random_view = [&](std::set<const float*>& addresses) {
      isokern::backend::Buffer<float>::View<float**, Kokkos::LayoutStride> view(
          buffer.data() + random.below(30),
          Kokkos::LayoutStride(4, random.below(13), 2, random.below(9)));
      for (int i = 0; i < 8; ++i)
        addresses.insert(view.data() + i / 2 * view.stride(0) + i % 2 * view.stride(1));
      return view;
    };
    const auto source = random_view(seen);
    const auto target = random_view(written);
    if (error_of([&] { isokern::convert(exec, source, target); }) != "(no error)") continue;
    ++accepted;
    const std::size_t read = seen.size();
    seen.merge(written);
    CHECK(seen.size() == read + 8);
  }
  CHECK(accepted > 100);
}

TEST_CASE("an Error tells its argument from the fault", "[common]") {
  using Parts = std::pair<std::string, std::string>;
  const auto parts_of = [](const auto& call) {
    try {
      call();
    } catch (const isokern::Error& error) {
      return Parts(error.argument(), error.fault());
    }
    return Parts();
  };
  const isokern::backend::Buffer<float> one(std::vector<float>{1});
  const isokern::backend::Buffer<float> scores(1);
  CHECK(parts_of([&] {
          isokern::score(ExecutionSpace(), isokern::gaussians(one.matrix(1, 1), one.vector()),
                         isokern::gaussian(one.vector(), -1), scores.vector());
        }) == Parts("query_variance", " is -1; expected a finite value above 0"));
  CHECK(parts_of([] { throw isokern::Error("no room"); }) == Parts("", "no room"));
}

TEST_CASE("an Error tells its kind", "[common]") {
  using isokern::ErrorKind;
  const auto kind_of = [](const auto& call) -> std::optional<ErrorKind> {
    try {
      call();
    } catch (const isokern::Error& error) {
      return error.kind();
    }
    return std::nullopt;
  };
  isokern::GaussianIndex<float> index(ExecutionSpace(), 1000);
  CHECK(kind_of([&] { index.reserve(-1); }) == ErrorKind::argument);
  CHECK(kind_of([&] { index.reserve(int64_t{1} << 55); }) == ErrorKind::memory);
  CHECK(kind_of([] { isokern::io::read_npy("no such file"); }) == ErrorKind::file);
  CHECK(kind_of([] {
          isokern::backend::with_device_errors([] { throw std::runtime_error("lost\nat line 7"); });
        }) == ErrorKind::device);
}

/// Thread t holds 10 t + 1.
struct Exchange {
  using Team = isokern::backend::Team<ExecutionSpace>;
  static constexpr int warp = isokern::backend::Tuning<ExecutionSpace>::warp_size;
  int* results;

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int own = 10 * team.rank() + 1;
    int* const to = results + 4 * team.thread();
    to[0] = isokern::backend::warp_sum<warp>(team, own);
    to[1] = isokern::backend::warp_scan(team, own, team.rank() % warp, to[2]);
    to[3] = team.count(team.rank() % 2 == 0);
  }
};

TEST_CASE("the threads of a team exchange values", "[common]") {
  constexpr int size = Exchange::Team::size;
  constexpr int warp = Exchange::warp;
  const isokern::backend::Buffer<int> results(std::size_t{3} * 4 * size);
  isokern::backend::for_each_team(ExecutionSpace(), "test", 3, Exchange{results.data()});
  std::vector<int> expected;
  for (int thread = 0; thread < 3 * size; ++thread) {
    const int first = thread % size / warp * warp;
    const auto sum_of = [&](int count) {
      return count * (10 * first + 1) + 5 * count * (count - 1);
    };
    expected.insert(expected.end(),
                    {sum_of(warp), sum_of(thread % warp + 1), sum_of(warp), (size + 1) / 2});
  }
  CHECK(results.to_host() == expected);
}

TEST_CASE("workspace is reused", "[common]") {
  const ExecutionSpace exec;
  isokern::Workspace<> workspace;
  const void* first = workspace.reserve(exec, 1000);
  CHECK(workspace.reserve(exec, 500) == first);
  CHECK(workspace.bytes() == 1000);

  static_assert(!std::is_copy_constructible_v<isokern::Workspace<>>);
  isokern::Workspace<> heir = std::move(workspace);
  CHECK(heir.reserve(exec, 500) == first);
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move): it is left empty.
  CHECK(workspace.reserve(exec, 500) != first);

  isokern::Smoother<float> smoother(exec, {5, 3});
  smoother(Placed<float>(Grid(50, 60, 1)).matrix(), Placed<float>(Grid(50, 60)).matrix());
  const std::size_t bytes = smoother.workspace_bytes();
  const Placed<float> out(Grid(30, 20));
  smoother(Placed<float>(Grid(30, 20, 0)).matrix(), out.matrix());
  CHECK(smoother.workspace_bytes() == bytes);
  CHECK(isokern::sum(exec, out.matrix()) == 0);
}

/// A join that is not a sum shows whether Kokkos really calls it.
struct IsMultiple {
  int64_t of;

  KOKKOS_INLINE_FUNCTION bool operator()(int64_t item) const { return item > 0 && item % of == 0; }
};

TEST_CASE("the ordered reduction joins every share", "[common]") {
  for (const int64_t items : {0, 1, 255, 257, 1'000'003}) {
    for (const int64_t step : {1, 256, 99'991, 1'000'002}) {
      const auto first =
          isokern::detail::find_first(ExecutionSpace(), "test", items, IsMultiple{step});
      CHECK((first.found() ? first.position : -1) == (step < items ? step : -1));
    }
  }
}

}  // namespace
}  // namespace test
