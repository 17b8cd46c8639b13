// Cholesky factors that the tiers of the decisions start from.
#pragma once

#include <optional>
#include <vector>

#include "core/call.hpp"
#include "linalg/approx/cholesky.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::decision::approx {

/// The matrix whose factor serves for least squares on the columns of Z.
enum class NormalMatrix {
  /// Z'Z.
  gram,
  /// A semidefinite Z itself, whose condition number is then not squared.
  direct,
};

struct CandidateColumnSplit {
  NormalMatrix normal_matrix;
  /// Ascending indices of the columns that appear to depend on earlier ones.
  std::vector<std::size_t> dependent_columns;
  /// A Cholesky factor of the normal matrix, with the rows of the identity for those columns.
  linalg::Block factor;
};

/// Factors a, which is the given normal matrix, into u. Skips each column whose pivot indicates a
/// singular value of at most about `edge`, or is too small to be resolved.
std::optional<CandidateColumnSplit> propose_column_split(Call& call, linalg::Block u,
                                                         linalg::Block a,
                                                         NormalMatrix normal_matrix, double edge);

struct CandidatePreconditioner {
  linalg::Matrix columns;
};

/// Proposes a square V for which Z V has nearly orthonormal columns, apart from the `skipped` ones.
/// `gram` approximates Z'Z, and `scratch` has its shape.
std::optional<CandidatePreconditioner> propose_preconditioner(Call& call, linalg::Matrix gram,
                                                              linalg::IndexSpan skipped,
                                                              linalg::Block scratch);

/// Writes a Cholesky factor of z + shift I to the upper triangle of u.
std::optional<linalg::approx::CandidateFactor> propose_shifted_factor(Call& call, linalg::Block u,
                                                                      linalg::Block z,
                                                                      double shift);

/// Proposes the inverse of a signed Cholesky factor of the slightly shifted a, unless that factor
/// has element growth. `scratch` has the shape of a.
std::optional<CandidatePreconditioner> propose_inverse_factor(Call& call, linalg::Block a,
                                                              linalg::SmallPivotPolicy policy,
                                                              linalg::Block scratch);

struct CandidateGrading {
  bool is_graded;
};

/// Guesses from the Cholesky factor u of Z whether Z has an eigenvalue
/// that is too small to be resolved from Z'Z but is not rounding error.
CandidateGrading detect_grading(linalg::Block u);

}  // namespace verikern::fast::decision::approx
