#include "verikern/c/decision.h"

#include <algorithm>

#include "core/arguments.hpp"
#include "decision/decrement.hpp"
#include "decision/equilibrate.hpp"
#include "decision/inertia.hpp"
#include "decision/rank/given_values.hpp"
#include "decision/rank/matrix_rank.hpp"
#include "decision/rank/singular_values.hpp"
#include "decision/rank/tolerance.hpp"

using verikern::Status;
using verikern::VectorView;
using namespace verikern::fast;
using namespace verikern::fast::decision;

namespace {

Buffer<std::int64_t> copy_indices(const std::vector<std::size_t>& indices) {
  Buffer<std::int64_t> copy(indices.size());
  std::ranges::copy(indices, copy.begin());
  return copy;
}

void write_decision(const RankDecision& decision, const Band& band, verikern_rank& out) {
  Buffer<std::int64_t> droppable = copy_indices(decision.droppable), negligible, starts, columns;
  if (!decision.negligible_columns.empty()) negligible = copy_indices(decision.negligible_columns);
  if (decision.dependencies) {
    starts = copy_indices(decision.dependencies->starts);
    columns = copy_indices(decision.dependencies->columns);
  }
  out = {.certified = decision.unfinished.empty() && decision.floor == decision.ceil,
         .rank_floor = decision.floor,
         .rank_ceil = decision.ceil,
         .sigma_r = decision.sigma_r,
         .sigma_next = decision.sigma_next,
         .margin_low = band.compute_margin_low(decision.sigma_next),
         .margin_high = band.compute_margin_high(decision.sigma_r),
         .sigma_in_band = decision.sigma_in_band,
         .tol = band.tol,
         .gap = band.gap,
         .droppable = droppable.release(),
         .droppable_count = decision.droppable.size(),
         .unfinished = {},
         .negligible_columns = negligible.release(),
         .negligible_count = decision.negligible_columns.size(),
         .dependency_starts = starts.release(),
         .dependency_columns = columns.release()};
  decision.unfinished.copy(out.unfinished.message, sizeof out.unfinished.message - 1);
}

RankRequest make_rank_request(const verikern_rank_options& options, const verikern_matrix& x) {
  const std::int32_t policy = options.dependency_policy;
  if (policy < VERIKERN_DEPENDENCIES_NEVER || policy > VERIKERN_DEPENDENCIES_ALWAYS) {
    fail(Status::invalid_argument, "dependency_policy must be 0, 1 or 2, not %d", policy);
  }
  const bool is_wide = x.cols > 256 && x.cols - x.cols / 2 > x.rows;
  return {.column_scales = validate_view(options.column_scales, "column_scales"),
          .needs_negligible_columns = options.find_negligible_columns != 0,
          .needs_dependencies = policy == VERIKERN_DEPENDENCIES_ALWAYS ||
                                (policy == VERIKERN_DEPENDENCIES_UNLESS_WIDE && !is_wide)};
}

/// `compute_default_tolerance` is one of the functions of tolerance.hpp.
Band make_band(const verikern_rank_options& options, double row_count, std::size_t col_count,
               double (*compute_default_tolerance)(double, double, double)) {
  validate_input_epsilon(options.input_epsilon);
  if (options.has_tol != 0) return {options.tol, options.gap};
  return {
      compute_default_tolerance(row_count, static_cast<double>(col_count), options.input_epsilon),
      options.gap};
}

std::optional<VectorView<double>> validate_guess(const verikern_vector* z) {
  return z != nullptr ? std::optional(validate_view(*z, "z")) : std::nullopt;
}

}  // namespace

verikern_status verikern_equilibrate_gram(const verikern_context* context, verikern_matrix g,
                                          int32_t exact, verikern_equilibrated* equilibrated,
                                          verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_equilibrated& out = require_pointer(equilibrated, "equilibrated");
    Equilibrated result = equilibrate_gram(call, validate_view(g, "g"), exact != 0);
    out = {result.c.release(), result.s.release(), g.rows};
  });
}

verikern_rank_options verikern_rank_defaults(void) { return {}; }

verikern_status verikern_certified_rank(const verikern_context* context,
                                        verikern_vector singular_values, double tol, double gap,
                                        verikern_rank* rank, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_rank& out = require_pointer(rank, "rank");
    const Band band(tol, gap);
    const VectorView<double> values = validate_view(singular_values, "singular_values");
    write_decision(classify_given_values(call, values, band), band, out);
  });
}

