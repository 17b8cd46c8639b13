#include <algorithm>
#include <format>
#include <print>

#include "cli/certify/library_options.hpp"
#include "cli/certify/progress_display.hpp"
#include "cli/certify/report_files.hpp"
#include "cli/certify/text_report.hpp"
#include "cli/core/command.hpp"
#include "cli/core/typed_options.hpp"
#include "oracle/harness/metadata.hpp"
#include "oracle/harness/report_json.hpp"
#include "oracle/harness/runner.hpp"

namespace verikern::cli {
namespace {

using namespace oracle;

// The interval between saves of the report, for a run that is killed.
constexpr double kSaveIntervalSeconds = 5;
constexpr std::uint64_t kMaxShardCount = 1000000;

void parse_effort(const std::string& text, Plan& plan) {
  plan.release = text == "release";
  const auto effort = plan.release        ? compute_release_effort()
                      : text == "default" ? 1
                                          : parse_double(text);
  if (!effort) throw Error("--effort must be default, release or a number, not '{}'", text);
  check_positive("--effort", *effort);
  plan.effort = *effort;
}

void parse_shard(std::string_view text, Plan& plan) {
  const std::size_t slash = text.find('/');
  plan.shard = parse_integer<std::uint64_t>(text.substr(0, slash)).value_or(0);
  plan.shards = parse_integer<std::uint64_t>(text.substr(slash + 1)).value_or(0);
  if (slash == std::string_view::npos || plan.shard < 1 || plan.shard > plan.shards ||
      plan.shards > kMaxShardCount) {
    throw Error("--shard must be I/N with 1 <= I <= N <= {}, not '{}'", kMaxShardCount, text);
  }
}

class CertifyCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("--kernel", kernels_, "Only the claims of these kernels")
        ->delimiter(',')
        ->allow_extra_args(false);
    app.add_option("--claim", claim_prefixes_, "Only the claims whose names start with these")
        ->delimiter(',')
        ->allow_extra_args(false);
    add_number_option(app, "--seed", plan_.seed, "Seed of the cases (default: 1)");
    app.add_option("--effort", effort_, "default, release, or a factor for the number of cases");
    add_number_option(app, "--time", seconds_,
                      "Run for this many seconds instead of a number of cases");
    app.add_flag("--large", plan_.large, "Make every case a large one");
    app.add_option_function<std::string>(
        "--report", [this](const std::string& path) { report_directory_ = path; },
        "Write report.json, junit.xml and report.html in this directory");
    app.add_option("--shard", shard_, "I/N: run the I-th of N parts, counting from 1");
    app.add_flag("--merge", is_merge_, "Run no case, and merge the reports of all the shards");
    app.add_option("reports", shard_paths_, "With --merge: each shard's directory or report.json");
    app.add_flag("--tiers", shows_tiers_, "Show how many cases of each claim reached each tier");
    app.add_flag("--fail-fast", run_options_.stop_at_first_failure, "Stop at the first failure");
    add_number_option(app, "--timeout", run_options_.timeout,
                      "Timeout of a case in seconds (default: 60)");
    add_number_option(app, "--shrink", run_options_.shrink_seconds,
                      "Seconds to shrink each failure (default: 10)");
    library_options_.add_options(app);
  }

  // The report directory may not exist yet, so prepare_report_directory() checks the outputs.
  CommandFiles get_files() const override { return {}; }

  ExitStatus run(Session& session) override {
    if (!is_merge_ && !shard_paths_.empty()) {
      throw Error("unexpected argument '{}'; did you mean --kernel or --merge?", shard_paths_[0]);
    }
    run_options_.workers = std::max(session.get_context().threads, 1);
    const Report report = is_merge_ ? merge_reports() : run_selected_claims();
    std::print("{}", session.is_json() ? report_to_json(report)
                                       : format_terminal_report(report, shows_tiers_));
    std::fflush(stdout);
    if (save_report(report)) {
      std::print(stderr, "To rerun the failures: verikern replay {}{}\n",
                 get_failures_path().string(),
                 library_options_.path ? " --library " + *library_options_.path : "");
    }
    resume_interrupt();
    return report.verdict() == Verdict::passed ? ExitStatus::success : ExitStatus::check_failed;
  }

