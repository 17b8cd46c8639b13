/* Exact linear assignment: dense, sparse, gated, batched and k-best. */
#ifndef VERIKERN_C_ASSIGNMENT_H
#define VERIKERN_C_ASSIGNMENT_H

#include "verikern/c/core.h"

VERIKERN_BEGIN_C

enum { VERIKERN_FLOAT64 = 0, VERIKERN_FLOAT32 = 1, VERIKERN_INT64 = 2 };

/* Costs, each taken at its exact value. +inf forbids a pair (-inf when maximising).
 *
 * Dense: a strided view, with `row_starts` NULL. Sparse (CSR): `data` and `columns` have `entries`
 * elements, of which row i has those from row_starts[i] up to row_starts[i + 1], in any order and
 * with no duplicate column. An absent entry is forbidden; a stored zero is a cost. */
typedef struct verikern_costs {
  const void* data;
  int32_t type; /* VERIKERN_FLOAT64, VERIKERN_FLOAT32 or VERIKERN_INT64 */
  size_t rows, cols;
  ptrdiff_t row_stride, col_stride;
  const int64_t* row_starts;
  const int64_t* columns;
  size_t entries;
} verikern_costs;

enum { VERIKERN_TIES_SCIPY = 0, VERIKERN_TIES_ANY = 1 };
enum { VERIKERN_NAN_RAISE = 0, VERIKERN_NAN_FORBID = 1 };

/* All zeros are the defaults: match the whole shorter side at the least total. */
typedef struct verikern_assignment_options {
  int32_t maximize;
  /* Among equal optima of a plain dense problem: SciPy's in exact arithmetic, or any. */
  int32_t ties;
  /* What a row or a column adds to the total if it stays unmatched: one number for all, or one for
   * each. +inf (-inf when maximising) means that it must be matched. If only one side is set, the
   * other's cost is 0. Among equal optima the result has the most pairs. */
  verikern_vector unmatched_row_cost, unmatched_col_cost;
  /* Match as many pairs as possible, then optimise. Excludes the unmatched costs. */
  int32_t max_cardinality;
  /* Omit the total and the duals. */
  int32_t pairs_only;
  /* Check each result as verikern_verify_assignment does, and each witness of infeasibility. If a
   * check fails, so does the call, with VERIKERN_NOT_CONVERGED. */
  int32_t verify;
  /* Whether a NaN cost is rejected, or forbids its pair. */
  int32_t nan_policy;
  /* Column j takes up to col_capacities[j] rows: one number for all, or one for each; empty for the
   * ordinary problem. Every row must then be matched, unless the unmatched costs or max_cardinality
   * say otherwise. unmatched_col_cost is charged for each unused unit of capacity, the rows count
   * as the shorter side, and a witness compares rows with the columns' total capacity. Not with
   * verikern_best_assignments. */
  verikern_int_vector col_capacities;
  /* Read only by verikern_best_assignments: if has_max_total is set, it omits each assignment whose
   * exact total is above max_total (below it when maximising). */
  int32_t has_max_total;
  double max_total;
  /* Omit the result's fields that follow from its pairs and its total. */
  int32_t omit_derived;
} verikern_assignment_options;

/* Exact numbers. Number i is 2^exponent times the two's-complement integer in words[i * limbs]
 * to words[i * limbs + limbs - 1], least significant first. */
typedef struct verikern_exact_array {
  const uint64_t* words;
  size_t size, limbs;
  int32_t exponent;
} verikern_exact_array;

/* Number `index`, rounded once to nearest; NaN if there is none. */
VERIKERN_API double verikern_exact_to_double(verikern_exact_array numbers, size_t index);

/* An optimum and its certificate. When minimising, u_i + v_j <= c_ij with equality on the pairs.
 * The dual of a row or column that may stay unmatched is at most its unmatched cost (0 on a
 * strictly longer side), and equal to it if unmatched. Maximising reverses each inequality. */
