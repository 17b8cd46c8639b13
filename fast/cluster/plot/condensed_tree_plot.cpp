// An icicle plot. Lambda increases downwards, and each cluster is as wide as its remaining rows.
#include "cluster/plot/condensed_tree_plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "cluster/plot/svg.hpp"
#include "cluster/read_once.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::plot {
namespace {

constexpr double kWidth = 860, kHeight = 560, kLeft = 84, kRight = 680, kTop = 48, kBottom = 524;
constexpr std::size_t kMaxTitleLength = 90, kMaxLegendEntries = 22;
// Okabe and Ito's colours, which stay distinct under colour blindness, then three of Tol's.
constexpr std::array kPalette = {"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9",
                                 "#d55e00", "#332288", "#999933", "#882255"};

const char* get_colour(std::int64_t label) {
  return label < 0 ? "#9aa3ad" : kPalette[static_cast<std::size_t>(label) % kPalette.size()];
}

// By decimal conversions, which every C library rounds alike, unlike log10 and pow.
double round_down_to_power_of_ten(double x) {
  std::array<char, 32> text{};
  (void)std::snprintf(text.data(), text.size(), "%.14e", x);
  char* const mantissa = std::strchr(text.data(), 'e') - 1;
  *mantissa = '1';
  return std::strtod(mantissa, nullptr);
}

struct Cluster {
  std::size_t parent = 0;
  double birth_lambda = 0, death_lambda = 0;
  /// The number of rows at birth, and in all children.
  double size = 0, children_size = 0;
  /// The label of all its labelled rows, kNoLabel if it has none, or kMixedLabels.
  std::int64_t label = kNoLabel;
  bool has_noise = false;
  /// Its interval of the horizontal axis, and the part of that which no child has taken yet.
  double left = 0, width = 0, free_left = 0;
  /// The lambda at which each of its own rows leaves.
  std::vector<double> exit_lambdas;

  static constexpr std::int64_t kNoLabel = -1, kMixedLabels = -2;

  void merge_label(std::int64_t other) {
    if (other != kNoLabel) label = label == kNoLabel || label == other ? other : kMixedLabels;
  }
  double get_centre() const { return left + width / 2; }
};

class TreePlot {
 public:
  TreePlot(Call& call, std::span<const verikern_condensed_edge> edges,
           VectorView<std::int64_t> labels)
      : call_(call), clusters_(edges.size() + 1 - labels.size) {
    read_edges(edges, labels);
    arrange_clusters();
  }

  std::string draw(std::string_view title) && {
    svg_ = R"(<svg xmlns="http://www.w3.org/2000/svg" width=")" + format_pixel(kWidth) +
           R"(" height=")" + format_pixel(kHeight) + R"(" viewBox="0 0 )" +
           format_point(kWidth, kHeight) +
           R"(" role="img" font-family="sans-serif" font-size="12">)"
           "\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n";
    draw_text(kLeft, 26, R"(font-size="15")",
              escape_text(title.empty() ? "Condensed tree" : title, kMaxTitleLength));
    draw_axis();
    for_each_polled_index(call_, clusters_.size(), 1000,
                          [&](std::size_t index) { draw_cluster(index); });
    draw_legend();
    return svg_ + "</svg>\n";
  }

