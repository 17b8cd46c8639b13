/* Exact bottleneck assignment: the least largest cost, and then the least total. */
#ifndef VERIKERN_C_BOTTLENECK_H
#define VERIKERN_C_BOTTLENECK_H

#include "verikern/c/assignment.h"

VERIKERN_BEGIN_C

/* An optimum and its certificate. Maximising reverses each comparison of costs. */
typedef struct verikern_bottleneck_assignment {
  /* Its duals prove it optimal once every cost above `bottleneck` is forbidden. Its `storage` owns
   * all the arrays of this struct. */
  verikern_assignment assignment;
  /* The largest cost of a pair: one number of one limb, or none if there are no pairs. */
  verikern_exact_array bottleneck;
  /* Proves that no assignment has only costs below `bottleneck`. Empty if there are no pairs. */
  verikern_assignment_witness witness;
} verikern_bottleneck_assignment;

/* The assignment with the least largest cost, and among those the least total; when maximising,
 * the greatest smallest cost and the greatest total. Not with unmatched costs or max_cardinality.
 * `witness` may be NULL, and is written only with VERIKERN_INFEASIBLE. */
VERIKERN_API verikern_status verikern_solve_bottleneck_assignment(
    const verikern_context* context, const verikern_costs* cost,
    const verikern_assignment_options* options, verikern_bottleneck_assignment* result,
    verikern_assignment_witness* witness, verikern_error* error);

/* As verikern_verify_assignment, for the assignment, the bottleneck and the witness. */
VERIKERN_API verikern_status verikern_verify_bottleneck_assignment(
    const verikern_context* context, const verikern_costs* cost,
    const verikern_bottleneck_assignment* certificate, const verikern_assignment_options* options,
    verikern_error* error);

VERIKERN_END_C

#endif