verikern_status verikern_matrix_rank(const verikern_context* context, verikern_matrix x,
                                     const verikern_rank_options* options, verikern_rank* rank,
                                     verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_rank& out = require_pointer(rank, "rank");
    const verikern_rank_options resolved = resolve_options(options);
    const Band band =
        make_band(resolved, static_cast<double>(x.rows), x.cols, compute_default_matrix_tolerance);
    const RankRequest request = make_rank_request(resolved, x);
    write_decision(decide_matrix_rank(call, validate_view(x, "x"), band, request), band, out);
  });
}

verikern_status verikern_gram_rank(const verikern_context* context, verikern_matrix g,
                                   const verikern_rank_options* options, verikern_rank* rank,
                                   verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_rank& out = require_pointer(rank, "rank");
    const verikern_rank_options resolved = resolve_options(options);
    if (resolved.n_rows < 0) {
      fail(Status::invalid_argument, "n_rows must be positive, not %lld",
           static_cast<long long>(resolved.n_rows));
    }
    if (resolved.has_tol == 0 && resolved.n_rows == 0) {
      fail(Status::invalid_argument,
           "give tol, or a positive n_rows: the rounding error of a Gram matrix depends on the "
           "number of rows that were summed");
    }
    const Band band = make_band(resolved, static_cast<double>(resolved.n_rows), g.cols,
                                compute_default_gram_tolerance);
    const RankRequest request = make_rank_request(resolved, g);
    write_decision(decide_gram_rank(call, validate_view(g, "g"), band, request), band, out);
  });
}

verikern_status verikern_singular_value_bounds(const verikern_context* context, verikern_matrix x,
                                               verikern_spectrum* bounds, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_spectrum& out = require_pointer(bounds, "bounds");
    SingularValueBounds result = enclose_singular_values(call, validate_view(x, "x"));
    out = {result.lower.release(), result.upper.release(), std::min(x.rows, x.cols)};
  });
}

verikern_status verikern_exact_rank(const verikern_context* context, verikern_matrix x,
                                    size_t* rank, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    std::size_t& out = require_pointer(rank, "rank");
    out = compute_exact_rank(call, validate_view(x, "x"));
  });
}

verikern_status verikern_inertia(const verikern_context* context, verikern_matrix a,
                                 verikern_signs* signs, verikern_error* error) {
  return verikern_inertia_with_tolerance(context, a, 0, signs, error);
}

verikern_status verikern_inertia_with_tolerance(const verikern_context* context, verikern_matrix a,
                                                double tol, verikern_signs* signs,
                                                verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_signs& out = require_pointer(signs, "signs");
    const Inertia result = compute_inertia(call, validate_view(a, "a"), "a", tol);
    out = {result.positive, result.zero, result.negative};
  });
}

verikern_status verikern_newton_decrement_enclosure(const verikern_context* context, double g_dot_z,
                                                    double r_dot_z, double r_norm_sq,
                                                    double lambda_min_lower,
                                                    verikern_enclosure* enclosure,
                                                    verikern_error* error) {
  return run_call(context, error, [&](Call&) {
    verikern_enclosure& out = require_pointer(enclosure, "enclosure");
    const auto [lower, upper] =
        enclose_decrement_from_solution(g_dot_z, r_dot_z, r_norm_sq, lambda_min_lower);
    out = {lower, upper};
  });
}

verikern_status verikern_newton_decrement(const verikern_context* context, verikern_matrix h,
                                          verikern_vector g, const verikern_vector* z,
                                          verikern_enclosure* enclosure, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_enclosure& out = require_pointer(enclosure, "enclosure");
    const auto [lower, upper] = enclose_newton_decrement(call, validate_view(h, "h"),
                                                         validate_view(g, "g"), validate_guess(z));
    out = {lower, upper};
  });
}

verikern_status verikern_newton_step(const verikern_context* context, verikern_matrix h,
                                     verikern_vector g, const verikern_vector* z,
                                     verikern_enclosure* enclosure, double** step,
                                     verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_enclosure& enclosure_out = require_pointer(enclosure, "enclosure");
    double*& step_out = require_pointer(step, "step");
    NewtonStep result =
        compute_newton_step(call, validate_view(h, "h"), validate_view(g, "g"), validate_guess(z));
    enclosure_out = {result.decrement.lower, result.decrement.upper};
    step_out = result.step.release();
  });
}
