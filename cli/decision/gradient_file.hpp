#pragma once

#include <string>
#include <vector>

#include "cli/core/session.hpp"
#include "cli/table/options.hpp"
#include "cli/table/table.hpp"

namespace verikern::cli {

/// Reads one row or column with an entry for each row of `hessian`, whose options are `options`. If
/// both files name their entries, the result is in the order of the Hessian's names.
std::vector<double> read_gradient(const std::string& path, const Table& hessian,
                                  const TableOptions& options, Session& session);

}  // namespace verikern::cli
