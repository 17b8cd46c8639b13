// Any bytes give a certificate or an error. A certificate that is valid for a fixed matrix states
// that matrix's optimum, and is still valid after it is written and parsed again.
#include "cli/assignment/certificate.hpp"

#include <cmath>
#include <cstdlib>

#include "cli/assignment/verification.hpp"
#include "cli/core/error.hpp"
#include "verikern/bottleneck.hpp"

using namespace verikern::cli;

namespace {

void check_invariant(bool condition) {
  if (!condition) std::abort();
}

void check_certificate(const Certificate& certificate) {
  const double forbidden = certificate.objective.maximize ? -HUGE_VAL : HUGE_VAL;
  const CostMatrix costs{.row_count = 2, .column_count = 3, .values = {1, 4, forbidden, 2, 0.5, 7}};
  if (find_violation(costs, certificate)) return;
  const auto check_answer = [&](const auto& best) {
    check_invariant(certificate.witness ? best.status() == verikern::Status::infeasible
                                        : best.ok() && to_dyadics(best->total)[0] ==
                                                           certificate.assignments[0].total);
  };
  const verikern::AssignmentOptions options = certificate.objective.get_options();
  if (certificate.bottleneck) {
    check_answer(verikern::solve_bottleneck_assignment(costs.get_costs(), options));
  } else {
    check_answer(verikern::solve_assignment(costs.get_costs(), options));
  }
  check_invariant(
      !find_violation(costs, parse_certificate(format_certificate(certificate), "copy")));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::optional<Certificate> certificate;
  try {
    certificate = parse_certificate({reinterpret_cast<const char*>(data), size}, "input");
  } catch (const Error& error) {
    check_invariant(error.what()[0] != '\0');
  }
  if (certificate) check_certificate(*certificate);
  return 0;
}
