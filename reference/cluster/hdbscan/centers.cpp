#include "reference/cluster/hdbscan/centers.hpp"

#include <algorithm>
#include <cmath>

#include "reference/cluster/hdbscan/distances.hpp"
#include "reference/cluster/hdbscan/hdbscan.hpp"

namespace verikern::reference {

std::vector<double> compute_centroid(const Matrix<double>& x, const std::vector<double>& weights) {
  Rational total;
  for (const double weight : weights) total += weight;
  std::vector<double> centroid;
  for (std::size_t col = 0; col < x.cols; ++col) {
    Rational sum;
    double min = INFINITY, max = -INFINITY;
    for (std::size_t row = 0; row < x.rows; ++row) {
      sum += Rational(x(row, col)) * Rational(weights[row] / to_double(total));
      min = std::min(min, x(row, col));
      max = std::max(max, x(row, col));
    }
    centroid.push_back(std::clamp(to_double(sum), min, max));
  }
  return centroid;
}

std::size_t find_medoid(const Matrix<double>& x, const std::vector<double>& weights,
                        const verikern_hdbscan_options& options) {
  const FixedPointMatrix distances = compute_distances(x, options);
  const std::vector<std::size_t> ranks = rank_rows(x, options);
  std::vector<std::pair<Rational, std::size_t>> keys;
  for (std::size_t i = 0; i < x.rows; ++i) {
    Rational sum;
    for (std::size_t j = 0; j < x.rows; ++j) sum += Rational(weights[j]) * distances.integers(i, j);
    keys.emplace_back(sum, ranks[i]);
  }
  return std::min_element(keys.begin(), keys.end()) - keys.begin();
}

}  // namespace verikern::reference
