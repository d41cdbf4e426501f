#include "core/src/network/layered/stages.hpp"

namespace isokern::detail::network {

Stages::Stages(const Plan& plan)
    : categories(static_cast<int>(plan.topology().encoding.embedded_categories())) {
  const Topology& topology = plan.topology();
  const Activation last =
      Losses::get(topology.loss, Activation::linear, [](auto loss) { return loss.output; });
  int next_gate = 0;
  for (const Layer& layer : plan.layers()) {
    const bool is_main = list.size() >= plan.space_layers();
    const bool is_hidden = is_main && list.size() + 1 < plan.layers().size();
    const int pitch = plan.padded(layer.neurons);
    Stage stage{!layer.fills_missing() ? Stage::Kind::dense
                : plan.has_missing()   ? Stage::Kind::fills_missing
                                       : Stage::Kind::encodes,
                is_hidden ? topology.activation
                : is_main ? last
                          : Activation::sigmoid,
                layer.inputs,
                layer.neurons,
                pitch,
                layer.first_weight,
                width,
                layer.input_row == Layer::none,
                is_hidden};
    width += 2 * pitch;
    if (stage.kind == Stage::Kind::fills_missing) {
      stage.partner_value = std::exchange(width, width + pitch);
      stage.partner_pitch = pitch;
    } else if (layer.gate_row != Layer::none) {
      const Stage& gates = list[plan.space_layers() - 1];
      stage.partner_value = gates.first_value + gates.pitch;
      stage.partner_pitch = gates.pitch;
      stage.partner_column = std::exchange(next_gate, next_gate + layer.neurons);
    }
    list.push_back(stage);
  }
}

}  // namespace isokern::detail::network
