// The options that `assign` and `check` share.
#pragma once

#include <string>
#include <vector>

#include "cli/assignment/cost_matrix.hpp"
#include "cli/core/session.hpp"
#include "cli/table/options.hpp"
#include "cli/table/spelling.hpp"

namespace verikern::cli {

class CostOptions {
 public:
  void add_options(CLI::App& app);
  /// The files that the options name.
  std::vector<std::string> get_input_paths() const;
  /// Whether an option that changes the problem is given.
  bool has_objective() const;
  /// Returns the objective for file `file_index` of `file_count`, without the capacities.
  Objective get_objective(std::size_t file_index = 0, std::size_t file_count = 1) const;
  /// Returns the capacities in the order of the columns of `costs`, as Objective holds them.
  std::vector<std::int64_t> read_capacities(const CostMatrix& costs, Session& session) const;
  const TableOptions& get_table_options() const { return table_options_; }
  CostMatrix read_costs(const std::string& path, const Objective& objective,
                        Session& session) const;

 private:
  Objective objective_;
  std::vector<double> unmatched_costs_, capacities_;
  std::string capacities_path_;
  bool is_edge_list_ = false;
  TableOptions table_options_;
  SpellingPolicy spelling_ = SpellingPolicy::ask;
};

}  // namespace verikern::cli
