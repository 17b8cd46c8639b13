// S. Oishi, "Fast enclosure of matrix eigenvalues and singular values via rounding mode controlled
// computation", Linear Algebra and its Applications 324, 2001. The discs of the scaled matrix give
// relative bounds: J. Barlow and J. Demmel, "Computing accurate eigensystems of scaled diagonally
// dominant matrices", SIAM Journal on Numerical Analysis 27, 1990.
#include "decision/rank/gershgorin.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "decision/approx/singular_vectors.hpp"
#include "decision/rank/pencil.hpp"

namespace verikern::fast::decision {
namespace {

constexpr std::size_t kRowsPerPoll = 256;

/// Any threshold gives a true count, so it is moved into the range that a pencil accepts.
double clamp_threshold(double threshold) { return std::clamp(threshold, 0x1p-200, 0x1p200); }

/// Returns how many columns of the image need only working precision: those whose error is then at
/// most half the documented width of their intervals. Any count gives true bounds.
std::size_t choose_plain_count(std::span<const double> values) {
  constexpr std::size_t kMinCount = 64;
  if (values.size() < kMinCount) return 0;
  const auto count = static_cast<double>(values.size());
  const double z_norm =
      std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  const double error = bound_plain_product_error(values.size()) * z_norm * std::sqrt(count);
  const auto is_large = [&](double value) {
    return value > values[0] / 8 && 2 * error < count * (0x1p-43 * value + 0x1p-47 * values[0]);
  };
  return linalg::get_tile_start(std::ranges::find_if_not(values, is_large) - values.begin());
}

}  // namespace

std::optional<OrthogonalImage> OrthogonalImage::create(Call& call, const ScaledMatrix& z,
                                                       linalg::Matrix gram, Use use) {
  constexpr const char* kJob = "bounding singular values";
  VERIKERN_ASSERT(z.is_in_safe_range());
  call.record_tier("decision.gershgorin");
  const auto rows = static_cast<double>(z.rows()), cols = static_cast<double>(z.cols());
  call.check_budget(compute_bytes(rows, cols), 0, kJob);
  call.consume_work(6 * rows * cols * cols, kJob);
  const auto [v, values] = approx::propose_singular_vectors(call, z, std::move(gram));
  VERIKERN_ASSERT(v.rows == z.cols() && v.cols == z.cols() && values.size() == z.cols());
  const arith::UpperBound defect = bound_orthonormality_defect(call, v);
  if (!(defect < 0.5)) return std::nullopt;
  const std::size_t plain_count = use == Use::discs ? choose_plain_count(values) : 0;
  return OrthogonalImage(call, enclose_image_gram(call, z, v, plain_count), defect);
}

arith::LowerBound OrthogonalImage::convert_bound(arith::LowerBound image_bound) const {
  return arith::LowerBound(
      arith::deflate_lower_bound((image_bound - gram_.absolute_error) / std::sqrt(1 + defect_)));
}

arith::UpperBound OrthogonalImage::convert_bound(arith::UpperBound image_bound) const {
  return arith::UpperBound(
      arith::inflate_upper_bound((image_bound + gram_.absolute_error) / std::sqrt(1 - defect_)));
}

void OrthogonalImage::add_disc_bounds(SpectrumBounds& spectrum) const {
  std::vector<double> norms(gram_.entries.rows);
  for (std::size_t j = 0; j < norms.size(); ++j) {
    norms[j] = std::sqrt(gram_.entries(j, j) + arith::kUnderflowBound);
  }
  add_leading_disc_bounds(norms, spectrum);
  add_trailing_disc_bounds(norms, spectrum);
}

/// Bounds the smallest singular value of columns 0 to j, for each j, by the discs of their cosines.
void OrthogonalImage::add_leading_disc_bounds(std::span<const double> norms,
                                              SpectrumBounds& spectrum) const {
  // Above this, the term for underflow changes a norm by less than one rounding.
  constexpr double kMinSquaredNorm = 0x1p60 * arith::kUnderflowBound;
  const linalg::Block a = gram_.entries;
  const double sum_error = arith::bound_relative_error(a.rows + 8);
  std::vector<double> radii(a.rows);
  double min_norm = HUGE_VAL, max_radius = 0, plain_radius = 0;
  for (std::size_t j = 0; j < a.rows && a(j, j) > kMinSquaredNorm; ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      const double cosine = std::fabs(a(i, j)) / (norms[i] * norms[j]);
      radii[i] += cosine;
      radii[j] += cosine;
      max_radius = std::max(max_radius, radii[i]);
    }
    max_radius = std::max(max_radius, radii[j]);
    min_norm = std::min(min_norm, norms[j]);
    const double radius = arith::inflate_upper_bound(
        max_radius * (1 + sum_error) + static_cast<double>(j + 1) * gram_.relative_error);
    if (j < gram_.plain_count)
      plain_radius = arith::inflate_upper_bound(gram_.plain_error / min_norm);
    const double root = std::sqrt(arith::deflate_lower_bound(1 - radius));
    const arith::LowerBound image_bound(
        arith::deflate_lower_bound(min_norm * (root - plain_radius)));
    spectrum.add_lower_bound(j + 1, convert_bound(image_bound));
    if ((j + 1) % kRowsPerPoll == 0) call_.poll();
  }
}

