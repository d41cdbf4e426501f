#include <set>

#include "cli/commands/commands.hpp"
#include "cli/support/choices.hpp"
#include "cli/support/file_lock.hpp"
#include "cli/support/id_files.hpp"
#include "cli/support/in_terms_of.hpp"
#include "cli/support/json.hpp"
#include "cli/support/outputs.hpp"
#include "cli/support/progress_line.hpp"
#include "cli/support/real_values.hpp"

namespace isokern::cli {
namespace {

struct IndexOutcome {
  io::IndexShape shape;
  bool holds_doubles;
  std::int64_t added;
  /// Of the different ids that were to be removed, those that an item had, and the others.
  std::int64_t removed;
  std::int64_t not_found;
};

void check_metric(const IndexArguments& arguments, const io::IndexReader* old) {
  if (old == nullptr && !arguments.items.vectors.empty() && !arguments.metric)
    throw Error("a new index of --vectors needs --metric ip, cosine or l2");
  if (old == nullptr || !arguments.metric || old->shape().metric == arguments.metric) return;
  throw Error(arguments.database + ": has the metric " +
              word_for(old->shape().metric.value_or(Metric{})) + "; expected that of --metric, " +
              word_for(*arguments.metric));
}

template <class T>
IndexOutcome write_index(const IndexArguments& arguments, const io::Destination& file,
                         const io::IndexReader* old, io::HostArray centres) {
  const ItemFiles& files = arguments.items;
  const std::int64_t added = centres.shape[0];
  const std::int64_t dimension = old != nullptr ? old->shape().dimension : centres.shape[1];
  if (dimension == 0) throw Error(files.centres() + ": has 0 columns; expected at least 1");
  jobs::IndexChange<T> change;
  if (!files.centres().empty()) {
    check_is_not_rounded<T>(files.centres(), centres);
    change.added = read_items<T>(files, std::move(centres), dimension);
  }
  if (!arguments.removed.empty()) change.removed = read_ids(arguments.removed);
  const std::set<std::int64_t> asked(change.removed.begin(), change.removed.end());
  const Runtime runtime;
  const io::IndexShape shape = in_terms_of(files.names(), [&] {
    ProgressLine line;
    change.listener = line.listener();
    return old != nullptr
               ? jobs::change_index(file, *old, std::move(change))
               : jobs::create_index(file, dimension, arguments.metric, std::move(change));
  });
  const std::int64_t removed = (old != nullptr ? old->shape().size : 0) + added - shape.size;
  return {shape, std::is_same_v<T, double>, added, removed,
          static_cast<std::int64_t>(asked.size()) - removed};
}

void print_outcome(const IndexArguments& arguments, const IndexOutcome& outcome, bool json) {
  const io::IndexShape& shape = outcome.shape;
  const char* type = outcome.holds_doubles ? "float64" : "float32";
  const std::string kind = shape.metric ? word_for(*shape.metric) : word_for(shape.variances);
  if (json) {
    return print_json({{"added", outcome.added},
                       {"removed", outcome.removed},
                       {"not_found", outcome.not_found},
                       {"size", shape.size},
                       {"dimension", shape.dimension},
                       {shape.metric ? "metric" : "variances", kind},
                       {"type", type}});
  }
  if (!arguments.removed.empty()) std::cout << "removed " << outcome.removed << "; ";
  if (outcome.not_found > 0) std::cout << "did not find " << outcome.not_found << "; ";
  if (!arguments.items.centres().empty()) std::cout << "added " << outcome.added << "; ";
  std::cout << printable(arguments.database) << " holds " << shape.size << " x " << shape.dimension
            << " in " << type << ", with "
            << (shape.metric ? "the metric " + kind : kind + " variances") << '\n';
}

}  // namespace

ExitStatus run_index(const IndexArguments& arguments, bool json) {
  const ItemFiles& files = arguments.items;
  const bool adds = !files.centres().empty();
  const bool updates = arguments.appends || !arguments.removed.empty();
  check_is_replaceable(arguments.database, "index");
  const FileLock lock(arguments.database, FileLock::IfTaken::wait);
  const Outputs outputs(
      {arguments.database},
      {files.centres(), files.spreads(), files.log_weight, files.ids, arguments.removed},
      updates ? Existing::update : overwrite_if(arguments.overwrites));
  std::optional<io::IndexReader> saved;
  const io::IndexReader* const old = updates ? &saved.emplace(arguments.database) : nullptr;
  if (updates && adds) check_kind(files, arguments.database, old->shape());
  check_metric(arguments, old);
  io::HostArray centres = adds ? read_centres(files) : io::HostArray{{}, {0, 0}};
  const bool holds_doubles =
      updates ? old->holds_doubles()
              : centres.stored_type == "float64" || io::first_rounded<float>(centres);
  const auto write = holds_doubles ? write_index<double> : write_index<float>;
  print_outcome(arguments, write(arguments, outputs[arguments.database], old, std::move(centres)),
                json);
  return done;
}

}  // namespace isokern::cli
