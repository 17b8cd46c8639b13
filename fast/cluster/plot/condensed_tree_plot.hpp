#pragma once

#include <span>
#include <string_view>

#include "core/buffer.hpp"
#include "core/call.hpp"
#include "verikern/c/hdbscan.h"

namespace verikern::fast::cluster::plot {

/// Returns the document of verikern_plot_condensed_tree.
Buffer<char> draw_condensed_tree(Call& call, std::span<const verikern_condensed_edge> edges,
                                 VectorView<std::int64_t> labels, std::string_view title);

}  // namespace verikern::fast::cluster::plot
