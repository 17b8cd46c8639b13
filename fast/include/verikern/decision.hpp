// Certified decisions about a matrix. verikern/c/decision.h states each guarantee.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "verikern/c/decision.h"
#include "verikern/core.hpp"

namespace verikern {

using Inertia = verikern_signs;
using Enclosure = verikern_enclosure;

struct Equilibrated {
  /// Row-major, with s.size() rows.
  Array<double> c;
  Array<double> s;
};

struct SingularValueBounds {
  Array<double> lower, upper;
};

struct NewtonStep {
  Enclosure decrement;
  /// h^-1 g, which Newton's method subtracts from its iterate.
  Array<double> step;
};

struct RankOptions {
  std::optional<double> tol;
  double gap = 1;
  /// For gram_rank: how many rows were summed.
  std::int64_t n_rows = 0;
  /// std::numeric_limits<T>::epsilon() of the type T that the data were stored in; 0 means double.
  double input_epsilon = 0;
  /// Empty, or a divisor for each column in place of its norm.
  VectorView<double> column_scales = {};
  /// Whether to estimate dependencies. By default, unless the matrix is very wide.
  std::optional<bool> dependencies = {};
};

struct RankDecision {
  bool certified;
  /// Only if certified.
  std::optional<std::size_t> rank;
  std::size_t rank_floor, rank_ceil;
  double sigma_r, sigma_next, margin_low, margin_high;
  /// NaN if there is none.
  double sigma_in_band;
  double tol, gap;
  Array<std::int64_t> droppable;
  /// Empty unless the budget ran out.
  std::string unfinished;
  Array<std::int64_t> negligible_columns = {};
  /// Empty if dependencies were not estimated.
  Array<std::int64_t> dependency_starts = {}, dependency_columns = {};

  bool has_dependencies() const { return !dependency_starts.empty(); }
  /// The kept columns that column droppable[k] depends on. Requires has_dependencies().
  std::span<const std::int64_t> get_dependencies(std::size_t k) const {
    return {dependency_columns.data() + dependency_starts[k],
            dependency_columns.data() + dependency_starts[k + 1]};
  }
};

namespace detail {

/// `call(&rank, error)` is one of the C functions that decide a rank.
template <class Call>
Result<RankDecision> make_rank_decision(const Call& call) {
  verikern_rank r;
  return {
      [&](verikern_error* error) { return call(&r, error); },
      [&] {
        const std::size_t start_count = r.dependency_starts != nullptr ? r.droppable_count + 1 : 0;
        const auto column_count =
            static_cast<std::size_t>(start_count != 0 ? r.dependency_starts[r.droppable_count] : 0);
        return RankDecision{r.certified != 0,
                            r.certified != 0 ? std::optional(r.rank_floor) : std::nullopt,
                            r.rank_floor,
                            r.rank_ceil,
                            r.sigma_r,
                            r.sigma_next,
                            r.margin_low,
                            r.margin_high,
                            r.sigma_in_band,
                            r.tol,
                            r.gap,
                            {r.droppable, r.droppable_count},
                            r.unfinished.message,
                            {r.negligible_columns, r.negligible_count},
                            {r.dependency_starts, start_count},
                            {r.dependency_columns, column_count}};
      }};
}

inline verikern_rank_options to_c_options(const RankOptions& options) {
  const std::int32_t dependency_policy = !options.dependencies   ? VERIKERN_DEPENDENCIES_UNLESS_WIDE
                                         : *options.dependencies ? VERIKERN_DEPENDENCIES_ALWAYS
                                                                 : VERIKERN_DEPENDENCIES_NEVER;
  return {options.tol.has_value(), options.tol.value_or(0),     options.gap, options.n_rows,
          options.input_epsilon,   to_c(options.column_scales), 1,           dependency_policy};
}

}  // namespace detail

inline Result<Equilibrated> equilibrate_gram(MatrixView<double> g, bool exact = false,
                                             const Context& context = {}) {
  verikern_equilibrated out;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(equilibrate_gram)(&context, to_c(g), exact, &out, error);
          },
          [&] { return Equilibrated{{out.c, out.size * out.size}, {out.s, out.size}}; }};
}

