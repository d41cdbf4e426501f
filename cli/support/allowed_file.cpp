#include "cli/support/allowed_file.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "cli/support/real_values.hpp"
#include "isokern/io/npy.hpp"

namespace isokern::cli {
namespace {

/// Bytes, as from numpy.packbits, can look just like ids. Wider words show themselves by repeating,
/// or by being no ids at all.
bool may_be_packed(const io::HostArray& given, const std::vector<double>& words,
                   std::int64_t size) {
  const std::int64_t bits = std::visit(
      [](const auto& values) -> std::int64_t { return 8 * sizeof(values[0]); }, given.values);
  if (words.empty() || static_cast<std::int64_t>(words.size()) != (size + bits - 1) / bits)
    return false;
  return bits == 8 || std::set<double>(words.begin(), words.end()).size() < words.size();
}

}  // namespace

std::vector<std::uint8_t> read_allowed(const std::string& file, std::int64_t size) {
  if (file.empty()) return {};
  io::HostArray given = io::read_npy(file);
  const auto is_long = [](std::int64_t extent) { return extent > 1; };
  if (std::count_if(given.shape.begin(), given.shape.end(), is_long) > 1) {
    throw Error(file + ": has shape " + shape_text(given.shape) +
                "; expected one list for all queries");
  }
  const bool has_one_each = std::accumulate(given.shape.begin(), given.shape.end(), std::int64_t{1},
                                            std::multiplies<>()) == size;
  if (given.stored_type == "bool" && has_one_each)
    return std::get<std::vector<std::uint8_t>>(std::move(given.values));
  if (!holds_integers(given)) {
    throw Error(file + ": holds " + shape_text(given.shape) + " of " + given.stored_type +
                "; expected integer ids, or " + std::to_string(size) + " of bool");
  }
  const std::vector<double> ids = io::real_values<double>(given);
  if (size > 2 && has_one_each && *std::max_element(ids.begin(), ids.end()) <= 1) {
    throw Error(file + ": holds only 0 and 1, once for each item; expected such flags as bool");
  }
  if (may_be_packed(given, ids, size)) {
    throw Error(file + ": may be a packed bitmap, with a bit for each of the " +
                std::to_string(size) +
                " items; expected a bool for each item, or ids as int64 without repeats");
  }
  std::vector<std::uint8_t> flags(size);
  for (const double id : ids) {
    if (id < 0 || id >= static_cast<double>(size)) {
      throw Error(file + ": holds the id " + to_text(id) + "; expected ids from 0 and below " +
                  std::to_string(size));
    }
    flags[static_cast<std::size_t>(id)] = 1;
  }
  return flags;
}

}  // namespace isokern::cli
