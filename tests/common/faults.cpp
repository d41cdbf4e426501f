// A lack of memory, and of a running Kokkos.

#include "isokern/isokern.hpp"
#include "tests/support/full_device.hpp"
#include "tests/support/placed.hpp"

namespace test {
namespace {

// A sanitizer stops the program at a failed allocation, so only [huge] runs these.
TEST_CASE("a lack of memory is an Error", "[.][huge]") {
  isokern::Workspace<> workspace;
  CHECK_THAT(error_of([&] { workspace.reserve(ExecutionSpace(), std::size_t{1} << 50); }),
             has("memory: could not allocate 1125899906842624 bytes"));
  CHECK(workspace.reserve(ExecutionSpace(), 8) != nullptr);
  CHECK_THAT(error_of([] { isokern::Aosoa<float>("p", int64_t{1} << 50, 3, 8); }),
             has("the free memory"));
}

#ifdef ISOKERN_BACKEND_CUDA
TEST_CASE("on a full device calls throw, change nothing, and work again later", "[.][huge]") {
  const ExecutionSpace exec;
  constexpr int side = 4096;
  const isokern::backend::Buffer<float> ones(std::vector<float>(side * side, 1));
  const isokern::backend::Buffer<float> out(std::vector<float>(side * side, 0));
  const auto all = ones.matrix(side, side);
  isokern::Smoother<float> smoother(exec, isokern::SmoothOptions{5, 20});
  isokern::GaussianIndex<float> index(exec, side);
  index.add(ones.matrix(1, side), ones.vector(1));
  const std::vector<isokern::NetworkSetup> networks(1, {isokern::Topology{{side, 1}}});
  const std::function<void()> calls[] = {
      [&] { smoother(all, out.matrix(side, side)); }, [&] { index.add(all, ones.vector(side)); },
      [&] { isokern::Trainer<float>(exec, all, ones.matrix(side, 1), networks); }};
  {
    const auto held = all_free_memory();
    for (const auto& call : calls) CHECK_THAT(error_of(call), has("memory"));
  }
  CHECK(isokern::sum(exec, out.vector()) == 0);
  CHECK(index.size() == 1);
  for (const auto& call : calls) CHECK_NOTHROW(call());
  CHECK_THAT(isokern::sum(exec, out.vector()), WithinRel(1.0F * side * side, 1e-5F));
}
#endif

// The test program starts no Kokkos when it is given just this tag.
TEST_CASE("a call before Kokkos is initialised is an Error", "[.][without_kokkos]") {
  const auto check = [](const auto& call) {
    CHECK_THAT(error_of(call), has("Kokkos is not running"));
  };
  check([] { isokern::machine(); });
  check([] { isokern::Aosoa<float>("points", 1, 3, 8); });
  const isokern::Model<float> model = isokern::random_model<float>(isokern::Topology{{2, 2}}, 0);
  CHECK(model.weights.main.layers.at(0).size() == 6);

  using View = isokern::backend::Buffer<float, ReferenceSpace>::View<float**, Kokkos::LayoutRight>;
  const ReferenceSpace exec;
  std::vector<float> values(8, 1);
  const View in(values.data(), 2, 2);
  const View out(values.data() + 4, 2, 2);
  check([&] { isokern::sum(exec, in); });
  check([&] { isokern::fill(exec, 1, out); });
  check([&] { isokern::normalize(exec, out); });
  check([&] { isokern::approx_equal(exec, in, out); });
  check([&] { isokern::smooth(exec, in, out, isokern::SmoothOptions{1, 1}); });
  check([&] { isokern::GaussianIndex<float, ReferenceSpace>(exec, 2); });
  check([&] { isokern::Network<float, ReferenceSpace>(exec, model); });
  check([&] {
    isokern::Trainer<float, ReferenceSpace>(exec, in, out, std::vector<isokern::NetworkSetup>());
  });
  check([&] { isokern::Workspace<ReferenceSpace>().reserve(exec, 8); });
}

}  // namespace
}  // namespace test
