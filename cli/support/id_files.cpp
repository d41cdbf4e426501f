#include "cli/support/id_files.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "cli/support/real_values.hpp"
#include "isokern/io/npy.hpp"

namespace isokern::cli {
namespace {

using Ids = std::vector<std::int64_t>;

io::HostArray read_list(const std::string& file, const char* expected) {
  io::HostArray given = io::read_npy(file);
  const auto is_long = [](std::int64_t extent) { return extent > 1; };
  if (std::count_if(given.shape.begin(), given.shape.end(), is_long) > 1)
    throw Error(file + ": has shape " + shape_text(given.shape) + "; expected " + expected);
  return given;
}

/// NumPy saves an empty list as float64.
Ids ids_in(const std::string& file, const io::HostArray& given, const std::string& alternative) {
  const auto convert = [&](const auto& values) {
    using Value = std::decay_t<decltype(values[0])>;
    if constexpr (std::is_same_v<Value, std::uint64_t>) {
      const auto greatest = std::max_element(values.begin(), values.end());
      if (!values.empty() && *greatest > std::numeric_limits<std::int64_t>::max())
        throw Error(file + ": holds " + std::to_string(*greatest) + "; expected ids below 2^63");
    }
    if constexpr (std::is_integral_v<Value>) {
      if (holds_integers(given)) return Ids(values.begin(), values.end());
    }
    if (values.empty()) return Ids();
    throw Error(file + ": holds " + shape_text(given.shape) + " of " + given.stored_type +
                "; expected integer ids" + alternative);
  };
  return std::visit(convert, given.values);
}

/// Bytes, as from numpy.packbits, can look just like ids. Wider words show themselves by repeating,
/// or by being no ids at all.
bool may_be_packed(const io::HostArray& given, const Ids& words, std::int64_t size) {
  const std::int64_t bits = std::visit(
      [](const auto& values) -> std::int64_t { return 8 * sizeof(values[0]); }, given.values);
  if (words.empty() || static_cast<std::int64_t>(words.size() - 1) != (size - 1) / bits)
    return false;
  return bits == 8 || std::set<std::int64_t>(words.begin(), words.end()).size() < words.size();
}

}  // namespace

Ids read_ids(const std::string& file) { return ids_in(file, read_list(file, "a list of ids"), ""); }

jobs::AllowedItems read_allowed(const std::string& file, const io::IndexShape& index) {
  if (file.empty()) return {};
  io::HostArray given = read_list(file, "one list for all queries");
  const auto length = static_cast<std::int64_t>(
      std::visit([](const auto& values) { return values.size(); }, given.values));
  if (given.stored_type == "bool" && length == index.next_id)
    return {std::get<std::vector<std::uint8_t>>(std::move(given.values))};
  Ids ids = ids_in(file, given, ", or a bool for each id below " + std::to_string(index.next_id));
  const auto is_flag = [](std::int64_t id) { return id == 0 || id == 1; };
  if (length > 2 && (length == index.size || length == index.next_id) &&
      std::all_of(ids.begin(), ids.end(), is_flag)) {
    throw Error(file + ": holds only 0 and 1, once for each item; expected such flags as bool");
  }
  if (may_be_packed(given, ids, index.next_id)) {
    throw Error(file + ": may be a packed bitmap, with a bit for each of the " +
                std::to_string(index.next_id) +
                " items; expected a bool for each item, or ids as int64 without repeats");
  }
  for (const std::int64_t id : ids) {
    if (!index.has_own_ids && (id < 0 || id >= index.size)) {
      throw Error(file + ": holds the id " + std::to_string(id) +
                  "; expected ids from 0 and below " + std::to_string(index.size));
    }
  }
  return {std::nullopt, std::move(ids)};
}

}  // namespace isokern::cli
