// The plot of a condensed tree, read back from its SVG text. The positions and sizes of its parts
// are not specified, so the scales are measured from the picture.
#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <set>

#include "oracle/cluster/hdbscan/generators.hpp"
#include "oracle/harness/claim.hpp"
#include "verikern/hdbscan.hpp"

namespace verikern::oracle::hdbscan_plot_claims {
namespace {

/// Covers coordinates that are rounded to 0.1, and a scale that is measured from them.
constexpr double kPixelTolerance = 0.4;
constexpr std::size_t kMaxTitleLength = 90;

/// Bytes of a title, and the markup of each of its characters.
struct TitlePiece {
  std::string_view bytes, markup;
  std::size_t character_count = 1;
};

constexpr TitlePiece make_valid(std::string_view bytes) { return {bytes, bytes}; }
/// Each byte becomes the replacement character.
constexpr TitlePiece make_invalid(std::string_view bytes) {
  return {bytes, "&#xfffd;", bytes.size()};
}

// Both sides of each limit of UTF-8 and of the characters that XML allows.
constexpr auto kTitlePieces = std::to_array<TitlePiece>({
    make_valid("a"),
    make_valid(" "),
    make_valid("\t"),
    make_valid("\n"),
    make_valid("\x7f"),
    {"&", "&amp;"},
    {"<", "&lt;"},
    {">", "&gt;"},
    make_invalid("\x1f"),
    make_invalid("\x80"),
    make_invalid("\xc1\xbf"),
    make_valid("\xc2\x80"),
    make_valid("\xdf\xbf"),
    make_invalid("\xe0\x9f\xbf"),
    make_valid("\xe0\xa0\x80"),
    make_valid("\xed\x9f\xbf"),
    make_invalid("\xed\xa0\x80"),
    make_invalid("\xed\xbf\xbf"),
    make_valid("\xee\x80\x80"),
    make_valid("\xef\xbf\xbd"),
    make_invalid("\xef\xbf\xbe"),
    make_invalid("\xef\xbf\xbf"),
    make_invalid("\xf0\x8f\xbf\xbf"),
    make_valid("\xf0\x90\x80\x80"),
    make_valid("\xf4\x8f\xbf\xbf"),
    make_invalid("\xf4\x90\x80\x80"),
    make_invalid("\xf8\x80\x90\x80\x80"),
    make_invalid("\xe2\x82\xff"),
    make_invalid("\xff"),
});

Case generate_plot(Source& source) {
  const std::size_t rows = source.draw_size(5, 300, 5000);
  const Matrix<double> x = generate_points(source, rows, source.draw_size(1, 3));
  HdbscanOptions options = generate_hdbscan_sizes(source, rows);
  options.cluster_selection_method = source.draw_one_in(3) ? VERIKERN_SELECT_LEAF : 0;
  std::vector<std::int64_t> pieces(source.draw_size(0, 70));
  for (std::int64_t& piece : pieces) piece = source.draw_integer(0, kTitlePieces.size() - 1);
  return make_hdbscan_case(x, options).set("title_pieces", pieces);
}

/// Returns a title and its markup.
std::pair<std::string, std::string> make_title(const std::vector<std::int64_t>& pieces) {
  std::string title, markup;
  std::size_t character_count = 0;
  for (const std::int64_t index : pieces) {
    const TitlePiece& piece = kTitlePieces.at(index);
    title += piece.bytes;
    for (std::size_t i = 0; i < piece.character_count; ++i, ++character_count) {
      if (character_count < kMaxTitleLength) markup += piece.markup;
    }
  }
  if (character_count > kMaxTitleLength) markup += "&#x2026;";
  return {title, title.empty() ? "Condensed tree" : markup};
}

/// The tag's name and attributes, and the text that follows it.
struct Element {
  std::string tag, text;

  std::string get_attribute(const std::string& name) const {
    const std::size_t position = tag.find(' ' + name + "=\"");
    if (position == std::string::npos) return {};
    const std::size_t begin = position + name.size() + 3;
    return tag.substr(begin, tag.find('"', begin) - begin);
  }

