#include <algorithm>
#include <iomanip>

#include "cli/choices.hpp"
#include "cli/commands.hpp"
#include "cli/in_terms_of.hpp"
#include "cli/json.hpp"
#include "cli/on_backend.hpp"
#include "cli/outputs.hpp"
#include "cli/search_on_backend.hpp"
#include "core/src/io/shapes.hpp"
#include "isokern/io/npy.hpp"

namespace isokern::cli {
namespace {

/// From a list of ids, or from a bool for each.
std::vector<std::uint8_t> read_allowed(const std::string& file, std::int64_t size) {
  if (file.empty()) return {};
  io::HostArray given = io::read_npy(file);
  const auto is_long = [](std::int64_t extent) { return extent > 1; };
  if (std::count_if(given.shape.begin(), given.shape.end(), is_long) > 1) {
    throw Error(file + ": has shape " + detail::shape_text(given.shape) +
                "; expected one list for all queries");
  }
  const bool has_one_each = io::detail::value_count(given) == size;
  if (given.stored_type == "bool" && has_one_each)
    return std::get<std::vector<std::uint8_t>>(std::move(given.values));
  if (given.stored_type.find("int") == std::string::npos) {
    throw Error(file + ": holds " + detail::shape_text(given.shape) + " of " + given.stored_type +
                "; expected integer ids, or " + std::to_string(size) + " of bool");
  }
  const std::vector<double> ids = io::real_values<double>(given);
  if (size > 2 && has_one_each && *std::max_element(ids.begin(), ids.end()) <= 1) {
    throw Error(file + ": holds only 0 and 1, once for each item; expected such flags as bool");
  }
  std::vector<std::uint8_t> flags(size);
  for (const double id : ids) {
    if (id < 0 || id >= static_cast<double>(size)) {
      throw Error(file + ": holds the id " + detail::to_text(id) +
                  "; expected ids from 0 and below " + std::to_string(size));
    }
    flags[static_cast<std::size_t>(id)] = 1;
  }
  return flags;
}

template <class T>
void print_table(const SearchResults<T>& results, std::int64_t k) {
  std::cout << " query  rank           id  score\n";
  for (std::size_t i = 0; i < results.ids.size(); ++i) {
    if (results.ids[i] < 0) continue;
    std::cout << std::setw(6) << i / k << ' ' << std::setw(5) << i % k + 1 << ' ' << std::setw(12)
              << results.ids[i] << "  " << detail::to_text(results.scores[i]) << '\n';
  }
}

template <class Value>
Json json_rows(const std::vector<Value>& values, std::int64_t k) {
  Json rows = Json::array();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i % k == 0) rows.push_back(Json::array());
    rows.back().push_back(json_number(values[i]));
  }
  return rows;
}

template <class T>
void search_file(const Ranks& ranks, const SearchArguments& arguments, const io::IndexReader& saved,
                 bool json) {
  const io::IndexShape& shape = saved.shape();
  const bool writes = !arguments.ids.empty() || !arguments.scores.empty();
  // The table leaves out missing hits, so it need not find room for them.
  const std::int64_t k = writes || json ? arguments.k : std::min(arguments.k, shape.size);
  SearchRequest<T> request{{}, k, arguments.score, {}};
  std::optional<Runtime> runtime;
  ranks.together([&] {
    request.queries =
        read_gaussians<T>(arguments.queries, read_centres(arguments.queries), shape.dimension);
    request.allowed = read_allowed(arguments.allowed, shape.size);
    runtime.emplace();
  });
  const std::int64_t queries =
      static_cast<std::int64_t>(request.queries.centres.size()) / shape.dimension;
  SearchResults<T> results = in_terms_of(arguments.queries.names(),
                                         [&] { return search_on_backend(ranks, saved, request); });
  if (ranks.rank() != 0) return;

  Json summary{{"size", shape.size},
               {"queries", queries},
               {"k", k},
               {"score", word_for(arguments.score)},
               {"ranks", ranks.count()}};
  if (json && !writes)
    summary.update({{"ids", json_rows(results.ids, k)}, {"scores", json_rows(results.scores, k)}});
  if (!json && !writes) print_table(results, k);
  if (!arguments.ids.empty()) io::write_npy(arguments.ids, {std::move(results.ids), {queries, k}});
  if (!arguments.scores.empty())
    io::write_npy(arguments.scores, {std::move(results.scores), {queries, k}});
  if (json) print_json(summary);
  if (!json && writes)
    std::cout << "searched " << shape.size << " items; wrote " << queries << " x " << k
              << " results\n";
}

}  // namespace

ExitStatus run_search(const Ranks& ranks, const SearchArguments& arguments, bool json) {
  for (const std::string& output : {arguments.ids, arguments.scores}) {
    if (!output.empty() && std::filesystem::path(output).extension() != ".npy")
      throw Error(output + ": has an unknown extension; expected .npy");
  }
  std::optional<io::IndexReader> saved;
  ranks.together([&] {
    if (ranks.rank() == 0) {
      check_outputs({arguments.ids, arguments.scores},
                    {arguments.database, arguments.queries.centres(), arguments.queries.spreads(),
                     arguments.allowed});
    }
    saved.emplace(arguments.database);
  });
  if (saved->holds_doubles()) {
    search_file<double>(ranks, arguments, *saved, json);
  } else {
    search_file<float>(ranks, arguments, *saved, json);
  }
  return done;
}

}  // namespace isokern::cli
