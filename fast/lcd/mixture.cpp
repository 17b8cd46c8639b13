#include "lcd/mixture.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "lcd/approx/initial_points.hpp"
#include "lcd/approx/preconditioner.hpp"
#include "lcd/mixture_objective.hpp"
#include "lcd/normalization.hpp"
#include "lcd/search.hpp"
#include "lcd/start.hpp"

namespace verikern::fast::lcd {

double compute_mixture_distance(Call& call, const WeightedPoints& input,
                                const WeightedPoints& target_input, double b_max) {
  require_valid_shape(input);
  require_valid_shape(target_input);
  if (input.points.cols != target_input.points.cols) {
    fail(Status::invalid_argument, "points has %zu columns and target has %zu", input.points.cols,
         target_input.points.cols);
  }
  const auto dim = static_cast<double>(input.points.cols);
  const double row_count =
      static_cast<double>(input.points.rows) + static_cast<double>(target_input.points.rows);
  call.check_budget(3 * PointSet::bound_bytes(dim, row_count),
                    count_pair_work(row_count * row_count / 2, dim), "the LCD distance");

  PointSet set = load_weighted_points(call, input);
  PointSet target_set = load_weighted_points(call, target_input);
  const Normalization normalization(call, target_set, b_max);
  if (normalization.get_b_max() == 0) {
    fail(Status::invalid_argument, "all rows of target coincide, so b_max has no default");
  }
  normalization.normalize_points(call, set, "points");
  const MixtureTarget target(call, std::move(target_set), normalization.get_b_max());
  PairSums pair_sums(call, call.threads());
  const double distance = MixtureObjective(call, pair_sums, target).compute_distance(set);
  return normalization.denormalize_squared_length(std::max(distance, 0.0), "the distance");
}

Reduction reduce_mixture(Call& call, const WeightedPoints& target_input, std::size_t point_count,
                         const verikern_lcd_search& options, NormalSource& normal_source) {
  require_valid_shape(target_input);
  if (point_count == 0) fail(Status::invalid_argument, "count must be at least 1");
  const PointSetShape shape{target_input.points.cols, point_count};
  const auto reduced_rows = static_cast<double>(point_count);
  const auto target_rows = static_cast<double>(target_input.points.rows);
  const Search search(call, options, shape, reduced_rows * (reduced_rows / 2 + target_rows),
                      2 * PointSet::bound_bytes(static_cast<double>(shape.dim), target_rows));

  PointSet target_set = load_weighted_points(call, target_input);
  const Normalization normalization(call, target_set, options.b_max);
  const double b_max = normalization.denormalize_length(normalization.get_b_max(), "b_max");
  const auto make_result = [&](EvaluatedPoints result) -> Reduction {
    normalization.denormalize_points(call, result.set);
    return {export_rows(call, result.set), b_max,
            normalization.denormalize_length(result.gradient_norm, "the gradient"),
            result.iteration_count};
  };
  // Points at the normalized origin have distance 0 from a degenerate target.
  if (normalization.is_degenerate()) return make_result({PointSet(call, shape), 0, 0, 0});

  const MixtureTarget target(call, std::move(target_set), normalization.get_b_max());
  const auto load_start = [&](MatrixView<double> start) {
    return load_reduction_start(call, shape, start, normalization, target);
  };
  const auto draw_initial_points = [&] {
    return approx::draw_stratified_initial_points(call, shape, target, normal_source);
  };
  const auto make_objective = [&](PairSums& pair_sums) -> std::unique_ptr<Objective> {
    return std::make_unique<MixtureObjective>(call, pair_sums, target);
  };
  return make_result(search.find_minimum(
      {.load_start = load_start,
       .draw_initial_points = draw_initial_points,
       .make_objective = make_objective,
       .use_preconditioner = approx::Preconditioner::is_applicable(shape, target.b_max),
       .length_unit = normalization.denormalize_length(1, "the principal deviation")}));
}

}  // namespace verikern::fast::lcd
