// Fits networks to a table, and predicts with them. The table is centred and scaled in double, and
// the networks run in float.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "isokern/io/model_file.hpp"
#include "isokern/io/preview.hpp"
#include "isokern/progress.hpp"

namespace isokern::jobs {

enum class FitMethod {
  ensemble,  ///< The mean of several networks, each trained by AdamW and validated on its own rows.
  mbp,       ///< One sigmoid network, by Multiple Back-Propagation. It takes no text.
};

struct EnsembleOptions {
  Activation activation = Activation::relu;
  /// As in NetworkSetup. The members take a list's values in turn. An empty one suits the table.
  std::vector<double> rates{};
  std::vector<double> decays{};
  std::vector<double> dropouts{};
  /// The rows of an update, and the updates in all. By default both grow with the table.
  std::optional<std::int64_t> batch{};
  std::optional<std::int64_t> updates{};
  /// Shortens the schedule to so many passes over the rows.
  std::optional<std::int64_t> most_passes{};
  /// One for each of the schema's labels, or none. With `balances_classes`, each class counts
  /// alike.
  std::vector<double> class_weights{};
  bool balances_classes = false;
  bool allows_bfloat16 = false;
};

struct FitSetup {
  FitMethod method = FitMethod::ensemble;
  /// As in Topology, without the inputs and outputs. By default three layers of 128, and for MBP
  /// none.
  std::optional<std::vector<int>> hidden{};
  std::vector<int> gated{};
  std::vector<int> space_hidden{};
  /// So many networks are trained, with rising seeds: by default 5, and for MBP 1. MBP keeps the
  /// one that validates best.
  std::optional<std::int64_t> networks{};
  std::uint64_t seed = 0;
  /// The share of each class that a network holds out. By default a fifth, but at most 20,000 rows
  /// of an ensemble's member, and none for one network of MBP.
  std::optional<double> validation{};
  EnsembleOptions ensemble{};
  TrainOptions mbp{};
};

/// What fit_table starts from. `data` is what io::compact_dataset_of gives for `schema`. The
/// settings in its `training.networks` may still be changed, each in its own way.
io::SavedModel<float> untrained_model(const io::Schema& schema, const io::Dataset<double>& data,
                                      const FitSetup& setup = {});

FitMethod method_of(const io::SavedModel<float>& saved);

/// The passes over so many rows that one epoch of its TrainStatus stands for. An ensemble's epochs
/// are the stretches between its checks.
double passes_in_epoch(const io::SavedModel<float>& saved, std::int64_t rows);

struct FitRun {
  /// The most passes that this call makes. By default an ensemble's whole schedule, and for MBP
  /// 10,000.
  std::optional<std::int64_t> epochs{};
  /// As for Trainer::train.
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
/// commonest class. Rows count by their weights, except in `confusion`.
struct Assessment {
  std::int64_t rows = 0;
  /// Root mean squares, in the targets' units.
  double error = 0;
  double constant_error = 0;
  double accuracy = 0;
  double constant_accuracy = 0;
  /// The mean cross-entropy of a model that gives probabilities, the error of one that gives
  /// numbers, and else NaN.
  double loss = NAN;
  double constant_loss = NAN;
  /// A row for each true class, and a column for each predicted one. Empty for regression.
  std::vector<std::vector<std::int64_t>> confusion{};

  bool beats_constant() const {
    return confusion.empty() ? error < constant_error : accuracy > constant_accuracy;
  }
};

struct FitReport {
  /// Which of MBP's networks became the model.
  std::size_t chosen = 0;
  Assessment training{};
  /// In an ensemble, each row is predicted by the members that held it out.
  std::optional<Assessment> validation{};
  /// Those of this call.
  std::vector<io::LearningCurve> curves{};
};

/// Trains `saved` further, and leaves the best model in it. Other data than it was made for are an
/// Error.
FitReport fit_table(const io::Dataset<double>& data, io::SavedModel<float>& saved,
                    const FitRun& run = {});

/// On further rows, which io::compact_dataset_of gives for the model's schema.
Assessment assess_table(const io::SavedModel<float>& saved, const io::Dataset<double>& data);

/// For each row that io::inputs_of gives: a number, with only the digits that it has, or its
/// class's place among the schema's labels.
std::vector<double> predict_table(const io::SavedModel<float>& saved,
                                  const io::Dataset<double>& data,
                                  const ProgressListener& listener = {});

/// Calls take(probabilities) for each row in turn, with one for each of an ensemble's labels.
void predict_probabilities(const io::SavedModel<float>& saved, const io::Dataset<double>& data,
                           const std::function<void(const std::vector<float>&)>& take,
                           const ProgressListener& listener = {});

/// Warnings that count what the rows hold and training never saw: categories, and missing values.
std::vector<std::string> surprises_in(const io::SavedModel<float>& saved,
                                      const io::Dataset<double>& data);

}  // namespace isokern::jobs
