// The specification of matrix certificates: docs/certificates/matrix.md, in rational arithmetic.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reference/core/matrix.hpp"
#include "reference/core/rational.hpp"

namespace verikern::reference {

struct CertificateBlock {
  Rational shift;
  /// The rows are the vectors.
  Matrix<Rational> above, equal, below;
};

struct Certificate {
  std::string kind;
  std::size_t rows = 0, cols = 0;
  /// The counts and the reals of the answer, by keyword. A count is below 1e15, so it is exact.
  std::map<std::string, double> fields;
  std::vector<double> column_scales;
  std::vector<std::size_t> droppable;
  Integer weight_denominator = 1;
  Matrix<Rational> definite;
  std::vector<CertificateBlock> blocks;
};

/// Returns nullopt if the text is malformed.
std::optional<Certificate> parse_certificate(const std::string& text);

/// x and g are finite. g is read only for a decrement.
bool is_certificate_valid(const Certificate& certificate, MatrixView<double> x,
                          VectorView<double> g);

}  // namespace verikern::reference
