#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "tests/cli/trained.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace test {
namespace {

/// Three bands of x, and a line in x and y with a little that no small network can fit.
std::string bands() {
  std::string text = "x,y,height,band\n";
  for (int row = 0; row < 60; ++row) {
    text += std::to_string(row) + "," + std::to_string(row % 7) + "," +
            std::to_string(100 + 2 * row + row % 7 + 0.1 * (row * row % 11)) + "," +
            (row < 20   ? "low"
             : row < 40 ? "\"mid, or so\""
                        : "=high") +
            "\n";
  }
  return text;
}

TEST_CASE("train and predict handle classes and measurements", "[cli]") {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", bands());
  write_bytes(folder / "new.csv", "Y;X\n3;5\n?;30\n3;55\n");
  const auto classes = trained({folder / "t.csv", folder / "m", "--hidden", "6", "--gated", "1",
                                "--ignore", "height", "--test", folder / "t.csv"});
  CHECK(classes["stop"] == "goal");
  CHECK(classes["test"]["confusion"] ==
        nlohmann::json::parse("[[20, 0, 0], [0, 20, 0], [0, 0, 20]]"));
  CHECK(run_isokern({"predict", folder / "m", folder / "new.csv"}).out ==
        "low\n\"mid, or so\"\n'=high\n");

  const auto heights =
      trained({folder / "t.csv", folder / "m", "--hidden", "4", "--target", "3", "--ignore", "band",
               "--networks", "3", "--method=mbp", "--overwrite"});
  CHECK(heights["task"] == "regress");
  CHECK(heights["validation"]["rows"] == 12);
  const auto found = nlohmann::json::parse(
      run_isokern({"predict", folder / "m", folder / "new.csv", "--json"}).out);
  CHECK_THAT(found["predictions"][1].get<double>(), WithinAbs(163.5, 5));
  CHECK_THAT(run_isokern({"train", folder / "t.csv", folder / "m", "--hidden", "0", "--epochs", "3",
                          "--method=mbp", "--overwrite"})
                 .out,
             has("3-3 network for 3 epochs") && has("mid, or so"));
}

TEST_CASE("training that is interrupted and resumed ends as if it had not been", "[cli]") {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", bands());
  const auto call = [&](const std::string& model, std::int64_t epochs) {
    return std::vector<std::string>{folder / "t.csv", folder / model,
                                    "--hidden",       "5,4",
                                    "--target",       "height",
                                    "--ignore",       "4",
                                    "--networks",     "2",
                                    "--goal",         "0",
                                    "--patience",     "0",
                                    "--epochs",       std::to_string(epochs)};
  };
  const auto first = trained(call("a", 1'000'000'000), sending("INT"));
  CHECK(first["stop"] == "interrupted");
  std::vector<std::string> rest = call("a", 30);
  rest.emplace_back("--resume");
  const auto second = trained(rest);
  CHECK(trained({folder / "t.csv", folder / "a", "--resume", "--goal", "0", "--epochs",
                 "7"})["epochs"] == first["epochs"].get<int>() + 37);
  trained(call("b", second["epochs"].get<int>() + 7));
  CHECK((read_bytes(folder / "a") == read_bytes(folder / "b")));
}

TEST_CASE("a hang-up loses no training, and a kill only that since the last save", "[cli]") {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", bands());
  const auto endless = [&](const std::string& model) {
    return std::vector<std::string>{
        folder / "t.csv", folder / model, "--hidden", "2", "--goal", "0", "--epochs", "1000000000"};
  };
  CHECK(trained(endless("a"), "env --default-signal=HUP " + sending("HUP HUP"))["stop"] ==
        "interrupted");

  std::vector<std::string> call = endless("b");
  call.insert(call.begin(), {"train", "--save-every", "0.01"});
  // Once the model is there, a second run tries to take it over.
  const Outcome killed = run_isokern(
      call,
      R"(sh -c '"$@" & until [ -e "$6" ]; do sleep 0.01; done; "$1" train "$5" "$6" --resume --epochs 1; kill -KILL $!; wait' sh)");
  CHECK_THAT(killed.error, has("another"));
  for (const char* model : {"a", "b"})
    CHECK(trained({folder / "t.csv", folder / model, "--resume", "--goal", "0", "--epochs",
                   "1"})["epochs"] > 1);
}

TEST_CASE("a second signal ends training without saving, though it is another one", "[cli]") {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", bands());
  // Stopped, the program cannot finish between the two.
  const Outcome outcome = run_isokern({"train", folder / "t.csv", folder / "m", "--hidden", "2",
                                       "--goal", "0", "--epochs", "1000000000"},
                                      sending("STOP INT TERM CONT"));
  CHECK(outcome.status != 0);
  CHECK(outcome.error.find("isokern:") == std::string::npos);
  CHECK(folder.file_count() == 1);
}

TEST_CASE("resuming takes each choice of columns again, alone, unless it differs", "[cli]") {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", bands());
  const auto call = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"train", folder / "t.csv", folder / "m", "--epochs", "1"});
    return flags;
  };
  REQUIRE(
      run_isokern(call({"--hidden", "2", "--target", "y", "--ignore", "4", "--task", "regress"}))
          .status == 0);
  for (const auto& [flag, same, other] :
       {std::tuple("--target", "2", "height"), std::tuple("--ignore", "band", "x"),
        std::tuple("--task", "regress", "classify")}) {
    CHECK(run_isokern(call({"--resume", flag, same})).error.empty());
    CHECK_THAT(refusal_of(call({"--resume", flag, other})), has(flag + std::string(" differs")));
  }
}

