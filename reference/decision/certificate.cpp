#include "reference/decision/certificate.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>

#include "reference/core/linear_algebra.hpp"
#include "reference/decision/matrices.hpp"

namespace verikern::reference {
namespace {

std::size_t get_order(const Certificate& c) {
  return c.kind == "decrement" ? c.cols + 1 : std::min(c.rows, c.cols);
}

/// Each function throws std::invalid_argument if the text is malformed.
class Tokens {
 public:
  explicit Tokens(const std::string& text) : text_(text) {}

  static void require(bool condition) {
    if (!condition) throw std::invalid_argument("malformed certificate");
  }

  std::string read_word() {
    const std::size_t start = std::min(text_.find_first_not_of(" \t\r\n", end_), text_.size());
    end_ = std::min(text_.find_first_of(" \t\r\n", start), text_.size());
    return text_.substr(start, end_ - start);
  }

  Tokens& skip_keyword(const char* keyword) {
    require(read_word() == keyword);
    return *this;
  }

  std::size_t read_count(std::size_t max_count = SIZE_MAX) {
    const auto count = parse_digits(read_word(), 10, 15).convert_to<std::size_t>();
    require(count <= max_count);
    return count;
  }

  Integer read_integer(std::size_t max_digits) { return parse_signed(read_word(), 16, max_digits); }

  double read_real(bool allows_infinity = false) {
    const std::string word = read_word();
    if (allows_infinity && word == "inf") return HUGE_VAL;
    const std::size_t p = word.find('p');
    require(word.starts_with("0x") && p != std::string::npos);
    const Integer significand = parse_digits(word.substr(2, p - 2), 16, 14);
    const auto exponent = parse_signed(word.substr(p + 1), 10, 4).convert_to<long>();
    require(significand < Integer(1) << 53 && exponent >= -1074 && exponent <= 971);
    return to_double(significand * power_of_two(exponent));
  }

  Matrix<Rational> read_basis(std::size_t max_count, std::size_t length, std::size_t max_digits) {
    Matrix<Rational> basis(0, length);
    for (const std::size_t count = read_count(max_count); basis.rows < count; ++basis.rows) {
      for (std::size_t j = 0; j < length; ++j) basis.values.emplace_back(read_integer(max_digits));
    }
    return basis;
  }

 private:
  static Integer parse_digits(const std::string& digits, int base, std::size_t max_length) {
    require(!digits.empty() && digits.size() <= max_length &&
            digits.find_first_not_of("0123456789abcdef", 0, base) == std::string::npos);
    Integer value;
    mpz_set_str(value.backend().data(), digits.c_str(), base);
    return value;
  }

  static Integer parse_signed(const std::string& word, int base, std::size_t max_length) {
    return word.starts_with('-') ? -parse_digits(word.substr(1), base, max_length)
                                 : parse_digits(word, base, max_length);
  }

