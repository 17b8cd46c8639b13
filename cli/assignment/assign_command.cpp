#include <algorithm>
#include <filesystem>
#include <fstream>
#include <print>
#include <span>

#include "cli/assignment/certificate.hpp"
#include "cli/assignment/cost_options.hpp"
#include "cli/core/command.hpp"
#include "cli/core/text.hpp"
#include "cli/core/typed_options.hpp"
#include "cli/report/aligned_table.hpp"
#include "cli/report/csv_writer.hpp"
#include "cli/report/json.hpp"
#include "verikern/bottleneck.hpp"

namespace verikern::cli {
namespace {

using Indices = std::span<const std::int64_t>;

// Returns the names at `indices`, or the indices themselves if there are no names.
std::vector<std::string> select_names(const std::vector<std::string>& names, Indices indices) {
  std::vector<std::string> selected;
  for (const std::int64_t k : indices) {
    selected.push_back(names.empty() ? std::to_string(k) : names[k]);
  }
  return selected;
}

// Returns "rows Ann, Bob", "column 3" or "no column".
std::string describe_indices(const char* noun, const std::vector<std::string>& names,
                             Indices indices) {
  constexpr std::size_t kMaxListedCount = 12;
  if (indices.empty()) return std::format("no {}", noun);
  const std::size_t listed_count = std::min(kMaxListedCount, indices.size());
  const std::size_t unlisted_count = indices.size() - listed_count;
  return std::format("{}{} {}{}", noun, get_plural_suffix(indices.size()),
                     sanitize_text(join_strings(select_names(names, indices.first(listed_count)))),
                     unlisted_count > 0 ? std::format(" and {} more", unlisted_count) : "");
}

void print_unmatched(const char* noun, const std::vector<std::string>& names, Indices unmatched) {
  if (!unmatched.empty()) std::println("unmatched {}", describe_indices(noun, names, unmatched));
}

Pairs copy_pairs(Indices rows, Indices cols) {
  return {{rows.begin(), rows.end()}, {cols.begin(), cols.end()}};
}

std::string describe_witness(const CostMatrix& costs, const Objective& objective,
                             const AssignmentWitness& witness) {
  double capacity = 0;
  for (const std::int64_t j : witness.cols)
    capacity += static_cast<double>(objective.get_capacity(j));
  std::string violator = describe_indices("row", costs.row_names, witness.rows);
  std::string neighbours = describe_indices("column", costs.column_names, witness.cols);
  if (!objective.col_capacities.empty() && !witness.cols.empty()) {
    neighbours += std::format(" (total capacity {:.0f})", capacity);
  }
  if (capacity > static_cast<double>(witness.rows.size())) std::swap(violator, neighbours);
  const bool is_plain = objective.unmatched_row_cost.empty() && !objective.is_bottleneck;
  return std::format("{} can take {}{}{}", violator,
                     witness.rows.empty() || witness.cols.empty() ? "" : "only ", neighbours,
                     is_plain ? ". --max-cardinality matches as many as possible" : "");
}

// Returns the row, the column and the cost of each pair.
TextRows format_pairs(const CostMatrix& costs, const Assignment& assignment) {
  TextRows rows;
  for (std::size_t k = 0; k < assignment.rows.size(); ++k) {
    const std::size_t row = assignment.rows[k], column = assignment.cols[k];
    rows.push_back({costs.get_row_name(row), costs.get_column_name(column),
                    costs.format_cost(*costs.find_entry(row, column))});
  }
  return rows;
}

Json make_exact_array(const ExactArray& numbers) {
  Json array = Json::array();
  for (const Dyadic& number : to_dyadics(numbers)) {
    array.push_back(make_exact_number(format_exact_decimal(number)));
  }
  return array;
}

Json make_assignment_object(const CostMatrix& costs, const BottleneckAssignment& assignment,
                            const InputSummary& summary) {
  Json object = {{"rows", make_array(assignment.rows)}, {"cols", make_array(assignment.cols)}};
  if (!costs.row_names.empty()) {
    object["row_names"] = select_names(costs.row_names, assignment.rows);
  }
  if (!costs.column_names.empty()) {
    object["col_names"] = select_names(costs.column_names, assignment.cols);
  }
  object["col_of_row"] = make_array(assignment.col_of_row);
  object["unmatched_rows"] = make_array(assignment.unmatched_rows);
  object["unmatched_cols"] = make_array(assignment.unmatched_cols);
  if (assignment.bottleneck.size != 0) {
    object["bottleneck"] = make_exact_array(assignment.bottleneck).front();
  }
  object["total"] = make_exact_array(assignment.total).front();
  object["total_float"] = assignment.total_float;
  object["row_duals"] = make_exact_array(assignment.row_duals);
  object["col_duals"] = make_exact_array(assignment.col_duals);
  object["input"] = make_input_object(summary);
  return object;
}

// `assign --certificate a.csv b.csv` looks like a flag followed by two inputs, so the option only
// replaces a file that is empty or is JSON by its name or its first character.
void check_certificate_destination(const std::filesystem::path& path) {
  if (!is_regular_file(path) || is_one_of(path.extension().string(), {".json"})) return;
  char first_character = '{';
  std::ifstream(path) >> first_character;
  if (first_character == '{') return;
  throw Error(
      "--certificate names the file to write, and {} exists and is not a certificate; delete it, "
      "or give another path",
      path.string());
}

class AssignCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("file", paths_,
                   "Costs, with an empty cell or inf for a forbidden pair; - for standard input. "
                   "Several files are solved as a batch")
        ->required();
    add_choice_option(app, "--ties", ties_, {{"scipy", Ties::scipy}, {"any", Ties::any}},
                      "Which of several equal optima to return (default: scipy)");
    add_number_option(app, "-k,--best", best_count_, "List this many best assignments, in order");
    add_number_option(app, "--max-total", max_total_,
                      "With --best, omit the assignments whose total is worse than this");
    app.add_option("--certificate", certificate_path_,
                   "Write the exact duals to this file, for `verikern check`");
    app.add_flag("--csv", is_csv_, "Print the pairs as CSV");
    cost_options_.add_options(app);
  }

