#pragma once

#include "cli/assignment/certificate.hpp"

namespace verikern::cli {

/// Returns the first condition that the certificate violates, or nothing. No solver is used. The
/// conditions, checked in exact arithmetic, are that each assignment is optimal in its subproblem
/// (by linear programming duality), that the first subproblem is the whole problem, and that the
/// assignments are distinct and sorted; or that the witness violates Hall's condition.
/// docs/certificates/assignment.md states them in full.
std::optional<std::string> find_violation(const CostMatrix& costs, const Certificate& certificate);

}  // namespace verikern::cli
