#include "jobs/src/table/recentring.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace isokern::jobs {
namespace {

std::vector<ColumnRange> ranges_of(const std::vector<double>& values, std::size_t rows) {
  std::vector<ColumnRange> ranges(values.size() / rows, {HUGE_VAL, -HUGE_VAL});
  for (auto value = values.begin(); value != values.end();) {
    for (ColumnRange& range : ranges) {
      range.low = std::min(range.low, *value);
      range.high = std::max(range.high, *value++);
    }
  }
  return ranges;
}

std::vector<float> applied(const std::vector<Recentring>& columns,
                           const std::vector<double>& values) {
  std::vector<float> result;
  result.reserve(values.size());
  while (result.size() < values.size()) {
    for (const Recentring& column : columns) result.push_back(column.apply(values[result.size()]));
  }
  return result;
}

}  // namespace

Recentring::Recentring(const ColumnRange& range) {
  if (!(range.low <= range.high)) return;
  origin_ = std::clamp(0.0, range.low, range.high);
  const double extent = std::max(origin_ - range.low, range.high - origin_);
  if (extent > 0) exponent_ = std::ilogb(extent);
}

float Recentring::apply(double value) const {
  constexpr double largest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(std::ldexp(value - origin_, -exponent_), -largest, largest));
}

ColumnRange Recentring::apply(const ColumnRange& range) const {
  const auto moved = [&](double value) { return std::ldexp(value - origin_, -exponent_); };
  return {moved(range.low), moved(range.high), moved(range.mean), range.may_be_missing};
}

double Recentring::undo(double value) const {
  constexpr double largest = std::numeric_limits<double>::max();
  return std::clamp(origin_ + std::ldexp(value, exponent_), -largest, largest);
}

ColumnRange Recentring::undo(const ColumnRange& range) const {
  return {undo(range.low), undo(range.high), undo(range.mean), range.may_be_missing};
}

double Recentring::rounded(double value) const {
  constexpr double float_digits = 7;
  constexpr double double_digits = 17;
  const double above_unit = std::ceil(std::log10(std::ldexp(std::abs(value), -exponent_)));
  if (std::isnan(above_unit)) return value;
  const double digits = std::clamp(float_digits + above_unit, float_digits, double_digits);
  std::array<char, 32> text{};
  const auto written = std::to_chars(text.data(), text.data() + text.size(), value,
                                     std::chars_format::general, static_cast<int>(digits));
  std::from_chars(text.data(), written.ptr, value);
  return value;
}

TableRecentring TableRecentring::of(const io::Dataset<double>& data) {
  return of(Scaling{ranges_of(data.inputs, data.rows), ranges_of(data.targets, data.rows)});
}

TableRecentring TableRecentring::of(const Scaling& scaling) {
  return {std::vector<Recentring>(scaling.inputs.begin(), scaling.inputs.end()),
          std::vector<Recentring>(scaling.targets.begin(), scaling.targets.end())};
}

io::Dataset<float> TableRecentring::apply(const io::Dataset<double>& data) const {
  return {data.rows, applied(inputs, data.inputs), applied(targets, data.targets)};
}

Scaling TableRecentring::apply(Scaling scaling) const {
  for (std::size_t n = 0; n < scaling.inputs.size(); ++n)
    scaling.inputs[n] = inputs[n].apply(scaling.inputs[n]);
  for (std::size_t n = 0; n < scaling.targets.size(); ++n)
    scaling.targets[n] = targets[n].apply(scaling.targets[n]);
  return scaling;
}

Scaling TableRecentring::undo(Scaling scaling) const {
  for (std::size_t n = 0; n < scaling.inputs.size(); ++n)
    scaling.inputs[n] = inputs[n].undo(scaling.inputs[n]);
  for (std::size_t n = 0; n < scaling.targets.size(); ++n)
    scaling.targets[n] = targets[n].undo(scaling.targets[n]);
  return scaling;
}

}  // namespace isokern::jobs
