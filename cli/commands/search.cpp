#include <algorithm>
#include <iomanip>

#include "cli/commands/commands.hpp"
#include "cli/support/choices.hpp"
#include "cli/support/id_files.hpp"
#include "cli/support/in_terms_of.hpp"
#include "cli/support/json.hpp"
#include "cli/support/outputs.hpp"
#include "cli/support/progress_line.hpp"
#include "cli/support/real_values.hpp"
#include "isokern/io/npy.hpp"

namespace isokern::cli {
namespace {

constexpr std::int64_t no_id = -1;

template <class T>
void print_table(const Matches<T>& matches) {
  std::cout << " query  rank           id  score\n";
  for (std::size_t query = 0; query + 1 < matches.offsets.size(); ++query) {
    const std::int64_t first = matches.offsets[query];
    for (std::int64_t at = first; at < matches.offsets[query + 1] && matches.ids[at] != no_id;
         ++at) {
      std::cout << std::setw(6) << query << ' ' << std::setw(5) << at - first + 1 << ' '
                << std::setw(12) << matches.ids[at] << "  " << to_text(matches.scores[at]) << '\n';
    }
  }
}

/// The ids or the scores of each query's list, and what stands in the places after it.
template <class Value>
struct PaddedRows {
  std::vector<Value> values;
  const std::vector<std::int64_t>& offsets;
  Value padding;

  std::int64_t queries() const { return static_cast<std::int64_t>(offsets.size()) - 1; }
  std::int64_t length(std::int64_t query) const { return offsets[query + 1] - offsets[query]; }

  Value operator()(std::int64_t query, std::int64_t place) const {
    return place < length(query) ? values[offsets[query] + place] : padding;
  }

  io::HostArray take_array(std::int64_t width) {
    if (offsets.back() == queries() * width) return {std::move(values), {queries(), width}};
    std::vector<Value> all(queries() * width);
    for (std::int64_t at = 0; at < queries() * width; ++at)
      all[at] = (*this)(at / width, at % width);
    return {std::move(all), {queries(), width}};
  }

  /// As one more member of a JSON object. A tree of it would take ten times the memory.
  void print_as(const char* key, std::int64_t least_width) const {
    std::cout << ",\n  \"" << key << "\": [";
    for (std::int64_t query = 0; query < queries(); ++query) {
      std::cout << (query > 0 ? "," : "") << "\n    [";
      for (std::int64_t place = 0; place < std::max(length(query), least_width); ++place)
        std::cout << (place > 0 ? ", " : "") << json_number((*this)(query, place));
      std::cout << ']';
    }
    std::cout << "\n  ]";
  }
};

template <class T>
void report_matches(const Ranks& ranks, const SearchArguments& arguments,
                    const io::IndexShape& shape, Matches<T> matches, const Outputs& outputs,
                    bool json) {
  const bool writes = !arguments.ids.empty() || !arguments.scores.empty();
  if (!json && !writes) return print_table(matches);

  constexpr T infinity = std::numeric_limits<T>::infinity();
  PaddedRows<std::int64_t> ids{std::move(matches.ids), matches.offsets, no_id};
  PaddedRows<T> scores{std::move(matches.scores), matches.offsets,
                       shape.metric == Metric::l2 ? infinity : -infinity};
  const std::int64_t queries = ids.queries();
  std::int64_t width = arguments.k;
  for (std::int64_t query = 0; query < queries; ++query) width = std::max(width, ids.length(query));
  if (!arguments.ids.empty()) io::write_npy(outputs[arguments.ids], ids.take_array(width));
  if (!arguments.scores.empty()) io::write_npy(outputs[arguments.scores], scores.take_array(width));
  if (!json) {
    std::cout << "searched " << shape.size << " items; wrote " << queries << " x " << width
              << " results\n";
    return;
  }
  const std::string summary =
      json_text({{"size", shape.size},
                 {"queries", queries},
                 {"k", width},
                 {"score", shape.metric ? word_for(*shape.metric) : word_for(arguments.score)},
                 {"ranks", ranks.count()}});
  std::cout << summary.substr(0, summary.rfind('\n'));
  if (!writes) {
    ids.print_as("ids", arguments.k);
    scores.print_as("scores", arguments.k);
  }
  std::cout << "\n}\n";
}

template <class T>
void search_file(const Ranks& ranks, const SearchArguments& arguments, const io::IndexReader& saved,
                 const std::optional<Outputs>& outputs, bool json) {
  const io::IndexShape& shape = saved.shape();
  const ItemFiles& files = arguments.queries;
  jobs::SearchRequest<T> request{{},
                                 std::min(arguments.k, shape.size),
                                 arguments.threshold,
                                 arguments.score,
                                 {},
                                 ranks.uses_mpi()};
  std::optional<Runtime> runtime;
  ranks.together([&] {
    check_kind(files, arguments.database, shape);
    io::HostArray centres = read_centres(files);
    if (holds_integers(centres)) check_is_not_rounded<T>(files.centres(), centres);
    request.queries = read_items<T>(files, std::move(centres), shape.dimension);
    request.allowed = read_allowed(arguments.allowed, shape);
    runtime.emplace();
  });
  Matches<T> matches = in_terms_of(files.names(), [&] {
    ProgressLine line;
    if (outputs) request.listener = line.listener();
    return jobs::search_saved(saved, request);
  });
  if (outputs) report_matches(ranks, arguments, shape, std::move(matches), *outputs, json);
}

}  // namespace

ExitStatus run_search(const Ranks& ranks, const SearchArguments& arguments, bool json) {
  for (const std::string& output : {arguments.ids, arguments.scores}) {
    if (!output.empty() && std::filesystem::path(output).extension() != ".npy")
      throw Error(output + ": has an unknown extension; expected .npy");
  }
  std::optional<io::IndexReader> saved;
  // Only the first rank writes and prints.
  std::optional<Outputs> outputs;
  ranks.together([&] {
    if (ranks.rank() == 0) {
      outputs = Outputs({arguments.ids, arguments.scores},
                        {arguments.database, arguments.queries.centres(),
                         arguments.queries.spreads(), arguments.allowed},
                        overwrite_if(arguments.overwrites));
    }
    saved.emplace(arguments.database);
  });
  if (saved->holds_doubles()) {
    search_file<double>(ranks, arguments, *saved, outputs, json);
  } else {
    search_file<float>(ranks, arguments, *saved, outputs, json);
  }
  return done;
}

}  // namespace isokern::cli
