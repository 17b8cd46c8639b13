// The specification of the matrix decisions, in rational arithmetic. Every input is finite.
#pragma once

#include <optional>
#include <vector>

#include "reference/core/matrix.hpp"
#include "reference/core/rational.hpp"

namespace verikern::reference {

struct Inertia {
  std::size_t positive = 0, zero = 0, negative = 0;
  bool operator==(const Inertia&) const = default;
};

/// Returns the symmetric matrix whose lower triangle is that of `a`.
Matrix<Rational> mirror_lower_triangle(MatrixView<double> a);

Inertia inertia(Matrix<Rational> a);

/// The eigenvalues from -tol to tol count as zero.
Inertia inertia(const Matrix<Rational>& a, double tol);

std::size_t exact_rank(Matrix<Rational> x);

/// `floor` singular values are kept, and `ceil` are not dropped.
struct RankRange {
  std::size_t floor = 0, ceil = 0;
  bool operator==(const RankRange&) const = default;
};

RankRange certified_rank(VectorView<double> singular_values, double tol, double gap);
RankRange matrix_rank(MatrixView<double> x, double tol, double gap);
RankRange gram_rank(MatrixView<double> g, double tol, double gap);

/// The default `tol` of matrix_rank and of gram_rank. These are defined by floating-point formulas.
double compute_default_matrix_tolerance(double row_count, double col_count, double input_epsilon);
double compute_default_gram_tolerance(double row_count, double col_count, double input_epsilon);

struct Interval {
  Rational lower, upper;
};

/// Each singular value rounded down and rounded up, in descending order.
struct SingularValueBounds {
  std::vector<double> lower, upper;
};
SingularValueBounds singular_value_bounds(MatrixView<double> x);

/// Each entry is the exact one, rounded to nearest.
struct Equilibrated {
  Matrix<double> c;
  std::vector<double> s;
};
/// Returns nullopt if `exact` is set and an entry would round.
std::optional<Equilibrated> equilibrate_gram(MatrixView<double> g, bool exact);

/// Returns nullopt if lambda_min_lower <= 0.
std::optional<Interval> newton_decrement_enclosure(double g_dot_z, double r_dot_z, double r_norm_sq,
                                                   double lambda_min_lower);

/// Returns g' h^-1 g, or nullopt if h is not positive definite.
std::optional<Rational> newton_decrement(MatrixView<double> h, VectorView<double> g);

/// Returns h^-1 g, for a positive definite h.
std::vector<Rational> newton_step(MatrixView<double> h, VectorView<double> g);

}  // namespace verikern::reference
