// Near a minimum, the directions that change a set's covariance, x -> S x and x -> |x|^2 S x with S
// symmetric, have up to hundreds of times the curvature of the others, and there are more of them
// than L-BFGS has corrections. Damping them divides the iteration count by 2 to 5.
#pragma once

#include <cstddef>

#include "core/buffer.hpp"
#include "core/call.hpp"
#include "lcd/point_set.hpp"

namespace verikern::fast::lcd::approx {

/// A symmetric positive definite operator Q on arrays in the layout of a set's coordinates.
class Preconditioner {
 public:
  /// The curvature model is that of a Gaussian target, with b_max above the typical norm. The pair
  /// potential has no length scale there, so the model also serves a normalized mixture.
  static bool is_applicable(PointSetShape shape, double b_max);
  /// For the Gaussian objective, whose evaluation on few points costs less than the operator.
  static bool is_beneficial(PointSetShape shape, double b_max);

  Preconditioner(Call& call, PointSetShape shape);

  /// Rebuilds Q for `set`, whose squared norms must be current. Before the first call, and for a
  /// set of deficient rank, Q is the identity.
  void update_basis(const PointSet& set);
  /// Replaces v by Q v.
  void apply_in_place(double* v);
  /// Returns v . v - v . Q v, and stores the coefficients of Q v - v.
  double compute_damping(const double* v);

 private:
  Call& call_;
  /// `block_count_` is 2 if the basis includes |x|^2 x, and otherwise 1.
  std::size_t dim_, block_count_;
  bool has_basis_ = false;
  /// Orthogonal columns. The last `dim_` span x, and those before them span |x|^2 x.
  PointSet basis_;
  /// Row k holds the multiples of the basis columns that Q adds to coordinate k.
  Buffer<double> coefficients_;
  /// The constant that Q subtracts from each coordinate. Empty for a mirrored set.
  Buffer<double> translations_;
};

}  // namespace verikern::fast::lcd::approx
