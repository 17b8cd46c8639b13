#include "cli/report/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>
#include <map>
#include <set>

#include "cli/core/text.hpp"

namespace verikern::cli {
namespace {

constexpr double kPlotWidth = 720, kTop = 24, kBottomMargin = 48;
// Okabe and Ito's colours, which stay distinct under colour blindness, then three of Tol's.
constexpr std::array kPalette = {"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9",
                                 "#d55e00", "#332288", "#999933", "#882255"};

const char* get_group_colour(std::int64_t group) {
  return group < 0 ? "#b4bac1" : kPalette[static_cast<std::size_t>(group) % kPalette.size()];
}

struct Range {
  double low = std::numeric_limits<double>::infinity(), high = -low;

  void include(double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  void include(VectorView<double> values) {
    for (std::size_t i = 0; i < values.size; ++i) include(values[i]);
  }
};

// Stored as centre and radius, because the difference of the endpoints can overflow.
struct Axis {
  double centre = 0, radius = 1, first_pixel, last_pixel;

  Axis(Range range, double first, double last) : first_pixel(first), last_pixel(last) {
    if (range.low > range.high) return;
    centre = range.low / 2 + range.high / 2;
    radius = range.high / 2 - range.low / 2;
    if (radius < std::numeric_limits<double>::min()) radius = std::max(std::fabs(centre) / 2, 0.5);
  }
  double to_fraction(double value) const { return ((value - centre) / radius + 1) / 2; }
  double to_pixel(double value) const {
    return std::lerp(first_pixel, last_pixel, to_fraction(value));
  }

  std::vector<double> compute_ticks() const {
    const double power = std::pow(10, std::floor(std::log10(radius / 2)));
    const double ratio = radius / 2 / power;
    const double step = power * (ratio >= 5 ? 5 : ratio >= 2 ? 2 : 1);
    std::vector<double> values;
    for (int k = -6; k <= 6; ++k) {
      const double value = (std::round(centre / step) + k) * step;
      if (std::fabs(to_fraction(value) - 0.5) <= 0.501) values.push_back(value);
    }
    return values;
  }
};

class Canvas {
 public:
  Canvas(double left, double right, double height)
      : left_(left), right_(right), height_(height), bottom_(height - kBottomMargin) {}

  double get_bottom() const { return bottom_; }
  void add_element(const std::string& element) { body_ += element + '\n'; }

  void draw_text(double x, double y, const char* anchor, std::string_view content) {
    add_element(std::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y,
                            anchor, escape_markup(content)));
  }
  void draw_rectangle(double x, double y, double width, double height, const char* colour) {
    add_element(
        std::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", x,
                    y, width, height, colour));
  }
  void draw_x_axis(const Axis& axis, std::string_view label) {
    for (const double tick : axis.compute_ticks()) {
      draw_rectangle(axis.to_pixel(tick), kTop, 1, bottom_ - kTop, kGridColour);
      draw_text(axis.to_pixel(tick), bottom_ + 16, "middle", std::format("{:.6g}", tick));
    }
    draw_text((left_ + right_) / 2, height_ - 8, "middle", label);
  }
  void draw_y_axis(const Axis& axis, std::string_view label) {
    for (const double tick : axis.compute_ticks()) {
      draw_rectangle(left_, axis.to_pixel(tick), right_ - left_, 1, kGridColour);
      draw_text(left_ - 6, axis.to_pixel(tick) + 4, "end", std::format("{:.6g}", tick));
    }
    add_element(std::format(R"svg(<text transform="translate(14 {:.1f}) rotate(-90)" )svg"
                            R"(text-anchor="middle">{}</text>)",
                            (kTop + bottom_) / 2, escape_markup(label)));
  }
  void draw_marker(const Axis& axis, const PlotLabels& labels) {
    if (!labels.marker || !std::isfinite(*labels.marker)) return;
    const double x = axis.to_pixel(*labels.marker);
    add_element(std::format(R"(<path d="M{:.1f} {}V{}" stroke="#b3261e" stroke-width="2" )"
                            R"(stroke-dasharray="5 3"/>)",
                            x, kTop, bottom_));
    draw_text(x, kTop - 6, axis.to_fraction(*labels.marker) > 0.5 ? "end" : "start",
              labels.marker_name);
  }

  Svg render_svg() const {
    return {std::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(role="img" font-family="sans-serif" font-size="12">)"
        "\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{2}</svg>\n",
        kPlotWidth, height_, body_)};
  }

 private:
  static constexpr const char* kGridColour = "#e4e8ec";

  double left_, right_, height_, bottom_;
  std::string body_;
};

Range compute_plot_range(VectorView<double> values, const PlotLabels& labels) {
  Range range;
  range.include(values);
  if (labels.marker) range.include(*labels.marker);
  return range;
}

void draw_legend(Canvas& canvas, double x, const std::set<std::int64_t>& groups) {
  constexpr double kLineHeight = 18;
  double y = kTop;
  for (const std::int64_t group : groups) {
    if (y + kLineHeight > canvas.get_bottom()) return canvas.draw_text(x, y + 10, "start", "...");
    canvas.draw_rectangle(x, y, 10, 10, get_group_colour(group));
    canvas.draw_text(x + 16, y + 10, "start",
                     group < 0 ? "noise" : std::format("cluster {}", group));
    y += kLineHeight;
  }
}

}  // namespace

