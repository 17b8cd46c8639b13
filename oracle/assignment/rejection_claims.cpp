// Invalid input is rejected with its name and location, and the outputs are unchanged.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "oracle/assignment/generators.hpp"
#include "oracle/assignment/instance.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::assignment_rejection_claims {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// Every entry point must give the same error.
void require_rejected(const Costs& cost, const AssignmentOptions& options, const Context& context,
                      Status status, std::string_view mention) {
  require_error(solve_assignment(cost, options, context), status, mention);
  require_error(solve_assignments({&cost, 1}, options, context), status, mention);
  if (!options.max_cardinality)
    require_error(best_assignments(cost, 2, options, context), status, mention);
  require_error(check_assignment(cost, {}, {}, options, context), status, mention);
  require_error(verify_assignment(cost, Assignment(verikern_assignment{}), options, context),
                status, mention);
  const verikern_assignment_options c_options = detail::to_c(options);
  verikern_assignment output;
  std::array<unsigned char, sizeof output> before{};
  before.fill(0xa5);
  std::memcpy(&output, before.data(), sizeof output);
  VERIKERN_CALL(solve_assignment)(&context, &cost, &c_options, &output, nullptr, nullptr);
  require(std::bit_cast<decltype(before)>(output) == before, "a failed call wrote to the output");
}

Case generate_invalid_entry(Source& source) {
  const std::size_t rows = source.draw_size(1, 20), cols = source.draw_size(1, 40);
  Case c = generate_any_costs(source, rows, cols);
  if (source.draw_one_in(2)) add_unmatched_costs(source, c);
  Matrix<double> cost =
      c.holds_integers("cost") ? Matrix<double>(rows, cols) : c.get_matrix("cost");
  const bool sparse = source.draw_one_in(3), is_infinite = !sparse && source.draw_one_in(2);
  cost.values[source.draw_index(rows * cols)] = !is_infinite                     ? kNaN
                                                : c.get_integer("maximize") != 0 ? kInfinity
                                                                                 : -kInfinity;
  return c.set("cost", std::move(cost)).set_integer("sparse", sparse);
}

void check_invalid_entry(const Case& c, Trial& trial) {
  const AssignmentInstance instance(c);
  const Matrix<double> cost = c.get_matrix("cost");
  const auto found = std::ranges::find_if(cost.values, [&](double value) {
    return std::isnan(value) || value == (instance.options.maximize ? kInfinity : -kInfinity);
  });
  const auto index = static_cast<std::size_t>(found - cost.values.begin());
  trial.for_each_target([&](const Context& context) {
    require_rejected(instance.costs, instance.options, context, Status::invalid_argument,
                     std::format("at row {}, column {}", index / cost.cols, index % cost.cols));
  });
}

// A valid sparse problem for the entries below to corrupt.
struct Arguments {
  std::vector<double> values{1, 2, 3, 4}, unmatched_costs{1, -kInfinity, 3};
  std::vector<std::int64_t> starts{0, 2, 4}, columns{0, 1, 1, 0};
  Costs cost = SparseView<double>{2, 2, starts.data(), columns.data(), values.data(), 4};
  AssignmentOptions options;
  Context context;

  void set_constant_costs(std::size_t rows, std::size_t cols) {
    cost = MatrixView(values.data(), rows, cols, 0, 0);
  }
  void set_unmatched_costs(std::size_t rows, std::size_t cols) {
    options.unmatched_row_cost = {unmatched_costs.data(), rows};
    options.unmatched_col_cost = {unmatched_costs.data(), cols};
  }
};

struct InvalidCall {
  Status status;
  const char* mention;
  void (*corrupt)(Arguments&);
};

