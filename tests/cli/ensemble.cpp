#include "isokern/config.hpp"
#include "tests/cli/trained.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

/// The kind follows from the colour and the size together.
std::string fruit(int rows = 125) {
  std::string text = "name,colour,size,kind\n";
  for (int row = 0; row < rows; ++row) {
    const bool is_red = row % 3 == 0;
    const int size = row * 7 % 20;
    text += "fruit " + std::to_string(row) + (is_red ? ",red," : ",green,") +
            (row == 50 ? "?" : std::to_string(size)) +
            (!is_red     ? ",\"=lime, sour\"\n"
             : size < 10 ? ",cherry\n"
                         : ",apple\n");
  }
  return text;
}

TEST_CASE("with no flag, train takes text and predict gives probabilities", "[cli]") {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", fruit(60));
  write_bytes(folder / "new.csv", "size,colour\n2,red\n18,red\n5,green\n5,blue\n");
  const auto summary = trained({folder / "t.csv", folder / "m", "--updates", "80"});
  CHECK(summary["method"] == "ensemble");
  CHECK(summary["left_out"] == nlohmann::json{1});
  CHECK(summary["text_columns"] == nlohmann::json{2});
  CHECK(summary["members"].size() == 5);
  CHECK(summary["validation"]["rows"] == 60);
  CHECK(summary["validation"]["loss"] < summary["validation"]["constant_loss"].get<double>() / 2);
  const Outcome labels = run_isokern({"predict", folder / "m", folder / "new.csv"});
  CHECK(labels.out.rfind("cherry\napple\n\"'=lime, sour\"\n", 0) == 0);
  CHECK_THAT(labels.error,
             has("column 2 ('colour') has a category that training never saw in 1 row"));
  const std::vector<std::string> call{"predict", folder / "m", folder / "new.csv",
                                      "--probabilities"};
  CHECK(run_isokern(call).out.rfind("\"'=lime, sour\",apple,cherry\n", 0) == 0);
  const auto found =
      nlohmann::json::parse(run_isokern({call[0], call[1], call[2], call[3], "--json"}).out);
  CHECK(found["labels"][2] == "cherry");
  CHECK(found["probabilities"][0][2] > 0.8);
}

TEST_CASE("an ensemble that is interrupted and resumed ends as if it had not been", "[cli]") {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", fruit());
  const auto go_on = [&](const std::string& model, const std::string& epochs) {
    return trained(
        {folder / "t.csv", folder / model, "--resume", "--hidden=4", "--epochs", epochs})["epochs"];
  };
  for (const std::string signal : {"INT", "HUP"}) {
    const auto first =
        trained({folder / "t.csv", folder / "pieces", "--overwrite", "--hidden=4", "--batch=4",
                 "--networks=2", "--updates=1000000000", "--class-weight=apple=2"},
                sending(signal));
    CHECK(first["stop"] == "interrupted");
    write_bytes(folder / "whole", read_bytes(folder / "pieces"));
    CHECK(go_on("whole", "20") == first["epochs"].get<int>() + 20);
    go_on("pieces", "10");
    go_on("pieces", "10");
    CHECK((read_bytes(folder / "pieces") == read_bytes(folder / "whole")));
  }
  for (const std::string flag :
       {"--rate=0.5", "--updates=9", "--balance-classes", "--activation=tanh", "--method=mbp"})
    CHECK_THAT(refusal_of({"train", folder / "t.csv", folder / "whole", "--resume", flag}),
               has("differs from what"));
}

TEST_CASE("flags choose the method, and those of the other are refused", "[cli]") {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", fruit());
  const auto call = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {folder / "t.csv", folder / "m", "--overwrite", "--hidden=4", "--epochs=2"});
    return flags;
  };
  const auto refusal = [&](const std::vector<std::string>& flags) {
    std::vector<std::string> words = call(flags);
    words.insert(words.begin(), "train");
    return refusal_of(words);
  };
  const auto gated = trained(call({"--method=ensemble", "--gated=1"}));
  CHECK((gated["method"] == "ensemble" && gated["epochs"] == 2));
  CHECK(trained(call({"--gated=1", "--ignore=colour"}))["method"] == "mbp");
  CHECK_THAT(refusal_of({"predict", folder / "m", folder / "t.csv", "--probabilities"}),
             has("m: gives no probabilities"));
  CHECK_THAT(refusal({"--goal=0.1"}), has("has text in column 2 ('colour')"));
  CHECK_THAT(refusal({"--goal=0.1", "--rate=1"}), has("--rate belongs to --method ensemble"));
  CHECK_THAT(refusal({"--method=ensemble", "--up=2"}), has("--up belongs to --method mbp"));
  CHECK_THAT(refusal({"--dropout=0,1"}), has("--dropout is 1"));
  CHECK_THAT(refusal({"--batch=0"}), has("--batch is 0"));
  CHECK_THAT(refusal({"--class-weight=pear=2"}), has("names no class"));
  CHECK_THAT(refusal({"--class-weight=apple=-2"}), has("--class-weight holds the weight -2"));
  CHECK_THAT(refusal({"--preview", folder / "a.jpg"}), has("expected .png"));
}

TEST_CASE("an ensemble that diverges says so, and saves a model that predicts", "[cli]") {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", fruit());
  std::vector<std::string> call{"train",        folder / "t.csv", folder / "m",
                                "--hidden=8,8", "--updates=40",   "--rate=1e30"};
  if (ISOKERN_HAS_PNG == 1) call.insert(call.end(), {"--preview", folder / "curves.png"});
  CHECK_THAT(run_isokern(call).out, has("training diverged in 5 of them"));
  if (ISOKERN_HAS_PNG == 1) CHECK(read_bytes(folder / "curves.png").substr(1, 3) == "PNG");
  const Outcome outcome =
      run_isokern({"predict", folder / "m", folder / "t.csv", "--probabilities"});
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, !has("nan"));
}

}  // namespace
}  // namespace test
