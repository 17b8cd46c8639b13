#include "lcd/verification.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/polling.hpp"
#include "lcd/vector_kernels.hpp"

namespace verikern::fast::lcd {

std::optional<EvaluatedPoints> evaluate_candidate(Call& call, Objective& objective,
                                                  PointSetShape shape,
                                                  const approx::CandidatePoints& candidate,
                                                  std::int64_t max_iterations) {
  PointSet set(call, shape);
  const Buffer<double>& coordinates = candidate.set.coordinates;
  if (coordinates.size() != set.coordinates.size()) return std::nullopt;
  if (candidate.iteration_count < 0 || candidate.iteration_count > max_iterations) {
    return std::nullopt;
  }
  PollCounter poller(call);
  for (std::size_t k = 0; k < set.dim; ++k) {
    for (std::size_t i = 0; i < set.free_count; ++i) {
      set.at(i, k) = coordinates[k * set.stride + i];
      if (!(std::fabs(set.at(i, k)) <= kMaxCoordinate)) return std::nullopt;
    }
    poller.add_work(set.free_count);
  }
  const Buffer<double> gradient(set.coordinates.size());
  const double value = objective.evaluate(set, gradient.data(), Summation::compensated).value;
  const auto is_finite = [](double x) { return std::isfinite(x); };
  if (!is_finite(value) || !std::ranges::all_of(gradient, is_finite)) return std::nullopt;
  const double gradient_norm = find_max_magnitude(call, gradient);
  return EvaluatedPoints{std::move(set), value, gradient_norm, candidate.iteration_count};
}

}  // namespace verikern::fast::lcd
