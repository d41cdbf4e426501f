// What each method of fitting does for itself: set its networks up, and give them the table.
#pragma once

#include <cstring>
#include <functional>

#include "jobs/src/table/predict.hpp"

namespace isokern::jobs {

/// The table as a Trainer takes it.
struct PreparedTable {
  io::Dataset<float> rows;
  /// From the scaling that the Trainer reports to that of the table itself.
  std::function<Scaling(const Scaling&)> undo;
};

io::SavedModel<float> untrained_mbp(const detail::Call& call, const io::Schema& schema,
                                    const io::Dataset<double>& data, const FitSetup& setup);
io::SavedModel<float> untrained_ensemble(const detail::Call& call, const io::Schema& schema,
                                         const io::Dataset<double>& data, const FitSetup& setup);

/// Each gives nothing if the model was made for other data.
std::optional<PreparedTable> prepare_for_mbp(const io::SavedModel<float>& saved,
                                             const io::Dataset<double>& data);
/// A member's first weights, which guess the classes' shares. Where there is little to learn, they
/// may well remain its best.
Weights<float> first_weights(const io::SavedModel<float>& saved, const NetworkSetup& member);

std::optional<PreparedTable> prepare_for_ensemble(const detail::Call& call,
                                                  const io::SavedModel<float>& saved,
                                                  const io::Dataset<double>& data);

/// The rows class by class, and at random within each, since many tables are sorted.
RowList shuffled_by_class(const io::Dataset<double>& data, std::uint64_t seed);

/// FNV-1a over the values as they are trained on, so any spelling of one table has the same.
class Fingerprint {
 public:
  void add(std::uint64_t bits) { hash_ = (hash_ ^ bits) * 0x100000001b3; }
  void add(float value) {
    std::uint32_t bits = ~0U;
    if (!std::isnan(value)) std::memcpy(&bits, &value, sizeof(bits));
    add(std::uint64_t{bits});
  }
  std::string text() const { return std::to_string(hash_); }

 private:
  std::uint64_t hash_ = 0xcbf29ce484222325;
};

}  // namespace isokern::jobs
