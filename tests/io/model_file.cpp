#include "isokern/io/model_file.hpp"

#include "generated/fixtures.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

using isokern::io::load_model;

TEST_CASE("a model of format version 1 opens whole, and saves as it was", "[io]") {
  const ScratchFolder folder;
  write_bytes(folder / "v1", from_hex(ISOKERN_FIXTURE_model_v1));
  const auto saved = load_model<float>(folder / "v1");
  CHECK(saved.model.topology.widths == std::vector{2, 2, 1});
  CHECK(saved.model.topology.gated == std::vector{1});
  CHECK(saved.model.scaling.inputs[1] ==
        isokern::ColumnRange{1, 2, saved.model.scaling.inputs[1].mean, true});
  CHECK_THAT(saved.model.scaling.inputs[1].mean, WithinRel(5.0 / 3, 1e-15));
  CHECK(saved.schema.names == std::vector<std::string>{"x", "y", "kind"});
  CHECK(saved.schema.labels == std::vector<std::string>{"no", "yes"});
  REQUIRE(saved.training.states.size() == 1);
  CHECK(saved.training.networks[0].held_out.size() == 1);
  CHECK(saved.training.states[0].status.epochs == 5);
  CHECK(saved.training.states[0].validated == saved.model.weights);
  isokern::io::save_model(folder / "again", saved);
  CHECK((read_bytes(folder / "again") == read_bytes(folder / "v1")));
  CHECK(load_model<double>(folder / "v1").model.weights.space.missing[3] ==
        saved.model.weights.space.missing[3]);
}

TEST_CASE("a model that is cut short or altered is refused by name", "[io]") {
  const ScratchFolder folder;
  const std::string good = from_hex(ISOKERN_FIXTURE_model_v1);
  const auto refusal = [&](const std::string& bytes) {
    write_bytes(folder / "m", bytes);
    return error_of([&] { load_model<float>(folder / "m"); });
  };
  for (std::size_t at = 0; at < good.size(); at += 3) {
    CAPTURE(at);
    std::string altered = good;
    altered[at] ^= 4;
    CHECK_THAT(refusal(altered), has("/m: "));
    CHECK_THAT(refusal(good.substr(0, at)), has("/m: is "));
  }
  CHECK_THAT(refusal(from_hex(ISOKERN_FIXTURE_index_v1)), has("is not a saved model"));
}

}  // namespace
}  // namespace test
