#include "lcd/coloring_transform.hpp"

#include "core/arguments.hpp"
#include "core/polling.hpp"

namespace verikern::fast::lcd {
namespace {

bool is_given(const verikern_matrix& matrix) { return matrix.rows != 0 || matrix.cols != 0; }

}  // namespace

std::size_t resolve_standard_dimension(std::size_t dim, const verikern_lcd_options& options) {
  const verikern_matrix &cov = options.cov, &factor = options.factor;
  if (options.mean.size != 0 && options.mean.size != dim) {
    fail(Status::invalid_argument, "mean has %zu entries for %zu dimensions", options.mean.size,
         dim);
  }
  if (is_given(cov) && (cov.rows != dim || cov.cols != dim)) {
    fail(Status::invalid_argument, "cov is %zu x %zu for %zu dimensions", cov.rows, cov.cols, dim);
  }
  if (!is_given(factor)) return dim;
  if (is_given(cov)) fail(Status::invalid_argument, "cov and factor cannot both be given");
  if (factor.rows != dim || factor.cols == 0) {
    fail(Status::invalid_argument, "factor is %zu x %zu, but must have %zu rows and a column",
         factor.rows, factor.cols, dim);
  }
  return factor.cols;
}

ColoringTransform::ColoringTransform(Call& call, std::size_t point_count,
                                     const verikern_lcd_options& options)
    : point_count_(point_count) {
  const VectorView<double> mean = validate_view(options.mean, "mean");
  if (is_given(options.factor)) {
    map_ = random::AffineMap::from_factor(call, mean, validate_view(options.factor, "factor"),
                                          point_count);
  } else if (is_given(options.cov)) {
    const MatrixView<double> cov = validate_view(options.cov, "cov");
    random::check_covariance_budget(call, cov, point_count);
    map_ = random::AffineMap::from_covariance(call, mean, cov);
  } else {
    translation_ = Buffer<double>(mean.size);
    for (std::size_t k = 0; k < mean.size; ++k) translation_[k] = mean[k];
    require_finite(VectorView<double>(translation_.data(), mean.size), "mean");
  }
}

Buffer<double> ColoringTransform::map_rows(Call& call, Buffer<double> rows) const {
  if (!map_) {
    const std::size_t dim = translation_.size();
    for_each_polled_index(call, point_count_, dim, [&](std::size_t i) {
      for (std::size_t k = 0; k < dim; ++k) rows[i * dim + k] += translation_[k];
    });
    return rows;
  }
  Buffer<double> mapped(point_count_ * map_->get_output_size());
  map_->map_rows(call, rows.data(), mapped.data(), point_count_);
  return mapped;
}

}  // namespace verikern::fast::lcd