Svg draw_scatter_plot(VectorView<double> x, VectorView<double> y, VectorView<std::int64_t> groups,
                      const PlotLabels& labels) {
  constexpr double kLeft = 80, kSideLength = 520, kInset = 20, kMaxRadius = 18;
  Canvas canvas(kLeft, kLeft + kSideLength, kTop + kSideLength + kBottomMargin);
  Range x_range, y_range;
  x_range.include(x);
  y_range.include(y);
  Axis x_axis(x_range, kLeft + kInset, kLeft + kSideLength - kInset);
  Axis y_axis(y_range, canvas.get_bottom() - kInset, kTop + kInset);
  x_axis.radius = y_axis.radius = x_range.low == x_range.high ? y_axis.radius
                                  : y_range.low == y_range.high
                                      ? x_axis.radius
                                      : std::max(x_axis.radius, y_axis.radius);
  canvas.draw_x_axis(x_axis, labels.x);
  canvas.draw_y_axis(y_axis, labels.y);

  // Sorted by group, so that noise is drawn below the clusters.
  std::map<std::array<std::int64_t, 3>, double> pixel_counts;
  std::set<std::int64_t> legend_groups;
  for (std::size_t i = 0; i < x.size; ++i) {
    if (!std::isfinite(x[i]) || !std::isfinite(y[i])) continue;
    const std::int64_t group = groups.size == 0 ? 0 : std::max<std::int64_t>(groups[i], -1);
    ++pixel_counts[{group, std::llround(x_axis.to_pixel(x[i])),
                    std::llround(y_axis.to_pixel(y[i]))}];
    if (groups.size != 0) legend_groups.insert(group);
  }
  // The area grows with the count, in proportion unless the largest circle would be too large.
  const double unit_radius = x.size > 2000 ? 1.5 : 3;
  double max_count = 2;
  for (const auto& entry : pixel_counts) max_count = std::max(max_count, entry.second);
  const double growth =
      std::min(1.0, (std::pow(kMaxRadius / unit_radius, 2) - 1) / (max_count - 1));
  for (const auto& [pixel, count] : pixel_counts) {
    const auto [group, cx, cy] = pixel;
    const double radius = unit_radius * std::sqrt(1 + growth * (count - 1));
    canvas.add_element(std::format(R"(<circle cx="{}" cy="{}" r="{:.3g}" fill="{}"/>)", cx, cy,
                                   radius, get_group_colour(group)));
  }
  draw_legend(canvas, kLeft + kSideLength + 16, legend_groups);
  return canvas.render_svg();
}

Svg draw_histogram(VectorView<double> values, const PlotLabels& labels) {
  constexpr double kLeft = 80, kRight = kPlotWidth - 30, kBinCount = 30,
                   kBinWidth = (kRight - kLeft) / kBinCount;
  Canvas canvas(kLeft, kRight, 300);
  const Axis x_axis(compute_plot_range(values, labels), kLeft, kRight);
  std::vector<double> counts(static_cast<std::size_t>(kBinCount));
  for (std::size_t i = 0; i < values.size; ++i) {
    if (!std::isfinite(values[i])) continue;
    ++counts[static_cast<std::size_t>(
        std::clamp(x_axis.to_fraction(values[i]) * kBinCount, 0.0, kBinCount - 1))];
  }
  // A maximum of at least 4 keeps the ticks at integers.
  const Axis y_axis({0, std::max(std::ranges::max(counts), 4.0)}, canvas.get_bottom(), kTop);
  canvas.draw_x_axis(x_axis, labels.x);
  canvas.draw_y_axis(y_axis, labels.y);
  double x = kLeft;
  for (const double count : counts) {
    canvas.draw_rectangle(x, y_axis.to_pixel(count), kBinWidth - 1,
                          canvas.get_bottom() - y_axis.to_pixel(count), get_group_colour(0));
    x += kBinWidth;
  }
  canvas.draw_marker(x_axis, labels);
  return canvas.render_svg();
}

Svg draw_bar_plot(const std::vector<std::string>& names, VectorView<double> values,
                  const PlotLabels& labels) {
  constexpr double kRight = kPlotWidth - 60, kRowHeight = 22;
  double left = 40;
  for (const std::string& name : names) {
    left = std::max(left, 16 + 7 * static_cast<double>(abbreviate_text(name).size()));
  }
  Canvas canvas(left, kRight, kTop + kRowHeight * static_cast<double>(values.size) + kBottomMargin);
  Range range = compute_plot_range(values, labels);
  range.include(0.0);
  const Axis x_axis(range, left, kRight);
  canvas.draw_x_axis(x_axis, labels.x);
  for (std::size_t i = 0; i < values.size; ++i) {
    const double y = kTop + kRowHeight * static_cast<double>(i);
    canvas.draw_text(left - 8, y + 15, "end", abbreviate_text(names[i]));
    if (!std::isfinite(values[i])) continue;
    const auto [from, to] = std::minmax({x_axis.to_pixel(0), x_axis.to_pixel(values[i])});
    canvas.draw_rectangle(from, y + 3, to - from, kRowHeight - 6,
                          get_group_colour(static_cast<std::int64_t>(i)));
    canvas.draw_text(to + 6, y + 15, "start", std::format("{:.3g}", values[i]));
  }
  canvas.draw_marker(x_axis, labels);
  return canvas.render_svg();
}

}  // namespace verikern::cli
