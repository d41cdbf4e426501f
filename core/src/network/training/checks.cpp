#include "core/src/network/training/checks.hpp"

#include "core/src/network/formulas.hpp"
#include "core/src/network/plan.hpp"

namespace isokern::detail::network {

void check_options(const Call& call, const TrainOptions& options, double largest) {
  const auto check = [&](const char* name, auto value, bool is_valid, const char* expected) {
    if (!is_valid || !(static_cast<double>(value) <= largest))
      call.fail(std::string("options.") + name, "is " + to_text(static_cast<double>(value)),
                expected);
  };
  const auto is_count = [](std::int64_t count) { return count >= 0 && count < 1 << 30; };
  check("step", options.step, options.step > 0, "a finite value above 0");
  check("max_step", options.max_step, options.max_step > 0, "a finite value above 0");
  check("up", options.up, options.up >= 1, "a finite value, 1 or more");
  check("down", options.down, options.down > 0 && options.down <= 1, "more than 0 and at most 1");
  check("momentum", options.momentum, options.momentum >= 0 && options.momentum < 1,
        "0 or more, and less than 1");
  check("patience", options.patience, options.patience >= 0, "0 or more");
  check("regime", static_cast<int>(options.regime),
        options.regime >= Regime::automatic && options.regime <= Regime::fused,
        "a value of Regime");
  check("optimizer", static_cast<int>(options.optimizer), Optimizers::has(options.optimizer),
        "a value of Optimizer");
  check("batch", options.batch, is_count(options.batch), "0 or more, and less than 2^30");
  check("epoch_batches", options.epoch_batches, is_count(options.epoch_batches),
        "0 or more, and less than 2^30");
  check("schedule_epochs", options.schedule_epochs, options.schedule_epochs >= 0, "0 or more");
}

void check_networks(const Call& call, const std::vector<NetworkSetup>& networks,
                    std::int64_t inputs, std::int64_t targets) {
  using std::to_string;
  if (networks.empty()) call.fail("networks", "is empty", "at least one");
  const Topology& first = networks[0].topology;
  for (std::size_t which = 0; which < networks.size(); ++which) {
    const std::string name = "networks[" + to_string(which) + "].";
    const NetworkSetup& network = networks[which];
    const Topology& topology = network.topology;
    check_topology(call, name + "topology", topology);
    if (topology.input_columns() != inputs || topology.target_columns() != targets) {
      call.fail(name + "topology",
                "has " + to_string(topology.input_columns()) + " inputs and " +
                    (topology.loss == Loss::cross_entropy
                         ? "takes 1 column of classes"
                         : to_string(topology.widths.back()) + " outputs"),
                to_string(inputs) + " and " + to_string(targets) +
                    ", the columns of the inputs and the targets");
    }
    if (topology.loss != first.loss || topology.widths.back() != first.widths.back() ||
        topology.is_encoded() != first.is_encoded()) {
      call.fail(name + "topology",
                "differs from the first in its loss, its classes or having an encoding",
                "the same for all");
    }
    const auto check = [&](const char* member, double value, bool is_valid, const char* expected) {
      if (!is_valid) call.fail(name + member, "is " + to_text(value), expected);
    };
    check("rate", network.rate, network.rate > 0 && network.rate <= 1e30,
          "more than 0, up to 1e30");
    check("decay", network.decay, network.decay >= 0 && network.decay <= 1e30, "0 to 1e30");
    check("dropout", network.dropout, network.dropout >= 0 && network.dropout <= 0.99, "0 to 0.99");
  }
}

}  // namespace isokern::detail::network
