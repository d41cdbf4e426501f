// Each command returns its exit status, and throws on a bad call or input.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "cli/support/item_files.hpp"
#include "cli/support/ranks.hpp"
#include "isokern/jobs.hpp"
#include "isokern/smooth_options.hpp"

namespace isokern::cli {

enum ExitStatus { done = 0, differs = 1, bad_call = 2 };

struct CompareArguments {
  std::string actual;
  std::string expected;
  jobs::ToleranceChoice tolerance;
};

/// In pixels, unless it was given as an angle.
struct Radius {
  double value = 0;
  bool is_degrees = false;
};

struct SmoothArguments {
  std::string input;
  std::string output;
  SmoothOptions options;
  Radius min_radius{1};
  Radius max_radius;
  /// A flag that was given and that only the cascade has.
  std::string cascade_flag;
  bool names_sampling = false;
  std::optional<int> hdu;
  std::string mask;
  std::vector<std::string> regions;
  std::string encoding = "UTF-8";
  std::string exposure;
  std::string background;
  std::string given_radii;
  std::string radius_map;
  std::string norm_map;
  std::string sum_map;
  std::string error_map;
  std::string preview;
  bool fills = false;
  bool ignores_field = false;
  bool ignores_checksum = false;
  bool ignores_wcs = false;
  bool overwrites = false;
};

struct IndexArguments {
  std::string database;
  ItemFiles items;
  std::optional<Metric> metric;
  std::string removed;
  bool appends = false;
  bool overwrites = false;
};

struct SearchArguments {
  std::string database;
  ItemFiles queries;
  std::int64_t k = 0;
  std::optional<double> threshold;
  Score score = Score::overlap;
  std::string allowed;
  std::string ids;
  std::string scores;
  bool overwrites = false;
};

struct TrainArguments {
  std::string data;
  std::string model;
  io::CsvOptions csv;
  io::ColumnChoice columns;
  std::optional<jobs::FitMethod> method;
  jobs::FitSetup setup;
  /// Each as LABEL=WEIGHT.
  std::vector<std::string> class_weights;
  jobs::FitRun run;
  std::string test;
  std::string preview;
  bool resumes = false;
  bool overwrites = false;
  std::set<std::string> given_flags;
  /// One of those that only this method takes, if any was given.
  std::string ensemble_flag;
  std::string mbp_flag;
};

struct PredictArguments {
  std::string model;
  std::string data;
  io::CsvOptions csv;
  bool wants_probabilities = false;
};

ExitStatus run_info(bool json);
ExitStatus run_demo(bool json);
ExitStatus run_compare(const CompareArguments& arguments, bool json);
ExitStatus run_smooth(SmoothArguments arguments, bool json);
ExitStatus run_index(const IndexArguments& arguments, bool json);
ExitStatus run_search(const Ranks& ranks, const SearchArguments& arguments, bool json);
ExitStatus run_train(const TrainArguments& arguments, bool json);
ExitStatus run_predict(const PredictArguments& arguments, bool json);

ExitStatus run_command_line(int argc, char** argv);

}  // namespace isokern::cli
