// The certificate files of `rank`, `inertia` and `decrement`, and `verikern check` for them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/core/command.hpp"
#include "cli/core/input_file.hpp"
#include "cli/table/options.hpp"
#include "verikern/certificate.hpp"

namespace verikern::cli {

inline constexpr const char* kCertificateOptionHelp =
    "Write a proof of the answer, for `verikern check`, to this file";

/// Throws Error if the certificate could not be made or stored.
void write_certificate_file(const std::string& path, Result<MatrixCertificate> certificate);

/// Whether the text starts as a matrix certificate does.
bool is_matrix_certificate(std::string_view text);

/// Reads the inputs as the command that made the certificate did, and prints the verdict.
ExitStatus check_matrix_certificate_file(const InputFile& certificate,
                                         std::span<const std::string> input_paths,
                                         const TableOptions& options, Session& session);

}  // namespace verikern::cli