TEST_CASE("train refuses bad calls, and keeps the model", "[cli]") {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", bands());
  write_bytes(folder / "more.csv", bands() + "1,1,1,low\n");
  write_bytes(folder / "short.csv", "1,2\n");
  trained({folder / "t.csv", folder / "m", "--hidden", "2", "--epochs", "1", "--momentum", "0.5"});
  const std::string before = read_bytes(folder / "m");
  const auto refusal = [&](std::vector<std::string> flags, const std::string& data = "t.csv") {
    if (flags.empty() || flags[0] != "--resume") flags.emplace_back("--overwrite");
    flags.insert(flags.begin(), {"train", folder / data, folder / "m"});
    return refusal_of(flags);
  };
  CHECK_THAT(refusal({"--method=mbp"}), has("--hidden is required"));
  CHECK_THAT(refusal({"--hidden", "3,0"}), has("--hidden holds 0"));
  CHECK_THAT(refusal({"--hidden", "3", "--gated", "3"}),
             has("--gated holds 3; expected layers from 1 to 2"));
  CHECK_THAT(refusal({"--hidden", "3", "--target", "colour"}), has("has no column 'colour'"));
  CHECK_THAT(refusal({"--hidden", "3", "--validation", "1"}), has("--validation"));
  CHECK_THAT(refusal({"--hidden", "3", "--seed", "-1"}), has("--seed: expected 0 or more"));
  CHECK_THAT(refusal({"--hidden", "3", "--test", folder / "short.csv"}),
             has("short.csv: has 2 columns; expected 4"));
  CHECK_THAT(refusal({"--resume", "--hidden", "3"}), has("--hidden differs"));
  CHECK_THAT(refusal({"--resume", "--momentum", "0.7"}), has("--momentum differs"));
  CHECK_THAT(refusal_of({"train", folder / "t.csv", folder / "more.csv", "--hidden", "2"}),
             has("so it is not replaced"));
  CHECK_THAT(refusal({"--resume"}, "more.csv"), has("more.csv: is not the data"));
  CHECK_THAT(refusal_of({"predict", folder / "m", folder / "short.csv"}), has("has 2 columns"));
  CHECK(read_bytes(folder / "m") == before);
}

TEST_CASE("a model that could not be saved is refused before it is trained", "[cli]") {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", std::string(1 << 24, 'x') + ",y\n1,a\n2,b\n");
  // Training itself would refuse this goal, if it came to that.
  CHECK_THAT(refusal_of({"train", folder / "t.csv", folder / "m", "--hidden", "1", "--goal", "-1"}),
             has("m: cannot be written: its header would take"));
}

TEST_CASE("real tables reach their accuracies, as the median of five seeds", "[.][data][long]") {
  const ScratchFolder folder;
  const auto median_accuracy = [&](const std::string& training, const std::string& test,
                                   std::vector<std::string> flags) {
    flags.insert(flags.end(),
                 {training, folder / "m", "--overwrite", "--test", test, "--seed", ""});
    std::vector<double> accuracies;
    for (int seed = 1; seed <= 5; ++seed) {
      flags.back() = std::to_string(seed);
      accuracies.push_back(trained(flags)["test"]["accuracy"]);
    }
    std::sort(accuracies.begin(), accuracies.end());
    return accuracies[2];
  };
  const auto split_after = [&](const std::string& name, int rows,
                               const std::vector<std::string>& flags) {
    const std::string text = read_bytes(data_file("tables/" + name));
    std::size_t end = 0;
    for (int row = 0; row < rows; ++row) end = text.find('\n', end) + 1;
    write_bytes(folder / "first.csv", text.substr(0, end));
    write_bytes(folder / "rest.csv", text.substr(end));
    return median_accuracy(folder / "first.csv", folder / "rest.csv", flags);
  };
  CHECK(split_after("ionosphere.data", 200, {"--hidden", "10", "--gated", "1"}) >= 0.90);
  CHECK(split_after("breast-cancer-wisconsin.data", 400,
                    {"--hidden", "5", "--gated", "1", "--ignore", "1", "--epochs", "500"}) >= 0.96);
  CHECK(median_accuracy(data_file("tables/optdigits.tra"), data_file("tables/optdigits.tes"),
                        {"--hidden", "32", "--gated", "1", "--epochs", "300"}) >= 0.955);
}

}  // namespace
}  // namespace test
