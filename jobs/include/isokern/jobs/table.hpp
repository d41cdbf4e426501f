// Fits a network to a table, and predicts with it. The table is centred and scaled in double, and
// the network runs in float.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "isokern/io/model_file.hpp"

namespace isokern::jobs {

struct FitSetup {
  /// As in Topology, without the inputs and outputs.
  std::vector<int> hidden{};
  std::vector<int> gated{};
  std::vector<int> space_hidden{};
  TrainOptions options{};
  /// So many networks are trained, with rising seeds, and the one that validates best is kept.
  std::int64_t networks = 1;
  std::uint64_t seed = 0;
  /// The share of each class to hold out. By default 0 for one network, and 0.2 for more.
  std::optional<double> validation{};
};

/// What fit_table starts from. `data` is what io::dataset_of gives for `schema`.
io::SavedModel<float> untrained_model(const io::Schema& schema, const io::Dataset<double>& data,
                                      const FitSetup& setup);

struct FitRun {
  /// As for Trainer::train.
  std::int64_t epochs = 10000;
  std::optional<double> goal{};
  /// Returns whether to go on.
  std::function<bool(const std::vector<TrainStatus>&)> on_progress{};
  /// These are called when the SavedModel is up to date: the first before any epoch, and the second
  /// every so many seconds and at the end.
  std::function<void()> on_start{};
  std::function<void()> save{};
  double seconds_between_saves = 240;
};

/// How a model does on some rows, beside the constant guess: the training rows' mean, or their
/// commonest class.
struct Assessment {
  std::int64_t rows = 0;
  /// Root mean squares, in the targets' units.
  double error = 0;
  double constant_error = 0;
  double accuracy = 0;
  double constant_accuracy = 0;
  /// A row for each true class, and a column for each predicted one. Empty for regression.
  std::vector<std::vector<std::int64_t>> confusion{};

  bool beats_constant() const {
    return confusion.empty() ? error < constant_error : accuracy > constant_accuracy;
  }
};

struct FitReport {
  /// Which of the networks became the model.
  std::size_t chosen = 0;
  Assessment training{};
  std::optional<Assessment> validation{};
};

/// Trains `saved` further, and leaves the best model in it. Other data than it was made for are an
/// Error.
FitReport fit_table(const io::Dataset<double>& data, io::SavedModel<float>& saved,
                    const FitRun& run = {});

/// On further rows, which io::dataset_of gives for the model's schema.
Assessment assess_table(const io::SavedModel<float>& saved, const io::Dataset<double>& data);

/// For each row that io::inputs_of gives: a number, with only the digits that it has, or its
/// class's place among the schema's labels.
std::vector<double> predict_table(const io::SavedModel<float>& saved,
                                  const io::Dataset<double>& data);

}  // namespace isokern::jobs