  CommandFiles get_files() const override {
    // A certificate on standard output is one line, and may precede the answer in any format.
    std::vector<std::string> inputs = paths_;
    inputs.append_range(cost_options_.get_input_paths());
    return {.inputs = inputs, .outputs = {certificate_path_ == "-" ? "" : certificate_path_}};
  }

  ExitStatus run(Session& session) override {
    check_options(session);
    for (std::size_t k = 0; k < paths_.size(); ++k) {
      Objective objective = cost_options_.get_objective(k, paths_.size());
      CostMatrix costs = cost_options_.read_costs(paths_[k], objective, session);
      InputSummary summary = session.get_inputs().back();
      objective.col_capacities = cost_options_.read_capacities(costs, session);
      problems_.push_back({std::move(costs), std::move(objective), std::move(summary)});
    }
    const Context context = session.get_context();
    if (problems_[0].objective.is_bottleneck) {
      solve_bottlenecks(context);
    } else {
      solve_totals(context);
    }
    if (!certificate_path_.empty()) {
      write_output_file(certificate_path_, format_certificate(make_certificate(context)));
    }
    if (is_csv_) {
      print_as_csv();
    } else if (session.is_json()) {
      print_as_json();
    } else {
      print_as_text();
    }
    return ExitStatus::success;
  }

 private:
  struct Problem {
    CostMatrix costs;
    Objective objective;
    InputSummary summary;
  };

  void check_options(const Session& session) const {
    if (best_count_ == 0U) throw Error("--best must be at least 1");
    if (max_total_ && !best_count_) throw Error("--max-total needs --best");
    if (best_count_ && cost_options_.get_objective().is_bottleneck) {
      throw Error("--best cannot be combined with --bottleneck");
    }
    if (is_csv_ && session.is_json()) throw Error("--csv cannot be combined with --json");
    if (paths_.size() > 1 && (best_count_ || !certificate_path_.empty())) {
      throw Error("--best and --certificate take one file of costs");
    }
    if (certificate_path_ != "-") check_certificate_destination(certificate_path_);
  }

  AssignmentOptions get_options(const Problem& problem) const {
    AssignmentOptions options = problem.objective.get_options();
    options.ties = ties_;
    options.max_total = max_total_;
    return options;
  }

  void solve_bottlenecks(const Context& context) {
    for (std::size_t k = 0; k < problems_.size(); ++k) {
      AssignmentWitness witness;
      Result<BottleneckAssignment> result = solve_bottleneck_assignment(
          problems_[k].costs.get_costs(), get_options(problems_[k]), context, &witness);
      if (!result) throw_solver_error(k, result.status(), result.message(), witness);
      answers_.push_back(*std::move(result));
    }
  }

  void solve_totals(const Context& context) {
    std::vector<Costs> costs;
    std::vector<AssignmentOptions> options;
    for (const Problem& problem : problems_) {
      costs.push_back(problem.costs.get_costs());
      options.push_back(get_options(problem));
    }
    Result<AssignmentList> list =
        best_count_ ? best_assignments(costs[0], *best_count_, options[0], context)
                    : solve_assignments_with_options(costs, options, context);
    // Each file is solved again, to report the one that fails with its own row and column names.
    for (std::size_t k = 0; !list && k < costs.size(); ++k) {
      AssignmentWitness witness;
      const Result<Assignment> result = solve_assignment(costs[k], options[k], context, &witness);
      if (!result) throw_solver_error(k, result.status(), result.message(), witness);
    }
    list_ = get_value(std::move(list));
    for (std::size_t k = 0; k < list_->size(); ++k) {
      static_cast<Assignment&>(answers_.emplace_back(verikern_bottleneck_assignment{})) =
          (*list_)[k];
    }
  }

