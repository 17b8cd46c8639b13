// Exact bottleneck assignment. verikern/c/bottleneck.h defines each field.
#pragma once

#include "verikern/assignment.hpp"
#include "verikern/c/bottleneck.h"

namespace verikern {

struct BottleneckAssignment : Assignment {
  explicit BottleneckAssignment(const verikern_bottleneck_assignment& c)
      : Assignment(c.assignment),
        bottleneck{c.bottleneck},
        witness_rows(c.witness.rows, c.witness.row_count),
        witness_cols(c.witness.cols, c.witness.col_count) {}

  ExactArray bottleneck;
  std::span<const std::int64_t> witness_rows, witness_cols;
};

/// The assignment with the least largest cost, and among those the least total. If the status is
/// `infeasible`, `witness` receives the proof.
inline Result<BottleneckAssignment> solve_bottleneck_assignment(
    const Costs& cost, const AssignmentOptions& options = {}, const Context& context = {},
    AssignmentWitness* witness = nullptr) {
  const verikern_assignment_options c_options = detail::to_c(options);
  verikern_bottleneck_assignment out;
  const auto call = [&](verikern_error* error) {
    verikern_assignment_witness c_witness;
    const verikern_status status = VERIKERN_CALL(solve_bottleneck_assignment)(
        &context, &cost, &c_options, &out, witness != nullptr ? &c_witness : nullptr, error);
    if (status == VERIKERN_INFEASIBLE && witness != nullptr) {
      *witness = {{c_witness.rows, c_witness.row_count},
                  {c_witness.cols, c_witness.col_count},
                  detail::AssignmentStorage(c_witness.storage)};
    }
    return status;
  };
  return {call, [&] { return BottleneckAssignment(out); }};
}

/// Succeeds if the duals and the witness of `certificate` prove its pairs optimal. Shares no code
/// with the solver.
inline Result<Done> verify_bottleneck_assignment(const Costs& cost,
                                                 const BottleneckAssignment& certificate,
                                                 const AssignmentOptions& options = {},
                                                 const Context& context = {}) {
  const verikern_assignment_options c_options = detail::to_c(options);
  verikern_bottleneck_assignment c_certificate{};
  verikern_assignment& assignment = c_certificate.assignment;
  assignment.pairs = (std::min)(certificate.rows.size(), certificate.cols.size());
  assignment.rows = certificate.rows.data();
  assignment.cols = certificate.cols.data();
  assignment.total = certificate.total;
  assignment.row_duals = certificate.row_duals;
  assignment.col_duals = certificate.col_duals;
  c_certificate.bottleneck = certificate.bottleneck;
  c_certificate.witness = {certificate.witness_rows.size(), certificate.witness_cols.size(),
                           certificate.witness_rows.data(), certificate.witness_cols.data(),
                           nullptr};
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(verify_bottleneck_assignment)(&context, &cost, &c_certificate,
                                                               &c_options, error);
          },
          [] { return Done{}; }};
}

}  // namespace verikern
