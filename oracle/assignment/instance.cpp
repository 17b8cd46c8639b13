#include "oracle/assignment/instance.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "oracle/harness/layout.hpp"
#include "oracle/harness/trial.hpp"

namespace verikern::oracle {
namespace {

template <class T>
struct Csr {
  std::vector<std::int64_t> starts{0}, columns;
  std::vector<T> values;
};

// The layout selects the order within a row, and whether some forbidden entries are stored too.
template <class T>
Csr<T> convert_to_csr(const Matrix<T>& matrix, std::int64_t layout) {
  Csr<T> csr;
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t k = 0; k < matrix.cols; ++k) {
      const std::size_t j = (layout & 1) != 0 ? matrix.cols - 1 - k : k;
      if (std::isinf(matrix(i, j)) && ((layout & 2) == 0 || (i + j) % 5 != 0)) continue;
      csr.columns.push_back(static_cast<std::int64_t>(j));
      csr.values.push_back(matrix(i, j));
    }
    csr.starts.push_back(std::ssize(csr.columns));
  }
  return csr;
}

// Every total of finite costs is below 2^1060 in magnitude.
constexpr long kRequiredExponent = 1100;

std::vector<Rational> expand_unmatched_costs(const std::vector<double>& values, std::size_t count,
                                             int sign) {
  std::vector<Rational> costs(count);
  for (std::size_t k = 0; k < count && !values.empty(); ++k) {
    const double value = sign * values.at(values.size() == 1 ? 0 : k);
    costs[k] = std::isinf(value) ? reference::power_of_two(kRequiredExponent) : Rational(value);
  }
  return costs;
}

void check_unmatched_indices(std::span<const std::int64_t> matched,
                             std::span<const std::int64_t> unmatched, std::size_t count) {
  std::set<std::int64_t> expected;
  for (std::size_t k = 0; k < count; ++k)
    expected.insert(expected.end(), static_cast<std::int64_t>(k));
  for (const std::int64_t index : matched) expected.erase(index);
  require(std::ranges::equal(unmatched, expected), "the unmatched indices are wrong");
}

void check_derived_indices(const Assignment& result, const Costs& costs) {
  check_unmatched_indices(result.rows, result.unmatched_rows, costs.rows);
  check_unmatched_indices(result.cols, result.unmatched_cols, costs.cols);
  std::vector<std::int64_t> col_of_row(costs.rows, -1);
  for (std::size_t k = 0; k < result.rows.size(); ++k) col_of_row[result.rows[k]] = result.cols[k];
  require(std::ranges::equal(result.col_of_row, col_of_row), "col_of_row is wrong");
}

}  // namespace

template <class T>
void AssignmentInstance::load_costs(const Matrix<T>& matrix, const Case& c) {
  const std::int64_t layout = c.get_integer_or("layout", 0);
  if (c.get_integer_or("sparse", 0) != 0) {
    const auto csr = std::make_shared<Csr<T>>(convert_to_csr(matrix, layout));
    costs = SparseView<T>{matrix.rows,         matrix.cols,        csr->starts.data(),
                          csr->columns.data(), csr->values.data(), csr->values.size()};
    storage_ = csr;
  } else {
    const auto laid_out = std::make_shared<StridedCopy<T>>(matrix.view(), layout);
    costs = laid_out->matrix();
    storage_ = laid_out;
  }
  problem.cost = {matrix.rows, matrix.cols};
  for (std::size_t k = 0; k < matrix.values.size(); ++k) {
    if (!std::isfinite(matrix.values[k])) continue;
    const std::conditional_t<std::is_integral_v<T>, T, double> value = matrix.values[k];
    Rational& entry = problem.cost.values[k].emplace(value);
    if (options.maximize) entry.backend().negate();
  }
}

AssignmentInstance::AssignmentInstance(const Case& c)
    : options{.maximize = c.get_integer_or("maximize", 0) != 0,
              .ties = c.get_integer_or("ties_any", 0) != 0 ? Ties::any : Ties::scipy,
              .max_cardinality = c.get_integer_or("max_cardinality", 0) != 0,
              .nan_policy =
                  c.get_integer_or("forbid_nan", 0) != 0 ? NanPolicy::forbid : NanPolicy::raise} {
  if (c.holds_integers("cost")) {
    load_costs(c.get_integer_matrix("cost"), c);
  } else if (c.get_integer_or("float32", 0) != 0) {
    load_costs(Matrix<float>(c.get_matrix("cost").view()), c);
  } else {
    load_costs(c.get_matrix("cost"), c);
  }
  problem.max_cardinality = options.max_cardinality;
  if (!c.has("unmatched_row_cost")) return;
  const std::vector<double>&rows = c.get_reals("unmatched_row_cost"),
        &cols = c.get_reals("unmatched_col_cost");
  options.unmatched_row_cost = rows;
  options.unmatched_col_cost = cols;
  const int sign = options.maximize ? -1 : 1;
  problem.unmatched = {expand_unmatched_costs(rows, costs.rows, sign),
                       expand_unmatched_costs(cols, costs.cols, sign)};
}

bool is_feasible_total(const Rational& total) {
  return total < reference::power_of_two(kRequiredExponent - 1);
}

std::vector<Rational> to_rationals(const ExactArray& numbers) {
  std::vector<Rational> values(numbers.size);
  const Rational unit = reference::power_of_two(numbers.exponent);
  reference::Integer units;
  for (std::size_t k = 0; k < numbers.size; ++k) {
    const std::uint64_t* words = numbers.words + k * numbers.limbs;
    mpz_import(units.backend().data(), numbers.limbs, -1, sizeof *words, 0, 0, words);
    if (words[numbers.limbs - 1] >> 63 != 0) units -= reference::Integer(1) << (64 * numbers.limbs);
    values[k] = units * unit;
  }
  return values;
}

AssignmentAnswer AssignmentInstance::to_answer(const Assignment& result) const {
  const auto convert_to_minimization = [&](const ExactArray& numbers) {
    std::vector<Rational> values = to_rationals(numbers);
    for (Rational& value : values) {
      if (options.maximize) value.backend().negate();
    }
    return values;
  };
  require(result.total.size == 1, "there is no total");
  return {{result.rows.begin(), result.rows.end()},
          {result.cols.begin(), result.cols.end()},
          convert_to_minimization(result.total)[0],
          convert_to_minimization(result.row_duals),
          convert_to_minimization(result.col_duals)};
}

AssignmentAnswer AssignmentInstance::check_and_convert(const Assignment& result) const {
  AssignmentAnswer answer = to_answer(result);
  check_certificate(
      problem, answer,
      {result.penalty_exponent, result.fixed, {result.barred.begin(), result.barred.end()}});
  const double rounded = reference::to_double(options.maximize ? -answer.total : answer.total);
  require(result.total.rounded() == rounded && result.total_float == rounded,
          "the total rounds to {}, not {} or {}", rounded, result.total.rounded(),
          result.total_float);
  check_derived_indices(result, costs);
  return answer;
}

}  // namespace verikern::oracle
