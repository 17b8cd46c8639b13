// Exact linear assignment. verikern/c/assignment.h defines each field.
#pragma once

#include <algorithm>
#include <memory>
#include <new>
#include <optional>
#include <span>

#include "verikern/c/assignment.h"
#include "verikern/core.hpp"

namespace verikern {

/// Compressed sparse rows. An absent entry is forbidden; a stored zero is a cost.
template <class T>
struct SparseView {
  std::size_t rows = 0, cols = 0;
  const std::int64_t* row_starts = nullptr;  // rows + 1 of them
  const std::int64_t* columns = nullptr;
  const T* values = nullptr;
  std::size_t entries = 0;
};

template <class T>
concept CostType =
    std::same_as<T, double> || std::same_as<T, float> || std::same_as<T, std::int64_t>;

/// Any dense or sparse view of doubles, floats or int64.
struct Costs : verikern_costs {
  template <CostType T>
  Costs(MatrixView<T> m)
      : verikern_costs{m.data,       kType<T>, m.rows,  m.cols, m.row_stride,
                       m.col_stride, nullptr,  nullptr, 0} {}
  template <CostType T>
  Costs(SparseView<T> m)
      : verikern_costs{m.values, kType<T>,     m.rows,    m.cols,   0,
                       0,        m.row_starts, m.columns, m.entries} {}

 private:
  template <class T>
  static constexpr std::int32_t kType = std::same_as<T, double>  ? VERIKERN_FLOAT64
                                        : std::same_as<T, float> ? VERIKERN_FLOAT32
                                                                 : VERIKERN_INT64;
};

enum class Ties { scipy = VERIKERN_TIES_SCIPY, any = VERIKERN_TIES_ANY };
enum class NanPolicy { raise = VERIKERN_NAN_RAISE, forbid = VERIKERN_NAN_FORBID };

struct AssignmentOptions {
  bool maximize = false;
  Ties ties = Ties::scipy;
  VectorView<double> unmatched_row_cost = {}, unmatched_col_cost = {};
  bool max_cardinality = false;
  bool pairs_only = false;
  bool verify = false;
  NanPolicy nan_policy = NanPolicy::raise;
  VectorView<std::int64_t> col_capacities = {};
  std::optional<double> max_total = {};
  bool omit_derived = false;
};

/// Exact dyadic numbers, borrowed from the result that holds them.
struct ExactArray : verikern_exact_array {
  /// Number i, rounded once.
  double rounded(std::size_t i = 0) const { return VERIKERN_CALL(exact_to_double)(*this, i); }
};

namespace detail {

struct FreeAssignment {
  void operator()(void* storage) const { VERIKERN_CALL(assignment_free)(storage); }
};
using AssignmentStorage = std::unique_ptr<void, FreeAssignment>;

inline verikern_assignment_options to_c(const AssignmentOptions& options) {
  return {options.maximize,
          static_cast<std::int32_t>(options.ties),
          verikern::to_c(options.unmatched_row_cost),
          verikern::to_c(options.unmatched_col_cost),
          options.max_cardinality,
          options.pairs_only,
          options.verify,
          static_cast<std::int32_t>(options.nan_policy),
          verikern::to_c(options.col_capacities),
          options.max_total.has_value(),
          options.max_total.value_or(0),
          options.omit_derived};
}

}  // namespace detail

struct Assignment {
  explicit Assignment(const verikern_assignment& c)
      : rows(c.rows, c.pairs),
        cols(c.cols, c.pairs),
        total{c.total},
        row_duals{c.row_duals},
        col_duals{c.col_duals},
        penalty_exponent(c.penalty_exponent),
        fixed(c.fixed),
        barred(c.barred, c.barred_count),
        storage(c.storage),
        col_of_row(c.col_of_row, c.col_of_row != nullptr ? c.row_count : 0),
        unmatched_rows(c.unmatched_rows, c.unmatched_row_count),
        unmatched_cols(c.unmatched_cols, c.unmatched_col_count),
        total_float(c.total_float) {}

  std::span<const std::int64_t> rows, cols;
  ExactArray total, row_duals, col_duals;
  std::int32_t penalty_exponent;
  std::size_t fixed;
  std::span<const std::int64_t> barred;
  detail::AssignmentStorage storage;
  std::span<const std::int64_t> col_of_row, unmatched_rows, unmatched_cols;
  double total_float;
};

/// Its items borrow their arrays from it.
class AssignmentList {
 public:
  explicit AssignmentList(const verikern_assignment_list& c)
      : items_(c.items, c.size), storage_(c.storage) {}
  std::size_t size() const { return items_.size(); }
  Assignment operator[](std::size_t i) const { return Assignment(items_[i]); }

