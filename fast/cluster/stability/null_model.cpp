#include "cluster/stability/null_model.hpp"

#include <algorithm>
#include <numeric>

#include "linalg/reproducible/blas1.hpp"

namespace verikern::fast::cluster::stability {
namespace {

using linalg::reproducible::axpy;

Buffer<double> compute_standard_deviations(const Buffer<double>& variances, double ridge) {
  const double mean_variance = std::accumulate(variances.begin(), variances.end(), 0.0) /
                               static_cast<double>(variances.size());
  Buffer<double> deviations(variances.size());
  std::ranges::transform(variances, deviations.begin(), [&](double variance) {
    return std::sqrt(variance + ridge * mean_variance);
  });
  return deviations;
}

ScaledData draw_normals(Call& call, random::Generator& generator, std::size_t rows,
                        std::size_t cols) {
  ScaledData normals(call, rows, cols);
  random::fill_normals(call, generator, normals.values.data(), normals.values.size());
  return normals;
}

ScaledData compute_group_means(Call& call, const ScaledData& data, const SamplingUnits& groups) {
  ScaledData means(call, groups.count, data.cols);
  const Buffer<double> sizes(groups.count, 0);
  for_each_polled_index(call, data.rows, data.cols, [&](std::size_t row) {
    axpy(1, data.get_row(row), means.get_row(groups.unit_of_row[row]), data.cols);
    ++sizes[groups.unit_of_row[row]];
  });
  for_each_polled_index(call, groups.count, data.cols, [&](std::size_t group) {
    for (double& mean : std::span(means.get_row(group), data.cols)) mean /= sizes[group];
  });
  return means;
}

}  // namespace

NullModel::NullModel(const ScaledData& observed, const SamplingUnits& units,
                     const PrincipalAxes& axes, double ridge)
    : units_(units),
      exponent_(observed.exponent),
      standard_deviations_(compute_standard_deviations(axes.variances, ridge)) {
  VERIKERN_ASSERT(units.count == observed.rows);
}

NullModel::NullModel(Call& call, ScaledData observed, const SamplingUnits& groups)
    : units_(groups), exponent_(observed.exponent) {
  ScaledData means = compute_group_means(call, observed, groups);
  for_each_polled_index(call, observed.rows, observed.cols, [&](std::size_t row) {
    axpy(-1, means.get_row(groups.unit_of_row[row]), observed.get_row(row), observed.cols);
  });
  subtract_column_means(call, means);
  groups_.emplace(GroupStructure{std::move(observed), compute_principal_axes(call, means)});
  standard_deviations_ = compute_standard_deviations(groups_->axes_of_means.variances, 0);
}

ScaledData NullModel::draw_data(Call& call, random::Generator generator) const {
  return groups_ ? draw_grouped_rows(call, generator) : draw_independent_rows(call, generator);
}

ScaledData NullModel::draw_independent_rows(Call& call, random::Generator& generator) const {
  const std::size_t rows = units_.count, cols = standard_deviations_.size();
  const ScaledData normals = draw_normals(call, generator, rows, cols);
  ScaledData data(call, rows, cols, exponent_);
  for_each_polled_index(call, rows, cols, [&](std::size_t row) {
    const double* unit_normals = normals.get_row(units_.unit_of_row[row]);
    for (std::size_t k = 0; k < cols; ++k) {
      data.get_row(row)[k] = unit_normals[k] * standard_deviations_[k];
    }
  });
  return data;
}

// The centres are normal draws times the symmetric square root of the covariance of the means,
// which does not depend on the choice of axes or signs.
ScaledData NullModel::draw_grouped_rows(Call& call, random::Generator& generator) const {
  const ScaledData& residuals = groups_->residuals;
  const PrincipalAxes& axes = groups_->axes_of_means;
  const std::size_t cols = residuals.cols, axis_count = standard_deviations_.size();
  const ScaledData scores =
      project_data(call, draw_normals(call, generator, units_.count, cols), axes, axis_count);
  const ScaledData centres(call, units_.count, cols);
  for_each_polled_index(call, units_.count, axis_count * cols, [&](std::size_t group) {
    for (std::size_t k = 0; k < axis_count; ++k) {
      axpy(scores.get_row(group)[k] * standard_deviations_[k], axes.directions.get_row(k),
           centres.get_row(group), cols);
    }
  });
  ScaledData data(call, residuals.rows, cols, exponent_);
  for_each_polled_index(call, data.rows, cols, [&](std::size_t row) {
    std::copy_n(residuals.get_row(row), cols, data.get_row(row));
    axpy(1, centres.get_row(units_.unit_of_row[row]), data.get_row(row), cols);
  });
  return data;
}

}  // namespace verikern::fast::cluster::stability
