// Draws learning curves, with their axes and a key.
#include <algorithm>
#include <cmath>
#include <sstream>
#include <string_view>

#include "io/src/png/png.hpp"
#include "isokern/io/preview.hpp"

namespace isokern::io {
namespace {

class Canvas {
 public:
  static constexpr int width = 900;
  static constexpr int height = 560;
  /// A letter is 3 x 5 dots of this size, and a dot apart from the next.
  static constexpr int dot = 3;

  const std::vector<detail::Colour>& pixels() const { return pixels_; }

  void line(double x, double y, double end_x, double end_y, int thickness, detail::Colour colour) {
    const int steps = 1 + static_cast<int>(std::max(std::abs(end_x - x), std::abs(end_y - y)));
    for (int step = 0; step <= steps; ++step) {
      square(static_cast<int>(x + (end_x - x) * step / steps),
             static_cast<int>(y + (end_y - y) * step / steps), thickness, colour);
    }
  }

  /// `anchor` is 0 if x is the text's left end, and 1 if its right.
  void text(double x, double y, double anchor, std::string_view words, detail::Colour colour) {
    constexpr std::string_view letters = "0123456789.+-eACDEGHILNOPRTV";
    // An octal digit for each row of dots.
    constexpr int shapes[] = {075557, 026227, 071747, 071717, 055711, 074717, 074757,
                              071122, 075757, 075717, 000002, 002720, 000700, 074647,
                              025755, 034443, 065556, 074647, 034553, 055755, 072227,
                              044447, 065555, 025552, 065644, 065655, 072222, 055552};
    auto left = static_cast<int>(x - anchor * 4 * dot * static_cast<double>(words.size()));
    for (const char letter : words) {
      const int shape = shapes[letters.find(letter)];
      for (int n = 0; n < 15; ++n) {
        if ((shape >> (14 - n) & 1) != 0)
          square(left + n % 3 * dot, static_cast<int>(y) + (n / 3 - 2) * dot, dot, colour);
      }
      left += 4 * dot;
    }
  }

 private:
  void square(int left, int top, int side, detail::Colour colour) {
    for (int y = std::max(top, 0); y < std::min(top + side, height); ++y) {
      for (int x = std::max(left, 0); x < std::min(left + side, width); ++x)
        pixels_[y * width + x] = colour;
    }
  }

  std::vector<detail::Colour> pixels_{std::size_t{width} * height, {255, 255, 255}};
};

/// The values along one side of the plot, and the pixels at its ends.
struct Axis {
  double start;
  double end;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void include(double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  void give_room() {
    if (!(low <= high)) low = high = 0;
    if (high - low < 0.01) high = low + 1;
  }
  double pixel(double value) const { return start + (end - start) * (value - low) / (high - low); }
};

std::string short_text(double value, int digits) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(digits);
  text << value;
  return text.str();
}

}  // namespace

void write_learning_curves(const Destination& file, const std::vector<LearningCurve>& curves) {
  check_preview_name(file.path());
  constexpr detail::Colour ink{40, 40, 40};
  constexpr detail::Colour grid{225, 225, 225};
  constexpr detail::Colour training{70, 130, 200};
  constexpr detail::Colour validation{225, 110, 20};
  Axis across{120, Canvas::width - 50};
  Axis up{Canvas::height - 70, 50};
  for (const auto& [first, step, errors] : curves) {
    for (std::size_t n = 0; n < errors.size(); ++n) {
      across.include(first + step * static_cast<double>(n));
      up.include(std::log(errors[n].training));
      up.include(std::log(errors[n].validation));
    }
  }
  across.give_room();
  up.give_room();

  Canvas canvas;
  for (const double along : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    const double epoch = across.low + along * (across.high - across.low);
    const double error = up.low + along * (up.high - up.low);
    canvas.line(across.pixel(epoch), up.start, across.pixel(epoch), up.end, 1, grid);
    canvas.line(across.start, up.pixel(error), across.end, up.pixel(error), 1, grid);
    canvas.text(across.pixel(epoch), up.start + 20, 0.5,
                epoch < 100 ? short_text(epoch, 2) : short_text(std::round(epoch), 7), ink);
    canvas.text(across.start - 8, up.pixel(error), 1, short_text(std::exp(error), 3), ink);
  }
  canvas.text((across.start + across.end) / 2, up.start + 48, 0.5, "EPOCH", ink);
  canvas.text(across.start - 8, 20, 1, "ERROR", ink);
  canvas.text(across.end - 150, 20, 1, "TRAINING", training);
  canvas.text(across.end, 20, 1, "VALIDATION", validation);
  for (const auto member : {&EpochErrors::training, &EpochErrors::validation}) {
    for (const auto& [first, step, errors] : curves) {
      for (std::size_t n = 0; n < errors.size(); ++n) {
        const std::size_t before = n > 0 ? n - 1 : 0;
        const double from = up.pixel(std::log(errors[before].*member));
        const double to = up.pixel(std::log(errors[n].*member));
        if (!std::isfinite(from + to)) continue;
        canvas.line(across.pixel(first + step * static_cast<double>(before)), from,
                    across.pixel(first + step * static_cast<double>(n)), to, 2,
                    member == &EpochErrors::training ? training : validation);
      }
    }
  }
  detail::write_png(file, canvas.pixels(), Canvas::width);
}

}  // namespace isokern::io
