#include <CLI/CLI.hpp>
#include <print>

#include "cli/core/command.hpp"
#include "cli/core/number.hpp"
#include "cli/core/typed_options.hpp"
#include "cli/decision/matrix_certificate.hpp"
#include "cli/report/json.hpp"
#include "cli/table/read_table.hpp"
#include "verikern/certificate.hpp"
#include "verikern/decision.hpp"

namespace verikern::cli {
namespace {

const char* describe_definiteness(const Inertia& signs) {
  if (signs.positive > 0 && signs.negative > 0) return "indefinite";
  if (signs.positive > 0) return signs.zero > 0 ? "positive semidefinite" : "positive definite";
  if (signs.negative > 0) return signs.zero > 0 ? "negative semidefinite" : "negative definite";
  return "zero";
}

class InertiaCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("file", path_, "A symmetric matrix or its lower triangle; - for standard input")
        ->required();
    add_number_option(app, "--tol", tol_,
                      "Eigenvalues from -tol to tol count as zero (default: 0)");
    app.add_option("--certificate", certificate_path_, kCertificateOptionHelp);
    add_table_options(app, table_options_);
  }

  CommandFiles get_files() const override {
    return {.inputs = {path_}, .outputs = {certificate_path_}};
  }

  ExitStatus run(Session& session) override {
    const Table table = read_table(path_, table_options_, {.is_symmetric = true}, session);
    const Inertia signs = get_value(inertia(table.get_view(), tol_, session.get_context()));
    if (!certificate_path_.empty()) {
      write_certificate_file(
          certificate_path_,
          make_inertia_certificate(table.get_view(), signs, tol_, session.get_context()));
    }
    if (certificate_path_ == "-") return ExitStatus::success;
    if (session.is_json()) {
      Json result = {{"positive", signs.positive},
                     {"zero", signs.zero},
                     {"negative", signs.negative},
                     {"definiteness", describe_definiteness(signs)}};
      if (tol_ > 0) result["tol"] = tol_;
      print_json_result(std::move(result), session);
    } else if (tol_ > 0) {
      std::println(
          "Eigenvalues: {1} above {0}, {2} within {0} of zero, {3} below -{0}. To that tolerance, "
          "the matrix is {4}.",
          format_double(tol_), signs.positive, signs.zero, signs.negative,
          describe_definiteness(signs));
    } else {
      std::println("Eigenvalues: {} positive, {} zero, {} negative. The matrix is {}.",
                   signs.positive, signs.zero, signs.negative, describe_definiteness(signs));
    }
    return ExitStatus::success;
  }

 private:
  std::string path_, certificate_path_;
  double tol_ = 0;
  TableOptions table_options_;
};

const CommandRegistration<InertiaCommand> inertia_registration(
    "inertia", "Count the signs of a symmetric matrix's eigenvalues exactly");

}  // namespace
}  // namespace verikern::cli
