#include "cli/assignment/cost_options.hpp"

#include "cli/assignment/capacity_file.hpp"
#include "cli/assignment/edge_list.hpp"
#include "cli/core/text.hpp"
#include "cli/core/typed_options.hpp"
#include "cli/table/read_table.hpp"

namespace verikern::cli {

void CostOptions::add_options(CLI::App& app) {
  app.add_flag("--maximize", objective_.maximize, "Maximize the total");
  app.add_flag("--edges", is_edge_list_,
               "The file lists 'row, column, cost'; pairs that are not listed are forbidden");
  add_number_option(app, "--unmatched-cost", unmatched_costs_,
                    "Let rows and columns stay unmatched, each adding this to the total: one "
                    "number, or one for each file");
  add_number_option(app, "--unmatched-row-cost", objective_.unmatched_row_cost,
                    "The same for the rows only: one number, or one for each row. inf means that "
                    "the row must be matched");
  add_number_option(app, "--unmatched-col-cost", objective_.unmatched_col_cost,
                    "The same for the columns only, and for each unused unit of a capacity");
  app.add_flag("--max-cardinality", objective_.max_cardinality,
               "Match as many pairs as possible, then optimize the total");
  CLI::Option* capacities =
      add_number_option(app, "--col-capacities", capacities_,
                        "How many rows a column takes at most: one number, or one for each column");
  app.add_option("--col-capacities-file", capacities_path_,
                 "The same from a file: one row or column, with or without the columns' names")
      ->excludes(capacities);
  app.add_flag("--bottleneck", objective_.is_bottleneck,
               "Minimize the largest cost of a pair, then the total");
  add_choice_option(app, "--nan-policy", objective_.nan_policy,
                    {{"raise", NanPolicy::raise}, {"forbid", NanPolicy::forbid}},
                    "Whether a cost of NaN or NA is an error (the default) or forbids its pair");
  add_table_options(app, table_options_);
  add_spelling_option(app, spelling_);
}

std::vector<std::string> CostOptions::get_input_paths() const {
  return capacities_path_.empty() ? std::vector<std::string>() : std::vector{capacities_path_};
}

bool CostOptions::has_objective() const {
  return objective_ != Objective{} || !unmatched_costs_.empty() || !capacities_.empty() ||
         !capacities_path_.empty();
}

Objective CostOptions::get_objective(std::size_t file_index, std::size_t file_count) const {
  if (unmatched_costs_.size() > 1 && unmatched_costs_.size() != file_count) {
    throw Error(
        "--unmatched-cost has {} numbers for {} file{}; for a cost for each row use "
        "--unmatched-row-cost",
        unmatched_costs_.size(), file_count, get_plural_suffix(file_count));
  }
  Objective objective = objective_;
  if (unmatched_costs_.empty() && objective.unmatched_row_cost.empty() &&
      objective.unmatched_col_cost.empty()) {
    return objective;
  }
  const double default_cost = unmatched_costs_.empty()
                                  ? 0
                                  : unmatched_costs_[unmatched_costs_.size() == 1 ? 0 : file_index];
  for (auto* costs : {&objective.unmatched_row_cost, &objective.unmatched_col_cost}) {
    if (costs->empty()) costs->push_back(default_cost);
  }
  return objective;
}

std::vector<std::int64_t> CostOptions::read_capacities(const CostMatrix& costs,
                                                       Session& session) const {
  if (!capacities_path_.empty()) {
    return read_capacity_file(capacities_path_, table_options_.get_shared_options(), costs,
                              session);
  }
  if (capacities_.size() > 1 && capacities_.size() != costs.column_count) {
    throw Error("--col-capacities has {} numbers, but needs 1 or {}", capacities_.size(),
                costs.column_count);
  }
  return convert_capacities(capacities_, [](std::size_t index) {
    return std::format("--col-capacities, index {}", index);
  });
}

CostMatrix CostOptions::read_costs(const std::string& path, const Objective& objective,
                                   Session& session) const {
  TableSchema schema{.allows_empty_cells = true,
                     .allows_infinity = true,
                     .keeps_integers = true,
                     .keeps_sparsity = true};
  if (objective.nan_policy == NanPolicy::forbid)
    schema.nan_replacement = objective.get_forbidden_cost();
  return make_cost_matrix(is_edge_list_
                              ? read_edge_list(path, table_options_, schema, spelling_, session)
                              : read_table(path, table_options_, schema, session),
                          objective.maximize);
}

}  // namespace verikern::cli
