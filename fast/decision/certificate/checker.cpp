// A strictly diagonally dominant symmetric matrix with a positive diagonal is positive definite:
// R. A. Horn and C. R. Johnson, "Matrix Analysis", 2nd edition, Cambridge University Press, 2013,
// section 6.1.
#include "decision/certificate/checker.hpp"

#include <algorithm>
#include <vector>

#include "decision/certificate/conditions.hpp"

namespace verikern::fast::decision::certificate {
namespace {

/// Whether sign * basis * form * basis' is strictly diagonally dominant with a positive diagonal.
bool is_dominant(Call& call, const IntegerMatrix& form, const IntegerMatrix& basis, int sign) {
  if (basis.rows() == 0) return true;
  const IntegerMatrix restricted = restrict_form(call, form, basis);
  for (std::size_t i = 0; i < restricted.rows(); ++i) {
    Integer sum;
    for (std::size_t j = 0; j < restricted.cols(); ++j) sum += abs(restricted(i, j));
    if (sum >= restricted(i, i) * (2 * sign)) return false;
  }
  return true;
}

/// Whether each vector is nonzero at an index at which all later ones are zero.
bool is_echelon(const IntegerMatrix& basis) {
  std::vector<bool> is_used(basis.cols());
  for (std::size_t i = basis.rows(); i-- > 0;) {
    bool has_pivot = false;
    for (std::size_t j = 0; j < basis.cols(); ++j) {
      if (basis(i, j).is_zero() || is_used[j]) continue;
      has_pivot = true;
      is_used[j] = true;
    }
    if (!has_pivot) return false;
  }
  return true;
}

bool is_in_kernel(Call& call, const IntegerMatrix& form, const IntegerMatrix& basis) {
  if (basis.rows() == 0) return true;
  const IntegerMatrix images = multiply_transposed(call, form, basis);
  return std::ranges::all_of(images.entries(), [](const Integer& x) { return x.is_zero(); });
}

const char* find_failed_test(Call& call, const Pencil& pencil, const Block& block) {
  constexpr const char* kNotInKernel = "a vector of 'equal' is not in the kernel";
  if (!is_echelon(block.equal)) return "the basis 'equal' is not in echelon form";
  IntegerMatrix form = pencil.make_shifted_form(call, block.shift, Side::lower);
  if (!is_dominant(call, form, block.above, 1)) return "the basis 'above' is not dominant";
  if (!is_in_kernel(call, form, block.equal)) return kNotInKernel;
  if (!pencil.is_exact()) {
    form = pencil.make_shifted_form(call, block.shift, Side::upper);
    if (!is_in_kernel(call, form, block.equal)) return kNotInKernel;
  }
  if (!is_dominant(call, form, block.below, -1)) return "the basis 'below' is not dominant";
  return nullptr;
}

}  // namespace

std::optional<std::string> find_violation(Call& call, const Certificate& certificate,
                                          const Input& input) {
  const Statement& statement = certificate.statement;
  if (const char* violation = find_inconsistent_field(statement)) return violation;
  if (const char* violation = find_unproved_field(certificate)) return violation;
  if (!is_dominant(call, make_definite_form(call, statement, input), certificate.definite, 1)) {
    return statement.kind == Kind::decrement
               ? "the matrix is not proved positive definite"
               : "the columns that are not droppable are not proved independent";
  }
  const Pencil pencil(call, statement, input, certificate.weight_denominator);
  for (std::size_t k = 0; k < certificate.blocks.size(); ++k) {
    if (const char* violation = find_failed_test(call, pencil, certificate.blocks[k])) {
      return "in block " + std::to_string(k) + ", " + violation;
    }
  }
  return std::nullopt;
}

}  // namespace verikern::fast::decision::certificate