  const std::string& text_;
  std::size_t end_ = 0;
};

Certificate read_certificate(Tokens tokens) {
  Certificate c;
  const auto read_count = [&](const char* name) {
    c.fields[name] = static_cast<double>(tokens.skip_keyword(name).read_count());
  };
  const auto read_real = [&](const char* name, bool allows_infinity = false) {
    c.fields[name] = tokens.skip_keyword(name).read_real(allows_infinity);
  };
  tokens.skip_keyword("verikern-matrix-certificate");
  Tokens::require(tokens.skip_keyword("version").read_count() == 1);
  c.kind = tokens.skip_keyword("kind").read_word();
  c.rows = tokens.skip_keyword("shape").read_count();
  c.cols = tokens.read_count();
  const std::size_t order = get_order(c), max_digits = 8192 * (c.cols + 1);
  const auto read_definite = [&](std::size_t length) {
    c.definite = tokens.skip_keyword("definite").read_basis(length, length, max_digits);
    Tokens::require(c.definite.rows == length);
  };

  if (c.kind == "inertia") {
    read_real("tol");
    for (const char* name : {"positive", "zero", "negative"}) read_count(name);
  } else if (c.kind == "exact_rank") {
    read_count("rank");
  } else if (c.kind == "decrement") {
    read_real("lower");
    read_real("upper", true);
    read_definite(c.cols);
  } else {
    Tokens::require(c.kind == "matrix_rank" || c.kind == "gram_rank");
    read_real("tol");
    read_real("gap");
    const std::size_t scale_count = tokens.skip_keyword("column_scales").read_count();
    Tokens::require(scale_count == 0 || scale_count == c.cols);
    while (c.column_scales.size() < scale_count) c.column_scales.push_back(tokens.read_real());
    read_count("rank_floor");
    const std::size_t rank_ceil = tokens.skip_keyword("rank_ceil").read_count(order);
    c.fields["rank_ceil"] = static_cast<double>(rank_ceil);
    read_real("sigma_r", true);
    read_real("sigma_next");
    read_real("margin_high", true);
    read_real("margin_low", true);
    const std::size_t droppable_count = tokens.skip_keyword("droppable").read_count(c.cols);
    while (c.droppable.size() < droppable_count) c.droppable.push_back(tokens.read_count());
    c.weight_denominator = tokens.skip_keyword("weight_denominator").read_integer(max_digits);
    Tokens::require(c.weight_denominator > 0);
    read_definite(rank_ceil);
  }

  c.blocks.resize(tokens.skip_keyword("shifts").read_count(8));
  for (CertificateBlock& block : c.blocks) {
    const Integer numerator = tokens.skip_keyword("shift").read_integer(4096);
    const Integer denominator = tokens.read_integer(4096);
    Tokens::require(denominator > 0);
    block.shift = Rational(numerator) / denominator;
    block.above = tokens.skip_keyword("above").read_basis(order, order, max_digits);
    block.equal = tokens.skip_keyword("equal").read_basis(order, order, max_digits);
    block.below = tokens.skip_keyword("below").read_basis(order, order, max_digits);
    Tokens::require(block.above.rows + block.equal.rows + block.below.rows <= order);
  }
  tokens.skip_keyword("end").skip_keyword("");
  return c;
}

bool is_dominant(const Matrix<Rational>& m, const Matrix<Rational>& basis, int sign = 1) {
  const Matrix<Rational> restricted = product(product(basis, m), basis.transposed());
  for (std::size_t i = 0; i < basis.rows; ++i) {
    Rational sum = 0;
    for (std::size_t j = 0; j < basis.rows; ++j) sum += abs(restricted(i, j));
    if (!(sum < 2 * sign * restricted(i, i))) return false;
  }
  return true;
}

bool is_kernel(const Matrix<Rational>& m, const Matrix<Rational>& basis) {
  for (std::size_t i = 0; i < basis.rows; ++i) {
    bool has_pivot = false;
    for (std::size_t j = 0; j < basis.cols; ++j) {
      bool is_pivot = basis(i, j) != 0;
      for (std::size_t k = i + 1; k < basis.rows; ++k) is_pivot = is_pivot && basis(k, j) == 0;
      has_pivot = has_pivot || is_pivot;
    }
    if (!has_pivot) return false;
  }
  return product(basis, m) == Matrix<Rational>(basis.rows, basis.cols);
}

/// Returns G - shift D, for G- or, if `is_upper`, for G+.
Matrix<Rational> make_shifted_form(const Certificate& c, const Matrix<Rational>& x,
                                   VectorView<double> g, const Rational& shift, bool is_upper) {
  const auto get_squared_scale = [&](std::size_t j) {
    Rational d = c.kind == "gram_rank" ? x(j, j) : 0;
    for (std::size_t i = 0; c.kind == "matrix_rank" && i < x.rows; ++i) d += x(i, j) * x(i, j);
    if (!c.column_scales.empty()) d = Rational(c.column_scales[j]) * Rational(c.column_scales[j]);
    return d > 0 ? d : 1;
  };
  const std::size_t order = get_order(c);
  if (c.kind == "decrement") {
    Matrix<Rational> bordered(order, order, -shift);
    for (std::size_t i = 0; i < x.rows; ++i) {
      std::copy_n(&x(i, 0), x.cols, &bordered(i, 0));
      bordered(i, x.cols) = bordered(x.rows, i) = g[i];
    }
    return bordered;
  }
  Matrix<Rational> form = x;
  const bool is_wide = x.rows < x.cols;
  if (is_wide) {
    Matrix<Rational> weighted = x;
    for (std::size_t j = 0; c.kind == "matrix_rank" && j < x.cols; ++j) {
      const Rational exact = c.weight_denominator / get_squared_scale(j);
      Integer rounded = numerator(exact) / denominator(exact);
      if (is_upper && rounded != exact) ++rounded;
      for (std::size_t i = 0; i < x.rows; ++i) {
        weighted(i, j) *= Rational(rounded) / c.weight_denominator;
      }
    }
    form = product(weighted, x.transposed());
  } else if (c.kind == "matrix_rank" || c.kind == "exact_rank") {
    form = product(x.transposed(), x);
  }
  for (std::size_t j = 0; j < order; ++j)
    form(j, j) -= shift * (is_wide ? 1 : get_squared_scale(j));
  return form;
}

/// The lower bounds gt, ge, lt and le, and those on the values of a rank decision.
struct Counts {
  const Certificate& c;

  /// `direction` is 1 for the eigenvalues above x, and -1 for those below.
  double count_beyond(const Rational& x, int direction, bool is_strict) const {
    std::size_t count = 0;
    for (const auto& [shift, above, equal, below] : c.blocks) {
      const std::size_t strict_count = direction > 0 ? above.rows : below.rows;
      if (shift == x) count = std::max(count, strict_count + (is_strict ? 0 : equal.rows));
      if (direction * (shift - x) > 0) count = std::max(count, strict_count + equal.rows);
    }
    return static_cast<double>(count);
  }
  double gt(const Rational& x) const { return count_beyond(x, 1, true); }
  double ge(const Rational& x) const { return count_beyond(x, 1, false); }
  double lt(const Rational& x) const { return count_beyond(x, -1, true); }
  double le(const Rational& x) const { return count_beyond(x, -1, false); }

