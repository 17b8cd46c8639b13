#pragma once

#include <algorithm>
#include <cstddef>

#include "arith/bound.hpp"
#include "core/buffer.hpp"
#include "linalg/matrix.hpp"
#include "linalg/matrix_sum.hpp"

namespace verikern::fast::decision {

/// The symmetric matrices within `radius`, in the 2-norm, of the upper triangle of a midpoint, with
/// storage for a factor. They share one allocation: glibc would return two of this size to the
/// system after each call, and the page faults of the next would take longer than the
/// factorization.
class MatrixBall {
 public:
  /// The caller writes every entry of the midpoint. Only its padding is initialized.
  MatrixBall(Call& call, std::size_t order, arith::UpperBound initial_radius)
      : radius(initial_radius),
        order_(order),
        stride_(linalg::choose_stride(order)),
        storage_(2 * order * stride_) {
    for (std::size_t i = 0; i < order; ++i) {
      std::fill_n(midpoint().row(i) + simd::pad_count(order) - simd::kMaxLanes, simd::kMaxLanes,
                  0.0);
      if (i * order > linalg::kEntriesPerPoll) call.poll();
    }
  }

  linalg::Block midpoint() const { return {storage_.data(), order_, order_, stride_}; }
  /// Only the upper triangle and the diagonal tiles of this block are ever written.
  linalg::Block factor() const { return {&storage_[order_ * stride_], order_, order_, stride_}; }

  arith::UpperBound radius;

 private:
  std::size_t order_, stride_;
  Buffer<double> storage_;
};

/// The symmetric matrices within `radius`, in the 2-norm, of a midpoint with both triangles stored.
struct PreciseBall {
  linalg::MatrixSum midpoint;
  arith::UpperBound radius;
  /// Whether the last row and column are a border, which is never eliminated.
  bool has_border = false;

  std::size_t order_without_border() const { return midpoint.rows() - (has_border ? 1 : 0); }
};

}  // namespace verikern::fast::decision
