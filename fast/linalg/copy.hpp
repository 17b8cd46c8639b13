// Copies from strided views into working matrices.
#pragma once

#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::linalg {

/// out_ij = (x_ij * row_factors_i) * col_factors_j. A null pointer stands for factors of 1. x may
/// be a view of `out`, which needs no padding.
void copy_scaled(Call& call, Block out, MatrixView<double> x, const double* row_factors = nullptr,
                 const double* col_factors = nullptr);

Matrix copy_matrix(Call& call, MatrixView<double> x);

/// out_ij = (a_rc * scales_r) * scales_c, for r = row_indices_i and c = col_indices_j. Empty
/// `scales` stand for 1.
void gather(Call& call, Block out, Block a, IndexSpan row_indices, IndexSpan col_indices,
            std::span<const double> scales = {});

/// Copies the upper triangle of a, with its diagonal tiles of kMaxLanes x kMaxLanes entries in
/// full. The rest of `out` is unchanged. `out` may be a.
void copy_upper_triangle(Block out, Block a);

}  // namespace verikern::fast::linalg