typedef struct verikern_assignment {
  size_t pairs;
  const int64_t* rows; /* ascending */
  const int64_t* cols;
  verikern_exact_array total; /* one number */
  verikern_exact_array row_duals, col_duals;
  /* With max_cardinality, the duals are those of an unmatched cost of 2^penalty_exponent (negated
   * when maximising) on the shorter side, the rows if square, and 0 on the other. That cost
   * exceeds any difference of totals, and `total` excludes it. */
  int32_t penalty_exponent;
  /* From verikern_best_assignments: the duals prove this the best assignment in which the first
   * `fixed` members of the shorter side keep their partners, and the next has no partner in
   * `barred` (-1: staying unmatched). The inequalities exclude the barred pairs, the fixed members
   * and their partners. */
  size_t fixed, barred_count;
  const int64_t* barred;
  /* Owns the arrays; NULL in an item of a list. */
  void* storage;
  /* The shape of the costs. */
  size_t row_count, col_count;
  /* The rest is derived from the pairs and the total, and is zero with omit_derived. */
  const int64_t* col_of_row; /* row_count columns; -1 for an unmatched row */
  size_t unmatched_row_count, unmatched_col_count;
  const int64_t* unmatched_rows; /* ascending */
  const int64_t* unmatched_cols; /* ascending */
  double total_float;            /* rounded once to nearest; NaN with pairs_only */
} verikern_assignment;

typedef struct verikern_assignment_list {
  size_t size;
  const verikern_assignment* items;
  void* storage;
} verikern_assignment_list;

/* A violation of Hall's condition: these rows must be matched and allow only these columns, which
 * are fewer. If the columns are more, the roles are swapped. Both lists ascend. */
typedef struct verikern_assignment_witness {
  size_t row_count, col_count;
  const int64_t* rows;
  const int64_t* cols;
  void* storage;
} verikern_assignment_witness;

typedef struct verikern_assignment_verdict {
  int32_t optimal;
  /* 0 if a pair is forbidden, or there are too few for max_cardinality; `excess` is then empty. */
  int32_t feasible;
  /* One number, never negative: how much worse than the optimum the pairs are. */
  verikern_exact_array excess;
  void* storage;
} verikern_assignment_verdict;

/* Releases the `storage` of any result above, and with it all its arrays. NULL is allowed. */
VERIKERN_API void verikern_assignment_free(void* storage);

/* The exact optimum. `witness` may be NULL, and is written only with VERIKERN_INFEASIBLE. */
VERIKERN_API verikern_status verikern_solve_assignment(const verikern_context* context,
                                                       const verikern_costs* cost,
                                                       const verikern_assignment_options* options,
                                                       verikern_assignment* result,
                                                       verikern_assignment_witness* witness,
                                                       verikern_error* error);

/* Solves `count` problems on the context's threads. An error names the first that failed. */
VERIKERN_API verikern_status verikern_solve_assignments(const verikern_context* context,
                                                        const verikern_costs* costs, size_t count,
                                                        const verikern_assignment_options* options,
                                                        verikern_assignment_list* results,
                                                        verikern_error* error);

/* As verikern_solve_assignments, where problem k has options[k]: its own unmatched costs, for
 * example. `options` has `count` elements, or is NULL for the defaults. */
VERIKERN_API verikern_status verikern_solve_assignments_with_options(
    const verikern_context* context, const verikern_costs* costs, size_t count,
    const verikern_assignment_options* options, verikern_assignment_list* results,
    verikern_error* error);

/* The k best distinct assignments, best first; all of them if there are fewer, or none if even
 * the optimum is beyond max_total. Not with max_cardinality or col_capacities. */
VERIKERN_API verikern_status verikern_best_assignments(const verikern_context* context,
                                                       const verikern_costs* cost, size_t k,
                                                       const verikern_assignment_options* options,
                                                       verikern_assignment_list* results,
                                                       verikern_error* error);

/* How far the pairs (rows[k], cols[k]), in any order, are from optimal. The optimum that they are
 * compared with is always verified. */
VERIKERN_API verikern_status verikern_check_assignment(
    const verikern_context* context, const verikern_costs* cost, verikern_int_vector rows,
    verikern_int_vector cols, const verikern_assignment_options* options,
    verikern_assignment_verdict* verdict, verikern_error* error);

/* Checks exactly, in O(rows x columns) or O(entries) operations and with no code of the solver,
 * that the pairs of `certificate` are an assignment with its total, and that its duals prove them
 * optimal under its `fixed` and `barred`. Its numbers must have one exponent, whose power of two
 * divides every cost. Otherwise it fails with VERIKERN_INVALID_ARGUMENT, naming the violation. */
VERIKERN_API verikern_status verikern_verify_assignment(const verikern_context* context,
                                                        const verikern_costs* cost,
                                                        const verikern_assignment* certificate,
                                                        const verikern_assignment_options* options,
                                                        verikern_error* error);

VERIKERN_END_C

#endif