  Certificate make_certificate(const Context& context) const {
    const Problem& problem = problems_[0];
    Certificate certificate{problem.costs.row_count, problem.costs.column_count, problem.objective};
    if (max_total_ && answers_.size() < *best_count_) {
      // The next assignment proves that no other is within the limit.
      const AssignmentList longer =
          get_value(best_assignments(problem.costs.get_costs(), answers_.size() + 1,
                                     problem.objective.get_options(), context));
      for (std::size_t k = 0; k < longer.size(); ++k)
        certificate.assignments.emplace_back(longer[k]);
      return certificate;
    }
    for (const BottleneckAssignment& answer : answers_) {
      certificate.assignments.emplace_back(answer);
      if (answer.bottleneck.size == 0) continue;
      certificate.bottleneck = {to_dyadics(answer.bottleneck)[0],
                                copy_pairs(answer.witness_rows, answer.witness_cols)};
    }
    return certificate;
  }

  bool is_list() const { return best_count_ || problems_.size() > 1; }
  const Problem& get_problem(std::size_t k) const { return problems_[best_count_ ? 0 : k]; }
  std::string get_title(std::size_t k) const {
    return best_count_ ? std::to_string(k + 1) : paths_[k];
  }

  [[noreturn]] void throw_solver_error(std::size_t file_index, Status status, const char* message,
                                       const AssignmentWitness& witness) const {
    const auto& [costs, objective, summary] = problems_[file_index];
    const std::string file_name = get_input_name(paths_[file_index]);
    if (status != Status::infeasible) throw Error("{}: {}", file_name, message);
    if (!certificate_path_.empty()) {
      write_output_file(certificate_path_,
                        format_certificate({costs.row_count,
                                            costs.column_count,
                                            objective,
                                            {},
                                            copy_pairs(witness.rows, witness.cols)}));
    }
    throw Error("{}: cost matrix is infeasible: {}", file_name,
                describe_witness(costs, objective, witness));
  }

  void print_as_csv() const {
    CsvWriter csv("-");
    if (is_list()) csv.write_text(best_count_ ? "rank" : "file");
    csv.write_text("row").write_text("column").write_text("cost").end_row();
    for (std::size_t k = 0; k < answers_.size(); ++k) {
      for (const auto& cells : format_pairs(get_problem(k).costs, answers_[k])) {
        if (is_list()) csv.write_text(get_title(k));
        csv.write_text_row(cells);
      }
    }
    csv.commit();
  }

  void print_as_json() const {
    Json objects = Json::array();
    for (std::size_t k = 0; k < answers_.size(); ++k) {
      objects.push_back(
          make_assignment_object(get_problem(k).costs, answers_[k], get_problem(k).summary));
    }
    print_json(is_list() ? objects : objects.front());
  }

  void print_as_text() const {
    if (answers_.empty()) std::println("no assignment is within --max-total");
    for (std::size_t k = 0; k < answers_.size(); ++k) {
      if (is_list()) {
        std::println("{}{}{}", k > 0 ? "\n" : "", best_count_ ? "rank " : "",
                     sanitize_text(get_title(k)));
      }
      const CostMatrix& costs = get_problem(k).costs;
      const BottleneckAssignment& assignment = answers_[k];
      std::print("{}",
                 format_aligned_table({"row", "column", "cost"}, format_pairs(costs, assignment)));
      print_unmatched("row", costs.row_names, assignment.unmatched_rows);
      print_unmatched("column", costs.column_names, assignment.unmatched_cols);
      if (assignment.bottleneck.size != 0) {
        std::println("bottleneck {}", format_short_decimal(assignment.bottleneck));
      }
      std::println("total {}", format_short_decimal(assignment.total));
    }
  }

  std::vector<std::string> paths_;
  Ties ties_ = Ties::scipy;
  std::optional<std::size_t> best_count_;
  std::optional<double> max_total_;
  std::string certificate_path_;
  bool is_csv_ = false;
  CostOptions cost_options_;
  std::vector<Problem> problems_;
  /// Without --bottleneck they have no bottleneck, and borrow their arrays from list_.
  std::vector<BottleneckAssignment> answers_;
  std::optional<AssignmentList> list_;
};

const CommandRegistration<AssignCommand> assign_registration(
    "assign", "Find the exact optimal assignment of rows to columns");

}  // namespace
}  // namespace verikern::cli
