// U. D. Hanebeck, "Optimal reduction of multivariate Dirac mixture densities",
// at - Automatisierungstechnik, 2015.
#include "lcd/mixture_objective.hpp"

#include <algorithm>
#include <utility>

#include "core/polling.hpp"
#include "lcd/vector_kernels.hpp"

namespace verikern::fast::lcd {

MixtureTarget::MixtureTarget(Call& call, PointSet normalized_set, double normalized_b_max)
    : set(std::move(normalized_set)),
      b_max(normalized_b_max),
      max_squared_norm(update_squared_norms(call, set)),
      max_coordinate(find_max_magnitude(call, set.coordinates)),
      total_variance(compute_weighted_mean(call, set, set.squared_norms.data())),
      mean(set.dim) {
  for_each_polled_index(call, set.dim, set.stored_count, [&](std::size_t k) {
    mean[k] = compute_weighted_mean(call, set, set.column(k));
  });
}

MixtureObjective::MixtureObjective(Call& call, PairSums& pair_sums, const MixtureTarget& target)
    : call_(call),
      pair_sums_(pair_sums),
      target_(target),
      log2_z0_(select_log2_z0(target.total_variance)) {}

PairPotential MixtureObjective::select_potential(double max_squared_norm) const {
  const double max_z = 4 * max_squared_norm;
  if (is_compact_form_valid(target_.b_max, max_z)) {
    call_.record_tier("lcd.compact_mixture");
    return PairPotential::make_compact(target_.b_max, log2_z0_, max_z);
  }
  call_.record_tier("lcd.bounded_mixture");
  return PairPotential::make_bounded(target_.b_max, max_z);
}

Evaluation MixtureObjective::evaluate_variable_terms(const PairPotential& potential,
                                                     PairAccuracy accuracy, const PointSet& set,
                                                     double* gradient, Summation summation) {
  if (gradient != nullptr && cross_gradient_.size() != set.coordinates.size()) {
    cross_gradient_ = Buffer<double>(set.coordinates.size());
  }
  double* const cross_gradient = gradient != nullptr ? cross_gradient_.data() : nullptr;
  const double self_scale = 1 / (4 * set.total_weight * set.total_weight);
  const double cross_scale = -1 / (4 * set.total_weight * target_.set.total_weight);
  const double self_term = self_scale * pair_sums_.sum_within(potential, accuracy, set, gradient);
  const double cross_term =
      cross_scale * pair_sums_.sum_between(potential, accuracy, set, target_.set, cross_gradient);
  if (gradient != nullptr) {
    axpby(call_, 2 * self_scale, gradient, 2 * cross_scale, cross_gradient, gradient,
          cross_gradient_.size());
  }
  double mean_term = 0;
  if (!potential.is_bounded) {
    const double kappa = compute_kappa(target_.b_max, log2_z0_);
    mean_term = add_mean_term(call_, set, target_.mean.data(), kappa, gradient, summation);
  }
  return sum_distance_terms(self_term, cross_term, mean_term, target_.total_variance);
}

Evaluation MixtureObjective::evaluate(PointSet& set, double* gradient, Summation summation) {
  const double max_squared_norm =
      std::max(update_squared_norms(call_, set), target_.max_squared_norm);
  const PairPotential potential = select_potential(max_squared_norm);
  PairAccuracy accuracy = kPlainAccuracy;
  if (summation == Summation::compensated) {
    const double max_coordinate =
        std::max(target_.max_coordinate, find_max_magnitude(call_, set.coordinates));
    accuracy = select_gradient_accuracy(
        {target_.total_variance, max_squared_norm, target_.b_max, max_coordinate});
  }
  Evaluation evaluation = evaluate_variable_terms(potential, accuracy, set, gradient, summation);
  // The omitted constant must be the same in both forms, because a search can switch between them.
  if (potential.is_bounded) {
    evaluation.value += compute_kappa(target_.b_max, log2_z0_) / 4 * target_.total_variance;
  }
  return evaluation;
}

double MixtureObjective::compute_distance(PointSet& set) {
  const PairPotential potential =
      select_potential(std::max(update_squared_norms(call_, set), target_.max_squared_norm));
  const PairAccuracy accuracy = select_distance_accuracy(potential);
  const double variable_terms =
      evaluate_variable_terms(potential, accuracy, set, nullptr, Summation::compensated).value;
  const double total_weight = target_.set.total_weight;
  pair_sums_.enable_progress_reports();
  const double target_sum = pair_sums_.sum_within(potential, accuracy, target_.set, nullptr);
  return variable_terms + target_sum / (4 * total_weight * total_weight);
}

}  // namespace verikern::fast::lcd
