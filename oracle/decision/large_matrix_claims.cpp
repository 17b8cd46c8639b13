// Claims about matrices that are larger than every block size of the kernels. A case stores only
// the shape, and the matrix is built so that the answer depends on its last row and column.
#include <cmath>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::decision_large_matrix_claims {
namespace {

/// Case 0 is square, and the others are tall or wide.
Case generate_large_shape(Source& source) {
  const std::int64_t index = source.draw_integer(0, 4);
  const std::int64_t long_side = index == 0 ? 2051 : index <= 2 ? 4099 : 70001;
  const std::int64_t short_side = index == 0 ? long_side : 9;
  const bool is_wide = index % 2 == 0;
  return Case()
      .set_integer("rows", is_wide ? short_side : long_side)
      .set_integer("cols", is_wide ? long_side : short_side);
}

/// The matrix has ones on its diagonal, except that the last of them is in the last row and column.
/// Every singular value is 1.
void check_large_matrix(const Case& input, Trial& trial) {
  const std::size_t rows = input.get_integer("rows"), cols = input.get_integer("cols");
  const std::size_t rank = std::min(rows, cols);
  Matrix<double> x = make_identity(rows, cols);
  x(rank - 1, rank - 1) = 0;
  x(rows - 1, cols - 1) = 1;
  Context context = trial.make_context();
  // The first tier must decide the square case: the others would take minutes.
  if (rows == cols) context.max_work = std::pow(static_cast<double>(rank), 3);
  const RankDecision decision = require_success(matrix_rank(x.view(), {}, context));
  const TrueSpectrum truth = TrueSpectrum::from_values(std::vector<double>(rank, 1));
  if (!are_heuristics_intact() && !decision.unfinished.empty()) {
    return check_unfinished_decision(truth, decision);
  }
  check_decision(truth, decision);
  if (rows == cols) return;
  check_droppable(x, decision);
  const auto [lower, upper] = require_success(singular_value_bounds(x.view(), context));
  check_singular_values(truth, lower, upper);
  require(require_success(exact_rank(x.view(), context)) == rank, "the exact rank is not {}", rank);
}

const Registration registration{
    {.name = "decision.large_matrices",
     .statement = "The last row and column count in matrices with thousands of either",
     .generate = generate_large_shape,
     .check = check_large_matrix,
     .cases = 5,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::decision_large_matrix_claims
