// Augmenting paths by breadth-first search: C. Berge, "Two theorems in graph theory", Proceedings
// of the National Academy of Sciences 43(9), 1957.
#include "exact/matching.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace verikern::fast::exact {
namespace {

constexpr std::size_t kUnmatched = SIZE_MAX;

class Matching {
 public:
  Matching(Call& call, MatrixView<double> x)
      : call_(call),
        x_(x),
        is_matched_row_(x.rows),
        row_of_col_(x.cols, kUnmatched),
        parent_cols_(x.cols, kUnmatched) {}

  /// Matches the column `root` if an augmenting path starts there.
  bool augment(std::size_t root) {
    std::vector<std::size_t> queue = {root};
    parent_cols_[root] = root;
    for (std::size_t head = 0; head < queue.size(); ++head) {
      const std::size_t col = queue[head];
      for (std::size_t row = 0; row < x_.rows; ++row) {
        if (is_matched_row_[row] || x_(row, col) == 0) continue;
        flip_path(col, row, root);
        for (const std::size_t visited : queue) parent_cols_[visited] = kUnmatched;
        return true;
      }
      for (std::size_t other = 0; other < root; ++other) {
        if (parent_cols_[other] != kUnmatched || x_(row_of_col_[other], col) == 0) continue;
        parent_cols_[other] = col;
        queue.push_back(other);
      }
      call_.consume_work(static_cast<double>(x_.rows), "the exact rank");
    }
    // No later path leads through the visited columns, so they stay marked.
    return false;
  }

 private:
  /// Gives `row` to `col`, and the former row of each column on the path to its parent.
  void flip_path(std::size_t col, std::size_t row, std::size_t root) {
    is_matched_row_[row] = true;
    for (; col != root; col = parent_cols_[col]) std::swap(row, row_of_col_[col]);
    row_of_col_[root] = row;
  }

  Call& call_;
  MatrixView<double> x_;
  std::vector<bool> is_matched_row_;
  /// Each column before the current root is matched, or else is marked with a parent.
  std::vector<std::size_t> row_of_col_, parent_cols_;
};

}  // namespace

bool has_larger_matching(Call& call, MatrixView<double> x, std::size_t count) {
  Matching matching(call, x);
  std::size_t size = 0;
  for (std::size_t col = 0; col < x.cols && size <= count; ++col) {
    if (matching.augment(col)) ++size;
  }
  return size > count;
}

}  // namespace verikern::fast::exact
