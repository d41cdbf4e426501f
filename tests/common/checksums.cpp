// Every backend, compiler and processor must give these very bits. The oracles guard the truth;
// these guard sameness. A checksum changes only with a formula or the order of a sum, and then
// everywhere.
#include <map>
#include <sstream>

#include "backends/kernel.hpp"
#include "core/src/common/random.hpp"
#include "isokern/layout.hpp"
#include "tests/layout/terms.hpp"
#include "tests/network/tables.hpp"
#include "tests/search/checks.hpp"
#include "tests/smooth/cascade_runs.hpp"
#include "tests/smooth/runs.hpp"

namespace test {
namespace {

class Checksum {
 public:
  template <class T>
  void add(const std::vector<T>& values) {
    for (const T value : values) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &value, sizeof(T));
      state_ = isokern::detail::random_bits(state_, bits);
    }
  }

  std::string text() const {
    std::ostringstream digits;
    digits << std::hex << (state_ >> 16);
    return digits.str();
  }

 private:
  std::uint64_t state_ = 0;
};

template <class T>
struct Elementary {
  T* values;

  ISOKERN_INLINE void operator()(int64_t i) const {
    namespace backend = isokern::backend;
    T& x = values[i];
    x = i % 3 == 0 ? backend::exp(x) : i % 3 == 1 ? backend::log(x) : backend::tanh(x);
  }
};

