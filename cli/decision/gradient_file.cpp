#include "cli/decision/gradient_file.hpp"

#include <algorithm>

#include "cli/core/error.hpp"
#include "cli/table/names.hpp"
#include "cli/table/read_table.hpp"

namespace verikern::cli {

std::vector<double> read_gradient(const std::string& path, const Table& hessian,
                                  const TableOptions& options, Session& session) {
  const std::size_t size = hessian.row_count;
  const Table table =
      read_table(path, options.get_shared_options(), {.has_known_shape = true}, session);
  if (std::min(table.row_count, table.column_count) != 1 || table.values.size() != size) {
    throw Error("{} is {} x {}, but the Hessian needs one row or column of {} numbers",
                table.get_file_name(), table.row_count, table.column_count, size);
  }
  const auto permutation =
      match_names(table.row_count == 1 ? table.column_names : table.row_names,
                  hessian.row_names.empty() ? hessian.column_names : hessian.row_names,
                  table.get_file_name(), hessian.get_file_name());
  std::vector<double> values(size);
  for (std::size_t k = 0; k < size; ++k) {
    values[k] = table.values[permutation ? (*permutation)[k] : k];
  }
  return values;
}

}  // namespace verikern::cli