  /// The numbers of a path, without its commands.
  std::vector<double> list_coordinates() const {
    const std::string path = get_attribute("d");
    std::vector<double> numbers;
    for (std::size_t i = 0, length = 0; i < path.size(); i += length) {
      length = 1;
      if (path[i] >= '0' && path[i] <= '9')
        numbers.push_back(std::stod(path.substr(i, 12), &length));
    }
    return numbers;
  }
};

struct Picture {
  explicit Picture(std::string_view svg) {
    require(svg.starts_with("<svg ") && svg.ends_with("</svg>\n"), "the plot is not one element");
    std::vector<Element> elements;
    for (const auto part : std::views::split(svg.substr(1), '<')) {
      const std::string_view text(part);
      require(std::ranges::count(text, '>') == 1, "'{}' is not one tag", text);
      elements.push_back({std::string(text.substr(0, text.find('>'))),
                          std::string(text.substr(text.find('>') + 1))});
    }
    width = std::stod(elements[0].get_attribute("width"));
    height = std::stod(elements[0].get_attribute("height"));
    for (std::size_t i = 1; i + 1 < elements.size(); ++i) {
      const Element &element = elements[i], &next = elements[i + 1];
      const std::string path = element.get_attribute("d");
      if (element.tag.starts_with("text ")) texts.push_back(element.text);
      if (path.ends_with('Z')) shapes.push_back(element);
      if (path.ends_with('z')) legend.emplace_back(element.get_attribute("fill"), next.text);
      if (!element.get_attribute("stroke").empty() && shapes.empty())
        ticks.emplace_back(element.list_coordinates().at(1), next.text);
    }
  }

  double width, height;
  std::vector<std::string> texts;
  /// One for each node of the tree.
  std::vector<Element> shapes;
  /// The colour and the text of each entry.
  std::vector<std::pair<std::string, std::string>> legend;
  /// The y and the text of each tick.
  std::vector<std::pair<double, std::string>> ticks;
};

void check_legend(const Picture& picture, const Clustering& fit) {
  const std::size_t count = fit.cluster_persistence.size(), listed = picture.legend.size() - 1;
  require(
      picture.legend.at(0).second == "not selected" && listed <= count &&
          (listed == count || picture.texts.back() == std::format("and {} more", count - listed)),
      "the legend lists {} of {} clusters", listed, count);
  for (std::size_t label = 0; label < listed; ++label) {
    const auto& [colour, text] = picture.legend[label + 1];
    const auto size = std::ranges::count(fit.labels, static_cast<std::int64_t>(label));
    require(text == std::format("cluster {}: {} rows", label, size), "the legend has '{}'", text);
    require(colour != picture.legend[0].first && colour != picture.legend[label].first,
            "cluster {} has the colour of the previous cluster, or of none", label);
  }
}

/// Maps a lambda to its y, as the ticks do.
class Axis {
 public:
  explicit Axis(const Picture& picture) : top_(picture.ticks.at(0).first) {
    std::span ticks(picture.ticks);
    if (ticks.back().second == "&#x221e;") {
      infinity_y_ = ticks.back().first;
      ticks = ticks.first(ticks.size() - 1);
    }
    scale_ = (ticks.back().first - top_) / std::stod(ticks.back().second);
    require(ticks.size() >= 3 && scale_ > 0 && !(infinity_y_ <= ticks.back().first),
            "the axis has {} ticks, or they do not descend", ticks.size());
    for (const auto& [y, text] : ticks) {
      require(std::fabs(to_y(std::stod(text)) - y) <= kPixelTolerance, "the tick {} is at {}", text,
              y);
    }
  }

  double to_y(double lambda) const {
    return std::isinf(lambda) ? infinity_y_ : top_ + scale_ * lambda;
  }

