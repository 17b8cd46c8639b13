// The exact checker of matrix certificates. It runs no tier, and rounds nothing.
#pragma once

#include <optional>
#include <string>

#include "core/call.hpp"
#include "decision/certificate/certificate.hpp"
#include "decision/certificate/pencil.hpp"

namespace verikern::fast::decision::certificate {

/// Returns the first acceptance condition that fails, in words, or nothing if the certificate is
/// valid. `certificate` must come from parse_certificate, and the input must have its shape.
std::optional<std::string> find_violation(Call& call, const Certificate& certificate,
                                          const Input& input);

}  // namespace verikern::fast::decision::certificate
