#include <functional>
#include <set>

#include "generated/fixtures.hpp"
#include "isokern/jobs.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

namespace jobs = isokern::jobs;

/// One input, whose values and targets are functions of the row.
struct OneColumn {
  isokern::io::Schema schema{2, {}, {0}, 1};
  isokern::io::Dataset<double> data;

  OneColumn(int rows, const std::function<double(int)>& input,
            const std::function<double(int)>& target, std::vector<std::string> labels = {})
      : data{rows} {
    schema.labels = std::move(labels);
    for (int row = 0; row < rows; ++row) {
      data.inputs.push_back(input(row));
      if (schema.labels.empty()) data.targets.push_back(target(row));
      if (!schema.labels.empty()) data.classes.push_back(static_cast<std::size_t>(target(row)));
    }
  }
};

jobs::FitSetup small_ensemble(std::int64_t updates = 200) {
  jobs::FitSetup setup;
  setup.hidden = {16};
  setup.ensemble.updates = updates;
  setup.ensemble.batch = 32;
  return setup;
}

TEST_CASE("an ensemble fits numbers of any offset and size", "[jobs]") {
  for (const auto& [offset, unit] :
       {std::pair(0.0, 1.0), {1.7e15, 1}, {0, 1e-300}, {-1e300, 1e297}}) {
    const auto value = [first = offset, step = unit](int row) { return first + step * row; };
    const OneColumn table(100, value, value);
    auto saved = jobs::untrained_model(table.schema, table.data, small_ensemble());
    const jobs::Assessment found =
        jobs::fit_table(table.data, saved).validation.value_or(jobs::Assessment());
    CAPTURE(offset, unit);
    CHECK(found.rows == 100);
    CHECK_THAT(found.constant_error / unit, WithinRel(std::sqrt((100 * 100 - 1) / 12.0), 1e-4));
    CHECK(found.error / unit < 3);
    CHECK_THAT((jobs::predict_table(saved, {1, {value(70)}})[0] - offset) / unit, WithinAbs(70, 3));
  }
}

TEST_CASE("members hold out different rows of every class, and take settings in turn", "[jobs]") {
  const OneColumn table(
      51, [](int row) { return row; }, [](int row) { return row < 40   ? 0
                                                            : row < 50 ? 1
                                                                       : 2; },
      {"a", "b", "lone"});
  jobs::FitSetup setup = small_ensemble();
  setup.ensemble.rates = {0.01, 0.02};
  auto saved = jobs::untrained_model(table.schema, table.data, setup);
  std::multiset<std::int64_t> all;
  for (const isokern::NetworkSetup& member : saved.training.networks) {
    all.insert(member.held_out.begin(), member.held_out.end());
    CHECK(std::count_if(member.held_out.begin(), member.held_out.end(),
                        [](auto row) { return row < 40; }) == 8);
    CHECK(member.rate == setup.ensemble.rates[member.seed % 2]);
  }
  CHECK(all.size() == 51);
  CHECK(std::adjacent_find(all.begin(), all.end()) == all.end());
  CHECK(jobs::fit_table(table.data, saved).training.accuracy > 0.95);
  CHECK(saved.members().size() == 5);
}

TEST_CASE("probabilities are the classes' shares, as rows and classes are weighted", "[jobs]") {
  OneColumn table(
      200, [](int) { return 1; }, [](int row) { return row % 4 == 0; }, {"no", "yes"});
  const auto share_of_yes = [&](const jobs::FitSetup& setup) {
    auto saved = jobs::untrained_model(table.schema, table.data, setup);
    jobs::fit_table(table.data, saved);
    double share = 0;
    jobs::predict_probabilities(saved, {1, {1}}, [&](const std::vector<float>& probabilities) {
      CHECK_THAT(probabilities[0] + probabilities[1], WithinAbs(1, 1e-6));
      share = probabilities[1];
    });
    return share;
  };
  jobs::FitSetup setup = small_ensemble();
  CHECK_THAT(share_of_yes(setup), WithinAbs(0.25, 0.02));
  setup.ensemble.class_weights = {1, 9};
  CHECK_THAT(share_of_yes(setup), WithinAbs(0.75, 0.02));
  setup.ensemble.balances_classes = true;
  CHECK_THAT(share_of_yes(setup), WithinAbs(0.5, 0.02));
  for (const std::size_t label : table.data.classes)
    table.data.weights.push_back(label == 1 ? 2 : 1);
  CHECK_THAT(share_of_yes(small_ensemble()), WithinAbs(0.4, 0.02));
}

