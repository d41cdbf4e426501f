// What a Trainer demands of its options and its networks.
#pragma once

#include <vector>

#include "core/src/common/call.hpp"
#include "isokern/model.hpp"

namespace isokern::detail::network {

/// `largest` is that of the type that is trained in.
void check_options(const Call& call, const TrainOptions& options, double largest);

/// For data with so many columns.
void check_networks(const Call& call, const std::vector<NetworkSetup>& networks,
                    std::int64_t inputs, std::int64_t targets);

}  // namespace isokern::detail::network
