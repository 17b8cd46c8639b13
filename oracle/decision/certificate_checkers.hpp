// Checkers of matrix certificates. Each throws Refuted on a wrong one.
//
// A case has the text field "kind", the matrix "x", and for a decrement the vector "g". The options
// "tol", "gap", "n_rows" and "scales" may be present.
#pragma once

#include <string>

#include "oracle/harness/case.hpp"
#include "oracle/harness/trial.hpp"
#include "reference/decision/certificate.hpp"

namespace verikern::oracle {

/// Calls the ordinary function, and returns a certificate for its answer after checking that the
/// text states exactly that answer. Returns an empty string if there is no decrement.
std::string make_checked_certificate(const Case& input, MatrixView<double> x,
                                     const Context& context);

/// Checks that making a certificate, which includes checking it, stays within max_bytes.
void check_certificate_memory(const Case& input, Trial& trial);

/// Checks that the library and the reference agree on whether `text` is malformed, invalid or
/// valid, and returns whether it is valid.
bool check_verdict(const std::string& text, const Case& input, const Context& context);

/// Checks the certificate's statement by exact elimination, without reading its bases.
void check_statement(const reference::Certificate& certificate, const Case& input);

}  // namespace verikern::oracle
