// See Lemma (gershgorin) and Lemma (gram-eigenvalues) in docs/theory/decision.md.
#include "decision/rank/singular_values.hpp"

#include <algorithm>
#include <utility>

#include "decision/rank/gershgorin.hpp"
#include "linalg/definite.hpp"
#include "linalg/transpose.hpp"

namespace verikern::fast::decision {
namespace {

/// The documented relative width of an interval is this times the number of values.
constexpr double kRelativeWidthPerValue = 0x1p-42;

SpectrumBounds enclose_by_gershgorin(Call& call, const ScaledMatrix& z, linalg::Matrix gram) {
  SpectrumBounds spectrum(z.cols(), z.weight_error());
  const std::optional<OrthogonalImage> image =
      OrthogonalImage::create(call, z, std::move(gram), OrthogonalImage::Use::discs);
  if (image) image->add_disc_bounds(spectrum);
  return spectrum;
}

/// Lemma (gram-eigenvalues). A tall, well-conditioned Z is read only once this way. Returns nullopt
/// unless the intervals have the documented width. Fills the lower triangle of `gram`.
std::optional<SpectrumBounds> enclose_by_gram_eigenvalues(Call& call, const ScaledMatrix& z,
                                                          const GramEnclosure& gram) {
  const std::size_t order = z.cols();
  if (z.rows() < 4 * order + 64) return std::nullopt;
  const linalg::Block g = gram.entries;
  double trace = 0;
  for (std::size_t j = 0; j < order; ++j) trace += g(j, j);
  const double gram_error =
      arith::inflate_upper_bound(gram.relative_error * arith::bound_sum(trace, order));
  const double max_relative_width = static_cast<double>(order) * kRelativeWidthPerValue;
  // Below this smallest eigenvalue, gram_error alone would take most of the width.
  const double min_eigenvalue = 1.25 * gram_error / max_relative_width;
  if (!linalg::verify_positive_definite(call, linalg::Matrix(call, order, order), {g},
                                        min_eigenvalue)) {
    return std::nullopt;
  }

  call.record_tier("decision.gram_eigenvalues");
  linalg::mirror_upper_triangle(call, g);
  const ScaledMatrix scaled_gram(call, g.view(), Scaling::uniform);
  const SpectrumBounds eigenvalues =
      enclose_by_gershgorin(call, scaled_gram, enclose_gram(call, scaled_gram).entries);
  SpectrumBounds spectrum(order, z.weight_error());
  for (std::size_t k = 0; k < order; ++k) {
    const auto [lower, upper] = eigenvalues.intervals()[k];
    const double min_square = arith::deflate_lower_bound(
        arith::scale_rounding_down(lower, scaled_gram.exponent()) - gram_error);
    const double max_square = arith::inflate_upper_bound(
        arith::scale_rounding_up(upper, scaled_gram.exponent()) + gram_error);
    // Rounding a square root to nearest moves it by less than an ulp.
    spectrum.add_lower_bound(k + 1, arith::LowerBound(arith::next_down(std::sqrt(min_square))));
    spectrum.add_upper_bound(k, arith::UpperBound(arith::next_up(std::sqrt(max_square))));
  }
  const auto is_narrow = [&](const arith::Enclosure<double>& interval) {
    return interval.upper - interval.lower <= max_relative_width * interval.lower;
  };
  if (!std::ranges::all_of(spectrum.intervals(), is_narrow)) return std::nullopt;
  return spectrum;
}

}  // namespace

SingularValueBounds enclose_singular_values(Call& call, MatrixView<double> x) {
  const std::size_t value_count = std::min(x.rows, x.cols);
  const auto long_side = static_cast<double>(std::max(x.rows, x.cols));
  const auto short_side = static_cast<double>(value_count);
  call.check_budget(OrthogonalImage::compute_bytes(long_side, short_side),
                    long_side * short_side * short_side, "singular_value_bounds");
  SingularValueBounds bounds{Buffer<double>(value_count), Buffer<double>(value_count)};
  if (value_count == 0) return bounds;

  const ScaledMatrix z(call, x, Scaling::uniform);
  GramEnclosure gram = enclose_gram(call, z);
  std::optional<SpectrumBounds> spectrum = enclose_by_gram_eigenvalues(call, z, gram);
  if (!spectrum) spectrum = enclose_by_gershgorin(call, z, std::move(gram.entries));
  spectrum->add_rank_bound(z.nonzero_column_count());
  for (std::size_t k = 0; k < value_count; ++k) {
    bounds.lower[k] = arith::scale_rounding_down(spectrum->intervals()[k].lower, z.exponent());
    bounds.upper[k] = arith::scale_rounding_up(spectrum->intervals()[k].upper, z.exponent());
  }
  return bounds;
}

}  // namespace verikern::fast::decision
