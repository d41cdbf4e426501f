#include <algorithm>
#include <iomanip>

#include "cli/commands/commands.hpp"
#include "cli/support/allowed_file.hpp"
#include "cli/support/choices.hpp"
#include "cli/support/in_terms_of.hpp"
#include "cli/support/json.hpp"
#include "cli/support/outputs.hpp"
#include "cli/support/progress_line.hpp"
#include "cli/support/real_values.hpp"
#include "isokern/io/npy.hpp"

namespace isokern::cli {
namespace {

template <class T>
void print_table(const jobs::SearchResults<T>& results, std::int64_t k) {
  std::cout << " query  rank           id  score\n";
  for (std::size_t i = 0; i < results.ids.size(); ++i) {
    if (results.ids[i] < 0) continue;
    std::cout << std::setw(6) << i / k << ' ' << std::setw(5) << i % k + 1 << ' ' << std::setw(12)
              << results.ids[i] << "  " << to_text(results.scores[i]) << '\n';
  }
}

/// The ids or the scores, queries x k. The places past the index's size are not held.
template <class Value>
struct PaddedRows {
  std::vector<Value> values;
  std::int64_t queries;
  std::int64_t held;
  std::int64_t k;
  Value padding;

  Value operator()(std::int64_t query, std::int64_t place) const {
    return place < held ? values[query * held + place] : padding;
  }

  io::HostArray take_array() {
    if (held == k) return {std::move(values), {queries, k}};
    std::vector<Value> all(queries * k);
    for (std::int64_t at = 0; at < queries * k; ++at) all[at] = (*this)(at / k, at % k);
    return {std::move(all), {queries, k}};
  }

  /// As one more member of a JSON object. A tree of it would take ten times the memory.
  void print_as(const char* key) const {
    std::cout << ",\n  \"" << key << "\": [";
    for (std::int64_t query = 0; query < queries; ++query) {
      std::cout << (query > 0 ? "," : "") << "\n    [";
      for (std::int64_t place = 0; place < k; ++place)
        std::cout << (place > 0 ? ", " : "") << json_number((*this)(query, place));
      std::cout << ']';
    }
    std::cout << "\n  ]";
  }
};

template <class T>
void search_file(const Ranks& ranks, const SearchArguments& arguments, const io::IndexReader& saved,
                 const std::optional<Outputs>& outputs, bool json) {
  const io::IndexShape& shape = saved.shape();
  jobs::SearchRequest<T> request{
      {}, std::min(arguments.k, shape.size), arguments.score, {}, ranks.uses_mpi()};
  std::optional<Runtime> runtime;
  ranks.together([&] {
    io::HostArray centres = read_centres(arguments.queries);
    if (holds_integers(centres)) check_is_not_rounded<T>(arguments.queries.centres(), centres);
    request.queries = read_gaussians<T>(arguments.queries, std::move(centres), shape.dimension);
    request.allowed = read_allowed(arguments.allowed, shape.size);
    runtime.emplace();
  });
  const std::int64_t queries =
      static_cast<std::int64_t>(request.queries.centres.size()) / shape.dimension;
  jobs::SearchResults<T> results = in_terms_of(arguments.queries.names(), [&] {
    ProgressLine line;
    if (outputs) request.listener = line.listener();
    return jobs::search_saved(saved, request);
  });
  if (!outputs) return;
  const bool writes = !arguments.ids.empty() || !arguments.scores.empty();
  if (!json && !writes) return print_table(results, request.k);

  const std::int64_t k = arguments.k;
  PaddedRows<std::int64_t> ids{std::move(results.ids), queries, request.k, k, -1};
  PaddedRows<T> scores{std::move(results.scores), queries, request.k, k,
                       -std::numeric_limits<T>::infinity()};
  if (!arguments.ids.empty()) io::write_npy((*outputs)[arguments.ids], ids.take_array());
  if (!arguments.scores.empty()) io::write_npy((*outputs)[arguments.scores], scores.take_array());
  if (!json) {
    std::cout << "searched " << shape.size << " items; wrote " << queries << " x " << k
              << " results\n";
    return;
  }
  const std::string summary = json_text({{"size", shape.size},
                                         {"queries", queries},
                                         {"k", k},
                                         {"score", word_for(arguments.score)},
                                         {"ranks", ranks.count()}});
  std::cout << summary.substr(0, summary.rfind('\n'));
  if (!writes) {
    ids.print_as("ids");
    scores.print_as("scores");
  }
  std::cout << "\n}\n";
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