 private:
  std::span<const verikern_assignment> items_;
  detail::AssignmentStorage storage_;
};

struct AssignmentWitness {
  std::span<const std::int64_t> rows, cols;
  detail::AssignmentStorage storage;
};

struct AssignmentVerdict {
  bool optimal, feasible;
  ExactArray excess;
  detail::AssignmentStorage storage;
};

/// The exact optimum. If the status is `infeasible`, `witness` receives the proof.
inline Result<Assignment> solve_assignment(const Costs& cost, const AssignmentOptions& options = {},
                                           const Context& context = {},
                                           AssignmentWitness* witness = nullptr) {
  const verikern_assignment_options c_options = detail::to_c(options);
  verikern_assignment out;
  const auto call = [&](verikern_error* error) {
    verikern_assignment_witness c_witness;
    const verikern_status status = VERIKERN_CALL(solve_assignment)(
        &context, &cost, &c_options, &out, witness != nullptr ? &c_witness : nullptr, error);
    if (status == VERIKERN_INFEASIBLE && witness != nullptr) {
      *witness = {{c_witness.rows, c_witness.row_count},
                  {c_witness.cols, c_witness.col_count},
                  detail::AssignmentStorage(c_witness.storage)};
    }
    return status;
  };
  return {call, [&] { return Assignment(out); }};
}

inline Result<AssignmentList> solve_assignments(std::span<const Costs> costs,
                                                const AssignmentOptions& options = {},
                                                const Context& context = {}) {
  static_assert(sizeof(Costs) == sizeof(verikern_costs));
  const verikern_assignment_options c_options = detail::to_c(options);
  verikern_assignment_list out;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(solve_assignments)(&context, costs.data(), costs.size(),
                                                    &c_options, &out, error);
          },
          [&] { return AssignmentList(out); }};
}

/// Problem k has options[k].
inline Result<AssignmentList> solve_assignments_with_options(
    std::span<const Costs> costs, std::span<const AssignmentOptions> options,
    const Context& context = {}) {
  verikern_assignment_list out;
  const auto call = [&](verikern_error* error) {
    if (options.size() != costs.size()) {
      *error = {"options must have one element for each element of costs"};
      return VERIKERN_INVALID_ARGUMENT;
    }
    const std::unique_ptr<verikern_assignment_options[]> c_options(
        new (std::nothrow) verikern_assignment_options[options.size()]);
    if (!c_options) {
      *error = {"out of memory"};
      return VERIKERN_OUT_OF_MEMORY;
    }
    std::ranges::transform(options, c_options.get(),
                           [](const AssignmentOptions& item) { return detail::to_c(item); });
    return VERIKERN_CALL(solve_assignments_with_options)(&context, costs.data(), costs.size(),
                                                         c_options.get(), &out, error);
  };
  return {call, [&] { return AssignmentList(out); }};
}

inline Result<AssignmentList> best_assignments(const Costs& cost, std::size_t k,
                                               const AssignmentOptions& options = {},
                                               const Context& context = {}) {
  const verikern_assignment_options c_options = detail::to_c(options);
  verikern_assignment_list out;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(best_assignments)(&context, &cost, k, &c_options, &out, error);
          },
          [&] { return AssignmentList(out); }};
}

inline Result<AssignmentVerdict> check_assignment(const Costs& cost, VectorView<std::int64_t> rows,
                                                  VectorView<std::int64_t> cols,
                                                  const AssignmentOptions& options = {},
                                                  const Context& context = {}) {
  const verikern_assignment_options c_options = detail::to_c(options);
  verikern_assignment_verdict out;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(check_assignment)(&context, &cost, to_c(rows), to_c(cols),
                                                   &c_options, &out, error);
          },
          [&] {
            return AssignmentVerdict{out.optimal != 0,
                                     out.feasible != 0,
                                     {out.excess},
                                     detail::AssignmentStorage(out.storage)};
          }};
}

/// Succeeds if the duals of `certificate` prove its pairs optimal. Shares no code with the solver.
inline Result<Done> verify_assignment(const Costs& cost, const Assignment& certificate,
                                      const AssignmentOptions& options = {},
                                      const Context& context = {}) {
  const verikern_assignment_options c_options = detail::to_c(options);
  verikern_assignment c_certificate{};
  c_certificate.pairs = (std::min)(certificate.rows.size(), certificate.cols.size());
  c_certificate.rows = certificate.rows.data();
  c_certificate.cols = certificate.cols.data();
  c_certificate.total = certificate.total;
  c_certificate.row_duals = certificate.row_duals;
  c_certificate.col_duals = certificate.col_duals;
  c_certificate.penalty_exponent = certificate.penalty_exponent;
  c_certificate.fixed = certificate.fixed;
  c_certificate.barred_count = certificate.barred.size();
  c_certificate.barred = certificate.barred.data();
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(verify_assignment)(&context, &cost, &c_certificate, &c_options,
                                                    error);
          },
          [] { return Done{}; }};
}

}  // namespace verikern
