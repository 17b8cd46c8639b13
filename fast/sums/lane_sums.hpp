// The first tier of the row sums: two numbers in each SIMD lane, which decide nearly every row.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/call.hpp"

namespace verikern::fast::sums {

/// The type in which entries of type T are added.
template <class T>
using Term = std::conditional_t<std::is_integral_v<T>, T, double>;

/// The one double that is never a result of this tier.
constexpr double kUndecidedSum = -0.0;
inline bool is_undecided(double sum) { return sum == 0 && std::signbit(sum); }

/// Writes each row's correctly rounded sum, or kUndecidedSum. A sum of zero is +0.
/// Requires x.cols > 0.
void sum_rows_in_lanes(Call& call, MatrixView<double> x, double* row_sums);
void sum_rows_in_lanes(Call& call, MatrixView<float> x, double* row_sums);
void sum_rows_in_lanes(Call& call, MatrixView<std::int64_t> x, double* row_sums);

}  // namespace verikern::fast::sums
