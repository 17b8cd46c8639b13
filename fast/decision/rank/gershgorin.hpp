// Encloses every singular value of Z through Z V, where V holds approximate singular vectors. See
// Lemma (gershgorin) in docs/theory/decision.md.
#pragma once

#include <optional>

#include "decision/rank/gram.hpp"
#include "decision/rank/spectrum_bounds.hpp"

namespace verikern::fast::decision {

/// The Gram matrix of Z V, for a V that has been proved nearly orthonormal.
class OrthogonalImage {
 public:
  enum class Use {
    /// Only add_disc_bounds is called, and the large values may be a few times less tight.
    discs,
    edges,
  };

  /// `gram` approximates Z'Z. Requires z.is_in_safe_range().
  static std::optional<OrthogonalImage> create(Call& call, const ScaledMatrix& z,
                                               linalg::Matrix gram, Use use = Use::edges);

  /// The memory that `create` needs for a Z of this shape.
  static double compute_bytes(double rows, double cols) {
    return 8 * (cols + 16) * (1.5 * rows + 4 * cols + 128);
  }

  /// Adds bounds from Gershgorin's theorem, which are a few roundings of the largest value wide.
  void add_disc_bounds(SpectrumBounds& spectrum) const;
  /// Adds bounds from a pencil, which put each value on one side of `edge` unless it is relatively
  /// close to it.
  void add_edge_bounds(double edge, SpectrumBounds& spectrum) const;
  /// Returns a lower bound on the number of singular values of Z V above `threshold`.
  std::size_t count_above(double threshold) const;

 private:
  OrthogonalImage(Call& call, GramEnclosure gram, arith::UpperBound defect)
      : call_(call), gram_(std::move(gram)), defect_(defect) {}

  void add_leading_disc_bounds(std::span<const double> norms, SpectrumBounds& spectrum) const;
  void add_trailing_disc_bounds(std::span<const double> norms, SpectrumBounds& spectrum) const;

  /// Convert a bound on a singular value of the computed Z V to one on that of Z.
  arith::LowerBound convert_bound(arith::LowerBound image_bound) const;
  arith::UpperBound convert_bound(arith::UpperBound image_bound) const;

  Call& call_;
  GramEnclosure gram_;
  /// The 2-norm of V'V - I, which is below 1/2.
  arith::UpperBound defect_;
};

}  // namespace verikern::fast::decision