inline Result<RankDecision> certified_rank(VectorView<double> singular_values, double tol,
                                           double gap, const Context& context = {}) {
  return detail::make_rank_decision([&](verikern_rank* rank, verikern_error* error) {
    return VERIKERN_CALL(certified_rank)(&context, to_c(singular_values), tol, gap, rank, error);
  });
}

inline Result<RankDecision> matrix_rank(MatrixView<double> x, const RankOptions& options = {},
                                        const Context& context = {}) {
  const verikern_rank_options c_options = detail::to_c_options(options);
  return detail::make_rank_decision([&](verikern_rank* rank, verikern_error* error) {
    return VERIKERN_CALL(matrix_rank)(&context, to_c(x), &c_options, rank, error);
  });
}

inline Result<RankDecision> gram_rank(MatrixView<double> g, const RankOptions& options,
                                      const Context& context = {}) {
  const verikern_rank_options c_options = detail::to_c_options(options);
  return detail::make_rank_decision([&](verikern_rank* rank, verikern_error* error) {
    return VERIKERN_CALL(gram_rank)(&context, to_c(g), &c_options, rank, error);
  });
}

inline Result<SingularValueBounds> singular_value_bounds(MatrixView<double> x,
                                                         const Context& context = {}) {
  verikern_spectrum out;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(singular_value_bounds)(&context, to_c(x), &out, error);
          },
          [&] { return SingularValueBounds{{out.lower, out.size}, {out.upper, out.size}}; }};
}

inline Result<std::size_t> exact_rank(MatrixView<double> x, const Context& context = {}) {
  std::size_t rank = 0;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(exact_rank)(&context, to_c(x), &rank, error);
          },
          [&] { return rank; }};
}

inline Result<Inertia> inertia(MatrixView<double> a, const Context& context = {}) {
  Inertia signs;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(inertia)(&context, to_c(a), &signs, error);
          },
          [&] { return signs; }};
}

/// Counts the eigenvalues from -tol to tol as zero.
inline Result<Inertia> inertia(MatrixView<double> a, double tol, const Context& context = {}) {
  Inertia signs;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(inertia_with_tolerance)(&context, to_c(a), tol, &signs, error);
          },
          [&] { return signs; }};
}

inline Result<Enclosure> newton_decrement_enclosure(double g_dot_z, double r_dot_z,
                                                    double r_norm_sq, double lambda_min_lower,
                                                    const Context& context = {}) {
  Enclosure out;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(newton_decrement_enclosure)(&context, g_dot_z, r_dot_z, r_norm_sq,
                                                             lambda_min_lower, &out, error);
          },
          [&] { return out; }};
}

inline Result<Enclosure> newton_decrement(MatrixView<double> h, VectorView<double> g,
                                          std::optional<VectorView<double>> z = std::nullopt,
                                          const Context& context = {}) {
  const verikern_vector guess = to_c(z.value_or(VectorView<double>{}));
  Enclosure out;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(newton_decrement)(&context, to_c(h), to_c(g), z ? &guess : nullptr,
                                                   &out, error);
          },
          [&] { return out; }};
}

inline Result<NewtonStep> newton_step(MatrixView<double> h, VectorView<double> g,
                                      std::optional<VectorView<double>> z = std::nullopt,
                                      const Context& context = {}) {
  const verikern_vector guess = to_c(z.value_or(VectorView<double>{}));
  Enclosure decrement;
  double* step = nullptr;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(newton_step)(&context, to_c(h), to_c(g), z ? &guess : nullptr,
                                              &decrement, &step, error);
          },
          [&] { return NewtonStep{decrement, {step, h.rows}}; }};
}

}  // namespace verikern