 private:
  void read_edges(std::span<const verikern_condensed_edge> edges, VectorView<std::int64_t> labels) {
    const auto root = static_cast<std::int64_t>(labels.size);
    for_each_polled_index(call_, edges.size(), [&](std::size_t index) {
      const std::int64_t parent_number = read_once(edges[index].parent);
      const double lambda = read_once(edges[index].lambda_val);
      const bool is_row = index < labels.size;
      const auto child = static_cast<std::int64_t>(is_row ? index : index + 1);
      if (edges[index].child != child || parent_number < root || !(lambda >= 0) ||
          parent_number > (is_row ? std::ssize(edges) : child - 1)) {
        fail(Status::invalid_argument, "edge %zu of condensed_tree is not from a fit of %zu rows",
             index, labels.size);
      }
      const auto parent_index = static_cast<std::size_t>(parent_number - root);
      Cluster& parent = clusters_[parent_index];
      parent.death_lambda = std::max(parent.death_lambda, lambda);
      if (std::isfinite(lambda)) max_lambda_ = std::max(max_lambda_, lambda);
      has_infinite_lambda_ = has_infinite_lambda_ || std::isinf(lambda);
      if (!is_row) {
        clusters_[static_cast<std::size_t>(child - root)].parent = parent_index;
        clusters_[static_cast<std::size_t>(child - root)].birth_lambda = lambda;
        return;
      }
      const std::int64_t label = read_once(labels[index]);
      if (label >= root)
        fail(Status::invalid_argument, "labels[%zu] exceeds the number of rows", index);
      parent.exit_lambdas.push_back(lambda);
      parent.merge_label(std::max(label, Cluster::kNoLabel));
      parent.has_noise = parent.has_noise || label < 0;
      if (label < 0) return;
      label_sizes_.resize(std::max(label_sizes_.size(), static_cast<std::size_t>(label) + 1));
      ++label_sizes_[static_cast<std::size_t>(label)];
    });
    if (max_lambda_ == 0) max_lambda_ = 1;
  }

  // Children share their parent's interval in proportion to their sizes.
  void arrange_clusters() {
    for (std::size_t index = clusters_.size(); index-- > 0;) {
      Cluster& cluster = clusters_[index];
      cluster.size = cluster.children_size + static_cast<double>(cluster.exit_lambdas.size());
      if (index == 0) break;
      clusters_[cluster.parent].children_size += cluster.size;
      clusters_[cluster.parent].merge_label(cluster.label);
    }
    clusters_[0].left = clusters_[0].free_left = kLeft;
    clusters_[0].width = kRight - kLeft;
    for (Cluster& cluster : std::span(clusters_).subspan(1)) {
      Cluster& parent = clusters_[cluster.parent];
      cluster.left = cluster.free_left = parent.free_left;
      cluster.width = parent.width * cluster.size / std::max(parent.children_size, 1.0);
      parent.free_left += cluster.width;
    }
  }

  // An infinite lambda is drawn on a line of its own, below the finite ones.
  double to_pixel(double lambda) const {
    if (std::isinf(lambda)) return kBottom;
    return kTop + (kBottom - kTop) * (has_infinite_lambda_ ? 0.92 : 1) * (lambda / max_lambda_);
  }
  double get_half_width(double row_count) const {
    return std::max(0.3, 0.45 * (kRight - kLeft) * row_count / clusters_[0].size);
  }
  static std::string format_point(double x, double y) {
    return format_pixel(x) + ' ' + format_pixel(y);
  }

