#pragma once

#include "assignment/problem.hpp"

namespace verikern::fast::assignment {

/// A pseudo-random 2 x 2 submatrix of a dense problem. Golden-ratio steps spread
/// the samples evenly, and make consecutive indices differ.
struct Minor {
  Minor(const Problem& problem, std::uint32_t sample) {
    const auto get_index = [&](std::uint32_t k, Index count) {
      const std::uint32_t fraction = (4 * sample + k) * 0x9e3779b9;
      return static_cast<Index>((std::uint64_t{fraction} * static_cast<std::uint64_t>(count)) >>
                                32);
    };
    first_row = get_index(0, problem.row_count);
    second_row = get_index(1, problem.row_count);
    first_col = get_index(2, problem.col_count);
    second_col = get_index(3, problem.col_count);
    diagonal_sum =
        problem.get_cost(first_row, first_col) + problem.get_cost(second_row, second_col);
    antidiagonal_sum =
        problem.get_cost(first_row, second_col) + problem.get_cost(second_row, first_col);
  }

  Index first_row, second_row, first_col, second_col;
  double diagonal_sum, antidiagonal_sum;
};

}  // namespace verikern::fast::assignment
