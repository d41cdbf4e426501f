#include <cmath>

#include <nlohmann/json.hpp>

#include "isokern/io/npy.hpp"
#include "tests/cli/workplace.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace test {
namespace {

using isokern::io::HostArray;
using Json = nlohmann::json;

class TwoFiles {
 public:
  TwoFiles(const HostArray& actual, const HostArray& expected) {
    isokern::io::write_npy(folder_ / "a.npy", actual);
    isokern::io::write_npy(folder_ / "b.npy", expected);
  }

  Words call(Words flags = {}) const {
    flags.insert(flags.begin(), {"compare", folder_ / "a.npy", folder_ / "b.npy"});
    return flags;
  }
  int status(const Words& flags = {}) const { return run_isokern(call(flags)).status; }

 private:
  ScratchFolder folder_;
};

TEST_CASE("compare's flags pick the rule", "[cli]") {
  const TwoFiles files({std::vector<double>{1}, {1}}, {std::vector<double>{2}, {1}});
  const auto tolerance = [&](Words flags) {
    flags.emplace_back("--json");
    const Json found = Json::parse(run_isokern(files.call(flags)).out)["tolerance"];
    return Json::array({found["rule"], found["abs"], found["rel"]});
  };
  CHECK(tolerance({}) == Json::array({"either", 1e-8, 1e-5}));
  CHECK(tolerance({"--abs", "0.6"}) == Json::array({"absolute", 0.6, 0}));
  CHECK(tolerance({"--rel", "0.3"}) == Json::array({"relative", 0, 0.3}));
  CHECK(tolerance({"--abs", "0.6", "--rule", "both"}) == Json::array({"both", 0.6, 1e-5}));
  CHECK(tolerance({"--ulp", "3"}) == Json::array({"ulp", 0, 0}));
  CHECK(files.status({"--abs", "0.6", "--rel", "0.3"}) == 1);
  CHECK(files.status({"--abs", "0.6", "--rel", "0.3", "--rule", "numpy"}) == 0);
  CHECK_THAT(refusal_of(files.call({"--ulp", "3", "--rel", "1"})), has("excludes"));
  CHECK_THAT(refusal_of(files.call({"--abs", ""})), has("after --abs, is empty"));
  CHECK_THAT(refusal_of(files.call({"--ulp", "99999999999999999999"})), has("not a whole number"));
  CHECK_THAT(run_isokern(files.call({"--ulp", "010"})).out, has("ulps 10,"));
  CHECK_THAT(refusal_of(files.call({"--abs", "-1"})), has("abs is -1"));
  CHECK_THAT(refusal_of(files.call({"--rel", "nan"})), has("rel is nan"));
}

TEST_CASE("compare's default suits integers and small quantities", "[cli]") {
  const TwoFiles ids({std::vector<std::int64_t>{2000000, 2000009}, {2}},
                     {std::vector<std::int32_t>{2000009, 2000000}, {2}});
  CHECK(ids.status() == 1);
  CHECK(ids.status({"--rule", "either"}) == 0);
  const TwoFiles small({std::vector<double>{0x1p-30}, {1}}, {std::vector<float>{0}, {1}});
  CHECK(small.status() == 1);
  CHECK(small.status({"--equal-nan"}) == 1);
  CHECK(small.status({"--rule", "either"}) == 0);
  CHECK(Json::parse(run_isokern(small.call({"--json"})).out)["tolerance"]["abs"] == 1e-8 * 0x1p-30);
}

TEST_CASE("compare reports by value, across types and orders", "[cli]") {
  const TwoFiles files({std::vector<float>{1, 2, 3, 4, NAN, 6.5}, {2, 3}},
                       {std::vector<std::int64_t>{1, 4, 2, 5, 3, 6}, {2, 3}, true});
  const Outcome text = run_isokern(files.call());
  CHECK(text.status == 1);
  CHECK_THAT(text.out, has("2 of 6 elements mismatch"));
  const Json report = Json::parse(run_isokern(files.call({"--json"})).out);
  CHECK(report["equal"] == false);
  CHECK(report["first_mismatch"] ==
        Json::parse(R"({"position": [1, 1], "actual": "nan", "expected": 5.0})"));
  CHECK(report["largest_absolute"] == Json::parse(R"({"value": 0.5, "position": [1, 2]})"));
  CHECK(report["in_actual"]["nan"] == 1);
  CHECK_THAT(refusal_of(files.call({"--ulp", "1"})),
             has("b.npy holds int64; --ulp needs float32 in both"));
}

TEST_CASE("compare handles NaN, shapes, scalars and types that do not meet", "[cli]") {
  const HostArray nan{std::vector<std::complex<float>>{{NAN, 1}}, {}};
  CHECK(TwoFiles(nan, nan).status() == 1);
  CHECK(TwoFiles(nan, nan).status({"--equal-nan"}) == 0);
  const HostArray odd{std::vector<std::int64_t>{(std::int64_t{1} << 53) + 1}, {1}};
  const Outcome shapes = run_isokern(TwoFiles(odd, nan).call());
  CHECK(shapes.status == 1);
  CHECK(shapes.out == "not equal: the shapes differ (actual 1, expected scalar)\n");
  CHECK(TwoFiles(odd, {std::vector<double>{0x1p53}, {1}}).status({"--abs", "0"}) == 1);
  CHECK_THAT(refusal_of(TwoFiles(odd, {std::vector<double>{0.5}, {1}}).call()),
             has("no one type holds"));
  CHECK_THAT(
      refusal_of(TwoFiles({std::vector<float>(1), std::vector<std::int64_t>(9, 1)}, nan).call()),
      has("a.npy: has 9 dimensions"));
}

}  // namespace
}  // namespace test
