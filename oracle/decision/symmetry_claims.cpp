// The symmetry check, against its rule evaluated in rationals.
#include <algorithm>
#include <cmath>
#include <limits>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/layout.hpp"
#include "reference/core/rational.hpp"
#include "verikern/symmetry.hpp"

namespace verikern::oracle::decision_symmetry_claims {
namespace {

using reference::Rational;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// An upper entry for (i, j): near the threshold on either side, arbitrary, absent or infinite.
double draw_upper_entry(Source& source, const Matrix<double>& a, std::size_t i, std::size_t j) {
  if (source.draw_one_in(4)) return source.pick({0.0, kNan, kInfinity, draw_finite_double(source)});
  const double diagonal_scale = std::sqrt(std::fabs(a(i, i))) * std::sqrt(std::fabs(a(j, j)));
  const double scale = std::max(std::fabs(a(i, j)), diagonal_scale);
  return a(i, j) + scale * source.pick({0.9999e-6, -0.9999e-6, 1.0001e-6, -1.0001e-6, 1e-9, 1e-3});
}

Case generate_nearly_symmetric(Source& source) {
  const std::size_t order = source.draw_size(0, source.draw_one_in(3) ? 140 : 18, 300);
  const int exponent = source.pick({0, -1050, -1000, 1015});
  const bool has_zero_diagonal = source.draw_one_in(4), is_lower_only = source.draw_one_in(5);
  Source entries = source.fork();
  Matrix<double> a(order, order);
  for (std::size_t i = 0; i < order; ++i) {
    a(i, i) = has_zero_diagonal ? 0 : draw_double_in_binades(entries, exponent - 8, exponent + 8);
    for (std::size_t j = 0; j < i; ++j) {
      a(i, j) =
          entries.draw_one_in(8) ? 0 : draw_double_in_binades(entries, exponent - 8, exponent + 8);
      a(j, i) = is_lower_only ? entries.pick({0.0, -0.0, kNan}) : a(i, j);
    }
  }
  for (std::size_t count = order < 2 ? 0 : source.draw_index(4); count > 0; --count) {
    const std::size_t i = 1 + source.draw_index(order - 1), j = source.draw_index(i);
    a(j, i) = draw_upper_entry(source, a, i, j);
  }
  return Case().set("a", a).set_integer("layout", source.draw_integer(0, kLayoutCount - 1));
}

/// Whether the pair at (i, j) differs by more than `tolerance` times its scale. Requires i > j and
/// a finite lower triangle.
bool exceeds_tolerance(const Matrix<double>& a, std::size_t i, std::size_t j,
                       const Rational& tolerance) {
  if (std::isnan(a(j, i)) || a(j, i) == a(i, j)) return false;
  if (std::isinf(a(j, i))) return true;
  const Rational lower(a(i, j)), difference = lower - Rational(a(j, i));
  const Rational diagonal_product = abs(Rational(a(i, i)) * Rational(a(j, j)));
  const Rational squared_scale = std::max<Rational>(lower * lower, diagonal_product);
  return difference * difference > tolerance * tolerance * squared_scale;
}

bool has_upper_triangle(const Matrix<double>& a) {
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t j = i + 1; j < a.cols; ++j) {
      if (a(i, j) != 0 && !std::isnan(a(i, j))) return true;
    }
  }
  return false;
}

void check_reported_entry(const Matrix<double>& a, std::optional<MatrixIndex> reported) {
  if (!has_upper_triangle(a)) return require(!reported, "a lower triangle alone is rejected");
  const Rational tolerance(1, 1'000'000), accuracy(1, 100'000);
  const Rational min_tolerance = tolerance * (1 - accuracy);
  const Rational max_tolerance = tolerance * (1 + accuracy);
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (reported == MatrixIndex{j, i}) {
        return require(exceeds_tolerance(a, i, j, min_tolerance),
                       "row {}, column {} is reported, but agrees to rounding", j, i);
      }
      require(!exceeds_tolerance(a, i, j, max_tolerance),
              "row {}, column {} disagrees, but is not the entry reported", j, i);
    }
  }
  require(!reported, "the entry reported is not above the diagonal");
}

void check_symmetry(const Case& input, Trial& trial) {
  const Matrix<double> a = input.get_matrix("a");
  const StridedCopy<double> stored(a.view(), input.get_integer_or("layout", 0));
  const auto reported = require_success(find_asymmetry(stored.matrix(), trial.make_context()));
  check_reported_entry(a, reported);
  trial.for_each_target([&](const Context& context) {
    require(require_success(find_asymmetry(stored.matrix(), context)) == reported,
            "the entry reported depends on the SIMD target");
  });
  if (a.rows < 2) return;
  require_error(find_asymmetry({a.values.data(), a.rows, a.cols - 1}), Status::invalid_argument,
                "square");
  require_error(find_asymmetry(a.view(), {.max_work = 3}), Status::over_budget, "max_work");
}

const Registration registration{
    {.name = "decision.symmetry",
     .statement = "The first upper entry that disagrees beyond rounding is found, at any scale",
     .generate = generate_nearly_symmetric,
     .check = check_symmetry,
     .cases = 800},
};

}  // namespace
}  // namespace verikern::oracle::decision_symmetry_claims
