#include "linalg/magnitudes.hpp"

#include <algorithm>
#include <cmath>

#include "arith/error_bounds.hpp"
#include "core/polling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/magnitudes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

void update_maxima(const double* x, double* maxima, std::size_t count) {
  const Vector infinity = broadcast(HUGE_VAL);
  for (std::size_t j = 0; j < count; j += kLanes) {
    const Vector magnitudes = hn::Abs(hn::LoadU(kTag, x + j));
    const Vector ordered = hn::IfThenElse(hn::Lt(magnitudes, infinity), magnitudes, infinity);
    hn::StoreU(hn::Max(ordered, hn::LoadU(kTag, maxima + j)), kTag, maxima + j);
  }
}

/// Returns |x|' v.
double dot_magnitudes(const double* x, const double* v, std::size_t count) {
  Vector sums[2] = {hn::Zero(kTag), hn::Zero(kTag)};
  for (std::size_t j = 0; j < count; j += kLanes) {
    // Alternating between two accumulators hides the latency of the additions.
    const Vector sum = hn::MulAdd(hn::Abs(hn::LoadU(kTag, x + j)), hn::LoadU(kTag, v + j), sums[0]);
    sums[0] = sums[1];
    sums[1] = sum;
  }
  return reduce_sum(sums[0] + sums[1]);
}

/// y += alpha |x|.
void axpy_magnitudes(double alpha, const double* x, double* y, std::size_t count) {
  for (std::size_t j = 0; j < count; j += kLanes) {
    const Vector magnitudes = hn::Abs(hn::LoadU(kTag, x + j));
    hn::StoreU(hn::MulAdd(broadcast(alpha), magnitudes, hn::LoadU(kTag, y + j)), kTag, y + j);
  }
}

}  // namespace
}  // namespace verikern::fast::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::linalg {

HWY_EXPORT(update_maxima);
HWY_EXPORT(dot_magnitudes);
HWY_EXPORT(axpy_magnitudes);

namespace {

/// Calls add_row(i, first_col, sums) for each row, and then bounds the sums by Lemma
/// (computed-magnitudes).
std::vector<double> bound_row_terms(Call& call, Block a, Structure structure, const auto& add_row) {
  VERIKERN_ASSERT(a.rows == a.cols);
  std::vector<double> sums(simd::pad_count(a.rows));
  for_each_polled_index(call, a.rows, a.cols, [&](std::size_t i) {
    add_row(i, structure == Structure::upper ? get_tile_start(i) : 0, sums.data());
  });
  const double summation_factor = arith::bound_sum(1, a.rows);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    sums[i] = i < a.rows ? arith::inflate_upper_bound(sums[i] * summation_factor) : 0;
  }
  return sums;
}

}  // namespace

std::vector<double> find_column_maxima(Call& call, Block a) {
  std::vector<double> maxima(simd::pad_count(a.cols));
  for_each_polled_index(call, a.rows, a.cols, [&](std::size_t i) {
    VERIKERN_DISPATCH(call, update_maxima)(a.row(i), maxima.data(), a.cols);
  });
  return maxima;
}

std::vector<double> bound_magnitude_product(Call& call, Block a, Structure structure,
                                            const std::vector<double>& v) {
  return bound_row_terms(call, a, structure, [&](std::size_t i, std::size_t j, double* sums) {
    sums[i] = VERIKERN_DISPATCH(call, dot_magnitudes)(&a(i, j), &v[j], a.cols - j);
  });
}

std::vector<double> bound_transposed_magnitude_product(Call& call, Block a, Structure structure,
                                                       const std::vector<double>& v) {
  return bound_row_terms(call, a, structure, [&](std::size_t i, std::size_t j, double* sums) {
    VERIKERN_DISPATCH(call, axpy_magnitudes)(v[i], &a(i, j), sums + j, a.cols - j);
  });
}

}  // namespace verikern::fast::linalg
#endif
