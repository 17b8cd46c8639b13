// The shifted preconditioner follows T. Fukaya, R. Kannan, Y. Nakatsukasa, Y. Yamamoto and Y.
// Yanagisawa, "Shifted Cholesky QR for computing the QR factorization of ill-conditioned matrices",
// SIAM Journal on Scientific Computing 42(1), 2020.
#include "decision/approx/factors.hpp"

#include <algorithm>
#include <cmath>

#include "core/corruption.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/copy.hpp"
#include "linalg/norms.hpp"
#include "linalg/triangular.hpp"

namespace verikern::fast::decision::approx {

std::optional<CandidateColumnSplit> propose_column_split(Call& call, linalg::Block u,
                                                         linalg::Block a,
                                                         NormalMatrix normal_matrix, double edge) {
  constexpr double kMinResolvedGramPivot = 0x1p-24;
  // The pivot of a dependent column is rounding error times its squared coefficients.
  constexpr double kPivotGrowth = 8, kMaxNoisePivot = 0x1p-30;
  const double threshold = normal_matrix == NormalMatrix::gram
                               ? std::max(kMinResolvedGramPivot, edge * edge)
                               : std::max(edge, std::min(kPivotGrowth * edge, kMaxNoisePivot));
  CandidateColumnSplit split{.normal_matrix = normal_matrix, .factor = u};
  linalg::copy_upper_triangle(u, a);
  const std::vector<double> signs =
      linalg::factor_cholesky(call, u, linalg::SmallPivotPolicy::skip, threshold);
  if (signs.empty()) return std::nullopt;
  for (std::size_t j = 0; j < signs.size(); ++j) {
    if (signs[j] == 0) split.dependent_columns.push_back(j);
  }
  corrupt_candidate(std::span(split.dependent_columns));
  corrupt_candidate(u.data, u.rows, u.cols, u.stride);
  return split;
}

std::optional<CandidatePreconditioner> propose_preconditioner(Call& call, linalg::Matrix gram,
                                                              linalg::IndexSpan skipped,
                                                              linalg::Block scratch) {
  const double relative_shift = static_cast<double>(gram.rows) * 0x1p-51;
  if (!linalg::approx::approx_cholesky(call, scratch, {.entries = gram, .skipped = skipped},
                                       relative_shift)) {
    return std::nullopt;
  }
  gram = {};  // lowers the peak memory
  linalg::Matrix inverse = linalg::invert_upper(call, scratch);
  corrupt_candidate(inverse.data, inverse.rows, inverse.cols, inverse.stride);
  return CandidatePreconditioner{std::move(inverse)};
}

std::optional<linalg::approx::CandidateFactor> propose_shifted_factor(Call& call, linalg::Block u,
                                                                      linalg::Block z,
                                                                      double shift) {
  linalg::copy_upper_triangle(u, z);
  for (std::size_t i = 0; i < u.rows; ++i) u(i, i) += shift;
  if (linalg::factor_cholesky(call, u, linalg::SmallPivotPolicy::fail).empty()) return std::nullopt;
  corrupt_candidate(u.data, u.rows, u.cols, u.stride);
  return linalg::approx::CandidateFactor{u};
}

std::optional<CandidatePreconditioner> propose_inverse_factor(Call& call, linalg::Block a,
                                                              linalg::SmallPivotPolicy policy,
                                                              linalg::Block scratch) {
  // The shift is just above the typical error of factoring a semidefinite matrix.
  constexpr double kShiftPerRow = 0x1p-51, kMaxSquaredNormPerRow = 0x1p20;
  const auto order = static_cast<double>(a.rows);
  const linalg::Block u = scratch;
  double trace = 0;
  for (std::size_t i = 0; i < a.rows; ++i) trace += a(i, i);
  linalg::copy_upper_triangle(u, a);
  for (std::size_t i = 0; i < a.rows; ++i) u(i, i) += std::copysign(kShiftPerRow * order, trace);
  if (linalg::factor_cholesky(call, u, policy).empty()) return std::nullopt;
  const double norm = linalg::bound_upper_frobenius_norm(call, u);
  if (!(norm * norm < kMaxSquaredNormPerRow * order)) return std::nullopt;
  linalg::Matrix inverse = linalg::invert_upper(call, u);
  corrupt_candidate(inverse.data, inverse.rows, inverse.cols, inverse.stride);
  return CandidatePreconditioner{std::move(inverse)};
}

CandidateGrading detect_grading(linalg::Block u) {
  constexpr double kNoiseLevel = 0x1p-18, kMinResolvedRoot = 0x1p-7;
  CandidateGrading grading{false};
  for (std::size_t i = 0; i < u.rows && u(i, i) > kNoiseLevel; ++i) {
    if (u(i, i) < kMinResolvedRoot) grading.is_graded = true;
  }
  corrupt_candidate(grading.is_graded);
  return grading;
}

}  // namespace verikern::fast::decision::approx
