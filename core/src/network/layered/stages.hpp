// A network as the layered schedule sees it.
//
// The schedule takes the rows a chunk at a time. For each stage it keeps two matrices, with a line
// for each row: the outputs, and their slopes. The backward pass multiplies each slope by the error
// that reaches it, which makes it the local gradient. So that pass needs no formula.
#pragma once

#include <cstdint>
#include <vector>

#include "backends/kernel/tile_product.hpp"
#include "core/src/network/plan.hpp"
#include "core/src/network/training/state.hpp"

namespace isokern::detail::network {

struct Stage {
  enum class Kind { dense, fills_missing, encodes };
  static constexpr int none = -1;

  Kind kind;
  Activation activation;
  int inputs;
  int neurons;
  /// Of the lines of its weights and its matrices.
  int pitch;
  int first_weight;
  /// The pitches of all matrices before its own, together.
  int first_value;
  /// Whether it reads the data, and not the stage before.
  bool is_first;
  bool is_hidden;
  /// A further matrix that the error multiplies: the slopes of its gates, or for missing inputs the
  /// slopes times those inputs. It starts at `partner_column` there.
  int partner_value = none;
  int partner_pitch = 0;
  int partner_column = 0;
};

struct Stages {
  std::vector<Stage> list;
  /// The values that they keep for each row.
  int width = 0;
  /// Those of all embeddings.
  int categories;

  explicit Stages(const Plan& plan);
};

/// The gradient is summed over parts of so many rows, and then over the parts in order.
inline constexpr int part_rows = 256;
/// Within a part, that of a bias is summed as so many interleaved chains, which threads can share.
inline constexpr int bias_chains = 16;

/// The rows that a launch takes: `capacity` of them or fewer, from the `first` on.
struct Chunk {
  enum class Of { batch, training, validation };

  Of of;
  int first;
  int capacity;
  /// Within the epoch.
  int update;
};

/// A matrix of one stage, for the rows of a chunk.
template <class T>
struct Values {
  T* data;
  int pitch;

  ISOKERN_INLINE T* operator[](int row) const { return data + std::int64_t{row} * pitch; }
  ISOKERN_INLINE backend::Lines<T> lines() const { return {data, pitch}; }
};

template <class T>
struct LayeredNetwork : NetworkState<T> {
  const Stage* stages;
  int stage_count;
  int embedding_count;
  const Embedding* embeddings;
  int embedded_categories;
  const Feature* features;

  /// Its lines are picked by the chunk's rows, which a pass writes to `rows`.
  backend::Lines<T> inputs;
  const ColumnRange* input_ranges;
  T* values;

  // Predicting needs none of the rest.
  int* rows;
  Matrix<T> targets;
  const ColumnRange* target_ranges;
  const T* row_weights;
  /// The training rows, and then the others.
  const int* order;
  int training_rows;
  int validation_rows;
  /// All the training rows, if there are no batches.
  int batch_rows;
  /// The mean weight of a training row, and the sum over the validation rows.
  double mean_weight;
  double validation_weight;
  std::uint64_t seed;
  double rate;
  double decay;
  double dropout;

  /// One for each row of a batch, and then for each validation row.
  T* losses;
  /// The sum over the chunks so far, and then one for each part of this one.
  T* gradients;
  Pace<T>* pace;
  Decision* decision;

  ISOKERN_INLINE bool has_stopped() const {
    return this->status != nullptr && this->status->stop != Stop::not_yet;
  }
  ISOKERN_INLINE int rows_in(const Chunk& chunk) const {
    const int all = chunk.of == Chunk::Of::validation ? validation_rows : batch_rows;
    return backend::min(all - chunk.first, chunk.capacity);
  }

  ISOKERN_INLINE backend::Lines<T> weights(const Stage& stage) const {
    return {this->array(current_weights) + stage.first_weight, stage.pitch};
  }
  ISOKERN_INLINE WeightKind kind_of(int index) const {
    const Stage* stage = stages + stage_count - 1;
    while (stage->first_weight > index) --stage;
    const int place = index - stage->first_weight;
    if (stage->kind == Stage::Kind::encodes)
      return place < Embedding::width * embedded_categories ? WeightKind::plain
                                                            : WeightKind::factor;
    return stage->kind == Stage::Kind::dense && place < stage->inputs * stage->pitch
               ? WeightKind::plain
               : WeightKind::bias;
  }
  /// For the part that has this row of the chunk.
  ISOKERN_INLINE T* gradients_of_part(int row) const {
    return backend::on_device(gradients) + (row / part_rows + std::int64_t{1}) * this->weight_count;
  }

  ISOKERN_INLINE Values<T> matrix(int first_value, int pitch, const Chunk& chunk) const {
    return {backend::on_device(values) + std::int64_t{first_value} * chunk.capacity, pitch};
  }
  ISOKERN_INLINE Values<T> outputs(const Stage& stage, const Chunk& chunk) const {
    return matrix(stage.first_value, stage.pitch, chunk);
  }
  ISOKERN_INLINE Values<T> slopes(const Stage& stage, const Chunk& chunk) const {
    return matrix(stage.first_value + stage.pitch, stage.pitch, chunk);
  }
  /// Null if it has none.
  ISOKERN_INLINE Values<T> partner(const Stage& stage, const Chunk& chunk) const {
    if (stage.partner_value == Stage::none) return {nullptr, 0};
    const Values<T> whole = matrix(stage.partner_value, stage.partner_pitch, chunk);
    return {whole.data + stage.partner_column, whole.pitch};
  }
  ISOKERN_INLINE backend::Lines<T> inputs_of(int stage, const Chunk& chunk) const {
    return stages[stage].is_first ? inputs : outputs(stages[stage - 1], chunk).lines();
  }
};

/// What all networks of a launch share.
template <class T>
struct Lesson {
  Loss loss;
  Optimizer optimizer;
  UpdateRule<T> rule;
  int epoch_updates;
  bool allows_bfloat16;
};

}  // namespace isokern::detail::network
