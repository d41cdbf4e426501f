#include "jobs/src/table/encoding.hpp"

#include <algorithm>
#include <cmath>

#include "core/src/common/random.hpp"
#include "core/src/network/formulas/inputs.hpp"

namespace isokern::jobs {
namespace {

namespace network = detail::network;

/// Beyond so many categories, an embedding is smaller and quicker than an input for each.
constexpr std::size_t most_plain_categories = 64;
constexpr int most_ramps = 24;
/// A wide table gets fewer ramps for each column, to keep within so many.
constexpr int ramps_in_all = 1024;
/// Quantiles and means are taken from no more values.
constexpr std::size_t most_sampled = 100'000;

/// One column's values that are present, or a sample of them, in order.
std::vector<double> sorted_sample(const io::Dataset<double>& data, std::size_t columns,
                                  std::size_t column, bool& has_missing) {
  std::vector<double> sample;
  std::uint64_t seen = 0;
  for (std::size_t at = column; at < data.inputs.size(); at += columns) {
    const double value = data.inputs[at];
    if (std::isnan(value)) {
      has_missing = true;
    } else if (++seen <= most_sampled) {
      sample.push_back(value);
    } else if (const std::uint64_t place = detail::mixed(seen) % seen; place < most_sampled) {
      sample[place] = value;
    }
  }
  std::sort(sample.begin(), sample.end());
  return sample;
}

/// Where the quartiles are equal, half the whole range is the unit.
ColumnRange robust_range(const std::vector<double>& sorted) {
  if (sorted.empty()) return {0, 0, 0, true};
  const std::size_t last = sorted.size() - 1;
  const double median = sorted[last / 2];
  double unit = sorted[last - last / 4] - sorted[last / 4];
  if (unit == 0) unit = sorted.back() / 2 - sorted.front() / 2;
  constexpr double largest = backend::largest<double>;
  return {std::max(median - unit, -largest), std::min(median + unit, largest), median, true};
}

/// Edges that share the values out evenly. A value that fills many bins takes only one, and leaves
/// the others to the rest.
std::vector<float> edges_of(const std::vector<float>& sorted, int bins) {
  std::vector<float> edges{sorted.front()};
  for (auto next = sorted.begin(); bins > 0; --bins) {
    next = std::upper_bound(next, sorted.end(), edges.back());
    if (next == sorted.end()) break;
    next += (sorted.end() - next - 1) / bins;
    edges.push_back(*next);
  }
  return edges;
}

void add_number(std::vector<Feature>& features, int column, const std::vector<float>& sorted,
                int ramps) {
  if (sorted.empty() || sorted.front() == sorted.back()) return;
  features.push_back({Feature::Kind::squashed, column});
  const std::vector<float> edges = edges_of(sorted, ramps);
  for (std::size_t n = 1; edges.size() > 2 && n < edges.size(); ++n) {
    Feature ramp{Feature::Kind::ramp, column, edges[n - 1], edges[n]};
    const auto first = std::upper_bound(sorted.begin(), sorted.end(), ramp.low);
    const auto end = std::lower_bound(first, sorted.end(), ramp.high);
    auto sum = static_cast<double>(sorted.end() - end);
    for (auto value = first; value != end; ++value) sum += network::value_of(ramp, *value);
    ramp.mean = static_cast<float>(sum / static_cast<double>(sorted.size()));
    features.push_back(ramp);
  }
}

}  // namespace

TableEncoding encoding_for(const io::Schema& schema, const io::Dataset<double>& data) {
  const auto columns = static_cast<int>(schema.inputs.size());
  int numbers = 0;
  for (int column = 0; column < columns; ++column) numbers += schema.is_text(column) ? 0 : 1;
  const int ramps = std::min(most_ramps, ramps_in_all / std::max(numbers, 1));

  TableEncoding table{std::vector<ColumnRange>(columns, {-1, 1, 0, true}), {columns}};
  std::vector<Feature>& features = table.encoding.features;
  for (int column = 0; column < columns; ++column) {
    bool has_missing = false;
    const std::vector<double> sample = sorted_sample(data, columns, column, has_missing);
    if (!schema.is_text(column)) {
      const ColumnRange& range = table.ranges[column] = robust_range(sample);
      std::vector<float> scaled(sample.size());
      std::transform(sample.begin(), sample.end(), scaled.begin(), [&](double value) {
        return network::scaled<float>(value, range, network::Column::input);
      });
      add_number(features, column, scaled, ramps);
    } else if (const std::size_t count = schema.categories[column].size();
               count > most_plain_categories) {
      table.encoding.embeddings.push_back({column, static_cast<int>(count)});
    } else {
      for (std::size_t category = 0; category < count; ++category)
        features.push_back({Feature::Kind::category, column, static_cast<float>(category)});
    }
    if (has_missing) features.push_back({Feature::Kind::missing, column});
  }
  // A network needs an input, even where every column is constant.
  if (table.encoding.inputs() == 0) features.emplace_back();
  return table;
}

}  // namespace isokern::jobs
