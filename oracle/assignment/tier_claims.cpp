// A broken fast tier gives no wrong answer: a slower tier takes over. This claim requires each fast
// tier to solve the problems that it is designed for. It is about speed alone.
#include <array>
#include <cmath>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/layout.hpp"
#include "verikern/assignment.hpp"

namespace verikern::oracle::assignment_tier_claims {
namespace {

struct Point {
  double x, y;
};

enum class Form { plain, any_ties, extra_col, loose_gate, max_cardinality };

struct Family {
  std::size_t min_rows, max_rows;
  double (*cost)(Source&, Point row, Point col);
  /// A tier that must be reached, and one that must not. Either may be null.
  const char *required_tier, *excluded_tier;
  Form form = Form::plain;
};

double get_shifted_distance(Source& /*source*/, Point p, Point q) {
  return std::hypot(p.x - q.x + 1, p.y - q.y);
}

constexpr const char* kAccepted = "assignment.candidate_accepted";

constexpr auto kFamilies = std::to_array<Family>({
    {18, 70, [](Source& s, Point, Point) { return s.draw_normal(); }, kAccepted,
     "assignment.refinement"},
    {18, 70, [](Source&, Point p, Point q) { return 1e6 + std::hypot(p.x - q.x, p.y - q.y); },
     kAccepted, "assignment.lists_128"},
    {2, 90, [](Source& s, Point, Point) { return std::floor(10 * s.draw_uniform()); },
     "assignment.one_double", "assignment.approx_float32"},
    {2, 11,
     [](Source& s, Point, Point) { return std::ldexp(1 + s.draw_uniform(), s.pick({0, 9, 18})); },
     nullptr, "assignment.lists_128"},
    {24, 90, [](Source&, Point p, Point q) { return p.x * q.x; }, kAccepted,
     "assignment.approx_float32"},
    {200, 220, get_shifted_distance, "assignment.epsilon_scaling", "assignment.one_double"},
    {4, 11, [](Source& s, Point p, Point) { return p.x < 0.5 ? 1e300 : s.draw_uniform(); }, nullptr,
     "assignment.lists_1152"},
    // Likelihoods, which span 1,000 binades.
    {100, 120,
     [](Source&, Point p, Point q) {
       return -std::exp(-350 * ((p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y)));
     },
     kAccepted, nullptr},
    {300, 320, [](Source& s, Point, Point) { return std::round(100 * s.draw_normal()); },
     "assignment.one_double", "assignment.approx_float32"},
    // Exact ties need no refinement, and near ties no exact search.
    {100, 120, [](Source& s, Point, Point) { return std::round(100 * s.draw_normal()); }, kAccepted,
     "assignment.refinement", Form::any_ties},
    {60, 80,
     [](Source&, Point p, Point q) {
       return std::fabs(p.x - q.x + 0.7) + std::fabs(p.y - q.y + 0.7);
     },
     kAccepted, "assignment.two_doubles", Form::any_ties},
    {100, 120, get_shifted_distance, kAccepted, "assignment.two_doubles", Form::extra_col},
    {100, 120, get_shifted_distance, kAccepted, "assignment.two_doubles", Form::loose_gate},
    {100, 120, get_shifted_distance, "assignment.plain_form", "assignment.two_doubles",
     Form::max_cardinality},
});

Case generate_family(Source& source) {
  return Case()
      .set_integer("family", source.draw_integer(0, std::ssize(kFamilies) - 1))
      .set_integer("seed", source.draw_integer(0, 1'000'000));
}

Case generate_member(const Family& family, Source& source) {
  const auto n = static_cast<std::size_t>(source.draw_integer(family.min_rows, family.max_rows));
  const std::size_t cols = family.form == Form::extra_col ? n + 1 : n;
  std::vector<Point> points(n + cols);
  for (Point& point : points) point = {source.draw_uniform(), source.draw_uniform()};
  const bool maximize = source.draw_one_in(2);
  Matrix<double> cost(n, cols);
  for (std::size_t k = 0; k < n * cols; ++k)
    cost.values[k] =
        (maximize ? -1 : 1) * family.cost(source, points[k / cols], points[n + k % cols]);
  Case c;
  c.set("cost", std::move(cost)).set_integer("maximize", maximize);
  return c.set_integer("layout", source.draw_integer(0, kLayoutCount - 1));
}

// A heuristic may fail on a near tie, so one success in a few attempts is enough.
void check_tiers(const Case& c, Trial& trial) {
  constexpr int kAttempts = 16;
  const Family& family = kFamilies.at(c.get_integer("family"));
  trial.for_each_target([&](const Context& target_context) {
    Source source = Source::from_seed(c.get_integer("seed"));
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      const Case problem = generate_member(family, source);
      const StridedCopy cost(problem.get_matrix("cost").view(), problem.get_integer("layout"));
      Trial single_trial;
      Context context = single_trial.make_context();
      context.simd_target = target_context.simd_target;
      AssignmentOptions options{.maximize = problem.get_integer("maximize") != 0,
                                .ties = family.form == Form::any_ties ? Ties::any : Ties::scipy,
                                .max_cardinality = family.form == Form::max_cardinality};
      const double gate = options.maximize ? -0.8 : 0.8;
      if (family.form == Form::loose_gate)
        options.unmatched_row_cost = options.unmatched_col_cost = {&gate, 1};
      require_success(solve_assignment(cost.matrix(), options, context));
      if ((family.required_tier == nullptr ||
           single_trial.get_tiers().contains(family.required_tier)) &&
          (family.excluded_tier == nullptr ||
           !single_trial.get_tiers().contains(family.excluded_tier)))
        return;
    }
    require(false, "{} consecutive problems missed their tier, or needed a slower one", kAttempts);
  });
}

const Registration registration{
    {.name = "assignment.methods",
     .statement = "Ordinary problems are solved by the fast tier that is designed for them",
     .generate = generate_family,
     .check = check_tiers,
     .cases = 120},
};

}  // namespace
}  // namespace verikern::oracle::assignment_tier_claims
