#pragma once

#include "assignment/arena.hpp"

namespace verikern::fast::assignment {

/// Returns a copy with contiguous rows and no padding. T is double, float or int64.
template <class T>
T* copy_to_row_major(Call& call, Arena& scratch, MatrixView<T> matrix);

}  // namespace verikern::fast::assignment
