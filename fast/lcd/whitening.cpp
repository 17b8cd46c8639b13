// Gram-Schmidt on the columns, from the last. Two passes leave them orthogonal to working
// precision, whereas the error of a Cholesky factor grows with the condition number.
//
// L. Giraud, J. Langou and M. Rozloznik, "The loss of orthogonality in the Gram-Schmidt
// orthogonalization process", Computers & Mathematics with Applications 50(7), 2005.
#include "lcd/whitening.hpp"

#include <cmath>

#include "core/polling.hpp"
#include "lcd/compensated_sum.hpp"
#include "lcd/vector_kernels.hpp"
#include "linalg/blas1.hpp"
#include "linalg/gram_schmidt.hpp"

namespace verikern::fast::lcd {
namespace {

/// A column is dependent if the projections leave less than this fraction of its squared norm.
constexpr double kMinResidualFraction = 0x1p-80;

double compute_squared_norm(const double* column, std::size_t count) {
  CompensatedSum sum;
  for (std::size_t i = 0; i < count; ++i) sum.add(column[i] * column[i]);
  return sum.get_value();
}

}  // namespace

bool whiten_points(Call& call, PointSet& set) {
  const double final_squared_norm = set.total_weight / static_cast<double>(set.get_multiplicity());
  PollCounter poller(call);
  for (std::size_t k = set.dim; k-- > 0;) {
    double* const column = set.column(k);
    const linalg::Block basis{set.column(k + 1), set.dim - k - 1, set.stride, set.stride};
    const double initial_squared_norm = compute_squared_norm(column, set.free_count);
    for (int pass = 0; pass < 2; ++pass) {
      if (!set.is_mirrored()) {
        const double mean = compute_weighted_mean(call, set, column);
        linalg::axpy(call, -mean, set.weights.data(), column, set.stride);
      }
      linalg::orthogonalize(call, basis, column, final_squared_norm);
      poller.add_work((basis.rows + 1) * set.stride);
    }
    const double residual = compute_squared_norm(column, set.free_count);
    if (!(residual > kMinResidualFraction * initial_squared_norm && std::isnormal(residual))) {
      return false;
    }
    const double scale = std::sqrt(final_squared_norm) / std::sqrt(residual);
    axpby(call, scale, column, 0, column, column, set.stride);
  }
  return true;
}

}  // namespace verikern::fast::lcd
