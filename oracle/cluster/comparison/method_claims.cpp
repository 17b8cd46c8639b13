// The tier that counts each kind of labeling.
#include <algorithm>
#include <array>

#include "oracle/cluster/call_checks.hpp"
#include "oracle/cluster/comparison/checker.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/identical.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "oracle/harness/layout.hpp"
#include "reference/cluster/comparison/comparison.hpp"
#include "verikern/cluster_comparison.hpp"

namespace verikern::oracle::comparison_method_claims {
namespace {

using Labels = std::vector<std::int64_t>;

/// `count` different labels, `step` apart from 0.
struct LabelPattern {
  std::int64_t count, step = 1;

  Labels make_shuffled(std::size_t rows, std::uint64_t seed) const {
    Labels labels(rows);
    for (std::int64_t k = 0; k < std::ssize(labels); ++k) labels[k] = k % count * step;
    Source::from_seed(seed).shuffle(labels);
    return labels;
  }
};

struct TierCase {
  std::size_t rows;
  LabelPattern a, b;
  const char *required_tier, *forbidden_tier;
};

constexpr const char *kTable = "cluster.contingency_table", *kOffset = "cluster.offset_labels",
                     *kHashed = "cluster.hashed_labels",
                     *kHashedTable = "cluster.hashed_contingency_table",
                     *kSparse = "cluster.sparse_jaccard";
constexpr std::int64_t kLargeStep = 1'000'003;

// A table has an extra row and column. Up to 256 cells, it is used for any number of rows.
constexpr std::array<TierCase, 11> kTierCases = {{
    {40, {15}, {15}, kTable, kOffset},
    {50, {2}, {2, 84}, kOffset, kTable},
    {420, {20}, {19}, kTable, kOffset},
    {419, {20}, {19}, kOffset, kHashed},
    {40, {2, 79}, {2, 79}, kOffset, kHashed},
    {40, {2, 80}, {2, 79}, kHashed, kHashedTable},
    {40, {2, 80}, {2, 80}, kHashed, kOffset},
    {4096, {64, kLargeStep}, {64, kLargeStep}, kHashedTable, kHashed},
    {4095, {64, kLargeStep}, {64, kLargeStep}, kHashed, kHashedTable},
    {4096, {65, kLargeStep}, {64, kLargeStep}, kHashed, kHashedTable},
    {4096, {64, kLargeStep}, {65, kLargeStep}, kHashed, kHashedTable},
}};

void check_rand_tier(const TierCase& tier_case, bool ignore_unassigned) {
  Labels a = tier_case.a.make_shuffled(tier_case.rows, 1),
         b = tier_case.b.make_shuffled(tier_case.rows, 2);
  if (ignore_unassigned) a[0] = b[1] = INT64_MIN;
  const auto compute_score = [&](const Context& context) {
    return adjusted_rand_score(a, b, {ignore_unassigned}, context);
  };
  require_tiers(std::format("{} rows of {} and {} labels", tier_case.rows, tier_case.a.count,
                            tier_case.b.count),
                {tier_case.required_tier}, {tier_case.forbidden_tier}, compute_score);
  require_identical(require_success(compute_score({})),
                    reference::adjusted_rand_score(a, b, ignore_unassigned),
                    "the adjusted Rand index");
}

void check_jaccard_tier(std::size_t rows) {
  const Labels a = LabelPattern{20}.make_shuffled(rows, 1),
               b = LabelPattern{19}.make_shuffled(rows, 2);
  const auto compute_matrix = [&](const Context& context) {
    return cluster_jaccard_matrix(a, b, {}, context);
  };
  const double n = static_cast<double>(rows), cells = 21 * 20;
  require_tiers(std::format("a Jaccard matrix of {} rows", rows), {cells > n ? kSparse : kTable},
                {cells > n ? kTable : kSparse}, compute_matrix);
}

// The first 61 bits of these tables' indices look like a rounding tie, so the sticky bit decides.
void check_near_ties() {
  for (const Labels& counts : {Labels{6923, 843, 3565, 3099}, Labels{6164, 3066, 5244, 862}}) {
    const RepeatedRows rows{{0, 0, 1, 1}, {0, 1, 0, 1}, counts};
    Labels a, b;
    for (std::size_t k = 0; k < counts.size(); ++k) {
      a.insert(a.end(), counts[k], rows.a[k]);
      b.insert(b.end(), counts[k], rows.b[k]);
    }
    check_adjusted_rand(rows, false, require_success(adjusted_rand_score(a, b)));
  }
}

// Thousands of labels on either side, in a dense or a sparse table. Only the last row has the
// greatest label, and a stride keeps the SIMD scan from finding it.
void check_many_labels(std::size_t rows, bool is_transposed) {
  constexpr std::int64_t kLabelCount = 2003;
  Labels a = LabelPattern{kLabelCount - 1}.make_shuffled(rows, 1),
         b = LabelPattern{2}.make_shuffled(rows, 2);
  a.front() = b[1] = -1;
  a.back() = kLabelCount - 1;
  if (is_transposed) std::swap(a, b);
  const StridedCopy view_a(a, 8), view_b(b, 8);
  require_identical(require_success(adjusted_rand_score(view_a.vector(), view_b.vector())),
                    reference::adjusted_rand_score(a, b, false), "the adjusted Rand index");
  for (const std::int64_t empty_count : {0, 1}) {
    const JaccardOptions options{std::ranges::max(a) + 1 + empty_count,
                                 std::ranges::max(b) + 1 + empty_count};
    require_identical(
        require_success(cluster_jaccard_matrix(view_a.vector(), view_b.vector(), options)).values,
        reference::cluster_jaccard_matrix(a, b, options.n_clusters_a, options.n_clusters_b).values,
        "a Jaccard value");
  }
}

void check_methods(const Case&, Trial&) {
  for (const TierCase& tier_case : kTierCases) {
    for (const bool ignore_unassigned : {false, true})
      check_rand_tier(tier_case, ignore_unassigned);
  }
  for (const std::size_t rows : {419, 420, 421}) check_jaccard_tier(rows);
  check_near_ties();
  for (const std::size_t rows : {2500, 9000}) {
    for (const bool is_transposed : {false, true}) check_many_labels(rows, is_transposed);
  }
}

const Registration registration{
    {.name = "cluster.comparison_methods",
     .statement = "Labels are counted by the method that the manual gives for them",
     .generate = generate_empty_case,
     .check = check_methods,
     .cases = 1,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::comparison_method_claims