/// Bounds the largest singular value of the columns from i on, for each i, by the discs of their
/// Gram matrix.
void OrthogonalImage::add_trailing_disc_bounds(std::span<const double> norms,
                                               SpectrumBounds& spectrum) const {
  const linalg::Block a = gram_.entries;
  const auto bound_entry = [&](std::size_t i, std::size_t j) {
    return std::fabs(a(i, j)) + gram_.relative_error * norms[i] * norms[j];
  };
  std::vector<double> row_sums(a.rows);
  double max_row_sum = 0;
  for (std::size_t i = a.rows; i-- > 0;) {
    row_sums[i] = bound_entry(i, i);
    for (std::size_t j = i + 1; j < a.rows; ++j) {
      const double magnitude = bound_entry(i, j);
      row_sums[i] += magnitude;
      row_sums[j] += magnitude;
      max_row_sum = std::max(max_row_sum, row_sums[j]);
    }
    max_row_sum = std::max(max_row_sum, row_sums[i]);
    const double norm = arith::bound_norm(max_row_sum, a.rows + 8);
    const arith::UpperBound image_bound(
        i < gram_.plain_count ? arith::inflate_upper_bound(norm + gram_.plain_error) : norm);
    spectrum.add_upper_bound(i, convert_bound(image_bound));
    if ((i + 1) % kRowsPerPoll == 0) call_.poll();
  }
}

std::size_t OrthogonalImage::count_above(double threshold) const {
  const double clamped = clamp_threshold(threshold);
  return count_pencil_sign(call_, gram_, clamped * clamped, Sign::positive);
}

void OrthogonalImage::add_edge_bounds(double edge, SpectrumBounds& spectrum) const {
  VERIKERN_ASSERT(gram_.plain_count == 0);
  // Far enough from the edge that the converted bounds are still on their own sides of it.
  const double distance =
      edge * (defect_ + 2 * spectrum.weight_error() + 0x1p-44) + 2 * gram_.absolute_error;
  const double above = clamp_threshold(edge + distance), below = clamp_threshold(edge - distance);
  spectrum.add_lower_bound(count_above(above),
                           convert_bound(arith::LowerBound(arith::deflate_lower_bound(above))));
  const std::size_t count_below = count_pencil_sign(call_, gram_, below * below, Sign::negative);
  spectrum.add_upper_bound(gram_.entries.rows - count_below,
                           convert_bound(arith::UpperBound(arith::inflate_upper_bound(below))));
}

}  // namespace verikern::fast::decision
