// Formulas that the proofs trace. They are templates so that the tracing scalar runs the same code.
#pragma once

namespace verikern::fast::assignment {

/// For ordinary costs below 2^cost_exponent in magnitude and fewer than 2^row_count_bits rows,
/// returns e such that 2^e > 32 * rows * max|cost|. Lemma (big-m).
template <class Integer>
constexpr Integer compute_big_m_exponent(Integer cost_exponent, Integer row_count_bits) {
  return cost_exponent + 5 + row_count_bits;
}

/// Rounds once. Lemma (tight-graph).
template <class T>
T compute_reduced_cost(T cost, T price) {
  return cost - price;
}

}  // namespace verikern::fast::assignment
