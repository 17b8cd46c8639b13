// Finds the bases that prove a statement. This directory is untrusted: the checker verifies each
// certificate before it is returned, and again whenever it is used.
#pragma once

#include <string>

#include "core/call.hpp"
#include "decision/certificate/pencil.hpp"

namespace verikern::fast::decision::certificate::generator {

/// Returns the text of a valid certificate. Rejects a false statement as invalid_argument. The
/// input must have the statement's shape.
std::string make_certificate(Call& call, const Statement& statement, const Input& input);

}  // namespace verikern::fast::decision::certificate::generator
