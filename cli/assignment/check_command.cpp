// Dispatches on the content of the answer: a matrix certificate, or an answer to an assignment.
#include <CLI/CLI.hpp>
#include <span>

#include "cli/assignment/check_assignment_command.hpp"
#include "cli/core/command.hpp"
#include "cli/decision/matrix_certificate.hpp"

namespace verikern::cli {
namespace {

class CheckCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("files", paths_,
                   "The input files, as for the command that gave the answer, and then the answer: "
                   "a certificate, lines of 'row, column', or the output of `assign --json`")
        ->required();
    app.add_option("--certificate", certificate_path_,
                   "A certificate to verify; all other files are then inputs");
    cost_options_.add_options(app);
  }

  CommandFiles get_files() const override {
    CommandFiles files{.inputs = paths_};
    files.inputs.push_back(certificate_path_);
    files.inputs.append_range(cost_options_.get_input_paths());
    return files;
  }

  ExitStatus run(Session& session) override {
    constexpr const char* kUsage = "give the input and one answer: verikern check INPUT ANSWER";
    const bool is_certificate = !certificate_path_.empty();
    const auto inputs = std::span(paths_).first(paths_.size() - (is_certificate ? 0 : 1));
    if (inputs.empty()) throw Error(kUsage);
    InputFile answer =
        read_input_file(is_certificate ? certificate_path_ : paths_.back(), session.get_budget());
    if (is_matrix_certificate(answer.content)) {
      if (cost_options_.has_objective()) {
        throw Error("{} is about a matrix, so the options of an assignment do not apply",
                    answer.name);
      }
      return check_matrix_certificate_file(answer, inputs, cost_options_.get_table_options(),
                                           session);
    }
    if (inputs.size() != 1) {
      throw Error("{} is not a matrix certificate, so {}", answer.name, kUsage);
    }
    return check_assignment_answer(cost_options_, inputs[0], std::move(answer), is_certificate,
                                   session);
  }

 private:
  std::vector<std::string> paths_;
  std::string certificate_path_;
  CostOptions cost_options_;
};

const CommandRegistration<CheckCommand> check_registration(
    "check", "Verify a certificate, or compute an assignment's excess over the optimum");

}  // namespace
}  // namespace verikern::cli
