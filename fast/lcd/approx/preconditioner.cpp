#include "lcd/approx/preconditioner.hpp"

#include <algorithm>

#include "core/polling.hpp"
#include "lcd/approx/multivector.hpp"
#include "lcd/vector_kernels.hpp"
#include "lcd/whitening.hpp"
#include "linalg/blas1.hpp"

namespace verikern::fast::lcd::approx {

bool Preconditioner::is_applicable(PointSetShape shape, double b_max) {
  return shape.dim >= 2 && shape.free_count > shape.dim &&
         b_max * b_max >= static_cast<double>(shape.dim);
}

bool Preconditioner::is_beneficial(PointSetShape shape, double b_max) {
  return shape.free_count > 32 && is_applicable(shape, b_max);
}

// With few points for the dimension, the norms are nearly equal and |x|^2 x is nearly parallel to
// x.
Preconditioner::Preconditioner(Call& call, PointSetShape shape)
    : call_(call),
      dim_(shape.dim),
      block_count_(shape.free_count >= 8 * dim_ ? 2 : 1),
      basis_(call, {block_count_ * dim_, shape.free_count, shape.symmetry}),
      coefficients_(block_count_ * dim_ * dim_),
      translations_(shape.is_mirrored() ? 0 : dim_) {}

void Preconditioner::update_basis(const PointSet& set) {
  std::ranges::copy(set.coordinates, basis_.column((block_count_ - 1) * dim_));
  if (block_count_ == 2)
    add_scaled_points(call_, set, set.squared_norms.data(), 0, basis_.column(0));
  has_basis_ = whiten_points(call_, basis_);
}

double Preconditioner::compute_damping(const double* v) {
  if (!has_basis_) return 0;
  const auto n = static_cast<double>(dim_);
  // The curvatures are eigenvalues of M times the Hessian, fitted in 4 to 30 dimensions. Q reduces
  // the large ones to base_curvature, which third moments increase if the set is not mirrored.
  constexpr double kTranslationCurvature = 8;
  const double base_curvature =
      (0.2 / ((n + 2) * (n + 2)) + 0.35 / basis_.total_weight) * (basis_.is_mirrored() ? 1 : 4);
  const double column_squared_norm =
      basis_.total_weight / static_cast<double>(basis_.get_multiplicity());
  const Multivector<double> v_columns{v, dim_, basis_.stride, basis_.stride};
  double total_damping = 0;
  for (std::size_t block = 0; block < block_count_; ++block) {
    const double isotropic_curvature = block + 1 == block_count_ ? 1 : 1 / (n + 2);
    const double isotropic_damping = 1 - std::min(1.0, base_curvature / isotropic_curvature);
    const double deviatoric_damping =
        1 - std::min(1.0, base_curvature * (n + 2) / (2 * isotropic_curvature));
    const auto coefficient = [&](std::size_t k, std::size_t l) -> double& {
      return coefficients_[k * basis_.dim + block * dim_ + l];
    };
    for (std::size_t l = 0; l < dim_; ++l) {
      compute_dot_products(call_, v_columns, basis_.column(block * dim_ + l), &coefficient(l, 0));
    }
    double isotropic_component = 0;
    for (std::size_t k = 0; k < dim_; ++k) isotropic_component += coefficient(k, k) / n;
    const double diagonal_shift = (isotropic_damping - deviatoric_damping) * isotropic_component;
    for_each_polled_index(call_, dim_, dim_, [&](std::size_t k) {
      for (std::size_t l = 0; l <= k; ++l) {
        const double symmetric_part = (coefficient(k, l) + coefficient(l, k)) / 2;
        const double damped_part =
            deviatoric_damping * symmetric_part + (l == k ? diagonal_shift : 0);
        coefficient(k, l) = coefficient(l, k) = -damped_part / column_squared_norm;
        total_damping += (l == k ? 1 : 2) * symmetric_part * damped_part / column_squared_norm;
      }
    });
  }
  for (std::size_t k = 0; k < translations_.size(); ++k) {
    const double sum =
        linalg::dot(call_, basis_.weights.data(), v + k * basis_.stride, basis_.stride);
    translations_[k] = (1 - base_curvature / kTranslationCurvature) * sum / column_squared_norm;
    total_damping += sum * translations_[k];
  }
  return total_damping;
}

void Preconditioner::apply_in_place(double* v) {
  if (!has_basis_) return;
  compute_damping(v);
  const std::size_t stride = basis_.stride;
  for (std::size_t k = 0; k < translations_.size(); ++k) {
    linalg::axpy(call_, -translations_[k], basis_.weights.data(), v + k * stride, stride);
  }
  const Multivector<double> basis_columns{basis_.column(0), basis_.dim, stride, stride};
  for (std::size_t k = 0; k < dim_; ++k) {
    add_linear_combination(call_, basis_columns, &coefficients_[k * basis_.dim], v + k * stride);
  }
}

}  // namespace verikern::fast::lcd::approx
