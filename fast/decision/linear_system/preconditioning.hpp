// The product a V with a triangular preconditioner V, in twice the working precision. See Lemma
// (right-preconditioning) in docs/theory/linear_system.md.
#pragma once

#include "core/function_ref.hpp"
#include "decision/linear_system/approx/candidates.hpp"
#include "decision/linear_system/factorization.hpp"

namespace verikern::fast::decision {

/// For an equilibrated matrix, a smaller pivot is rounding noise, and would spoil the
/// preconditioner.
constexpr double kMinEquilibratedPivot = 0x1p-56;

/// `product` contains a V, for the exact equilibrated a, and `factorization` is that of its high
/// part. V is upper triangular, with a nonzero diagonal.
struct PreconditionedMatrix {
  linalg::Block v;
  const ColumnBall& product;
  const Factorization& factorization;
};

/// Calls try_finish with increasingly narrow enclosures of a V, until it returns true. Returns
/// whether it did.
bool run_preconditioned(Call& call, linalg::Block a, approx::CandidateRightPreconditioner candidate,
                        FunctionRef<bool(const PreconditionedMatrix&)> try_finish);

}  // namespace verikern::fast::decision
