#include <CLI/CLI.hpp>
#include <print>

#include "cli/core/command.hpp"
#include "cli/core/number.hpp"
#include "cli/decision/gradient_file.hpp"
#include "cli/decision/matrix_certificate.hpp"
#include "cli/report/json.hpp"
#include "cli/table/read_table.hpp"
#include "verikern/certificate.hpp"
#include "verikern/decision.hpp"

namespace verikern::cli {
namespace {

class DecrementCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("hessian", hessian_path_, "A symmetric matrix or its lower triangle")
        ->required();
    app.add_option("gradient", gradient_path_, "One row or one column")->required();
    app.add_option("--guess", guess_path_, "A file with an approximate Newton step (not trusted)");
    app.add_flag("--step", is_step_requested_,
                 "Also print the Newton step h^-1 g, which is subtracted from the iterate");
    app.add_option("--certificate", certificate_path_, kCertificateOptionHelp);
    add_table_options(app, table_options_);
  }

  CommandFiles get_files() const override {
    return {.inputs = {hessian_path_, gradient_path_, guess_path_}, .outputs = {certificate_path_}};
  }

  ExitStatus run(Session& session) override {
    const Table hessian =
        read_table(hessian_path_, table_options_, {.is_symmetric = true}, session);
    const std::vector<double> gradient =
        read_gradient(gradient_path_, hessian, table_options_, session);
    std::optional<std::vector<double>> guess;
    if (!guess_path_.empty()) guess = read_gradient(guess_path_, hessian, table_options_, session);
    const MatrixView<double> h = hessian.get_view();
    const Context& context = session.get_context();
    const NewtonStep result =
        is_step_requested_
            ? get_value(newton_step(h, gradient, guess, context))
            : NewtonStep{get_value(newton_decrement(h, gradient, guess, context)), {}};
    if (!certificate_path_.empty()) {
      write_certificate_file(certificate_path_,
                             make_decrement_certificate(h, gradient, result.decrement, context));
    }
    if (certificate_path_ == "-") return ExitStatus::success;
    if (session.is_json()) {
      Json object = {{"lower", result.decrement.lower}, {"upper", result.decrement.upper}};
      if (is_step_requested_) object["step"] = make_array(result.step);
      print_json_result(std::move(object), session);
    } else {
      std::println("The squared Newton decrement is from {} to {}.",
                   format_double(result.decrement.lower), format_double(result.decrement.upper));
      if (is_step_requested_) std::println("The step to subtract, in the Hessian's order:");
      for (const double entry : result.step) std::println("{}", format_double(entry));
    }
    return ExitStatus::success;
  }

 private:
  std::string hessian_path_, gradient_path_, guess_path_, certificate_path_;
  TableOptions table_options_;
  bool is_step_requested_ = false;
};

const CommandRegistration<DecrementCommand> decrement_registration(
    "decrement", "Enclose the squared Newton decrement");

}  // namespace
}  // namespace verikern::cli