 private:
  Report merge_reports() const {
    if (shard_paths_.empty()) {
      throw Error("--merge needs the shards' directories or report.json files");
    }
    if (plan_ != Plan{} || !effort_.empty() || seconds_ || !shard_.empty() ||
        library_options_.path || !kernels_.empty() || !claim_prefixes_.empty()) {
      throw Error("--merge runs no case, so it takes no option that chooses cases or a library");
    }
    prepare_report_directory();
    return merge_report_files(shard_paths_);
  }

  Plan make_plan() const {
    Plan plan = plan_;
    if (!effort_.empty()) parse_effort(effort_, plan);
    if (!shard_.empty()) parse_shard(shard_, plan);
    if (seconds_) {
      if (!effort_.empty()) {
        throw Error("--time and --effort both set the length of a run; give one");
      }
      check_positive("--time", plan.seconds = *seconds_);
    }
    check_positive("--timeout", run_options_.timeout);
    if (run_options_.shrink_seconds != 0) check_positive("--shrink", run_options_.shrink_seconds);
    return plan;
  }

  Report run_selected_claims() const {
    std::vector<const Claim*> claims = select_claims(kernels_, claim_prefixes_);
    const Plan plan = make_plan();
    library_options_.load_library();
    // By default a library is certified for the families that it has, which the report lists.
    if (kernels_.empty() && claim_prefixes_.empty()) {
      std::erase_if(claims,
                    [](const Claim* claim) { return find_missing_family(*claim).has_value(); });
    }
    for (const Claim* claim : claims) require_families(*claim);
    Report report = make_empty_report(claims, plan);
    add_metadata(report, library_options_.path);
    prepare_report_directory();
    catch_interrupts();
    save_report(report);

    ProgressDisplay display;
    Stopwatch since_saved;
    RunOptions options = run_options_;
    options.on_progress = [&](const Report& partial_report, double completed_fraction) {
      display.show_progress(partial_report, completed_fraction);
      if (since_saved.seconds() < kSaveIntervalSeconds) return;
      save_report(partial_report);
      since_saved = {};
    };
    run_claims(claims, options, report);
    return report;
  }

  std::filesystem::path get_failures_path() const {
    return report_directory_.empty() ? "verikern-failures.json"
                                     : report_directory_ / "failures.json";
  }

  void prepare_report_directory() const {
    if (report_directory_.empty()) return;
    create_parent_directory(get_failures_path());
    CommandFiles files{.inputs = {library_options_.path.value_or("")},
                       .outputs = {get_failures_path()}};
    for (const std::string& shard : shard_paths_) files.inputs.push_back(get_report_path(shard));
    for (const char* name : {"report.json", "junit.xml", "report.html"}) {
      files.outputs.push_back(report_directory_ / name);
    }
    check_files(std::move(files), false);
  }

  // Returns whether there were failing inputs to save.
  bool save_report(const Report& report) const {
    if (!report_directory_.empty()) write_reports(report_directory_, report);
    if (write_failures(get_failures_path(), report)) return true;
    // An existing file belongs to the report that has just been replaced.
    if (!report_directory_.empty()) std::filesystem::remove(get_failures_path());
    return false;
  }

  std::vector<std::string> kernels_, claim_prefixes_, shard_paths_;
  std::string effort_, shard_;
  std::filesystem::path report_directory_;
  std::optional<double> seconds_;
  bool is_merge_ = false, shows_tiers_ = false;
  Plan plan_;
  RunOptions run_options_;
  LibraryOptions library_options_;
};

const CommandRegistration<CertifyCommand> certify_registration(
    "certify", "Check the claims about the kernels");

}  // namespace
}  // namespace verikern::cli
