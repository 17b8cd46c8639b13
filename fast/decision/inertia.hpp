// The exact signs of the eigenvalues of a symmetric matrix.
//
// Each function reads the lower triangle of a validated view. It rejects a matrix that is not
// square, is not finite or exceeds the budget; `name` is the argument's name in the error message.
#pragma once

#include <cstddef>

#include "core/call.hpp"
#include "decision/snapshot.hpp"

namespace verikern::fast::decision {

struct Inertia {
  std::size_t positive = 0, zero = 0, negative = 0;
};

/// The eigenvalues from -tol to tol count as zero. Rejects a `tol` that is negative or not finite.
Inertia compute_inertia(Call& call, MatrixView<double> a, const char* name, double tol = 0);

/// Fails with not_positive_definite exactly when that is true.
void require_positive_definite(Call& call, MatrixView<double> a, const char* name);

/// A snapshot that has been proved positive definite.
class PositiveDefiniteMatrix {
 public:
  /// Fails as require_positive_definite does.
  PositiveDefiniteMatrix(Call& call, MatrixView<double> a, const char* name);

  MatrixView<double> view() const { return snapshot_.view(); }

 private:
  Snapshot snapshot_;
};

}  // namespace verikern::fast::decision
