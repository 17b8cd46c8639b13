#include "lcd/start.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/polling.hpp"
#include "lcd/input.hpp"
#include "lcd/vector_kernels.hpp"
#include "lcd/whitening.hpp"

namespace verikern::fast::lcd {
namespace {

/// The maximum distance from the target, in units of b_max. The gradient decays like a Gaussian,
/// and is exactly zero from about 14 b_max, so a distant point would pass the convergence test.
constexpr double kMaxRelativeDistance = 4;

/// Requires the order of export_rows: the origin, the free points, then their negatives.
void require_mirrored_rows(Call& call, PointSetShape shape, MatrixView<double> start) {
  const std::size_t origin_count = shape.get_origin_count();
  for_each_polled_index(call, origin_count + shape.free_count, shape.dim, [&](std::size_t row) {
    const std::size_t image_row = row < origin_count ? row : row + shape.free_count;
    for (std::size_t k = 0; k < shape.dim; ++k) {
      const double value = read_coordinate(start, row, k, "start");
      if (read_coordinate(start, image_row, k, "start") == -value) continue;
      fail(Status::invalid_argument,
           "start is not a mirrored set: row %zu is not the negative of row %zu; pass only the %zu "
           "free points, or disable symmetry",
           image_row, row, shape.free_count);
    }
  });
}

/// Returns, for each free point, the sign that makes its first nonzero coordinate positive if the
/// set is mirrored, and otherwise 1. Point 0 is row `first_row` of the caller's start.
Buffer<double> compute_canonical_signs(Call& call, const PointSet& set, std::size_t first_row) {
  Buffer<double> signs(set.free_count, 1.0);
  if (!set.is_mirrored()) return signs;
  for_each_polled_index(call, set.free_count, set.dim, [&](std::size_t i) {
    std::size_t k = 0;
    while (k < set.dim && set.at(i, k) == 0) ++k;
    if (k == set.dim) {
      fail(Status::invalid_argument, "row %zu of start is zero, and so equals its mirror image",
           first_row + i);
    }
    signs[i] = std::copysign(1.0, set.at(i, k));
  });
  return signs;
}

/// Coincident points have equal gradients, so they stay coincident in every iteration.
void require_distinct_points(Call& call, const PointSet& set, std::size_t first_row) {
  const Buffer<double> signs = compute_canonical_signs(call, set, first_row);
  PollCounter poller(call);
  const auto is_less = [&](std::size_t i, std::size_t j) {
    poller.add_work(set.dim);
    for (std::size_t k = 0; k < set.dim; ++k) {
      const double a = signs[i] * set.at(i, k), b = signs[j] * set.at(j, k);
      if (a != b) return a < b;
    }
    return false;
  };
  std::vector<std::size_t> order(set.free_count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, is_less);
  for (std::size_t n = 1; n < set.free_count; ++n) {
    if (is_less(order[n - 1], order[n])) continue;
    fail(Status::invalid_argument,
         "rows %zu and %zu of start coincide%s, and the search cannot separate them",
         first_row + order[n - 1], first_row + order[n],
         set.is_mirrored() ? " or mirror each other" : "");
  }
}

PointSet load_distinct_points(Call& call, PointSetShape shape, MatrixView<double> start) {
  const bool is_whole_set = start.rows != shape.free_count;
  VERIKERN_ASSERT(!is_whole_set || start.rows == shape.get_point_count());
  if (is_whole_set) require_mirrored_rows(call, shape, start);
  const std::size_t first_row = is_whole_set ? shape.get_origin_count() : 0;
  PointSet set = load_points(call, shape, start, "start", first_row);
  require_distinct_points(call, set, first_row);
  return set;
}

bool has_full_rank(Call& call, const PointSet& set) {
  PointSet copy(call, set.get_shape());
  std::ranges::copy(set.coordinates, copy.coordinates.begin());
  return whiten_points(call, copy);
}

/// Whether point i of `set` is within `max_distance` of some point of `target`.
bool is_near_target(PollCounter& poller, const PointSet& set, std::size_t i, const PointSet& target,
                    double max_distance) {
  for (std::size_t j = 0; j < target.stored_count; ++j) {
    double squared_distance = 0;
    for (std::size_t k = 0; k < set.dim; ++k) {
      const double difference = set.at(i, k) - target.at(j, k);
      squared_distance += difference * difference;
    }
    poller.add_work(set.dim);
    if (squared_distance <= max_distance * max_distance) return true;
  }
  return false;
}

}  // namespace

PointSet load_gaussian_start(Call& call, PointSetShape shape, MatrixView<double> start,
                             double b_max) {
  PointSet set = load_distinct_points(call, shape, start);
  const double max_norm = kMaxRelativeDistance * (b_max + std::sqrt(static_cast<double>(set.dim)));
  if (update_squared_norms(call, set) > max_norm * max_norm) {
    fail(Status::invalid_argument,
         "free point %td of start is more than 4 * (b_max + sqrt(dim)) = %.3g from the origin; "
         "start applies to the standard Gaussian, before mean and cov",
         std::ranges::max_element(set.squared_norms) - set.squared_norms.begin(), max_norm);
  }
  if (can_whiten(shape) && !has_full_rank(call, set)) {
    fail(Status::invalid_argument,
         "the points of start lie in a hyperplane, which the search cannot leave");
  }
  return set;
}

PointSet load_reduction_start(Call& call, PointSetShape shape, MatrixView<double> start,
                              const Normalization& normalization, const MixtureTarget& target) {
  PointSet set = load_distinct_points(call, shape, start);
  normalization.normalize_points(call, set, "start");
  const double max_distance = kMaxRelativeDistance * target.b_max;
  PollCounter poller(call);
  for (std::size_t i = 0; i < set.free_count; ++i) {
    if (is_near_target(poller, set, i, target.set, max_distance)) continue;
    fail(Status::invalid_argument,
         "row %zu of start is more than 4 * b_max = %.3g from every row of points", i,
         normalization.denormalize_length(max_distance, "4 * b_max"));
  }
  return set;
}

}  // namespace verikern::fast::lcd
