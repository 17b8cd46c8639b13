#include "cli/table/parse/cell.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <string>

#include "cli/core/number.hpp"
#include "cli/core/text.hpp"

namespace verikern::cli {
namespace {

std::size_t count_leading_digits(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_ascii_digit) - text.begin());
}

bool consume_group_separator(std::string_view& text, char decimal_mark) {
  for (const std::string_view separator :
       {decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019"}) {
    if (text.starts_with(separator) && count_leading_digits(text.substr(separator.size())) == 3) {
      return consume_prefix(text, separator);
    }
  }
  return false;
}

// Rewrites a number in C's syntax. Text that is not a number remains invalid.
std::string normalize_number(std::string_view text, char decimal_mark) {
  std::string normalized;
  if (consume_prefix(text, "-") || consume_prefix(text, "\u2212")) {
    normalized = "-";
  } else if (!text.starts_with("+-") && !text.starts_with("++")) {
    consume_prefix(text, "+");
  }
  if (text == "\u221e") text = "inf";
  std::size_t digit_count = count_leading_digits(text);
  const bool may_be_grouped = digit_count >= 1 && digit_count <= 3 && text[0] != '0';
  for (;; digit_count = 3) {
    normalized += text.substr(0, digit_count);
    text.remove_prefix(digit_count);
    if (!may_be_grouped || text.empty() || text[0] == decimal_mark) break;
    if (!consume_group_separator(text, decimal_mark)) break;
  }
  // A point that is neither the decimal mark nor a group separator must not parse.
  for (const char c : text) normalized += c == decimal_mark ? '.' : c == '.' ? '?' : c;
  return normalized;
}

std::expected<double, NumberError> parse_localized(std::string_view text, char decimal_mark) {
  std::expected<double, NumberError> value = std::unexpected(NumberError::invalid_syntax);
  if (decimal_mark == '.') value = parse_double(text);
  if (!value) value = parse_double(normalize_number(text, decimal_mark));
  if (value && std::isnan(*value)) return std::unexpected(NumberError::invalid_syntax);
  return value;
}

// Returns the sign and digits of an integer such as "-1,200.00", or nothing for other syntax.
std::optional<std::string> extract_integer_digits(std::string_view text, char decimal_mark) {
  std::string digits = normalize_number(text, decimal_mark);
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    if (digits.find_first_not_of('0', point + 1) != std::string::npos) return std::nullopt;
    digits.resize(point);
  }
  if (!is_digit_string(std::string_view(digits).substr(digits.starts_with('-') ? 1 : 0))) {
    return std::nullopt;
  }
  return digits;
}

}  // namespace

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  const auto value = parse_localized(text, decimal_mark);
  return value ? std::optional(*value) : std::nullopt;
}

std::optional<std::int64_t> parse_whole_number(std::string_view text, char decimal_mark) {
  return extract_integer_digits(text, decimal_mark).and_then(parse_integer<std::int64_t>);
}

std::optional<bool> parse_logical(std::string_view text) {
  if (is_one_of(text, {"true"})) return true;
  if (is_one_of(text, {"false"})) return false;
  return std::nullopt;
}

bool is_exact_double(std::int64_t value) {
  const auto rounded = static_cast<double>(value);
  return rounded < 0x1p63 && static_cast<std::int64_t>(rounded) == value;
}

std::expected<CellValue, const char*> parse_data_cell(std::string_view text, char decimal_mark,
                                                      const TableSchema& schema) {
  const auto value = parse_localized(text, decimal_mark);
  if (!value) {
    if (schema.nan_replacement && is_one_of(text, {"nan", "-nan", "na", "n/a", "#n/a"}))
      return CellValue{*schema.nan_replacement};
    if (value.error() == NumberError::overflow) return std::unexpected("overflows a double");
    if (value.error() == NumberError::underflow) return std::unexpected("underflows to zero");
    return std::unexpected("is not a number");
  }
  if (std::fabs(*value) < kExactIntegerLimit) return CellValue{*value};
  if (std::isinf(*value)) {
    if (schema.allows_infinity) return CellValue{*value};
    return std::unexpected("is not a finite number");
  }

  const std::optional<std::string> digits = extract_integer_digits(text, decimal_mark);
  if (!digits) return CellValue{*value};
  const std::optional<std::int64_t> integer = parse_integer<std::int64_t>(*digits);
  if (integer && schema.keeps_integers) return CellValue{*value, integer};
  if (std::format("{:.0f}", std::fabs(*value)) == digits->substr(digits->find_first_not_of("-0"))) {
    return CellValue{*value};
  }
  return std::unexpected(
      "is an integer with no exact double value; write it with an exponent to allow rounding");
}

}  // namespace verikern::cli
