#include <format>
#include <print>

#include "cli/certify/library_options.hpp"
#include "cli/certify/report_files.hpp"
#include "cli/core/command.hpp"
#include "cli/core/output_file.hpp"
#include "cli/core/typed_options.hpp"
#include "cli/report/json.hpp"
#include "oracle/harness/case_file.hpp"
#include "oracle/harness/describe.hpp"
#include "oracle/harness/files.hpp"
#include "oracle/harness/fuzz_input.hpp"
#include "oracle/harness/shrink.hpp"
#include "oracle/harness/verdict.hpp"

namespace verikern::cli {
namespace {

using namespace oracle;

constexpr double kShrinkSeconds = 10;

class ReplayCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("files", paths_, "Saved failures, fixtures or a fuzzer's crash files")
        ->required();
    add_number_option(app, "--timeout", timeout_, "Timeout of a case in seconds (default: 600)");
    app.add_option("--save", save_path_, "Write the failing inputs to this case file");
    library_options_.add_options(app);
  }

  // The directory of --save may not exist yet, so run() checks the output.
  CommandFiles get_files() const override { return {}; }

  ExitStatus run(Session& session) override {
    check_positive("--timeout", timeout_);
    if (!save_path_.empty()) {
      create_parent_directory(save_path_);
      CommandFiles files{.inputs = paths_, .outputs = {save_path_}};
      files.inputs.push_back(library_options_.path.value_or(""));
      check_files(std::move(files), session.is_json());
    }
    library_options_.load_library();
    for (const std::string& path : paths_) replay_file(path);
    if (session.is_json()) {
      print_json(make_result_object());
    } else {
      std::println("{}", format_result_text());
    }
    if (!save_path_.empty()) {
      std::vector<StoredCase> cases;
      cases.reserve(failures_.size());
      for (const FailedCase& failed : failures_) cases.push_back(failed.stored);
      write_output_file(save_path_, format_cases(cases));
    }
    return failures_.empty() ? ExitStatus::success : ExitStatus::check_failed;
  }

 private:
  struct FailedCase {
    std::string path;
    StoredCase stored;
    Fault fault;
  };

  void replay_file(const std::string& path) {
    const std::string bytes = read_file(path);
    if (const std::optional<FuzzInput> input = parse_fuzz_input(bytes)) {
      replay_fuzz_input(path, *input);
      return;
    }
    for (const StoredCase& stored : parse_case_file(path, bytes)) {
      const Claim* claim = find_claim(stored.claim);
      if (claim == nullptr) throw Error("{}: no claim is named '{}'", path, stored.claim);
      require_families(*claim);
      ++case_count_;
      if (const auto fault = check_in_child(*claim, stored.input, timeout_)) {
        failures_.push_back({path, stored, *fault});
      }
    }
  }

  static std::vector<StoredCase> parse_case_file(const std::string& path,
                                                 const std::string& bytes) {
    try {
      std::vector<StoredCase> cases = parse_cases(bytes);
      if (cases.empty()) throw std::invalid_argument("it holds no case");
      return cases;
    } catch (const std::invalid_argument& error) {
      throw Error("{} is neither a case file nor a claim fuzzer's input: {}", path, error.what());
    }
  }

  void replay_fuzz_input(const std::string& path, const FuzzInput& fuzzed) {
    const Claim& claim = *fuzzed.claim;
    require_families(claim);
    ++case_count_;
    Failure failure{.fault = {Fault::Kind::error, "the generator failed"},
                    .input = generate_in_child(claim, fuzzed.source(), timeout_)};
    if (failure.input) {
      const std::optional<Fault> fault = check_in_child(claim, *failure.input, timeout_);
      if (!fault) return;
      failure.fault = *fault;
      shrink_failure(failure, claim, fuzzed.source(), timeout_, kShrinkSeconds);
    }
    failures_.push_back(
        {path, {"found by fuzzing", claim.name, failure.input.value_or(Case())}, failure.fault});
  }

  std::string format_result_text() const {
    std::string text;
    for (const auto& [path, stored, fault] : failures_) {
      text += std::format("{}: {} FAILED on '{}', {}: {}\n{}\n", path, stored.claim, stored.name,
                          get_kind_name(fault.kind), fault.message, describe(stored.input));
    }
    return text + std::format("{}: {} of {} cases failed", failures_.empty() ? "PASSED" : "FAILED",
                              failures_.size(), case_count_);
  }

  Json make_result_object() const {
    Json failures = Json::array();
    for (const auto& [path, stored, fault] : failures_) {
      failures.push_back({{"file", path},
                          {"name", stored.name},
                          {"claim", stored.claim},
                          {"kind", get_kind_name(fault.kind)},
                          {"message", fault.message}});
    }
    return {{"cases", case_count_}, {"failures", std::move(failures)}};
  }

  std::vector<std::string> paths_;
  std::string save_path_;
  double timeout_ = 600;
  LibraryOptions library_options_;
  std::size_t case_count_ = 0;
  std::vector<FailedCase> failures_;
};

const CommandRegistration<ReplayCommand> replay_registration("replay", "Check stored cases again");

}  // namespace
}  // namespace verikern::cli
