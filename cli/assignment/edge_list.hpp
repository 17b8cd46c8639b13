#pragma once

#include <string>

#include "cli/core/session.hpp"
#include "cli/table/options.hpp"
#include "cli/table/spelling.hpp"
#include "cli/table/table.hpp"

namespace verikern::cli {

/// Reads lines of "row, column, cost" as a sparse table. Rows and columns are numbered in order of
/// first appearance, and an empty cost becomes NaN. Throws Error if it is unclear which column
/// holds the costs.
Table read_edge_list(const std::string& path, const TableOptions& options,
                     const TableSchema& schema, SpellingPolicy spelling, Session& session);

}  // namespace verikern::cli
