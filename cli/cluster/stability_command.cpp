#include <map>
#include <print>

#include "cli/cluster/cluster_summary.hpp"
#include "cli/cluster/stability_report.hpp"
#include "cli/core/command.hpp"
#include "cli/core/output_file.hpp"
#include "cli/core/typed_options.hpp"
#include "cli/random/random.hpp"
#include "cli/report/json.hpp"
#include "cli/table/read_table.hpp"
#include "cli/table/spelling.hpp"

namespace verikern::cli {
namespace {

// Integers keep their values and other names get their ranks, which orders groups as Python does.
std::vector<std::int64_t> encode_groups(const std::vector<std::string>& names) {
  std::vector<std::int64_t> codes;
  for (const std::string& name : names) {
    const std::optional<std::int64_t> value = parse_integer<std::int64_t>(name);
    if (value && std::to_string(*value) == name) codes.push_back(*value);
  }
  if (codes.size() == names.size()) return codes;
  std::map<std::string, std::int64_t> ranks;
  for (const std::string& name : names) ranks.try_emplace(name);
  for (std::int64_t rank = 0; auto& entry : ranks) entry.second = rank++;
  codes.clear();
  for (const std::string& name : names) codes.push_back(ranks[name]);
  return codes;
}

Json make_stability_object(const Stability& result) {
  const std::size_t subsample_count = result.agreements.size();
  const MatrixView subsamples(result.subsamples.data(), subsample_count, result.subsample_size);
  const MatrixView jaccard(result.jaccard.data(), subsample_count, result.appearance.size());
  const MatrixView projection(result.projection.data(), result.labels.size(), 2);
  return {{"labels", make_array(result.labels)},
          {"appearance", make_array(result.appearance)},
          {"p_value", result.p_value},
          {"statistic", result.statistic},
          {"null_statistics", make_array(result.null_statistics)},
          {"subsamples", make_matrix(subsamples)},
          {"jaccard", make_matrix(jaccard)},
          {"agreements", make_array(result.agreements)},
          {"projection", make_matrix(projection)},
          {"min_cluster_size", result.min_cluster_size},
          {"min_samples", result.min_samples}};
}

class StabilityCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("file", path_, "A table with a row for each point, or - for standard input")
        ->required();
    app.add_option("--seed", seed_, "Seed of the subsamples and the null data (default: 0)")
        ->type_name("INTEGER");
    app.add_option("--groups", group_column_,
                   "The column, by name or number, whose equal cells mark replicates");
    add_number_option(app, "--n-components", n_components_,
                      "Number of principal components to test (default: all)");
    add_number_option(app, "--min-cluster-size", min_cluster_size_,
                      "Minimum number of rows in a cluster (default: from the row count)");
    add_number_option(app, "--min-samples", min_samples_,
                      "The neighbour that sets a row's core distance (default: the minimum size)");
    add_number_option(app, "--n-subsamples", options_.n_subsamples,
                      "Number of subsamples (default: 50)");
    add_number_option(app, "--n-test-subsamples", options_.n_test_subsamples,
                      "Number of them in the statistic (default: all, up to 600 rows)");
    app.add_flag("--no-dither", options_.no_dither, "Add no noise to coarsely rounded columns");
    app.add_flag("--full-null", options_.full_null, "Draw the null even if the statistic is 0");
    add_number_option(app, "--subsample-fraction", options_.subsample_fraction,
                      "Fraction of the rows or groups in each subsample (default: 0.8)");
    add_choice_option(app, "--matching", options_.matching,
                      {{"assignment", VERIKERN_MATCH_ASSIGNMENT}, {"best", VERIKERN_MATCH_BEST}},
                      "Match clusters one to one, or each with the most similar");
    add_number_option(app, "--appearance-threshold", options_.appearance_threshold,
                      "A cluster appears above this Jaccard index (default: 0.5)");
    add_number_option(app, "--min-shared-rows", options_.min_shared_rows,
                      "With fewer rows in clusters, a subsample's agreement is 0 (default: 10)");
    add_number_option(app, "--n-null", options_.n_null,
                      "Number of Gaussian data sets (default: 99)");
    add_number_option(app, "--ridge", options_.ridge,
                      "Fraction of the mean variance added to each variance (default: 1e-6)");
    app.add_option("--report", report_path_, "Write an HTML page with plots to this file");
    app.add_option("-o,--output", output_path_, "Write each row's label to this CSV file");
    add_table_options(app, table_options_);
    add_spelling_option(app, spelling_);
  }

  CommandFiles get_files() const override {
    return {.inputs = {path_}, .outputs = {report_path_, output_path_}};
  }

  ExitStatus run(Session& session) override {
    options_.min_cluster_size = get_size_option("--min-cluster-size", min_cluster_size_, 2);
    options_.min_samples = get_size_option("--min-samples", min_samples_, 1);
    options_.n_components = get_size_option("--n-components", n_components_, 1);
    const Generator generator = make_generator(seed_);
    Table table =
        read_table(path_, table_options_,
                   {.has_variable_columns = true, .label_column = group_column_}, session);
    unify_labels(table.labels, table.decimal_mark, spelling_, [&](std::size_t row) {
      return std::format("{}, column {}", table.locate_row(row), group_column_);
    });
    const std::vector<std::int64_t> groups = encode_groups(table.labels);
    const Stability result = get_value(
        cluster_stability(table.get_view(), generator, groups, options_, session.get_context()));

    const StabilityRun run{table, options_, result, seed_, group_column_};
    if (session.is_json()) {
      print_json_result(make_stability_object(result), session);
    } else if (report_path_ != "-" && output_path_ != "-") {
      std::print("{}", format_stability_text(run));
    }
    if (!report_path_.empty()) write_output_file(report_path_, format_stability_html(run));
    if (!output_path_.empty()) write_labels(output_path_, table, result.labels);
    return ExitStatus::success;
  }

 private:
  std::string path_, group_column_, report_path_, output_path_, seed_ = "0";
  std::optional<std::int64_t> min_cluster_size_, min_samples_, n_components_;
  StabilityOptions options_;
  TableOptions table_options_;
  SpellingPolicy spelling_ = SpellingPolicy::ask;
};

const CommandRegistration<StabilityCommand> stability_registration(
    "stability", "Test whether clusters are more stable than those of one Gaussian");

}  // namespace
}  // namespace verikern::cli
