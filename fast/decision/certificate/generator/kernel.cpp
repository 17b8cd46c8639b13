// J. D. Dixon, "Exact solution of linear equations using p-adic expansions", Numerische Mathematik
// 40, 1982, with the rational reconstruction of J. von zur Gathen and J. Gerhard, "Modern Computer
// Algebra", third edition, Cambridge University Press, 2013, section 5.10.
#include "decision/certificate/generator/kernel.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "core/complement.hpp"
#include "core/polling.hpp"

namespace verikern::fast::decision::certificate::generator {
namespace {

using Residue = std::uint64_t;
using ResidueRows = std::vector<std::vector<Residue>>;

/// The largest prime that is one digit of a DigitMatrix.
constexpr Residue kFirstPrime = (Residue{1} << 56) - 5;

Residue multiply_residues(Residue x, Residue y, Residue prime) {
  return static_cast<Residue>(__uint128_t{x} * y % prime);
}

Residue raise_residue(Residue base, Residue exponent, Residue prime) {
  Residue power = 1;
  for (; exponent != 0; exponent >>= 1, base = multiply_residues(base, base, prime)) {
    if ((exponent & 1) != 0) power = multiply_residues(power, base, prime);
  }
  return power;
}

/// Fermat's test suffices, since the search stays near kFirstPrime and its result is verified.
Residue find_previous_prime(Residue prime) {
  do {
    prime -= 2;
  } while (raise_residue(2, prime - 1, prime) != 1);
  return prime;
}

ResidueRows compute_residues(Call& call, const IntegerMatrix& matrix, Residue prime) {
  ResidueRows rows(matrix.rows(), std::vector<Residue>(matrix.cols()));
  const Integer modulus = prime;
  for_each_polled_index(call, matrix.rows(), 64 * matrix.cols(), [&](std::size_t i) {
    for (std::size_t j = 0; j < matrix.cols(); ++j) {
      const auto remainder = (matrix(i, j) % modulus).convert_to<std::int64_t>();
      rows[i][j] = static_cast<Residue>(remainder) + (remainder < 0 ? prime : 0);
    }
  });
  return rows;
}

/// y += factor * x, with Shoup's precomputed quotient in place of a division for each entry.
void add_residue_multiple(Residue factor, std::span<const Residue> x, std::span<Residue> y,
                          Residue prime) {
  const auto scaled_factor = static_cast<Residue>((__uint128_t{factor} << 64) / prime);
  for (std::size_t j = 0; j < x.size(); ++j) {
    const auto quotient = static_cast<Residue>(__uint128_t{scaled_factor} * x[j] >> 64);
    Residue sum = y[j] + factor * x[j] - quotient * prime;  // below 3 * prime
    sum = std::min(sum, sum - prime);
    y[j] = std::min(sum, sum - prime);
  }
}

enum class EchelonForm { plain, reduced };

/// Gaussian elimination in place. Returns the pivot columns.
std::vector<std::size_t> reduce_rows(Call& call, ResidueRows& rows, Residue prime,
                                     EchelonForm form) {
  std::vector<std::size_t> pivots;
  for (std::size_t j = 0; pivots.size() < rows.size() && j < rows[0].size(); ++j) {
    const std::size_t rank = pivots.size();
    std::size_t index = rank;
    while (index < rows.size() && rows[index][j] == 0) ++index;
    if (index == rows.size()) continue;
    std::swap(rows[rank], rows[index]);
    const std::span<Residue> pivot_row = std::span(rows[rank]).subspan(j);
    call.consume_work(static_cast<double>(rows.size() * pivot_row.size()), kJob);
    const Residue inverse = raise_residue(pivot_row[0], prime - 2, prime);
    for (Residue& entry : pivot_row) entry = multiply_residues(entry, inverse, prime);
    for (std::size_t i = form == EchelonForm::reduced ? 0 : rank; i < rows.size(); ++i) {
      if (i == rank || rows[i][j] == 0) continue;
      add_residue_multiple(prime - rows[i][j], pivot_row, std::span(rows[i]).subspan(j), prime);
    }
    pivots.push_back(j);
  }
  return pivots;
}

ResidueRows invert_modulo_prime(Call& call, const IntegerMatrix& matrix, Residue prime) {
  const std::size_t order = matrix.rows();
  ResidueRows rows = compute_residues(call, matrix, prime);
  for (std::size_t i = 0; i < order; ++i) {
    rows[i].resize(2 * order);
    rows[i][order + i] = 1;
  }
  reduce_rows(call, rows, prime, EchelonForm::reduced);
  for (std::vector<Residue>& row : rows) row.erase(row.begin(), row.begin() + order);
  return rows;
}

Residue compute_residue_dot(std::span<const Residue> x, std::span<const Residue> y, Residue prime) {
  constexpr std::size_t kMaxTerms = 1 << 15;  // each is below 2^112
  __uint128_t sum = 0;
  for (std::size_t begin = 0; begin < x.size(); begin += kMaxTerms) {
    const std::size_t end = std::min(x.size(), begin + kMaxTerms);
    for (std::size_t j = begin; j < end; ++j) sum += __uint128_t{x[j]} * y[j];
    sum %= prime;
  }
  return static_cast<Residue>(sum);
}

/// Solves y * system = right_sides modulo growing powers of a prime. `system` is symmetric, and
/// nonsingular modulo the prime.
class Lifting {
 public:
  Lifting(Call& call, const IntegerMatrix& system, IntegerMatrix right_sides, Residue prime)
      : call_(call),
        prime_(prime),
        system_(call, system),
        inverse_(invert_modulo_prime(call, system, prime)),
        residual_(std::move(right_sides)) {}

