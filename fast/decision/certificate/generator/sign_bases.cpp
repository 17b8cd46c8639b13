// Repeats a congruence until the form is diagonally dominant: evaluate the form on the basis
// exactly, equilibrate it, and rotate the basis by its eigenvectors in doubles. Each round resolves
// some 80 more bits of the smallest eigenvalues, so no condition number is too large. T. Ogita and
// S. Oishi iterate a Cholesky factor in this way: "Accurate and robust inverse Cholesky
// factorization", Nonlinear Theory and Its Applications, IEICE 3(1), 2012.
#include "decision/certificate/generator/sign_bases.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/buffer.hpp"
#include "decision/certificate/generator/equilibration.hpp"
#include "decision/certificate/generator/kernel.hpp"
#include "linalg/reproducible/symmetric_eigen.hpp"

namespace verikern::fast::decision::certificate::generator {
namespace {

/// The basis starts as 2^kBasisBits times the identity, and is only rotated and scaled up. Rounding
/// it to integers is therefore a relative change of about 2^-kBasisBits in every direction.
constexpr int kBasisBits = 44, kRotationBits = 52;

/// Equilibrates the form, removes the power of two that divides all of it, and returns the
/// exponents.
std::vector<std::int64_t> equilibrate_form(Call& call, IntegerMatrix& form) {
  const auto [exponents, bit_length] = find_equilibration(call, form);
  check_integer_budget(call, static_cast<double>(form.entries().size()),
                       static_cast<double>(bit_length));
  std::int64_t zero_count = bit_length;
  for (std::size_t i = 0; i < form.rows(); ++i) {
    for (std::size_t j = 0; j < form.cols(); ++j) {
      if (form(i, j).is_zero()) continue;
      form(i, j) <<= exponents[i] + exponents[j];
      zero_count = std::min(zero_count, static_cast<std::int64_t>(lsb(abs(form(i, j)))));
    }
  }
  for (Integer& entry : form.entries()) entry >>= zero_count;
  return exponents;
}

/// Returns x * 2^exponent, which is at most 1 in magnitude, with an error of 2^-60 and one
/// rounding.
double round_to_double(const Integer& x, std::int64_t exponent) {
  constexpr int kFractionBits = 60;
  const std::int64_t shift = exponent + kFractionBits;
  const Integer magnitude = shift >= 0 ? abs(x) << shift : abs(x) >> -shift;
  return std::ldexp(static_cast<double>(x.sign() * magnitude.convert_to<std::int64_t>()),
                    -kFractionBits);
}

/// Whether the rows of each diagonal sign are dominant among themselves, by a margin far above the
/// errors of round_to_double.
bool are_signs_separated(const Buffer<double>& form, std::size_t order) {
  for (std::size_t i = 0; i < order; ++i) {
    const double diagonal = form[i * order + i];
    double sum = 0x1p-20;
    for (std::size_t j = 0; j < order; ++j) {
      if (diagonal * form[j * order + j] > 0) sum += std::fabs(form[i * order + j]);
    }
    if (sum >= 2 * std::fabs(diagonal)) return false;
  }
  return true;
}

/// `columns` is the transpose of a basis, and so is the result.
IntegerMatrix rotate_basis(Call& call, const IntegerMatrix& columns, Buffer<double> form) {
  const std::size_t order = columns.rows();
  call.consume_work(10 * std::pow(static_cast<double>(order), 3), kJob);
  const auto eigensystem = linalg::reproducible::compute_eigensystem(call, std::move(form), order);
  IntegerMatrix rotation(call, order, order);
  for (std::size_t k = 0; k < order * order; ++k) {
    rotation.entries()[k] = std::llround(std::ldexp(eigensystem.vectors[k], kRotationBits));
  }
  IntegerMatrix rotated =
      DigitMatrix(call, columns).multiply_transposed(call, DigitMatrix(call, rotation));
  for (Integer& entry : rotated.entries()) entry >>= kRotationBits;
  return rotated;
}

/// The columns of a matrix, and the sign of the form on each.
struct SignedColumns {
  IntegerMatrix columns;
  std::vector<std::size_t> positive_indices = {}, negative_indices = {};
};

/// Requires a nonsingular form.
SignedColumns separate_signs(Call& call, const IntegerMatrix& form) {
  const std::size_t order = form.rows();
  SignedColumns result{IntegerMatrix(call, order, order)};
  IntegerMatrix& columns = result.columns;
  for (std::size_t i = 0; i < order; ++i) columns(i, i) = 1;
  IntegerMatrix restricted = form;
  for (bool is_first_round = true;; is_first_round = false) {
    const auto [exponents, bit_length] = find_equilibration(call, restricted);
    Buffer<double> rounded(order * order);
    for (std::size_t i = 0; i < order; ++i) {
      for (std::size_t j = 0; j < order; ++j) {
        rounded[i * order + j] =
            round_to_double(restricted(i, j), exponents[i] + exponents[j] - bit_length);
        columns(i, j) <<= exponents[j];
      }
    }
    if (are_signs_separated(rounded, order)) break;
    if (is_first_round) {
      for (Integer& entry : columns.entries()) entry <<= kBasisBits;
    }
    columns = rotate_basis(call, columns, std::move(rounded));
    restricted = restrict_form(call, form, transpose(call, columns));
  }
  for (std::size_t i = 0; i < order; ++i) {
    (restricted(i, i).sign() > 0 ? result.positive_indices : result.negative_indices).push_back(i);
  }
  return result;
}

/// Returns the columns at `indices` as vectors of `length` entries, which are zero off the pivots.
IntegerMatrix embed_columns(Call& call, const IntegerMatrix& columns,
                            std::span<const std::size_t> indices,
                            std::span<const std::size_t> pivots, std::size_t length) {
  IntegerMatrix basis(call, indices.size(), length);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    for (std::size_t k = 0; k < pivots.size(); ++k) basis(i, pivots[k]) = columns(k, indices[i]);
  }
  return basis;
}

}  // namespace

CandidateBases find_sign_bases(Call& call, IntegerMatrix form, Scope scope) {
  const std::size_t order = form.rows();
  const std::vector<std::int64_t> exponents = equilibrate_form(call, form);
  auto [pivots, kernel] = find_kernel(call, form);
  CandidateBases bases{{}, std::move(kernel), {}};
  if (scope == Scope::all) {
    if (pivots.size() < order) form = copy_submatrix(call, form, pivots, pivots);
    const auto [columns, positive_indices, negative_indices] = separate_signs(call, form);
    bases.positive = embed_columns(call, columns, positive_indices, pivots, order);
    bases.negative = embed_columns(call, columns, negative_indices, pivots, order);
  }
  for (IntegerMatrix* basis : {&bases.positive, &bases.kernel, &bases.negative}) {
    for (std::size_t i = 0; i < basis->rows(); ++i) {
      for (std::size_t j = 0; j < order; ++j) (*basis)(i, j) <<= exponents[j];
    }
  }
  return bases;
}

}  // namespace verikern::fast::decision::certificate::generator
