// Plane rotations of disjoint pairs of adjacent positions. They are given as a list of tangents of
// half their angles: entry k rotates positions k and k + 1, and entry k + 1 is then ignored. An
// entry that is zero or is not in [-1, 1] rotates nothing, so every list is valid.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "core/call.hpp"
#include "linalg/blas1.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::linalg {

/// cosine^2 + sine^2 is 1 to within a few roundings.
struct Rotation {
  explicit Rotation(double t) : cosine((1 - t * t) / (1 + t * t)), sine(2 * t / (1 + t * t)) {}

  void apply(double& x, double& y) const {
    const double old_x = x;
    x = cosine * old_x - sine * y;
    y = sine * old_x + cosine * y;
  }

  double cosine, sine;
};

enum class RotationDirection { forward, inverse };

void for_each_rotation(std::span<const double> half_tangents, RotationDirection direction,
                       const auto& visit) {
  for (std::size_t k = 0; k + 1 < half_tangents.size(); ++k) {
    const double t = half_tangents[k];
    if (t == 0 || !(std::fabs(t) <= 1)) continue;
    visit(k++, Rotation(direction == RotationDirection::forward ? t : -t));
  }
}

inline void rotate_entries(double* x, std::span<const double> half_tangents,
                           RotationDirection direction = RotationDirection::forward) {
  for_each_rotation(half_tangents, direction,
                    [&](std::size_t k, Rotation rotation) { rotation.apply(x[k], x[k + 1]); });
}

inline void rotate_rows(Call& call, Block a, std::span<const double> half_tangents,
                        RotationDirection direction = RotationDirection::forward) {
  for_each_rotation(half_tangents, direction, [&](std::size_t k, Rotation rotation) {
    apply_rotation(call, a.row(k), a.row(k + 1), rotation.cosine, rotation.sine, a.cols);
  });
}

inline void rotate_columns(Call& call, Block a, std::span<const double> half_tangents) {
  constexpr std::size_t kBlockRows = 16;
  for (std::size_t first = 0; first < a.rows; first += kBlockRows) {
    const std::size_t end = std::min(a.rows, first + kBlockRows);
    for_each_rotation(half_tangents, RotationDirection::forward,
                      [&](std::size_t k, Rotation rotation) {
                        for (std::size_t i = first; i < end; ++i)
                          rotation.apply(a(i, k), a(i, k + 1));
                      });
    if (first * a.cols > kEntriesPerPoll) call.poll();
  }
}

}  // namespace verikern::fast::linalg
