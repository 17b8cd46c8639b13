#pragma once

#include <string>

#include "decision/certificate/certificate.hpp"

namespace verikern::fast::decision::certificate {

/// Returns the statement in words, in fewer than 1,000 characters.
std::string describe_statement(const Statement& statement);

}  // namespace verikern::fast::decision::certificate
