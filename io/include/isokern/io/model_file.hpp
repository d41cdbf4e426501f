// Saved models. Any fault is an isokern::Error that names the file and the cause.
#pragma once

#include <filesystem>
#include <vector>

#include "isokern/io/dataset.hpp"
#include "isokern/io/destination.hpp"
#include "isokern/model.hpp"

namespace isokern::io {

/// What it takes to go on training exactly: the same data, and this.
template <class T>
struct SavedTraining {
  TrainOptions options{};
  std::vector<NetworkSetup> networks{};
  std::vector<TrainState<T>> states{};
  /// Any text that tells the data apart from other data.
  std::string data_fingerprint{};
  /// By which the rows of each class count, or none.
  std::vector<double> class_weights{};
};

template <class T>
struct SavedModel {
  Model<T> model;
  /// Either may be left empty.
  Schema schema{};
  SavedTraining<T> training{};
  /// An ensemble's members after `model`. It predicts the mean of them all.
  std::vector<Model<T>> others{};

  /// What to make a Network of.
  std::vector<Model<T>> members() const {
    std::vector<Model<T>> all{model};
    all.insert(all.end(), others.begin(), others.end());
    return all;
  }
};

/// Replaces `file` in one step.
template <class T>
void save_model(const Destination& file, const SavedModel<T>& saved);

/// A file of the other type is converted.
template <class T>
SavedModel<T> load_model(const std::filesystem::path& file);

/// Whether its weights were saved as doubles.
bool model_holds_doubles(const std::filesystem::path& file);

/// Throws what save_model would for these contents, and writes nothing.
void check_can_save(const std::filesystem::path& file, const SavedModel<float>& saved);

}  // namespace isokern::io
