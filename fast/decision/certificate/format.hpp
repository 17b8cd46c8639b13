// Certificates as text, in version 1 of the format of docs/certificates/matrix.md.
#pragma once

#include <string>
#include <string_view>

#include "core/call.hpp"
#include "decision/certificate/certificate.hpp"

namespace verikern::fast::decision::certificate {

std::string format_certificate(Call& call, const Certificate& certificate);

/// Rejects malformed text as invalid_argument, naming the line and the field. No allocation is
/// larger than a fixed multiple of the text.
Certificate parse_certificate(Call& call, std::string_view text);

}  // namespace verikern::fast::decision::certificate