  void add_digit() {
    const std::size_t rows = residual_.rows(), cols = residual_.cols();
    const ResidueRows residues = compute_residues(call_, residual_, prime_);
    IntegerMatrix digits(call_, rows, cols, get_bit_length(modulus_));
    std::vector<Residue>& words = digits_.emplace_back(rows * cols);
    for_each_polled_index(call_, rows * cols, cols, [&](std::size_t k) {
      words[k] = compute_residue_dot(residues[k / cols], inverse_[k % cols], prime_);
      digits.entries()[k] = words[k];
    });
    const IntegerMatrix image = DigitMatrix(call_, digits).multiply_transposed(call_, system_);
    const Integer prime = prime_;
    for (std::size_t k = 0; k < rows * cols; ++k) {
      (residual_.entries()[k] -= image.entries()[k]) /= prime;
    }
    modulus_ *= prime;
  }

  /// Returns entry (i, j) of y, modulo modulus().
  Integer assemble_entry(std::size_t i, std::size_t j) const {
    Integer entry;
    for (const std::vector<Residue>& words : std::views::reverse(digits_)) {
      (entry *= prime_) += words[i * residual_.cols() + j];
    }
    return entry;
  }
  const Integer& modulus() const { return modulus_; }

 private:
  Call& call_;
  Residue prime_;
  DigitMatrix system_;
  ResidueRows inverse_;
  IntegerMatrix residual_;
  /// Row k holds digit k of every entry of y.
  ResidueRows digits_;
  Integer modulus_ = 1;
};

/// Returns a fraction that is congruent to `residue`, with a numerator of at most `limit` in
/// magnitude. Requires 0 <= residue < modulus.
Fraction reconstruct_fraction(Call& call, Integer residue, Integer modulus, const Integer& limit) {
  Integer cofactor = 1, previous_cofactor = 0, quotient, remainder;
  PollCounter counter(call);
  while (residue > limit) {
    divide_qr(modulus, residue, quotient, remainder);
    modulus.swap(residue);
    residue.swap(remainder);
    previous_cofactor -= quotient * cofactor;
    previous_cofactor.swap(cofactor);
    counter.add_work(256);
  }
  return {cofactor.sign() < 0 ? -residue : residue, abs(cofactor)};
}

/// Returns the vectors with -1 at a free index and the solution at the pivots, each times its
/// common denominator. Returns nothing if the modulus is evidently too small.
std::optional<IntegerMatrix> reconstruct_basis(Call& call, const Lifting& lifting,
                                               std::span<const std::size_t> pivots,
                                               std::span<const std::size_t> free_indices) {
  const Integer& modulus = lifting.modulus();
  const std::size_t bit_length = get_bit_length(modulus);
  Integer limit;
  bit_set(limit, bit_length / 2 - 2);
  IntegerMatrix basis(call, free_indices.size(), pivots.size() + free_indices.size(), bit_length);
  for (std::size_t i = 0; i < free_indices.size(); ++i) {
    Integer denominator = 1;
    for (std::size_t k = 0; k < pivots.size(); ++k) {
      const Integer residue = lifting.assemble_entry(i, k) * denominator % modulus;
      call.poll();
      Fraction entry = reconstruct_fraction(call, residue, modulus, limit);
      if (entry.denominator != 1) {
        denominator *= entry.denominator;
        if (denominator > limit) return std::nullopt;
        for (const std::size_t j : pivots.first(k)) basis(i, j) *= entry.denominator;
      }
      basis(i, pivots[k]) = std::move(entry.numerator);
    }
    basis(i, free_indices[i]) = -denominator;
  }
  return basis;
}

/// Returns nothing if the prime is unlucky: if the pivot rows do not span the others.
std::optional<IntegerMatrix> lift_kernel(Call& call, const IntegerMatrix& form,
                                         const std::vector<std::size_t>& pivots, Residue prime) {
  const std::vector<std::size_t> free_indices = complement(pivots, form.rows());
  Lifting lifting(call, copy_submatrix(call, form, pivots, pivots),
                  copy_submatrix(call, form, free_indices, pivots), prime);
  // Reconstruction succeeds once the modulus is about the square of Hadamard's bound.
  for (std::size_t step = 1, next_attempt = 1;; ++step) {
    lifting.add_digit();
    if (step < next_attempt) continue;
    next_attempt = step + step / 4 + 1;
    std::optional<IntegerMatrix> basis = reconstruct_basis(call, lifting, pivots, free_indices);
    if (!basis) continue;
    const IntegerMatrix images = multiply_transposed(call, form, *basis);
    const auto is_zero_row = [&](std::size_t i) {
      return std::ranges::all_of(images.entries().subspan(i * images.cols(), images.cols()),
                                 [](const Integer& x) { return x.is_zero(); });
    };
    if (!std::ranges::all_of(pivots, is_zero_row)) continue;
    return std::ranges::all_of(free_indices, is_zero_row) ? std::move(basis) : std::nullopt;
  }
}

}  // namespace

IntegerMatrix copy_submatrix(Call& call, const IntegerMatrix& matrix,
                             std::span<const std::size_t> rows, std::span<const std::size_t> cols) {
  IntegerMatrix submatrix(call, rows.size(), cols.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < cols.size(); ++j) submatrix(i, j) = matrix(rows[i], cols[j]);
  }
  return submatrix;
}

CandidateKernel find_kernel(Call& call, const IntegerMatrix& form) {
  for (Residue prime = kFirstPrime;; prime = find_previous_prime(prime)) {
    // In a symmetric matrix, a maximal set of independent columns indexes a nonsingular submatrix.
    ResidueRows rows = compute_residues(call, form, prime);
    std::vector<std::size_t> pivots = reduce_rows(call, rows, prime, EchelonForm::plain);
    if (pivots.size() == form.rows()) return {std::move(pivots)};
    if (std::optional<IntegerMatrix> basis = lift_kernel(call, form, pivots, prime)) {
      return {std::move(pivots), std::move(*basis)};
    }
  }
}

}  // namespace verikern::fast::decision::certificate::generator
