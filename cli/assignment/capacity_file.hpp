// Column capacities from the command line or from a file.
#pragma once

#include <functional>

#include "cli/assignment/cost_matrix.hpp"
#include "cli/core/session.hpp"
#include "cli/table/options.hpp"

namespace verikern::cli {

/// Returns `values` as integers, or as one integer if they are all equal. Throws Error, naming
/// locate(index), at one that is not an integer from 0 to 2^53 - 1.
std::vector<std::int64_t> convert_capacities(std::span<const double> values,
                                             const std::function<std::string(std::size_t)>& locate);

/// Reads one row or column of capacities. Names in the file select the columns of `costs`; without
/// them the capacities are in the order of its columns.
std::vector<std::int64_t> read_capacity_file(const std::string& path, const TableOptions& options,
                                             const CostMatrix& costs, Session& session);

}  // namespace verikern::cli
