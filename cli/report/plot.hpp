// Plots as SVG. Values that are not finite are omitted.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/report/html.hpp"
#include "verikern/types.hpp"

namespace verikern::cli {

struct PlotLabels {
  std::string x, y;
  /// The value at which a histogram or a bar plot has a dashed vertical line.
  std::optional<double> marker;
  std::string marker_name;
};

/// Both axes have the same scale. `groups` is empty, or gives each point a colour; negative is
/// "noise". Points with the same pixel and colour are drawn as one larger circle, which also
/// bounds the size of the file.
Svg draw_scatter_plot(VectorView<double> x, VectorView<double> y, VectorView<std::int64_t> groups,
                      const PlotLabels& labels);

Svg draw_histogram(VectorView<double> values, const PlotLabels& labels);

/// Horizontal bars from zero, in the colours of groups 0, 1, ... of a scatter plot.
Svg draw_bar_plot(const std::vector<std::string>& names, VectorView<double> values,
                  const PlotLabels& labels);

}  // namespace verikern::cli
