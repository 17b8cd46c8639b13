#include "cluster/hdbscan/estimates.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "arith/error_free.hpp"
#include "arith/outward.hpp"
#include "cluster/hdbscan/coordinate_scans.hpp"
#include "cluster/hdbscan/square_root.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

int count_position_bits(const Points& points) {
  return static_cast<int>(std::bit_width(points.stride));
}

std::uint64_t get_position_mask(const Points& points) {
  return (std::uint64_t{1} << count_position_bits(points)) - 1;
}

// The multiples of a power of two that is large enough for Lemma (lattice).
class Lattice {
 public:
  Lattice(const Points& points, bool is_squared)
      : position_mask_(get_position_mask(points)), is_squared_(is_squared) {
    const int diameter_exponent = points.squared_diameter == 0
                                      ? 2 * kMaxCoordinateExponent
                                      : std::ilogb(points.squared_diameter);
    unit_exponent_ = (diameter_exponent + count_position_bits(points) - 48) / 2;
    unit_ = arith::make_power_of_two(unit_exponent_);
    inverse_unit_ = arith::make_power_of_two(-unit_exponent_);
  }

  bool contains(double x) const { return std::trunc(x * inverse_unit_) * unit_ == x; }
  bool contains_all(Call& call, std::span<const double> values) const {
    return are_all_multiples(call, values, unit_exponent_);
  }
  EstimateModel get_model() const {
    return {.rounding_offset = is_squared_ ? 0x1.8p52 * unit_ * unit_ : 0,
            .position_mask = position_mask_,
            .is_squared = is_squared_};
  }

 private:
  int unit_exponent_;
  double unit_, inverse_unit_;
  std::uint64_t position_mask_;
  bool is_squared_;
};

std::span<double> get_coordinates(const Points& points) {
  return {points.get_column(0), points.get_row_numbers()};
}

template <class Predicate>
bool holds_for_all_coordinates(Call& call, const Points& points, Predicate predicate) {
  const std::span<const double> coordinates = get_coordinates(points);
  bool holds = true;
  for_each_polled_range(call, coordinates.size(), [&](std::size_t begin, std::size_t end) {
    holds = holds && std::ranges::all_of(coordinates.subspan(begin, end - begin), predicate);
  });
  return holds;
}

// Counts and pixels are on a lattice, so their many ties need no exact distances.
std::optional<SearchScale> try_lattice(Call& call, const Points& points, const Lattice& lattice) {
  if (!lattice.contains_all(call, get_coordinates(points))) return std::nullopt;
  call.record_tier("cluster.lattice");
  return SearchScale{lattice.get_model()};
}

// Weighted or normalized indicator columns are on a lattice after division by one of their values.
std::optional<SearchScale> try_scaled_lattice(Call& call, Points& points, const Lattice& lattice) {
  const double divisor = std::ldexp(points.min_magnitude, -std::ilogb(points.min_magnitude));
  const auto is_exact_multiple = [&](double x) {
    const double quotient = x / divisor;
    const auto [product, error] = arith::two_product(quotient, divisor);
    return lattice.contains(quotient) && product == x && error == 0;
  };
  if (!holds_for_all_coordinates(call, points, is_exact_multiple)) return std::nullopt;
  call.record_tier("cluster.scaled_lattice");
  const std::span<double> coordinates = get_coordinates(points);
  for_each_polled_index(call, coordinates.size(), [&](auto i) { coordinates[i] /= divisor; });
  return SearchScale{lattice.get_model(), divisor};
}

// Returns factor * sqrt(square), rounded once.
double round_scaled_root(double factor, double square) {
  const auto [factor_squared, factor_squared_error] = arith::two_product(factor, factor);
  arith::ExactAccumulator scaled_square;
  scaled_square.add_product(factor_squared, square);
  scaled_square.add_product(factor_squared_error, square);
  // Two roundings put this product within two doubles of the result.
  for (double root = arith::next_down(arith::next_down(factor * std::sqrt(square)));;) {
    const double nearer = select_nearer_root(scaled_square, root, arith::next_up(root));
    if (nearer == root) return root;
    root = nearer;
  }
}

}  // namespace

// Lemma (distance-estimate), with u = 2^-53: (dimension + 2) u for the sum, 3 u for a threshold,
// and 2^(position_bits - 52) for a key. Each is doubled, to cover the terms of higher order.
EstimateModel make_floating_point_model(const Points& points, const Metric& metric) {
  constexpr double kPowerError = 0x1p-23;  // Lemma (norm-estimate)
  const double metric_error = metric.is_cosine()                         ? kCosineEstimateError
                              : metric.kind == VERIKERN_METRIC_MINKOWSKI ? kPowerError
                                                                         : 0;
  return {.relative_error = static_cast<double>(points.dimension + 5) * 0x1p-52 +
                            arith::make_power_of_two(count_position_bits(points) - 51) +
                            metric_error,
          .position_mask = get_position_mask(points),
          .distance_factor = metric.is_cosine() ? 2.0 : 1.0,
          .is_squared = metric.kind == VERIKERN_METRIC_EUCLIDEAN};
}

SearchScale prepare_estimates(Call& call, Points& points, const Metric& metric) {
  if (!metric.is_cosine() && metric.kind != VERIKERN_METRIC_MINKOWSKI) {
    const Lattice lattice(points, metric.kind == VERIKERN_METRIC_EUCLIDEAN);
    if (const auto scale = try_lattice(call, points, lattice)) return *scale;
    if (const auto scale = try_scaled_lattice(call, points, lattice)) return *scale;
  }
  return {make_floating_point_model(points, metric)};
}

void restore_distances(Call& call, const SearchScale& scale, std::span<double> distances) {
  VERIKERN_ASSERT(scale.model.is_exact() && scale.divisor != 1);
  if (!scale.model.is_squared) {
    return for_each_polled_index(call, distances.size(),
                                 [&](std::size_t i) { distances[i] *= scale.divisor; });
  }
  std::unordered_map<double, double> restored{{0, 0}};
  for_each_polled_index(call, distances.size(), [&](std::size_t i) {
    const auto [entry, is_new] = restored.try_emplace(distances[i]);
    if (is_new) {
      const double exact_square = scale.model.get_lower_threshold(distances[i]);
      entry->second = round_scaled_root(scale.divisor, exact_square);
    }
    distances[i] = entry->second;
  });
}

}  // namespace verikern::fast::cluster::hdbscan