 private:
  double top_, scale_, infinity_y_ = NAN;
};

/// The pixels of half a shape's width for each row, which all shapes must agree on.
struct WidthScale {
  double min = 0, max = INFINITY;
};

// A shape is a staircase from its centre at the top, down its right side and up its left side.
void check_shape(const Picture& picture, const Clustering& fit, std::size_t node,
                 WidthScale& scale) {
  const Axis axis(picture);
  const auto number = static_cast<std::int64_t>(fit.labels.size() + node);
  std::vector<std::pair<double, double>> exits;  // the y and the size of each child
  for (const CondensedEdge& edge : fit.condensed_tree) {
    if (edge.parent == number) exits.emplace_back(axis.to_y(edge.lambda_val), edge.child_size);
  }
  const auto count_rows_below = [&](double y) {
    double count = 0;
    for (const auto& [exit_y, size] : exits) count += exit_y >= y ? size : 0;
    return count;
  };
  const std::vector<double> path = picture.shapes[node].list_coordinates();
  const std::size_t step_count = path.size() / 4;
  const double centre = path.at(0), top = path.at(1), bottom = path.at(2 * step_count + 1);
  const double birth_y = axis.to_y(node == 0 ? 0 : fit.condensed_tree[number - 1].lambda_val);
  require(
      std::fabs(top - birth_y) <= kPixelTolerance &&
          std::fabs(bottom - std::max(std::ranges::max(exits).first, top + 1)) <= kPixelTolerance,
      "node {} spans y from {} to {}", node, top, bottom);
  for (std::size_t step = 1; step <= step_count; ++step) {
    const double right = path[2 * step], upper = path[2 * step - 1], lower = path[2 * step + 1];
    const std::size_t mirror = path.size() - 2 * step;
    require(std::fabs(right + path[mirror] - 2 * centre) <= kPixelTolerance &&
                path[mirror + 1] == upper && upper <= lower && right > centre &&
                right <= picture.width && lower <= picture.height,
            "step {} of node {} is asymmetric, empty or outside the picture", step, node);
    const double half_width = right - centre;
    scale.max = std::min(
        scale.max, (half_width + kPixelTolerance) / count_rows_below(lower + kPixelTolerance));
    // The last step may have no rows, and steps within a pixel are merged.
    if (const double count = count_rows_below(upper - kPixelTolerance); count > 0)
      scale.min = std::max(scale.min, (half_width - kPixelTolerance) / count);
  }
  require(scale.min <= scale.max, "the width of node {} is not proportional to its rows", node);
}

// A node has the colour of a cluster if all its rows have that label.
void check_colours(const Picture& picture, const Clustering& fit) {
  const std::size_t root = fit.labels.size();
  std::vector<std::set<std::int64_t>> labels(picture.shapes.size());
  for (std::size_t row = 0; row < root; ++row)
    labels[fit.condensed_tree[row].parent - root].insert(fit.labels[row]);
  for (std::size_t node = labels.size(); node-- > 0;) {
    const std::size_t entry = labels[node].size() == 1 ? *labels[node].begin() + 1 : 0;
    require(entry >= picture.legend.size() ||
                picture.shapes[node].get_attribute("fill") == picture.legend[entry].first,
            "node {} does not have the colour of legend entry {}", node, entry);
    if (node != 0) labels[fit.condensed_tree[root + node - 1].parent - root].merge(labels[node]);
  }
}

void check_plot(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  const Clustering fit = require_success(hdbscan(x.view(), read_hdbscan_options(c)));
  const auto [title, markup] = make_title(c.get_integers("title_pieces"));
  const Array<char> svg = require_success(
      plot_condensed_tree(fit.condensed_tree, fit.labels, title.c_str(), trial.make_context()));
  const Picture picture({svg.data(), svg.size()});
  require(picture.texts.at(0) == markup, "the title is '{}', not '{}'", picture.texts[0], markup);
  require(
      std::ranges::contains(picture.texts, std::format("width: rows that remain, of {}", x.rows)),
      "the plot does not state its {} rows", x.rows);
  require(picture.shapes.size() == fit.condensed_tree.size() + 1 - x.rows, "there are {} shapes",
          picture.shapes.size());
  check_legend(picture, fit);
  check_colours(picture, fit);
  WidthScale scale;
  for (std::size_t node = 0; node < picture.shapes.size(); ++node)
    check_shape(picture, fit, node, scale);
}

const Registration registration{
    {.name = "cluster.hdbscan_plot",
     .statement = "A plot draws each cluster over its lambdas, as wide as its remaining rows and "
                  "in its legend's colour, and escapes its title",
     .generate = generate_plot,
     .check = check_plot,
     .cases = 200},
};

}  // namespace
}  // namespace verikern::oracle::hdbscan_plot_claims
