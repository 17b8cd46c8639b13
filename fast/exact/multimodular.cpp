// Symmetric elimination modulo each prime, and Chinese remaindering in mixed radix: H. L. Garner,
// "The residue number system", IRE Transactions on Electronic Computers EC-8(2), 1959.
#include "exact/multimodular.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "exact/integer.hpp"
#include "exact/modular.hpp"
#include "exact/primes.hpp"
#include "linalg/blas1.hpp"
#include "linalg/product.hpp"

namespace verikern::fast::exact {
namespace {

using linalg::Block;

/// Evaluates `length` mixed-radix numbers modulo a prime: sets `sums` to the residues of the sum
/// over k < digit_count of get_digits(k) * get_radix(0) * ... * get_radix(k - 1). Returns the
/// residue of the product of all radices. No digit may exceed a residue of the first prime in
/// magnitude.
template <class GetDigits, class GetRadix>
double evaluate_mixed_radix(Call& call, double* sums, std::size_t length, double prime,
                            std::size_t digit_count, const GetDigits& get_digits,
                            const GetRadix& get_radix) {
  std::fill_n(sums, length, 0.0);
  double weight = 1;
  for (std::size_t k = 0; k < digit_count; ++k) {
    if (k % (kExtraTerms / 2) == 0) reduce_entries(call, sums, length, prime);
    linalg::axpy(call, weight, get_digits(k), sums, length);
    weight = compute_residue(weight * get_radix(k), prime);
  }
  reduce_entries(call, sums, length, prime);
  return weight;
}

/// Eliminates work.matrix() without pivoting, up to its first zero pivot. Returns the number of
/// nonzero pivots, and writes that many leading minors. From that row on, the upper triangle is
/// then the Schur complement.
std::size_t eliminate_modulo_prime(Call& call, const linalg::FactorWorkspace& work,
                                   std::int64_t prime, double* minors) {
  const Block a = work.matrix(), multipliers = work.factor();
  const auto modulus = static_cast<double>(prime);
  std::size_t pivot_count = 0;
  for (std::size_t first = 0; first < a.rows; first += simd::kMaxLanes) {
    const std::size_t height = std::min(simd::kMaxLanes, a.rows - first), width = a.cols - first;
    linalg::add_product(call, a.submatrix(first, first, height, width),
                        multipliers.submatrix(0, first, pivot_count, height).view().transposed(),
                        a.submatrix(0, first, pivot_count, width), {.subtract = true});
    for (std::size_t i = first; i < first + height; ++i) {
      double *const row = &a(i, first), *const row_multipliers = &multipliers(i, first);
      reduce_entries(call, row, width, modulus);
      if (pivot_count < i || a(i, i) == 0) continue;
      minors[pivot_count++] = i == 0 ? a(i, i) : compute_residue(minors[i - 1] * a(i, i), modulus);
      std::fill_n(row_multipliers, width, 0.0);
      linalg::axpy(call, invert_residue(a(i, i), prime), row, row_multipliers, width);
      reduce_entries(call, row_multipliers, width, modulus);
      for (std::size_t k = i + 1; k < first + height; ++k) {
        linalg::axpy(call, -multipliers(i, k), row, &a(k, first), width);
      }
    }
  }
  return pivot_count;
}

/// A congruence: adds row and column j to row and column i, if they differ, and then swaps row and
/// column i with row and column k.
void move_pivot(Block plane, std::size_t i, std::size_t j, std::size_t k) {
  const std::size_t order = plane.rows;
  if (i != j) {
    for (std::size_t col = 0; col < order; ++col) plane(i, col) += plane(j, col);
    for (std::size_t row = 0; row < order; ++row) plane(row, i) += plane(row, j);
  }
  for (std::size_t col = 0; col < order; ++col) std::swap(plane(i, col), plane(k, col));
  for (std::size_t row = 0; row < order; ++row) std::swap(plane(row, i), plane(row, k));
}

/// Makes pivot k nonzero by a congruence of `matrix`. Returns false if the Schur complement, which
/// starts at row k of `eliminated`, is zero. The search starts on the diagonal, so an off-diagonal
/// entry is used only if both its diagonal entries are zero.
bool create_pivot(DigitPlanes& matrix, Block eliminated, std::size_t k) {
  for (std::size_t offset = 0; k + offset < eliminated.rows; ++offset) {
    for (std::size_t i = k; i + offset < eliminated.rows; ++i) {
      if (eliminated(i, i + offset) == 0) continue;
      for (const linalg::Matrix& plane : matrix.planes) move_pivot(plane, i, i + offset, k);
      return true;
    }
  }
  return false;
}

/// Garner's step: appends the digits that make the minors congruent to `residues` modulo `prime`.
/// Overwrites `residues` and `scratch`.
void append_digits(Call& call, MixedRadixMinors& minors, std::int64_t prime, double* residues,
                   double* scratch) {
  const std::size_t digit_count = minors.primes.size(), rank = minors.rank;
  VERIKERN_ASSERT(digit_count < minors.digits.rows);
  const auto modulus = static_cast<double>(prime);
  const double digit_weight = evaluate_mixed_radix(
      call, scratch, rank, modulus, digit_count,
      [&](std::size_t k) { return minors.digits.row(k); },
      [&](std::size_t k) { return static_cast<double>(minors.primes[k]); });
  linalg::axpy(call, -1, scratch, residues, rank);
  double* const digits = minors.digits.row(digit_count);
  std::fill_n(digits, simd::pad_count(rank), 0.0);
  linalg::axpy(call, invert_residue(digit_weight, prime), residues, digits, rank);
  reduce_entries(call, digits, rank, modulus);
  minors.primes.push_back(prime);
}

}  // namespace

MixedRadixMinors compute_minors_modulo_primes(Call& call, DigitPlanes matrix,
                                              std::size_t nonzero_minor_count) {
  call.record_tier("decision.multimodular");
  const std::size_t order = matrix.planes[0].rows;
  const auto size = static_cast<double>(order);
  const auto plane_count = static_cast<double>(matrix.planes.size());
  // Lemma (multimodular): Hadamard's bound, 2 bits in each row for create_pivot, and 3 for the
  // sign.
  const double required_bits = matrix.total_row_bits + size * (std::log2(size) / 2 + 2) + 3;
  const double max_prime_count = required_bits / kMinPrimeBits;
  call.check_budget(8 * (size + 2 * simd::kMaxLanes) * (size * (plane_count + 2) + max_prime_count),
                    0, kEliminationJob);
  const auto compute_work_per_prime = [&](double digit_count) {
    return size * (size * (size + plane_count) + digit_count);
  };
  // The work for the minimum number of primes is accounted first, so that a job which must exceed
  // the budget is rejected at once.
  double accounted_primes = std::floor(required_bits / kMaxPrimeBits);
  call.consume_work(accounted_primes * compute_work_per_prime(accounted_primes), kEliminationJob);

  MixedRadixMinors minors{
      nonzero_minor_count,
      {},
      linalg::Matrix(call, static_cast<std::size_t>(max_prime_count) + 1, order)};
  const linalg::FactorWorkspace work(call, order);
  const Block residues = work.matrix();
  const linalg::Matrix vectors(2, order);
  double *const minor_residues = vectors.row(0), *const scratch = vectors.row(1);
  double modulus_bits = 0;
  for (std::int64_t prime = choose_first_prime(order); modulus_bits < required_bits;
       prime = find_previous_prime(prime)) {
    const double prime_work = compute_work_per_prime(static_cast<double>(minors.primes.size()));
    call.consume_work(--accounted_primes < 0 ? prime_work : 0, kEliminationJob);
    evaluate_mixed_radix(
        call, residues.data, order * residues.stride, static_cast<double>(prime),
        matrix.planes.size(), [&](std::size_t k) { return matrix.planes[k].data; },
        [](std::size_t) { return double{1 << DigitPlanes::kDigitBits}; });
    vectors.clear();
    const std::size_t pivot_count = eliminate_modulo_prime(call, work, prime, minor_residues);
    // This prime divides a minor that is known to be nonzero.
    if (pivot_count < minors.rank) continue;
    const bool is_matrix_changed = create_pivot(matrix, residues, pivot_count);
    if (is_matrix_changed || pivot_count > minors.rank) {
      // The rank is higher than the earlier primes showed, so their digits are discarded.
      minors.rank = is_matrix_changed ? pivot_count + 1 : pivot_count;
      minors.primes.clear();
      modulus_bits = 0;
    }
    if (is_matrix_changed) continue;
    append_digits(call, minors, prime, minor_residues, scratch);
    modulus_bits += std::log2(static_cast<double>(prime));
  }
  return minors;
}

}  // namespace verikern::fast::exact
