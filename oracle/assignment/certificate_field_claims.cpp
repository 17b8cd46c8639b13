// Each field of a certificate is checked, and the error names the one that is wrong.
#include <algorithm>
#include <array>
#include <string_view>

#include "oracle/harness/claim.hpp"
#include "verikern/bottleneck.hpp"

namespace verikern::oracle::assignment_certificate_field_claims {
namespace {

constexpr double kForbiddenCost = std::numeric_limits<double>::infinity();
/// The diagonal has both the least total and the least largest cost.
constexpr std::array<double, 9> kCostValues = {1, 5, kForbiddenCost, 2, 4, 9, 7, 3, 7};
constexpr std::array<std::int64_t, 3> kIndices = {0, 1, 2}, kReversed = {2, 1, 0},
                                      kRepeated = {0, 0, 2}, kOutOfRange = {3, 1, 2};
constexpr std::uint64_t kWrongWord = 1000;

struct FieldCorruption {
  const char* expected_text;
  void (*corrupt)(verikern_bottleneck_assignment&);
};

#define VERIKERN_CORRUPTION(text, ...)                           \
  FieldCorruption {                                              \
    text, [](verikern_bottleneck_assignment& c) { __VA_ARGS__; } \
  }

/// Of the fields that both kinds of certificate have.
constexpr std::array kSharedCorruptions = {
    VERIKERN_CORRUPTION("exponent 5000 is out of range", c.assignment.total.exponent = 5000),
    VERIKERN_CORRUPTION("total needs 1 numbers", c.assignment.total.size = 0),
    VERIKERN_CORRUPTION("total is not the total", c.assignment.total.words = &kWrongWord,
                        c.assignment.total.limbs = 1),
    VERIKERN_CORRUPTION("total", c.assignment.total.words = nullptr),
    VERIKERN_CORRUPTION("rows", c.assignment.rows = nullptr),
    VERIKERN_CORRUPTION("cols", c.assignment.cols = nullptr),
    VERIKERN_CORRUPTION("row 2 is unmatched", c.assignment.pairs = 2),
    VERIKERN_CORRUPTION("row 0, column 2 is forbidden", c.assignment.cols = kReversed.data()),
    VERIKERN_CORRUPTION("column 0 is out of range or in too", c.assignment.cols = kRepeated.data()),
    VERIKERN_CORRUPTION("row 3 is out of range", c.assignment.rows = kOutOfRange.data()),
    VERIKERN_CORRUPTION("row_duals needs 3 numbers", c.assignment.row_duals.size = 2),
    VERIKERN_CORRUPTION("col_duals needs 3 numbers", ++c.assignment.col_duals.exponent),
    VERIKERN_CORRUPTION("col_duals needs 3 numbers", c.assignment.col_duals.limbs = 65),
    VERIKERN_CORRUPTION("row_duals", c.assignment.row_duals.words = nullptr),
    VERIKERN_CORRUPTION("fixed", c.assignment.fixed = 4),
};
constexpr std::array kRankingCorruptions = {
    VERIKERN_CORRUPTION("barred", c.assignment.barred_count = 1, c.assignment.barred = nullptr),
    VERIKERN_CORRUPTION("row 0 has a barred partner", c.assignment.barred_count = 1,
                        c.assignment.barred = kIndices.data()),
};
constexpr std::array kBottleneckCorruptions = {
    VERIKERN_CORRUPTION("has no fixed or barred", c.assignment.fixed = 1),
    VERIKERN_CORRUPTION("one number of one limb", c.bottleneck.size = 0),
    VERIKERN_CORRUPTION("bottleneck", c.bottleneck.words = nullptr),
    VERIKERN_CORRUPTION("not the extreme cost", c.bottleneck.words = &kWrongWord),
    VERIKERN_CORRUPTION("too many indices", c.witness.row_count = 4),
    VERIKERN_CORRUPTION("witness", c.witness.row_count = 1, c.witness.rows = nullptr),
    VERIKERN_CORRUPTION("invalid index 3", c.witness.row_count = 1,
                        c.witness.rows = kOutOfRange.data()),
    VERIKERN_CORRUPTION("invalid index 0", c.witness.col_count = 2,
                        c.witness.cols = kRepeated.data()),
    VERIKERN_CORRUPTION("does not violate", c.witness.row_count = c.witness.col_count = 0),
    VERIKERN_CORRUPTION("omits row 0, column 0", c.witness = {1, 0, kIndices.data()}),
};

void check_corrupted_fields(const Costs& cost) {
  verikern_bottleneck_assignment plain{}, bottleneck{};
  VERIKERN_CALL(solve_assignment)(nullptr, &cost, nullptr, &plain.assignment, nullptr, nullptr);
  VERIKERN_CALL(solve_bottleneck_assignment)(nullptr, &cost, nullptr, &bottleneck, nullptr,
                                             nullptr);
  const detail::AssignmentStorage plain_storage(plain.assignment.storage),
      bottleneck_storage(bottleneck.assignment.storage);
  const auto check_table = [&](std::span<const FieldCorruption> table, bool is_bottleneck) {
    for (const FieldCorruption& corruption : table) {
      verikern_bottleneck_assignment c = is_bottleneck ? bottleneck : plain;
      corruption.corrupt(c);
      const auto verify = [&](verikern_error* error) {
        return is_bottleneck
                   ? VERIKERN_CALL(verify_bottleneck_assignment)(nullptr, &cost, &c, nullptr, error)
                   : VERIKERN_CALL(verify_assignment)(nullptr, &cost, &c.assignment, nullptr,
                                                      error);
      };
      require_error(Result<Done>(verify, [] { return Done{}; }), Status::invalid_argument,
                    corruption.expected_text);
    }
  };
  check_table(kSharedCorruptions, false);
  check_table(kRankingCorruptions, false);
  check_table(kSharedCorruptions, true);
  check_table(kBottleneckCorruptions, true);
}

void check_rejected_arguments(const Costs& cost) {
  const BottleneckAssignment answer = require_success(solve_bottleneck_assignment(cost));
  require_error(verify_assignment(cost, answer, {.col_capacities = {kIndices.data(), 2}}),
                Status::invalid_argument, "col_capacities has 2 values");
  require_error(verify_assignment(cost, answer, {}, {.max_bytes = 100}), Status::over_budget);
  require_error(verify_bottleneck_assignment(cost, answer, {}, {.max_bytes = 100}),
                Status::over_budget);
}

void check_verification_counts(const Costs& cost) {
  int count = 0;
  const auto count_tier = [](void* user, const char* tier) {
    *static_cast<int*>(user) += std::string_view(tier) == "assignment.verification" ? 1 : 0;
  };
  const Context context{.on_tier = count_tier, .user = &count};
  const auto require_count = [&](Status status, int expected, const char* name) {
    require(status == Status::ok && std::exchange(count, 0) >= expected,
            "{} verifies fewer than {} answers", name, expected);
  };
  const AssignmentOptions options{.verify = true};
  const std::int64_t capacity = 2;
  require_count(solve_assignment(cost, options, context).status(), 1, "solve_assignment");
  require_count(
      solve_assignment(cost, {.verify = true, .col_capacities = {&capacity, 1}}, context).status(),
      1, "solve_assignment with capacities");
  require_count(solve_assignments(std::array{cost, cost}, options, context).status(), 2,
                "solve_assignments");
  require_count(best_assignments(cost, 3, options, context).status(), 3, "best_assignments");
  require_count(solve_bottleneck_assignment(cost, options, context).status(), 1,
                "solve_bottleneck_assignment");
  require_count(check_assignment(cost, kIndices, kIndices, {}, context).status(), 1,
                "check_assignment");
}

void check_fields(const Case&, Trial&) {
  const Costs cost = MatrixView(kCostValues.data(), 3, 3);
  check_corrupted_fields(cost);
  check_rejected_arguments(cost);
  check_verification_counts(cost);
}

const Registration registration{
    {.name = "assignment.certificate_fields",
     .statement = "The verifier names the wrong field of a certificate, and runs for every answer "
                  "when it is requested",
     .generate = [](Source&) { return Case(); },
     .check = check_fields,
     .cases = 1,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::assignment_certificate_field_claims