template <class T>
void add_elementary(Checksum& checksum) {
  Random random(51);
  const Placed<T> values(random_terms<T>(random, 30'000, -8, 10));
  isokern::backend::for_each(ExecutionSpace(), "test::elementary", 30'000,
                             Elementary<T>{values.data()});
  checksum.add(values.values());
}

template <class T>
void add_layout(Checksum& checksum) {
  const ExecutionSpace exec;
  constexpr int64_t size = 20'011;
  Random random(52);
  for (const int64_t components : {2, 3, 4}) {
    const Extents shape{size, components};
    std::vector<T> terms = random_terms<T>(random, size * components, -12, 12);
    const Placed<T> points(terms, shape);
    const auto sums = isokern::component_sums(exec, points.matrix());
    checksum.add<T>({sums[0], sums[1], sums[2], sums[3], isokern::sum(exec, points.matrix()),
                     isokern::dot(exec, points.matrix(), points.matrix()),
                     isokern::norm(exec, points.matrix())});

    const std::vector<T> extreme =
        random_terms<T>(random, 2000, lowest_exponent<T>, highest_exponent<T>);
    std::copy(extreme.begin(), extreme.end(), terms.begin());
    terms[7] = INFINITY;
    terms[70] = -NAN;
    const Placed<int> order(permutation(random, size));
    for (const auto divisor : {isokern::Divisor::length, isokern::Divisor::squared_length}) {
      const Placed<T> dense(terms, shape, left);
      const Placed<T> listed(terms, shape);
      isokern::normalize(exec, dense.matrix(), {divisor});
      isokern::normalize(exec, order.vector(), listed.matrix(), {divisor});
      checksum.add(dense.values());
      checksum.add(listed.values());
    }

    std::vector<int> cells(size);
    for (int& cell : cells) cell = static_cast<int>(random.below(500));
    const Placed<T> mesh(std::vector<T>(500 * components, 1), Extents{500, components});
    isokern::scatter_add(exec, points.matrix(), Placed<int>(cells).vector(), mesh.matrix());
    checksum.add(mesh.values());
  }
}

template <class T>
void add_report(Checksum& checksum, const std::vector<T>& actual, const std::vector<T>& expected,
                const Tolerance& tolerance) {
  const Extents shape{static_cast<int64_t>(actual.size()) / 50, 50};
  std::ostringstream out;
  out << isokern::compare(ExecutionSpace(), Placed<T>(actual, shape).matrix(),
                          Placed<T>(expected, shape, left).matrix(), tolerance);
  const std::string text = out.str();
  checksum.add(std::vector<char>(text.begin(), text.end()));
}

template <class T>
void add_compare(Checksum& checksum) {
  Random random(53);
  const std::vector<T> expected = random_terms<T>(random, 20'000, -40, -3);
  std::vector<T> actual = expected;
  for (T& value : actual) value *= static_cast<T>(random.real(1 - 2e-5, 1 + 2e-5));
  const auto paired = [](const std::vector<T>& parts) {
    std::vector<std::complex<T>> numbers;
    for (std::size_t i = 0; i < parts.size(); i += 2) numbers.emplace_back(parts[i], parts[i + 1]);
    return numbers;
  };
  for (const Tolerance& tolerance : {Tolerance(), Tolerance::numpy(), Tolerance::both()}) {
    add_report(checksum, actual, expected, tolerance);
    add_report(checksum, paired(actual), paired(expected), tolerance);
  }
  add_report(checksum, actual, expected, Tolerance::ulp(100));
}

template <class T>
void add_smoothing(Checksum& checksum, SmoothKernel kernel) {
  constexpr int64_t rows = 45;
  constexpr int64_t columns = 83;
  Random random(54);
  const auto add = [&](const SmoothProblem& problem) {
    const SmoothResults results = run_smoothing<T>(problem);
    for (const auto& map : {results.out, results.radius, results.norm, results.sum})
      checksum.add(map);
    checksum.add<double>({results.report.unexposed_counts});
  };
  SmoothProblem plain{random.grid(rows, columns, 0, 3), {40, 4, 1, Edges::clip, kernel}};
  for (double& pixel : plain.image.values) pixel /= 3;
  plain.image(20, 30) = NAN;
  add(plain);

  SmoothProblem exposed = plain;
  exposed.options = {25, 3, 1, Edges::clip, kernel, Sampling::centred, 4, isokern::Spacing::log};
  exposed.exposure = random.grid(rows, columns, -0.2, 2);
  for (double& time : exposed.exposure.values) time = std::max(time, 0.0);
  exposed.wants_sum = true;
  exposed.of_image = left;
  add(exposed);

  add({random.grid(12, 14, 0, 3), {9, 1.5, 1, Edges::clip, kernel, Sampling::ciao}});

  SmoothProblem given{random.grid(24, 26, -1, 3), plain.options};
  given.radius = random.grid(24, 26, 0.6, 1.7);
  add(given);
}

template <class T>
void add_cascade(Checksum& checksum, int64_t rows, int64_t columns) {
  Random random(55);
  const auto add = [&](const CascadeProblem& problem) {
    CascadeResults results = run_cascade<T>(problem);
    for (const Grid& map : {results.rate, results.error, results.radius}) checksum.add(map.values);
    return results;
  };
  CascadeProblem busy = busy_sky(random, rows, columns);
  busy.options = {200, 70};
  busy.radius = add(busy).radius;
  add({busy.counts, {}, {}, {}, {}, {}, false, left});
  add(busy);
}

template <class T>
void add_search(Checksum& checksum) {
  Random random(56);
  const auto add = [&](auto& index, bool is_diagonal, Score score) {
    const Hits<T> hits =
        best_of(index, random_gaussians(random, true, 6, 150, 0.7, 0, is_diagonal), 20, {score});
    checksum.add(hits.scores);
    checksum.add(hits.ids);
  };
  for (const bool is_diagonal : {false, true}) {
    auto index = index_of<T>(random_gaussians(random, true, 700, 150, 0.7, 0, is_diagonal));
    for (const Score score : diagonal_scores) add(index, is_diagonal, score);
    if (!is_diagonal) add(index, false, Score::posterior);
  }
  for (const Metric metric : all_metrics) {
    auto index = vectors_of<T>(random_gaussians(random, false, 700, 150, 1), metric);
    add(index, false, Score{});
  }
}

template <class T>
void add_training(Checksum& checksum) {
  Random random(57);
  for (const Loss loss : {Loss::squared_error, Loss::cross_entropy}) {
    std::vector<NetworkSetup> networks;
    for (const Activation activation : {Activation::relu, Activation::tanh, Activation::silu})
      networks.push_back(
          {encoded_topology({70, 9, 3}, activation, loss, {2}), 1, {3, 8}, 0.01, 0.5, 0.1});
    const Table table = table_for(random, networks[0].topology, 300);
    TrainOptions options = adamw(loss == Loss::cross_entropy ? 100 : 290, 2);
    options.scale = true;
    auto trainer = trainer_of<T>(table, networks, options);
    for (const auto& status : trainer.train(2))
      checksum.add(std::vector{status.error, status.validation_error});
    checksum.add(
        predictions<T>({trainer.model(0), trainer.model(1), trainer.model(2)}, table.inputs));
  }
}

/// The checksum of a problem in float and then in double.
template <class Add>
std::string checksum_of(const Add& add) {
  Checksum checksum;
  add(checksum, float{});
  add(checksum, double{});
  return checksum.text();
}

TEST_CASE("exp, log and tanh have the same bits everywhere", "[common][checksums]") {
  CHECK(checksum_of([](Checksum& sum, auto real) { add_elementary<decltype(real)>(sum); }) ==
        "17e0cf9fb3ef");
}

TEST_CASE("layout has the same bits everywhere", "[common][checksums]") {
  CHECK(checksum_of([](Checksum& sum, auto real) { add_layout<decltype(real)>(sum); }) ==
        "b5081cf902a7");
}

TEST_CASE("compare has the same bits everywhere", "[common][checksums]") {
  CHECK(checksum_of([](Checksum& sum, auto real) { add_compare<decltype(real)>(sum); }) ==
        "944c03d9c9b4");
}

TEST_CASE("search has the same bits everywhere", "[common][checksums]") {
  CHECK(checksum_of([](Checksum& sum, auto real) { add_search<decltype(real)>(sum); }) ==
        "f676dff5df62");
}

TEST_CASE("training in batches has the same bits everywhere", "[common][checksums]") {
  CHECK(checksum_of([](Checksum& sum, auto real) { add_training<decltype(real)>(sum); }) ==
        "2b935bcd85f2");
}

TEST_CASE("the cascade has the same bits everywhere", "[common][checksums]") {
  CHECK(checksum_of([](Checksum& sum, auto real) { add_cascade<decltype(real)>(sum, 75, 290); }) ==
        "11a5a52960d7");
}

TEST_CASE("the cascade has the same bits on larger images, whose blocks are longer",
          "[common][checksums][long]") {
  CHECK(checksum_of([](Checksum& sum, auto real) { add_cascade<decltype(real)>(sum, 700, 770); }) ==
        "8627596f13b7");
  CHECK(checksum_of([](Checksum& sum, auto real) {
          add_cascade<decltype(real)>(sum, 1100, 1910);
        }) == "5ee24ecdab82");
}

TEST_CASE("the kernel method has the same bits everywhere", "[common][checksums]") {
  std::map<SmoothKernel, std::string> expected = {
      {SmoothKernel::box, "dc10e28cc1b8"},        {SmoothKernel::tophat, "31f361c3cf00"},
      {SmoothKernel::cone, "fabe39242f86"},       {SmoothKernel::pyramid, "c54f1f902629"},
      {SmoothKernel::hemisphere, "81f7bfd9f02a"}, {SmoothKernel::quad, "ecc6216b5a46"},
      {SmoothKernel::gaussian, "a6ef6c3d6b96"},   {SmoothKernel::exp, "de8aa3446c74"}};
  for (const SmoothKernel kernel : all_kernels()) {
    CAPTURE(name_of(kernel));
    CHECK(checksum_of([&](Checksum& sum, auto real) {
            add_smoothing<decltype(real)>(sum, kernel);
          }) == expected[kernel]);
  }
}

}  // namespace
}  // namespace test
