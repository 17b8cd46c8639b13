#include "oracle/random/checker.hpp"

#include <algorithm>
#include <cmath>

#include "oracle/harness/doubles.hpp"
#include "oracle/harness/identical.hpp"
#include "reference/random/generator.hpp"
#include "reference/sums/sums.hpp"

namespace verikern::oracle {
namespace {

using reference::Rational;
using reference::unrounded_dot;

/// A frequency deviates from its probability by more than this with probability at most 1e-14, by
/// Hoeffding's inequality. The Dvoretzky-Kiefer-Wolfowitz inequality gives the same for an
/// empirical distribution function.
double compute_max_deviation(std::size_t trial_count) {
  return std::sqrt(std::log(2e14) / (2 * static_cast<double>(trial_count)));
}

Rational compute_gamma(std::size_t k) { return *reference::summation_floor(1, k, 0x1p-53); }

Rational compute_absolute_dot(VectorView<double> x, VectorView<double> y) {
  std::vector<double> signed_y(y.size);
  for (std::size_t k = 0; k < y.size; ++k) signed_y[k] = std::copysign(y[k], x[k]);
  return unrounded_dot(x, signed_y);
}

}  // namespace

void check_same_normals(std::span<const double> actual, std::span<const double> expected) {
  require(actual.size() == expected.size(), "there are {} normals, but {} are expected",
          actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const bool is_within_tail_tolerance = std::fabs(expected[i]) > reference::kTailStart &&
                                          actual[i] >= offset_by_ulps(expected[i], -2) &&
                                          actual[i] <= offset_by_ulps(expected[i], 2);
    if (!is_within_tail_tolerance) require_identical(actual[i], expected[i], "a normal");
  }
}

void check_normality(std::vector<double> sample) {
  std::sort(sample.begin(), sample.end());
  const auto count = static_cast<double>(sample.size());
  const double max_deviation = compute_max_deviation(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const double probability = std::erfc(-sample[i] / std::sqrt(2.0)) / 2;
    require(
        std::fabs(probability - static_cast<double>(i + 1) / count) <= max_deviation + 1 / count,
        "{} of {} draws are at most {}", i + 1, sample.size(), sample[i]);
  }
}

void check_uniform_permutations(MatrixView<std::int64_t> rows) {
  reference::Matrix<double> counts(rows.cols, rows.cols);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    std::vector<bool> is_seen(rows.cols);
    for (std::size_t index = 0; index < rows.cols; ++index) {
      const auto entry = static_cast<std::size_t>(rows(row, index));
      require(entry < rows.cols && !is_seen[entry], "row {} is not a permutation", row);
      is_seen[entry] = true;
      ++counts(entry, index);
    }
  }
  for (const double count : counts.values) {
    const double frequency = count / static_cast<double>(rows.rows);
    require(std::fabs(frequency - 1 / static_cast<double>(rows.cols)) <=
                compute_max_deviation(rows.rows),
            "a value is at the same index in {} of {} permutations", count, rows.rows);
  }
}

double check_factor(MatrixView<double> cov, MatrixView<double> l) {
  for (std::size_t i = 0; i < l.rows; ++i) {
    for (std::size_t j = 0; j < l.rows; ++j) {
      require(j > i ? l(i, j) == 0 : std::isfinite(l(i, j)) && l(i, i) >= 0,
              "the factor is {} at ({}, {})", l(i, j), i, j);
    }
  }
  const Rational gamma = compute_gamma(l.rows + 1);
  double max_ratio = 0;
  for (std::size_t i = 0; i < l.rows; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const VectorView x(l.row(i).data, j + 1), y(l.row(j).data, j + 1);
      const Rational error = abs(unrounded_dot(x, y) - Rational(cov(i, j)));
      const Rational bound =
          gamma * compute_absolute_dot(x, y) +
          Rational(std::sqrt(cov(i, i)) * 0x1p-100) * Rational(std::sqrt(cov(j, j)));
      require(error <= bound, "the error of L L^T exceeds its bound at ({}, {})", i, j);
      max_ratio = std::max(max_ratio, reference::to_double(error / bound));
    }
  }
  return max_ratio;
}

void check_draws(const std::vector<double>& mean, MatrixView<double> l, MatrixView<double> z,
                 MatrixView<double> draws) {
  const Rational gamma = compute_gamma(l.cols + 1),
                 underflow = l.cols * reference::power_of_two(-1074);
  for (std::size_t i = 0; i < draws.rows; ++i) {
    for (std::size_t j = 0; j < draws.cols; ++j) {
      require(std::isfinite(draws(i, j)), "draw {} is not finite", i);
      const Rational mean_entry(mean[j]), exact = mean_entry + unrounded_dot(l.row(j), z.row(i));
      require(abs(Rational(draws(i, j)) - exact) <=
                  gamma * (abs(mean_entry) + compute_absolute_dot(l.row(j), z.row(i))) + underflow,
              "the error of entry {} of draw {} exceeds its bound", j, i);
    }
  }
}

}  // namespace verikern::oracle
