// `verikern check` for an assignment.
#pragma once

#include <string>

#include "cli/assignment/cost_options.hpp"
#include "cli/core/command.hpp"
#include "cli/core/input_file.hpp"

namespace verikern::cli {

/// `answer` holds the undecoded bytes of a certificate or, unless `is_certificate`, of pairs.
ExitStatus check_assignment_answer(const CostOptions& options, const std::string& costs_path,
                                   InputFile answer, bool is_certificate, Session& session);

}  // namespace verikern::cli