TEST_CASE("many categories are embedded and learned, and others are counted", "[jobs]") {
  OneColumn table(
      3000, [](int row) { return row % 300; }, [](int row) { return row % 300 * 7 % 11; });
  table.schema.categories = {std::vector<std::string>(300, "name")};
  jobs::FitSetup setup = small_ensemble(400);
  setup.networks = 1;
  auto saved = jobs::untrained_model(table.schema, table.data, setup);
  const jobs::Assessment found = jobs::fit_table(table.data, saved).training;
  CHECK(saved.model.topology.widths[0] == isokern::Embedding::width);
  CHECK(found.error < found.constant_error / 5);
  const isokern::io::Dataset<double> strange{3, {-1, NAN, -1}};
  CHECK_THAT(jobs::predict_table(saved, strange)[0], WithinAbs(5, 2));
  CHECK(jobs::surprises_in(saved, strange) ==
        std::vector<std::string>{
            "column 1 has a missing value, as it never had in training, in 1 row",
            "column 1 has a category that training never saw in 2 rows"});
}

TEST_CASE("an ensemble refuses too few rows, bad targets and another table", "[jobs]") {
  const auto same = [](int row) { return row; };
  const OneColumn few(9, same, same);
  CHECK_THAT(error_of([&] { jobs::untrained_model(few.schema, few.data); }),
             has("has 9 rows; expected at least 10"));
  OneColumn table(10, same, same);
  auto saved = jobs::untrained_model(table.schema, table.data);
  table.data.targets[3] = 4;
  CHECK_THAT(error_of([&] { jobs::fit_table(table.data, saved); }), has("is not the data"));
  table.data.targets[3] = HUGE_VAL;
  CHECK_THAT(error_of([&] { jobs::untrained_model(table.schema, table.data); }),
             has("the target inf in row 3"));
}

TEST_CASE("with nothing to learn, an ensemble is as good as the constant guess", "[jobs]") {
  const OneColumn noise(
      200, [](int row) { return row * 7919 % 200; },
      [](int row) { return row * row % 97 < 10 ? 1 : 0; }, {"common", "rare"});
  jobs::FitSetup setup;
  setup.hidden = {8};
  setup.ensemble.updates = 40;
  setup.ensemble.rates = {1e-6};
  auto saved = jobs::untrained_model(noise.schema, noise.data, setup);
  const jobs::Assessment found = jobs::fit_table(noise.data, saved).training;
  CHECK(found.loss < 1.05 * found.constant_loss);
}

TEST_CASE("a model of format version 2 opens whole, and predicts as it did", "[jobs]") {
  const ScratchFolder folder;
  write_bytes(folder / "v2", from_hex(ISOKERN_FIXTURE_model_v2));
  const auto saved = isokern::io::load_model<float>(folder / "v2");
  CHECK(saved.schema.categories.at(1) == std::vector<std::string>{"a", "b"});
  CHECK(saved.training.states.size() == 2);
  std::vector<float> of_high;
  jobs::predict_probabilities(saved, {3, {1, 0, 21, 1, NAN, 0}},
                              [&](const std::vector<float>& row) { of_high.push_back(row[0]); });
  CHECK(of_high == std::vector{0.00019019836F, 0.996261F, 0.005183924F});
}

}  // namespace
}  // namespace test
