#include <stdio.h>
#include <verikern/verikern.h>

int main(void) {
  const double values[] = {4, 1, 3, 2, 0, 5, 3, 2, 2};
  const verikern_costs cost = {
      .data = values, .rows = 3, .cols = 3, .row_stride = 3, .col_stride = 1};
  verikern_assignment best;
  verikern_error error;
  if (verikern_solve_assignment(NULL, &cost, NULL, &best, NULL, &error) != VERIKERN_OK) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }
  printf("total %g\n", verikern_exact_to_double(best.total, 0));
  verikern_assignment_free(best.storage);
  return 0;
}
