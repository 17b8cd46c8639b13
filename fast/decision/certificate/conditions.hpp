// The acceptance conditions of docs/certificates/matrix.md that need no matrix. Each function
// returns the first condition that fails, in words, or null.
#pragma once

#include "decision/certificate/certificate.hpp"

namespace verikern::fast::decision::certificate {

/// The conditions among the fields of the statement.
const char* find_inconsistent_field(const Statement& statement);

/// Whether the widths of the blocks imply the statement, given that each block passes its tests.
const char* find_unproved_field(const Certificate& certificate);

}  // namespace verikern::fast::decision::certificate
