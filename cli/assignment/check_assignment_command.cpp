#include "cli/assignment/check_assignment_command.hpp"

#include <cmath>
#include <print>

#include "cli/assignment/pair_file.hpp"
#include "cli/assignment/verification.hpp"
#include "cli/core/text.hpp"
#include "cli/report/json.hpp"
#include "verikern/bottleneck.hpp"

namespace verikern::cli {
namespace {

// A certificate has no duals for the subproblems that the ranking discarded, so it is repeated.
std::optional<std::string> find_omitted_assignment(const CostMatrix& costs,
                                                   const Certificate& certificate,
                                                   const Context& context) {
  if (certificate.assignments.size() < 2) return std::nullopt;
  const AssignmentList best =
      get_value(best_assignments(costs.get_costs(), certificate.assignments.size(),
                                 certificate.objective.get_options(), context));
  for (std::size_t k = 0; k < best.size(); ++k) {
    if (to_dyadics(best[k].total)[0] == certificate.assignments[k].total) continue;
    return std::format("an assignment with the total {} is omitted",
                       format_short_decimal(best[k].total));
  }
  return std::nullopt;
}

std::string describe_proved_statement(const Certificate& certificate) {
  const Objective& objective = certificate.objective;
  std::vector<std::string> settings;
  if (!objective.col_capacities.empty()) settings.emplace_back("capacities");
  if (!objective.unmatched_row_cost.empty()) settings.emplace_back("unmatched costs");
  std::string condition =
      settings.empty() ? "" : ", with the certificate's " + join_strings(settings, " and ");
  if (certificate.witness) return "no assignment avoids the forbidden pairs" + condition;
  const char* extremum = objective.maximize ? "greatest" : "least";
  if (objective.max_cardinality) condition.insert(0, " among those with the most pairs");
  if (objective.is_bottleneck) {
    condition.insert(0, std::format(" among those with the {} {} cost", extremum,
                                    objective.maximize ? "smallest" : "largest"));
  }
  if (certificate.assignments.size() == 1) {
    return std::format("the assignment has the {} total{}", extremum, condition);
  }
  return std::format("the {} assignments have the {} totals{}", certificate.assignments.size(),
                     extremum, condition);
}

std::string describe_infeasibility(const CostMatrix& costs, const Objective& objective,
                                   const Pairs& pairs) {
  for (std::size_t k = 0; k < pairs.rows.size(); ++k) {
    if (costs.find_entry(pairs.rows[k], pairs.cols[k])) continue;
    return std::format("row {} may not take column {}",
                       abbreviate_text(costs.get_row_name(pairs.rows[k])),
                       abbreviate_text(costs.get_column_name(pairs.cols[k])));
  }
  if (objective.is_bottleneck) {
    return std::format(
        "an assignment exists whose costs are all {} {}", objective.maximize ? "above" : "below",
        costs.format_cost(*find_worst_entry(costs, pairs.rows, pairs.cols, objective.maximize)));
  }
  return objective.max_cardinality ? "more pairs are possible"
                                   : "a row or column that must be matched is not";
}

// With a bottleneck, the pairs must be optimal once the costs beyond it are forbidden.
AssignmentVerdict evaluate_pairs(const CostMatrix& costs, const Objective& objective,
                                 const Pairs& pairs, const Context& context) {
  AssignmentOptions options = objective.get_options();
  std::optional<CostMatrix> limited;
  if (objective.is_bottleneck) {
    options.verify = true;
    const auto optimum = solve_bottleneck_assignment(costs.get_costs(), options, context);
    if (!optimum && optimum.status() != Status::infeasible) throw Error(optimum.message());
    if (optimum && !optimum->rows.empty()) {
      const auto entry = find_worst_entry(costs, optimum->rows, optimum->cols, objective.maximize);
      limited = limit_costs(costs, *entry, false, objective.maximize);
    }
  }
  return get_value(check_assignment((limited ? *limited : costs).get_costs(), pairs.rows,
                                    pairs.cols, options, context));
}

ExitStatus check_pairs(const CostMatrix& costs, const Objective& objective, const Pairs& pairs,
                       const Session& session) {
  const AssignmentVerdict verdict = evaluate_pairs(costs, objective, pairs, session.get_context());
  if (session.is_json()) {
    const Json excess = verdict.feasible
                            ? make_exact_number(format_exact_decimal(to_dyadics(verdict.excess)[0]))
                            : Json(HUGE_VAL);
    print_json_result({{"optimal", verdict.optimal}, {"excess", excess}}, session);
  } else if (verdict.optimal) {
    std::println("optimal");
  } else if (verdict.feasible) {
    std::println("NOT optimal: worse than the optimum by {}", format_short_decimal(verdict.excess));
  } else {
    std::println("NOT optimal: {}", describe_infeasibility(costs, objective, pairs));
  }
  return verdict.optimal ? ExitStatus::success : ExitStatus::check_failed;
}

bool starts_with_json_object(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && text[first] == '{';
}

ExitStatus check_certificate(const CostOptions& options, const std::string& costs_path,
                             const Certificate& certificate, Session& session) {
  Objective requested = options.has_objective() ? options.get_objective() : certificate.objective;
  const CostMatrix costs = options.read_costs(costs_path, requested, session);
  if (options.has_objective()) requested.col_capacities = options.read_capacities(costs, session);
  // A witness for the plain problem is one for the bottleneck problem too.
  if (certificate.witness && !certificate.bottleneck) requested.is_bottleneck = false;
  const bool matches_options = requested == certificate.objective;
  std::optional<std::string> violation = matches_options
                                             ? find_violation(costs, certificate)
                                             : "it was made with other options than those given";
  if (!violation) violation = find_omitted_assignment(costs, certificate, session.get_context());
  const std::string reason = violation.value_or(describe_proved_statement(certificate));
  if (session.is_json()) {
    const bool is_optimal = !violation && !certificate.witness;
    print_json_result({{"valid", !violation},
                       {"optimal", is_optimal},
                       {"excess", is_optimal ? Json(0) : Json()},
                       {"reason", reason}},
                      session);
  } else {
    std::println("the certificate is {}: {}", violation ? "NOT valid" : "valid", reason);
  }
  return violation ? ExitStatus::check_failed : ExitStatus::success;
}

}  // namespace

ExitStatus check_assignment_answer(const CostOptions& options, const std::string& costs_path,
                                   InputFile answer, bool is_certificate, Session& session) {
  // `assign` writes its JSON in UTF-8, whatever the encoding of the costs.
  const bool is_own_json = answer.content.starts_with("{\"");
  const FileFormat format = identify_and_decode(
      answer, is_own_json ? kDefaultEncoding : options.get_table_options().encoding,
      session.get_budget());
  std::optional<Pairs> pairs;
  if (is_certificate || answer.name.ends_with(".json") || starts_with_json_object(answer.content)) {
    if (!is_certificate) pairs = parse_json_pairs(answer.content, answer.name);
    if (!pairs) {
      return check_certificate(options, costs_path, parse_certificate(answer.content, answer.name),
                               session);
    }
  }
  Objective objective = options.get_objective();
  const CostMatrix costs = options.read_costs(costs_path, objective, session);
  objective.col_capacities = options.read_capacities(costs, session);
  if (!pairs) pairs = read_pairs(answer, format, costs, session);
  return check_pairs(costs, objective, *pairs, session);
}

}  // namespace verikern::cli
