#include "cli/commands/commands.hpp"
#include "cli/support/choices.hpp"
#include "cli/support/file_lock.hpp"
#include "cli/support/in_terms_of.hpp"
#include "cli/support/json.hpp"
#include "cli/support/outputs.hpp"
#include "cli/support/progress_line.hpp"
#include "cli/support/real_values.hpp"

namespace isokern::cli {

ExitStatus run_index(const IndexArguments& arguments, bool json) {
  const GaussianFiles& files = arguments.items;
  check_is_replaceable(arguments.database, "index");
  const FileLock lock(arguments.database, FileLock::IfTaken::wait);
  const Outputs outputs({arguments.database}, {files.centres(), files.spreads(), files.log_weight},
                        arguments.appends ? Existing::update : overwrite_if(arguments.overwrites));
  std::optional<io::IndexReader> old;
  if (arguments.appends) old.emplace(arguments.database);
  io::HostArray centres = read_centres(files);
  const std::int64_t added = centres.shape[0];
  const std::int64_t dimension = old ? old->shape().dimension : centres.shape[1];
  if (dimension == 0) throw Error(files.centres() + ": has 0 columns; expected at least 1");
  const bool holds_doubles =
      old ? old->holds_doubles()
          : centres.stored_type == "float64" || io::first_rounded<float>(centres);
  const auto build = [&](auto type) {
    check_is_not_rounded<decltype(type)>(files.centres(), centres);
    const auto items = read_gaussians<decltype(type)>(files, std::move(centres), dimension);
    const Runtime runtime;
    return in_terms_of(files.names(), [&] {
      return jobs::save_items(outputs[arguments.database], old ? &*old : nullptr, items, dimension,
                              ProgressLine().listener());
    });
  };
  const io::IndexShape shape = holds_doubles ? build(double{}) : build(float{});
  const char* type = holds_doubles ? "float64" : "float32";
  if (json) {
    print_json({{"added", added},
                {"size", shape.size},
                {"dimension", dimension},
                {"variances", word_for(shape.variances)},
                {"type", type}});
  } else {
    std::cout << "added " << added << "; " << printable(arguments.database) << " holds "
              << shape.size << " x " << dimension << " in " << type << ", with "
              << word_for(shape.variances) << " variances\n";
  }
  return done;
}

}  // namespace isokern::cli
