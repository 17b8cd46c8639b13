#include <algorithm>
#include <cmath>
#include <print>
#include <span>

#include "cli/core/command.hpp"
#include "cli/core/text.hpp"
#include "cli/core/typed_options.hpp"
#include "cli/decision/matrix_certificate.hpp"
#include "cli/report/json.hpp"
#include "cli/table/names.hpp"
#include "cli/table/read_table.hpp"
#include "verikern/decision.hpp"

namespace verikern::cli {
namespace {

// A column without a name is identified by its number in the file.
std::vector<std::string> get_column_names(std::span<const std::int64_t> columns,
                                          const Table& table) {
  std::vector<std::string> names;
  for (const std::int64_t j : columns) {
    const bool is_named = !table.column_names.empty() && !table.column_names[j].empty();
    names.push_back(is_named ? table.column_names[j] : table.describe_column(j));
  }
  return names;
}

std::string format_columns(std::span<const std::int64_t> columns, const Table& table) {
  return sanitize_text(join_strings(get_column_names(columns, table)));
}

// If both files name the columns, the scales are matched by name.
std::vector<double> arrange_column_scales(const Table& scales, const Table& matrix) {
  const std::size_t count = matrix.column_count;
  if (std::min(scales.row_count, scales.column_count) != 1 || scales.values.size() != count) {
    throw Error("{} is {} x {}, but --column-scales needs one row or column of {} numbers",
                scales.get_file_name(), scales.row_count, scales.column_count, count);
  }
  const auto permutation =
      match_names(scales.row_count == 1 ? scales.column_names : scales.row_names,
                  matrix.column_names, scales.get_file_name(), matrix.get_file_name());
  std::vector<double> values(count);
  for (std::size_t j = 0; j < count; ++j) {
    values[j] = scales.values[permutation ? (*permutation)[j] : j];
  }
  return values;
}

Json make_decision_object(const RankDecision& decision, const Table& table) {
  Json dependencies = decision.has_dependencies() ? Json::array() : Json();
  Json dependency_names = dependencies;
  for (std::size_t k = 0; decision.has_dependencies() && k < decision.droppable.size(); ++k) {
    dependencies.push_back(make_array(decision.get_dependencies(k)));
    dependency_names.push_back(get_column_names(decision.get_dependencies(k), table));
  }
  return {
      {"certified", decision.certified},
      {"rank", make_nullable(decision.rank)},
      {"rank_floor", decision.rank_floor},
      {"rank_ceil", decision.rank_ceil},
      {"sigma_r", decision.sigma_r},
      {"sigma_next", decision.sigma_next},
      {"margin_low", decision.margin_low},
      {"margin_high", decision.margin_high},
      {"sigma_in_band", std::isnan(decision.sigma_in_band) ? Json() : Json(decision.sigma_in_band)},
      {"tol", decision.tol},
      {"gap", decision.gap},
      {"droppable", make_array(decision.droppable)},
      {"droppable_names", get_column_names(decision.droppable, table)},
      {"dependencies", dependencies},
      {"dependency_names", dependency_names},
      {"negligible_columns", make_array(decision.negligible_columns)},
      {"negligible_names", get_column_names(decision.negligible_columns, table)},
      {"unfinished", decision.unfinished.empty() ? Json() : Json(decision.unfinished)}};
}

void print_collinearity(const RankDecision& decision, const Table& table) {
  const std::span<const std::int64_t> droppable = decision.droppable;
  if (!droppable.empty()) std::println("Can be dropped: {}", format_columns(droppable, table));
  for (std::size_t k = 0; decision.has_dependencies() && k < droppable.size(); ++k) {
    const std::span<const std::int64_t> kept = decision.get_dependencies(k);
    std::println("  {} {}", format_columns(droppable.subspan(k, 1), table),
                 kept.empty() ? "is zero to within the tolerance"
                              : "depends on " + format_columns(kept, table));
  }
  if (!decision.negligible_columns.empty()) {
    std::println("Negligible beside the largest column: {}",
                 format_columns(decision.negligible_columns, table));
  }
}

// `noun` is "singular value" or "eigenvalue".
void print_decision(const RankDecision& decision, const Table& table, const char* noun) {
  if (decision.certified) {
    std::println("Rank {} of {} columns, certified.", *decision.rank, table.column_count);
  } else {
    std::println("Not certified: the rank is from {} to {}, of {} columns.", decision.rank_floor,
                 decision.rank_ceil, table.column_count);
  }
  if (!decision.unfinished.empty()) std::println("The search stopped: {}.", decision.unfinished);
  std::println("Tolerance {:.3g}, with a guard band of {:.3g} times either way.", decision.tol,
               1 + decision.gap);
  if (!std::isnan(decision.sigma_in_band)) {
    std::println("One {} of about {:.3g} lies inside the band.", noun, decision.sigma_in_band);
  }
  if (decision.rank_floor > 0) {
    std::println("Each kept {} is at least {}.", noun, format_double(decision.sigma_r));
  }
  if (decision.rank_ceil < std::min(table.row_count, table.column_count)) {
    std::println("Each dropped {} is at most {}.", noun, format_double(decision.sigma_next));
  }
  print_collinearity(decision, table);
}

class RankCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("file", path_, "The design matrix, one observation a row; - for standard input")
        ->required();
    add_number_option(app, "--tol", rank_options_.tol,
                      "Tolerance (default: from the shape and the precision of the input)");
    add_number_option(app, "--gap", rank_options_.gap,
                      "The guard band is a factor of 1 + gap on each side (default: 1)");
    app.add_flag("--exact", is_exact_, "The rank over the real numbers: the same as --tol 0");
    app.add_flag("--gram", is_gram_, "The file holds a Gram matrix; needs --n-rows or --tol");
    add_number_option(app, "--n-rows", rank_options_.n_rows,
                      "Number of rows that were summed into the Gram matrix");
    app.add_option("--column-scales", scales_path_,
                   "A file with a divisor for each column, in place of its norm");
    app.add_flag_callback(
        "--dependencies", [this] { rank_options_.dependencies = true; },
        "List dependencies even for more than max(2 rows, 256) columns");
    app.add_option("--certificate", certificate_path_, kCertificateOptionHelp);
    add_table_options(app, table_options_);
  }

