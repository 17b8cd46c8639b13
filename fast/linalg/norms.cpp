#include "linalg/norms.hpp"

#include <algorithm>

#include "arith/error_bounds.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/norms.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

void add_column_squares(Block a, double* sums) {
  constexpr std::size_t kBlockRows = 16;
  for (std::size_t first_row = 0; first_row < a.rows; first_row += kBlockRows) {
    const std::size_t end_row = std::min(a.rows, first_row + kBlockRows);
    for (std::size_t j = 0; j < a.cols; j += kLanes) {
      Vector sum = hn::Zero(kTag);
      for (std::size_t i = first_row; i < end_row; ++i) {
        const Vector values = hn::LoadU(kTag, a.row(i) + j);
        sum = hn::MulAdd(values, values, sum);
      }
      hn::StoreU(sum + hn::LoadU(kTag, sums + j), kTag, sums + j);
    }
  }
}

/// Each square passes through at most 2 (a.rows + kMaxLanes) roundings.
double sum_upper_squares(Block a) {
  Vector total = hn::Zero(kTag);
  for (std::size_t first_row = 0; first_row < a.rows; first_row += simd::kMaxLanes) {
    const std::size_t end_row = std::min(a.rows, first_row + simd::kMaxLanes);
    Vector strip_sum = hn::Zero(kTag);
    for (std::size_t j = first_row; j < a.cols; j += kLanes) {
      Vector sum = hn::Zero(kTag);
      for (std::size_t i = first_row; i < end_row; ++i) {
        const Vector values = hn::LoadU(kTag, a.row(i) + j);
        sum = hn::MulAdd(values, values, sum);
      }
      strip_sum = strip_sum + sum;
    }
    total = total + strip_sum;
  }
  return reduce_sum(total);
}

double find_max_magnitude(Block a) {
  // Two chains hide part of the latency.
  Vector even = hn::Zero(kTag), odd = even;
  for (std::size_t i = 0; i < a.rows; ++i) {
    const double* const row = a.row(i);
    std::size_t j = 0;
    for (; j + kLanes < a.cols; j += 2 * kLanes) {
      even = hn::Max(even, hn::Abs(hn::LoadU(kTag, row + j)));
      odd = hn::Max(odd, hn::Abs(hn::LoadU(kTag, row + j + kLanes)));
    }
    if (j < a.cols) even = hn::Max(even, hn::Abs(hn::LoadU(kTag, row + j)));
  }
  return reduce_max(hn::Max(even, odd));
}

}  // namespace
}  // namespace verikern::fast::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::linalg {

HWY_EXPORT(add_column_squares);
HWY_EXPORT(find_max_magnitude);
HWY_EXPORT(sum_upper_squares);

double find_max_magnitude(Call& call, Block a) {
  if (a.rows * a.cols > kEntriesPerPoll) call.poll();
  return VERIKERN_DISPATCH(call, find_max_magnitude)(a);
}

void add_column_squares(Call& call, Block a, double* sums) {
  VERIKERN_DISPATCH(call, add_column_squares)(a, sums);
  if (a.rows * a.cols > kEntriesPerPoll) call.poll();
}

arith::UpperBound bound_frobenius_norm(Call& call, Block a) {
  const Matrix column_sums(1, a.cols);
  add_column_squares(call, a, column_sums.data);
  double sum_of_squares = 0;
  for (std::size_t j = 0; j < a.cols; ++j) sum_of_squares += column_sums(0, j);
  // Each square passes through at most a.rows roundings in its column, and a.cols across columns.
  return arith::UpperBound(arith::bound_norm(sum_of_squares, a.rows + a.cols));
}

arith::UpperBound bound_upper_frobenius_norm(Call& call, Block a) {
  if (a.rows * a.cols > kEntriesPerPoll) call.poll();
  return arith::UpperBound(arith::bound_norm(VERIKERN_DISPATCH(call, sum_upper_squares)(a),
                                             2 * (a.rows + simd::kMaxLanes)));
}

}  // namespace verikern::fast::linalg
#endif