  double count_values_beyond(const Rational& t, int direction, bool is_strict) const {
    if (c.kind == "matrix_rank") return count_beyond(t * t, direction, is_strict);
    const double sum =
        count_beyond(t, direction, is_strict) + count_beyond(-t, -direction, is_strict);
    return direction > 0 ? sum : std::max(0.0, sum - static_cast<double>(get_order(c)));
  }
  double values_gt(const Rational& t) const { return count_values_beyond(t, 1, true); }
  double values_ge(const Rational& t) const { return count_values_beyond(t, 1, false); }
  double values_lt(const Rational& t) const { return count_values_beyond(t, -1, true); }
  double values_le(const Rational& t) const { return count_values_beyond(t, -1, false); }
};

bool is_rank_decision_proved(const Certificate& c, const Matrix<Rational>& x) {
  const Counts counts{c};
  const auto n = static_cast<double>(get_order(c));
  const double floor = c.fields.at("rank_floor"), ceil = c.fields.at("rank_ceil");
  const double sigma_r = c.fields.at("sigma_r"), sigma_next = c.fields.at("sigma_next");
  const double margin_high = c.fields.at("margin_high"), margin_low = c.fields.at("margin_low");
  const Rational tol = c.fields.at("tol"), gap = c.fields.at("gap");
  const Rational high = tol * (1 + gap), low = tol / (1 + gap);
  const bool conditions[] = {
      tol > 0 ? counts.values_ge(high) >= floor && counts.values_lt(high) >= n - floor
              : counts.values_gt(0) >= floor && counts.values_le(0) >= n - floor,
      tol > 0 && gap > 0 ? counts.values_gt(low) >= ceil && counts.values_le(low) >= n - ceil
                         : ceil == floor,
      floor == 0 || sigma_r == 0 || (std::isfinite(sigma_r) && counts.values_ge(sigma_r) >= floor),
      counts.values_le(sigma_next) >= n - ceil,
      margin_high >= 1 && margin_low >= 1,
      margin_high == 1 || tol == 0 || std::isinf(sigma_r) ||
          (std::isfinite(margin_high) && Rational(margin_high) * high <= Rational(sigma_r)),
      margin_low == 1 || sigma_next == 0 ||
          (std::isfinite(margin_low) && Rational(margin_low) * Rational(sigma_next) <= low),
      c.droppable.size() + c.definite.rows == c.cols,
      std::ranges::adjacent_find(c.droppable, std::greater_equal{}) == c.droppable.end(),
      c.droppable.empty() || c.droppable.back() < c.cols};
  if (std::ranges::contains(conditions, false)) return false;
  Matrix<Rational> kept(0, x.rows);
  for (std::size_t j = 0; j < x.cols; ++j) {
    if (std::ranges::contains(c.droppable, j)) continue;
    for (std::size_t i = 0; i < x.rows; ++i) kept.values.push_back(x(i, j));
    ++kept.rows;
  }
  return is_dominant(product(kept, kept.transposed()), c.definite);
}

}  // namespace

std::optional<Certificate> parse_certificate(const std::string& text) {
  try {
    return read_certificate(Tokens(text));
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

bool is_certificate_valid(const Certificate& c, MatrixView<double> input, VectorView<double> g) {
  const bool is_symmetric = c.kind != "matrix_rank" && c.kind != "exact_rank";
  if (input.rows != c.rows || input.cols != c.cols || (is_symmetric && c.rows != c.cols) ||
      (c.kind == "decrement" && g.size != c.cols)) {
    return false;
  }
  const Matrix<Rational> x = is_symmetric ? mirror_lower_triangle(input) : Matrix<Rational>(input);
  for (const auto& [shift, above, equal, below] : c.blocks) {
    const Matrix<Rational> lower = make_shifted_form(c, x, g, shift, false);
    const Matrix<Rational> upper = make_shifted_form(c, x, g, shift, true);
    if (!(is_dominant(lower, above) && is_kernel(lower, equal) && is_kernel(upper, equal) &&
          is_dominant(upper, below, -1))) {
      return false;
    }
  }

  const Counts counts{c};
  const auto n = static_cast<double>(get_order(c));
  const auto get_field = [&](const char* name) { return c.fields.at(name); };
  if (c.kind == "inertia") {
    const double tol = get_field("tol");
    const double positive = get_field("positive"), negative = get_field("negative");
    return positive + get_field("zero") + negative == n && counts.gt(tol) >= positive &&
           counts.le(tol) >= n - positive && counts.lt(-tol) >= negative &&
           counts.ge(-tol) >= n - negative;
  }
  if (c.kind == "exact_rank") {
    return counts.gt(0) >= get_field("rank") && counts.le(0) >= n - get_field("rank");
  }
  if (c.kind == "decrement") {
    return is_dominant(x, c.definite) && counts.le(-get_field("lower")) >= 1 &&
           (std::isinf(get_field("upper")) || counts.ge(-get_field("upper")) >= n);
  }
  return is_rank_decision_proved(c, x);
}

}  // namespace verikern::reference
