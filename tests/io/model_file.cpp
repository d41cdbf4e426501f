#include "isokern/io/model_file.hpp"

#include <limits>

#include "generated/fixtures.hpp"
#include "isokern/detail/model_rules.hpp"
#include "tests/fuzz/sealed.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

using isokern::io::load_model;

TEST_CASE("a model of format version 1 opens whole, and loses nothing when it is saved again",
          "[io]") {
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
  const auto again = load_model<float>(folder / "again");
  CHECK((saved.schema.merges_spellings && again.schema.merges_spellings));
  CHECK(again.model.weights == saved.model.weights);
  CHECK(again.model.scaling.inputs == saved.model.scaling.inputs);
  CHECK(again.training.networks[0].held_out == saved.training.networks[0].held_out);
  for (std::size_t n = 0; n < 6; ++n) {
    using isokern::detail::network::arrays_of;
    CHECK(*arrays_of(again.training.states[0])[n] == *arrays_of(saved.training.states[0])[n]);
  }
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

/// The model of version 1, with valid checksums, and `value` in place of the first number or word
/// that its JSON gives for `field`.
std::string model_with(const std::string& field, const std::string& value) {
  std::string bytes = from_hex(ISOKERN_FIXTURE_model_v1);
  const std::string key = field + "\\\":";
  REQUIRE(bytes.find(key) != std::string::npos);
  const std::size_t start = bytes.find_first_not_of('[', bytes.find(key) + key.size());
  return sealed(bytes.replace(start, bytes.find_first_of(",]}", start) - start, value));
}

TEST_CASE("a model's description may hold only values that fit their fields", "[io]") {
  const ScratchFolder folder;
  const auto load_with = [&](const std::string& field, const std::string& value) {
    write_bytes(folder / "m", model_with(field, value));
    return load_model<float>(folder / "m");
  };
  CHECK(load_with("seed", "18446744073709551615").training.networks[0].seed == ~std::uint64_t{0});
  CHECK(load_with("patience", "9223372036854775807").training.options.patience ==
        std::numeric_limits<std::int64_t>::max());
  CHECK(load_with("max_step", "3").training.options.max_step == 3);
  CHECK(load_with("regime", R"(\"wide\")").training.options.regime == isokern::Regime::wide);

  const auto refusal = [&](const std::string& field, const std::string& value) {
    return error_of([&] { load_with(field, value); });
  };
  const std::string damaged = "/m: has a damaged description of its ";
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  for (const std::string value : {"7.7e116", "2.5", "9223372036854775808", "true", "null", "{}"}) {
    CAPTURE(value);
    CHECK_THAT(refusal("target", value), has(damaged + "schema"));
    CHECK_THAT(refusal("inputs", value), has(damaged + "schema"));
    CHECK_THAT(refusal("patience", value), has(damaged + "training"));
  }
  // Cut to 32 bits, each would be the value that it replaces.
  CHECK_THAT(refusal("widths", "4294967298"), has(damaged + "topology"));
  CHECK_THAT(refusal("gated", "-4294967295"), has(damaged + "topology"));
  CHECK_THAT(refusal("seed", "-1"), has(damaged + "training"));
  CHECK_THAT(refusal("seed", "18446744073709551616"), has(damaged + "training"));
  CHECK_THAT(refusal("held_out", "0.5"), has(damaged + "training"));
  CHECK_THAT(refusal("regime", R"(\"huge\")"), has(damaged + "training"));
  CHECK_THAT(refusal("robust", "1"), has(damaged + "training"));
  CHECK_THAT(refusal("momentum", "1e999"), has(damaged + "training"));
  CHECK_THAT(refusal("regime", deep), has(damaged + "training"));
}

TEST_CASE("a model that would not load again does not replace one that does", "[io]") {
  const ScratchFolder folder;
  const std::string good = from_hex(ISOKERN_FIXTURE_model_v1);
  write_bytes(folder / "m", good);
  const auto refusal = [&](const auto& spoil) {
    auto saved = load_model<float>(folder / "m");
    spoil(saved.training);
    return error_of([&] { isokern::io::save_model(folder / "m", saved); });
  };
  constexpr double infinity = std::numeric_limits<double>::infinity();
  CHECK_THAT(refusal([&](auto& training) { training.options.max_step = infinity; }),
             has("/m: cannot be written: a training option is not finite"));
  CHECK_THAT(refusal([](auto& training) { training.networks[0].held_out[0] = -1; }),
             has("a held-out row is out of range"));
  CHECK_THAT(refusal([](auto& training) { training.states[0].status.epochs = -1; }),
             has("a training status is out of range"));
  CHECK_THAT(refusal([](auto& training) { training.states[0].best.main.layers[0].pop_back(); }),
             has("do not all fit their topologies"));
  CHECK_THAT(refusal([](auto& training) { training.data_fingerprint.assign(1 << 24, 'x'); }),
             has("the limit is 16 MiB"));
  CHECK((read_bytes(folder / "m") == good));
}

}  // namespace
}  // namespace test
