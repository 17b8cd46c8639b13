// The last tier of every decision: elimination in integers of arbitrary length, which always
// decides unless the budget runs out. See Lemma (exact-counts) in docs/theory/decision.md.
#pragma once

#include <span>

#include "decision/inertia.hpp"
#include "decision/rank/band.hpp"
#include "decision/snapshot.hpp"
#include "decision/symmetric/schur_reduction.hpp"

namespace verikern::fast::decision {

/// For a + shift I.
Inertia compute_inertia_exactly(Call& call, const Snapshot& a, double shift);

enum class BandEdge { low, high };

/// The numbers of singular values that exceed an edge, and that equal it.
struct EdgeCounts {
  std::size_t above = 0, equal = 0;
};

/// For x with its nonzero columns scaled to unit length, or divided by the positive `scales`
/// if there are any. Requires band.tol > 0.
EdgeCounts count_design_values_exactly(Call& call, const Snapshot& x,
                                       std::span<const double> scales, const Band& band,
                                       BandEdge edge);

/// For the equilibrated g, or for g_ij / (scales[i] scales[j]). Requires band.tol > 0.
EdgeCounts count_gram_values_exactly(Call& call, const Snapshot& g, std::span<const double> scales,
                                     const Band& band, BandEdge edge);

/// Encloses g' h^-1 g to a relative width of 2^-51. g must be finite and nonzero, and not be an
/// array of the caller's.
ScaledEnclosure enclose_decrement_exactly(Call& call, const PositiveDefiniteMatrix& h,
                                          VectorView<double> g);

}  // namespace verikern::fast::decision
