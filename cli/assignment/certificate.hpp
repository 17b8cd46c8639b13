// Assignment certificates as files. docs/certificates/assignment.md defines the format.
#pragma once

#include "cli/assignment/cost_matrix.hpp"
#include "cli/assignment/dyadic.hpp"

namespace verikern::cli {

struct Pairs {
  std::vector<std::int64_t> rows, cols;
};

/// The fields of verikern_assignment.
struct CertifiedAssignment {
  explicit CertifiedAssignment(const Assignment& assignment);
  CertifiedAssignment() = default;

  Pairs pairs;
  Dyadic total;
  std::vector<Dyadic> row_duals, col_duals;
  std::int64_t penalty_exponent = 0, fixed = 0;
  std::vector<std::int64_t> barred;
};

struct CertifiedBottleneck {
  Dyadic value;
  /// Proves that no assignment has only better costs.
  Pairs witness;
};

struct Certificate {
  std::size_t row_count = 0, column_count = 0;
  Objective objective;
  /// Best first. Empty if there is a witness.
  std::vector<CertifiedAssignment> assignments;
  /// A Hall violator and its neighbours, which prove that no assignment exists.
  std::optional<Pairs> witness;
  /// The file has objective.is_bottleneck only as the presence of this.
  std::optional<CertifiedBottleneck> bottleneck;
};

std::string format_certificate(const Certificate& certificate);

/// Throws Error, naming the file `name` and the invalid field.
Certificate parse_certificate(std::string_view text, const std::string& name);

/// Returns the "rows" and "cols" of a JSON object such as `assign --json` prints, or nothing if the
/// object is a certificate.
std::optional<Pairs> parse_json_pairs(std::string_view text, const std::string& name);

}  // namespace verikern::cli
