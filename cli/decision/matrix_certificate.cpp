#include "cli/decision/matrix_certificate.hpp"

#include <algorithm>
#include <print>

#include "cli/core/output_file.hpp"
#include "cli/decision/gradient_file.hpp"
#include "cli/report/json.hpp"
#include "cli/table/read_table.hpp"

namespace verikern::cli {
namespace {

/// The members are named as in the JSON output of the command that made the certificate.
Json make_statement_object(const MatrixStatement& s) {
  switch (s.kind) {
    case CertificateKind::inertia:
      return {{"positive", s.positive}, {"zero", s.zero}, {"negative", s.negative}, {"tol", s.tol}};
    case CertificateKind::exact_rank:
      return {{"rank", s.rank_floor}};
    case CertificateKind::decrement:
      return {{"lower", s.lower}, {"upper", s.upper}};
    default:
      return {{"rank_floor", s.rank_floor},
              {"rank_ceil", s.rank_ceil},
              {"sigma_r", s.sigma_r},
              {"sigma_next", s.sigma_next},
              {"margin_low", s.margin_low},
              {"margin_high", s.margin_high},
              {"tol", s.tol},
              {"gap", s.gap},
              {"droppable", make_array(s.droppable)},
              {"column_scales", s.column_scales.empty() ? Json() : make_array(s.column_scales)}};
  }
}

}  // namespace

void write_certificate_file(const std::string& path, Result<MatrixCertificate> certificate) {
  write_output_file(path, get_value(std::move(certificate)).text());
}

bool is_matrix_certificate(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.starts_with(VERIKERN_MATRIX_CERTIFICATE_MAGIC);
}

ExitStatus check_matrix_certificate_file(const InputFile& certificate,
                                         std::span<const std::string> input_paths,
                                         const TableOptions& options, Session& session) {
  const Result<MatrixStatement> statement =
      read_matrix_certificate(certificate.content, session.get_context());
  if (!statement) throw Error("{}: {}", certificate.name, statement.message());
  const bool is_decrement = statement->kind == CertificateKind::decrement;
  if (input_paths.size() != (is_decrement ? 2 : 1)) {
    throw Error("{} is of the kind {}: verikern check {} CERTIFICATE", certificate.name,
                statement->kind_name, is_decrement ? "HESSIAN GRADIENT" : "MATRIX");
  }

  const bool is_design = statement->kind == CertificateKind::matrix_rank ||
                         statement->kind == CertificateKind::exact_rank;
  const TableSchema schema{.has_variable_columns = is_design,
                           .allows_dependent_columns = is_design,
                           .is_symmetric = !is_design};
  const Table table = read_table(input_paths[0], options, schema, session);
  std::optional<std::vector<double>> gradient;
  if (is_decrement) gradient = read_gradient(input_paths[1], table, options, session);
  const auto [is_valid, reason] = get_value(check_matrix_certificate(
      certificate.content, table.get_view(), gradient, session.get_context()));

  if (session.is_json()) {
    print_json_result({{"valid", is_valid},
                       {"kind", statement->kind_name},
                       {"statement", is_valid ? make_statement_object(*statement) : Json()},
                       {"reason", reason}},
                      session);
  } else {
    std::println("the certificate is {}: {}", is_valid ? "valid" : "NOT valid", reason);
  }
  return is_valid ? ExitStatus::success : ExitStatus::check_failed;
}

}  // namespace verikern::cli