constexpr Status kInvalid = Status::invalid_argument;
constexpr auto kInvalidCalls = std::to_array<InvalidCall>({
    {Status::over_budget, "max_work",
     [](Arguments& args) { args.set_constant_costs(65536, 65536); }},
    {Status::over_budget, "max_bytes",
     [](Arguments& args) { args.set_constant_costs(1, 1U << 30); }},
    {Status::over_budget, "max_work",
     [](Arguments& args) { args.set_constant_costs(3, 4), args.context.max_work = 35; }},
    {Status::over_budget, "max_bytes",
     [](Arguments& args) { args.set_constant_costs(900, 900), args.context.max_bytes = 4e6; }},
    {Status::over_budget, "max_work", [](Arguments& args) { args.context.max_work = 3; }},
    {Status::unsupported, "below 2^31",
     [](Arguments& args) {
       args.set_constant_costs(0, (1U << 31) - 63), args.context.max_bytes = 1e15;
     }},
    {kInvalid, "null", [](Arguments& args) { args.cost.data = nullptr; }},
    {kInvalid, "null", [](Arguments& args) { args.cost.columns = nullptr; }},
    {kInvalid, "type 3", [](Arguments& args) { args.cost.type = 3; }},
    {kInvalid, "type -1", [](Arguments& args) { args.cost.type = -1; }},
    {kInvalid, "ties", [](Arguments& args) { args.options.ties = static_cast<Ties>(2); }},
    {kInvalid, "row_starts[0]", [](Arguments& args) { args.starts[0] = -1; }},
    {kInvalid, "row_starts[2]", [](Arguments& args) { args.starts[2] = 1; }},
    {kInvalid, "row_starts[2]", [](Arguments& args) { args.starts[2] = 5; }},
    {kInvalid, "row 1 names column 2", [](Arguments& args) { args.columns[3] = 2; }},
    {kInvalid, "row 0 names column -1", [](Arguments& args) { args.columns[0] = -1; }},
    {kInvalid, "row 1, column 1 is given twice", [](Arguments& args) { args.columns[3] = 1; }},
    {kInvalid, "-inf when minimising at row 1, column 0",
     [](Arguments& args) { args.values[3] = -kInfinity; }},
    {kInvalid, "unmatched_row_cost has 3", [](Arguments& args) { args.set_unmatched_costs(3, 1); }},
    {kInvalid, "unmatched_row_cost is NaN at index 0",
     [](Arguments& args) { args.set_unmatched_costs(1, 0), args.unmatched_costs[0] = kNaN; }},
    {kInvalid, "unmatched_col_cost is -inf when minimising at index 1",
     [](Arguments& args) { args.set_unmatched_costs(1, 2); }},
    {kInvalid, "not both",
     [](Arguments& args) { args.set_unmatched_costs(1, 1), args.options.max_cardinality = true; }},
    {kInvalid, "nan_policy",
     [](Arguments& args) { args.options.nan_policy = static_cast<NanPolicy>(2); }},
    {kInvalid, "-inf when minimising at row 1, column 1",
     [](Arguments& args) {
       args.options.nan_policy = NanPolicy::forbid, args.values = {kNaN, 1, 2, -kInfinity};
       args.cost = MatrixView(args.values.data(), 2, 2);
     }},
});

Case generate_invalid_call(Source& source) {
  return Case().set_integer("fault",
                            static_cast<std::int64_t>(source.draw_index(kInvalidCalls.size())));
}

void check_invalid_call(const Case& c, Trial& /*trial*/) {
  const InvalidCall& invalid_call = kInvalidCalls.at(c.get_integer("fault"));
  Arguments args;
  require_success(solve_assignment(args.cost));
  using Indices = std::vector<std::int64_t>;
  require_error(check_assignment(args.cost, Indices{0, 1}, Indices{1, 1}), kInvalid,
                "pairs 0 and 1 both use column 1");
  require_error(check_assignment(args.cost, Indices{0, 2}, Indices{0, 1}), kInvalid,
                "pair 1 names row 2");
  require_error(check_assignment(args.cost, Indices{0}, Indices{1}), kInvalid,
                "has 2 pairs, not 1");
  require_error(check_assignment(args.cost, Indices{0, 1}, Indices{1}), kInvalid,
                "2 rows but 1 cols");
  require_error(best_assignments(args.cost, 1, {.max_cardinality = true}), Status::unsupported,
                "max_cardinality");
  require_error(best_assignments(args.cost, 1, {.max_total = kNaN}), kInvalid, "max_total is NaN");
  const Indices capacities{1};
  require_error(best_assignments(args.cost, 1, {.col_capacities = capacities}), Status::unsupported,
                "col_capacities");
  const MatrixView constant_costs(args.values.data(), 12, 12, 0, 0);
  require_error(best_assignments(constant_costs, 1000, {}, {.max_bytes = 1e6}), Status::over_budget,
                "max_bytes");
  require_error(best_assignments(constant_costs, 1000, {}, {.max_work = 1e4}), Status::over_budget,
                "max_work");
  invalid_call.corrupt(args);
  require_rejected(args.cost, args.options, args.context, invalid_call.status,
                   invalid_call.mention);
}

const Registration registration{
    {.name = "assignment.invalid_entry",
     .statement = "NaN, or an infinity that would be the best cost, is rejected by row and column",
     .generate = generate_invalid_entry,
     .check = check_invalid_entry},
    {.name = "assignment.refusals",
     .statement =
         "Oversized, malformed and contradictory arguments are rejected, outputs unchanged",
     .generate = generate_invalid_call,
     .check = check_invalid_call,
     .cases = kInvalidCalls.size(),
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::assignment_rejection_claims
