// Tables on which training could give a wrong answer, or a wrong impression.
#include <cmath>
#include <functional>
#include <random>
#include <sstream>

#include "tests/cli/trained.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

/// A table whose rows are made from their numbers, and a model trained on it.
struct Lesson {
  ScratchFolder folder;

  Lesson(const std::string& header, int rows, const std::function<void(std::ostream&, int)>& put) {
    std::ostringstream text;
    text.precision(17);
    text << header << '\n';
    for (int row = 0; row < rows; ++row, text << '\n') put(text, row);
    write_bytes(folder / "t.csv", text.str());
  }

  std::vector<std::string> call(std::vector<std::string> flags = {}) const {
    flags.insert(flags.end(),
                 {folder / "t.csv", folder / "m", "--method=mbp", "--hidden=4", "--overwrite"});
    return flags;
  }
  std::vector<std::string> predicting() const {
    return {"predict", folder / "m", folder / "t.csv"};
  }
};

TEST_CASE("inputs far from zero, or tiny, are learned like any others", "[cli]") {
  for (const auto& [origin, step] : {std::pair(1.7e9, 1.0), std::pair(0.0, 1e-60)}) {
    const Lesson times("time,state", 60, [first = origin, gap = step](std::ostream& out, int row) {
      out << first + gap * row << (row < 30 ? ",off" : ",on");
    });
    CHECK(trained(times.call())["training"]["accuracy"] == 1);
  }
}

TEST_CASE("a target far from zero is predicted with its digits, and its true error", "[cli]") {
  const Lesson line("x,y", 30, [](std::ostream& out, int row) { out << row << ',' << 1e9 + row; });
  const double reported = trained(line.call())["training"]["error"];
  std::istringstream predictions(run_isokern(line.predicting()).out);
  double squares = 0;
  int row = 0;
  for (double value = 0; predictions >> value; ++row) squares += std::pow(value - 1e9 - row, 2);
  REQUIRE(row == 30);
  CHECK(reported < 1);
  CHECK_THAT(std::sqrt(squares / 30), WithinAbs(reported, 1e-3));
}

TEST_CASE("a few far targets do not make a poor model reach the goal", "[cli]") {
  std::mt19937 random(1);
  const Lesson growth("x,y", 2000, [&](std::ostream& out, int row) {
    const double x = row == 0 ? 4.5 : std::normal_distribution<>()(random);
    out << x << ',' << std::exp(1.5 * x);
  });
  const auto summary = trained(growth.call({"--epochs", "100"}));
  const double share = summary["training"]["error"].get<double>() /
                       summary["training"]["constant_error"].get<double>();
  CHECK((summary["stop"] == "goal") == (share <= 0.1));
  CHECK(summary["goal"] < 0.005);
}

TEST_CASE("the summary tells what was chosen, and how a constant guess does", "[cli]") {
  const Lesson noise(",x,kind", 40, [](std::ostream& out, int row) {
    out << row << ",1," << (row < 30 ? "AA" : "Aa");
  });
  const Outcome outcome = run_isokern(noise.call({"train"}));
  CHECK_THAT(outcome.out,
             has("the task is to tell 2 classes apart, since column 3 ('kind') holds") &&
                 has("column 1 is left out") && has("trained a 1-4-1 network") &&
                 has("a constant guess has error 0.433, accuracy 75%") &&
                 has("the model is no better than a constant guess"));
  CHECK_THAT(outcome.error, has("warning: ") && has("differ only in letter case"));
}

TEST_CASE("labels reach a terminal escaped, and a file as they are", "[cli]") {
  const Lesson hostile("x,kind", 20, [](std::ostream& out, int row) {
    out << row << (row < 10 ? ",-ve" : ",\x1b[2J");
  });
  CHECK_THAT(run_isokern(hostile.call({"train"})).out, has("\\x1b[2J") && !has("\x1b"));
  CHECK_THAT(run_isokern(hostile.predicting()).out, has("\n-ve\n\x1b[2J\n"));
  const std::string on_terminal = R"(sh -c 'script -qec "$*" /dev/null </dev/null' sh)";
  CHECK_THAT(run_isokern(hostile.predicting(), on_terminal).out,
             has("\\x1b[2J") && !has("\x1b[2J"));
}

}  // namespace
}  // namespace test