  CommandFiles get_files() const override {
    return {.inputs = {path_, scales_path_}, .outputs = {certificate_path_}};
  }

  ExitStatus run(Session& session) override {
    RankOptions options = rank_options_;
    if (is_exact_ && options.tol) throw Error("--exact cannot be combined with --tol");
    if (is_exact_) options.tol = 0;
    if (!is_gram_ && options.n_rows != 0) throw Error("--n-rows needs --gram");
    if (is_gram_ && options.n_rows == 0 && !options.tol) {
      throw Error("--gram needs --n-rows or --tol, to bound the rounding error of its sums");
    }
    const TableSchema schema{.has_variable_columns = !is_gram_,
                             .allows_dependent_columns = !is_gram_,
                             .is_symmetric = is_gram_};
    const Table table = read_table(path_, table_options_, schema, session);
    options.input_epsilon = table.input_epsilon;
    std::vector<double> column_scales;
    if (!scales_path_.empty()) {
      column_scales = arrange_column_scales(
          read_table(scales_path_, table_options_.get_shared_options(),
                     {.allows_dependent_columns = true, .has_known_shape = true}, session),
          table);
    }
    options.column_scales = column_scales;
    const RankDecision decision =
        get_value(is_gram_ ? gram_rank(table.get_view(), options, session.get_context())
                           : matrix_rank(table.get_view(), options, session.get_context()));
    if (!certificate_path_.empty()) {
      const auto make_certificate =
          is_gram_ ? make_gram_rank_certificate : make_matrix_rank_certificate;
      write_certificate_file(
          certificate_path_,
          make_certificate(table.get_view(), decision, column_scales, session.get_context()));
    }
    if (certificate_path_ == "-") return ExitStatus::success;
    if (session.is_json()) {
      print_json_result(make_decision_object(decision, table), session);
    } else {
      print_decision(decision, table, is_gram_ ? "eigenvalue" : "singular value");
    }
    return ExitStatus::success;
  }

 private:
  std::string path_, scales_path_, certificate_path_;
  TableOptions table_options_;
  RankOptions rank_options_;
  bool is_exact_ = false, is_gram_ = false;
};

const CommandRegistration<RankCommand> rank_registration(
    "rank", "Certify the rank of a design matrix, and name columns to drop");

}  // namespace
}  // namespace verikern::cli