  void draw_text(double x, double y, const char* attributes, const std::string& markup) {
    svg_ += R"(<text x=")" + format_pixel(x) + R"(" y=")" + format_pixel(y) + "\" " + attributes +
            '>' + markup + "</text>\n";
  }
  void draw_line(double left, double right, double y, const char* colour) {
    svg_ += R"(<path d="M)" + format_point(left, y) + 'H' + format_pixel(right) + R"(" stroke=")" +
            colour + "\"/>\n";
  }

  void draw_axis() {
    const auto draw_tick = [&](double lambda, const char* text) {
      draw_line(kLeft, kRight, to_pixel(lambda), "#e4e8ec");
      draw_text(kLeft - 6, to_pixel(lambda) + 4, R"(text-anchor="end")", text);
    };
    double step = std::max(round_down_to_power_of_ten(max_lambda_), 0x1p-1070);
    step /= max_lambda_ / step < 2 ? 5 : max_lambda_ / step < 5 ? 2 : 1;
    for (int k = 0; k <= 10 && k * step <= max_lambda_; ++k) {
      std::array<char, 32> text{};
      (void)std::snprintf(text.data(), text.size(), "%.3g", k * step);
      draw_tick(k * step, text.data());
    }
    if (has_infinite_lambda_) draw_tick(INFINITY, "&#x221e;");
    draw_text(0, 0, R"svg(transform="translate(18 286) rotate(-90)" text-anchor="middle")svg",
              "lambda = 1 / distance");
    draw_text((kLeft + kRight) / 2, kHeight - 12, R"(text-anchor="middle")",
              "width: rows that remain, of " +
                  std::to_string(static_cast<std::size_t>(clusters_[0].size)));
  }

  void draw_cluster(std::size_t index) {
    Cluster& cluster = clusters_[index];
    PollCounter poll_counter(call_);
    std::ranges::sort(cluster.exit_lambdas, make_polling_comparator(poll_counter, std::less<>()));
    // Each step is a y and the half width above it. Steps within one pixel are merged.
    std::vector<std::pair<double, double>> steps;
    const double top = to_pixel(cluster.birth_lambda), centre = cluster.get_centre();
    double remaining = cluster.size;
    for (const double lambda : cluster.exit_lambdas) {
      if (to_pixel(lambda) >= (steps.empty() ? top : steps.back().first) + 1)
        steps.emplace_back(to_pixel(lambda), get_half_width(remaining));
      --remaining;
    }
    const double bottom = std::max(to_pixel(cluster.death_lambda), top + 1);
    if (steps.empty() || steps.back().first < bottom) {
      steps.emplace_back(bottom,
                         get_half_width(steps.empty() ? cluster.size : cluster.children_size));
    }
    std::string right_side, left_side;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      right_side +=
          'H' + format_pixel(centre + steps[i].second) + 'V' + format_pixel(steps[i].first);
      const std::size_t j = steps.size() - 1 - i;
      left_side += 'H' + format_pixel(centre - steps[j].second) + 'V' +
                   format_pixel(j == 0 ? top : steps[j - 1].first);
    }
    // Only a selected root has both a label and noise; any other such cluster is above its label's.
    const bool is_selected = cluster.label >= 0 && (!cluster.has_noise || label_sizes_.size() == 1);
    svg_ += R"(<path d="M)" + format_point(centre, top) + right_side + left_side + R"(Z" fill=")" +
            get_colour(is_selected ? cluster.label : -1) + "\"/>\n";
    if (index != 0) draw_line(clusters_[cluster.parent].get_centre(), centre, top, "#40464d");
  }

  void draw_legend() {
    constexpr double kLineHeight = 19, kLegendLeft = kRight + 16;
    double y = kTop;
    const auto draw_entry = [&](std::int64_t label, const std::string& text) {
      svg_ += R"(<path d="M)" + format_point(kLegendLeft, y) + R"(h10v10h-10z" fill=")" +
              get_colour(label) + "\"/>\n";
      draw_text(kLegendLeft + 16, y + 10, "", text);
      y += kLineHeight;
    };
    draw_entry(-1, "not selected");
    const std::size_t entry_count = std::min(label_sizes_.size(), kMaxLegendEntries);
    for (std::size_t label = 0; label < entry_count; ++label) {
      draw_entry(static_cast<std::int64_t>(label), "cluster " + std::to_string(label) + ": " +
                                                       std::to_string(label_sizes_[label]) +
                                                       " rows");
    }
    if (entry_count < label_sizes_.size()) {
      draw_text(kLegendLeft + 16, y + 10, "",
                "and " + std::to_string(label_sizes_.size() - entry_count) + " more");
    }
  }

  Call& call_;
  std::vector<Cluster> clusters_;
  std::vector<std::size_t> label_sizes_;
  double max_lambda_ = 0;
  bool has_infinite_lambda_ = false;
  std::string svg_;
};

}  // namespace

Buffer<char> draw_condensed_tree(Call& call, std::span<const verikern_condensed_edge> edges,
                                 VectorView<std::int64_t> labels, std::string_view title) {
  if (labels.size == 0 || edges.size() < labels.size) {
    fail(Status::invalid_argument,
         "condensed_tree has %zu edges, and needs one for each of at least one label; there are "
         "%zu labels",
         edges.size(), labels.size);
  }
  const auto row_count = static_cast<double>(labels.size),
             edge_count = static_cast<double>(edges.size());
  // A row adds at most one step to a path, and a growing string briefly takes three times its size.
  call.check_budget(160 * row_count + 1000 * (edge_count - row_count) + 65536, edge_count,
                    "the plot");
  const std::string svg = TreePlot(call, edges, labels).draw(title);
  return Buffer<char>(std::span(svg.c_str(), svg.size() + 1));
}

}  // namespace verikern::fast::cluster::plot
