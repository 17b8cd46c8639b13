#include "cli/table/parse/npy.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <expected>
#include <limits>
#include <optional>
#include <vector>

#include "cli/core/error.hpp"
#include "cli/core/number.hpp"
#include "cli/core/text.hpp"
#include "cli/table/parse/cell.hpp"
#include "cli/table/parse/sparse_entries.hpp"

namespace verikern::cli {
namespace {

struct ElementType {
  /// 'b' (boolean), 'i' (signed), 'u' (unsigned) or 'f' (floating point).
  char kind;
  std::size_t size;
  bool is_big_endian;
};

struct Header {
  ElementType type;
  bool is_fortran_order;
  std::vector<std::size_t> shape;
};

// Parses the Python literal {'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }.
class HeaderParser {
 public:
  HeaderParser(std::string_view text, const std::string& file_name)
      : text_(text), file_name_(file_name) {}

  Header parse() {
    std::optional<ElementType> type;
    std::optional<bool> is_fortran_order;
    std::optional<std::vector<std::size_t>> shape;
    check_syntax(consume_token("{"));
    while (!consume_token("}")) {
      const std::string_view key = parse_string();
      check_syntax(consume_token(":"));
      if (key == "descr") {
        type = parse_type();
      } else if (key == "fortran_order") {
        is_fortran_order = consume_token("True");
        check_syntax(*is_fortran_order || consume_token("False"));
      } else {
        check_syntax(key == "shape");
        shape = parse_shape();
      }
      check_syntax(consume_token(",") || text_.starts_with('}'));
    }
    skip_whitespace();
    check_syntax(text_.empty() && type && is_fortran_order && shape);
    return {*type, *is_fortran_order, *shape};
  }

 private:
  void check_syntax(bool is_valid) const {
    if (!is_valid) throw Error("{}: the .npy header is malformed", file_name_);
  }

  void skip_whitespace() {
    text_.remove_prefix(std::min(text_.find_first_not_of(" \n"), text_.size()));
  }

  bool consume_token(std::string_view token) {
    skip_whitespace();
    return consume_prefix(text_, token);
  }

  std::string_view parse_string() {
    const char quote = consume_token("'") ? '\'' : '"';
    check_syntax(quote == '\'' || consume_token("\""));
    const std::string_view content = text_.substr(0, text_.find(quote));
    check_syntax(content.size() < text_.size());
    text_.remove_prefix(content.size() + 1);
    return content;
  }

  ElementType parse_type() {
    if (consume_token("[")) throw Error("{}: a structured array is not a matrix", file_name_);
    const std::string_view descriptor = parse_string();
    const std::string_view code = descriptor.substr(descriptor.empty() ? 0 : 1);
    const bool has_byte_order = descriptor.starts_with('<') || descriptor.starts_with('>');
    const bool is_single_byte = code == "b1" || code == "i1" || code == "u1";
    const bool is_multibyte = code.size() == 2 && std::string_view("iuf").contains(code[0]) &&
                              std::string_view("248").contains(code[1]);
    if (!is_single_byte && !(is_multibyte && has_byte_order)) {
      throw Error("{}: the dtype '{}' is not a boolean, an integer or a float of at most 64 bits",
                  file_name_, abbreviate_text(descriptor));
    }
    return {code[0], static_cast<std::size_t>(code[1] - '0'), descriptor.starts_with('>')};
  }

  std::vector<std::size_t> parse_shape() {
    std::vector<std::size_t> shape;
    check_syntax(consume_token("("));
    while (!consume_token(")")) {
      const std::string_view digits = text_.substr(0, text_.find_first_not_of("0123456789"));
      const std::optional<std::size_t> extent = parse_integer<std::size_t>(digits);
      check_syntax(extent.has_value());
      if (shape.size() == 2) throw Error("{}: the array has more than 2 dimensions", file_name_);
      shape.push_back(*extent);
      text_.remove_prefix(digits.size());
      consume_token("L");  // written by Python 2
      check_syntax(consume_token(",") || text_.starts_with(')'));
    }
    return shape;
  }

  std::string_view text_;
  const std::string& file_name_;
};

std::uint64_t load_unsigned(std::string_view bytes, bool is_big_endian) {
  std::uint64_t bits = 0;
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    bits = bits << 8 | static_cast<unsigned char>(bytes[is_big_endian ? k : bytes.size() - 1 - k]);
  }
  return bits;
}

// IEEE 754 binary16: a sign, 5 exponent bits with a bias of 15, and 10 fraction bits.
double decode_float16(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 0x1f);
  const auto fraction = static_cast<double>(bits & 0x3ff);
  double magnitude =
      std::ldexp(exponent == 0 ? fraction : 1024 + fraction, std::max(exponent, 1) - 15 - 10);
  if (exponent == 0x1f) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

// The error is a predicate for a message, as for parse_data_cell.
std::expected<CellValue, const char*> decode_element(std::uint64_t bits, const ElementType& type,
                                                     const TableSchema& schema) {
  if (type.kind == 'b') return CellValue{bits != 0 ? 1.0 : 0.0};
  if (type.kind == 'f') {
    const double value = type.size == 8   ? std::bit_cast<double>(bits)
                         : type.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                          : decode_float16(bits);
    if (std::isnan(value) && schema.nan_replacement) return CellValue{*schema.nan_replacement};
    if (std::isnan(value)) return std::unexpected("is NaN");
    if (std::isinf(value) && !schema.allows_infinity) return std::unexpected("is infinite");
    return CellValue{value};
  }
  constexpr const char* kRoundingError = "is an integer with no exact double value";
  if (type.kind == 'u' && bits > std::numeric_limits<std::int64_t>::max()) {
    // Doubles in [2^63, 2^64) are 2^11 apart.
    if (bits % 2048 != 0) return std::unexpected(kRoundingError);
    return CellValue{static_cast<double>(bits)};
  }
  const std::size_t extension_bits = type.kind == 'i' ? 64 - 8 * type.size : 0;
  const std::int64_t integer = static_cast<std::int64_t>(bits << extension_bits) >> extension_bits;
  const auto value = static_cast<double>(integer);
  if (schema.keeps_integers && std::fabs(value) >= kExactIntegerLimit) {
    return CellValue{value, integer};
  }
  if (!is_exact_double(integer)) return std::unexpected(kRoundingError);
  return CellValue{value};
}

// Removes the magic string, the version and the header from `bytes`.
Header consume_header(std::string_view& bytes, const std::string& file_name) {
  const auto consume_bytes = [&](std::uint64_t count) {
    if (count > bytes.size()) throw Error("{}: the .npy header is truncated", file_name);
    const std::string_view prefix = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return prefix;
  };
  if (consume_bytes(kNpyMagic.size()) != kNpyMagic) throw Error("{} is not .npy", file_name);
  const int major_version = static_cast<unsigned char>(consume_bytes(2)[0]);
  if (major_version < 1 || major_version > 3) {
    throw Error("{}: .npy version {} is not supported", file_name, major_version);
  }
  const std::uint64_t header_size = load_unsigned(consume_bytes(major_version == 1 ? 2 : 4), false);
  return HeaderParser(consume_bytes(header_size), file_name).parse();
}

}  // namespace

Table parse_npy(std::string_view bytes, const std::string& file_name, const TableSchema& schema,
                MemoryBudget& budget) {
  auto [type, is_fortran_order, shape] = consume_header(bytes, file_name);
  shape.resize(2, 1);
  const std::size_t row_count = shape[0], column_count = shape[1];
  // The product is exact whenever it is small enough to equal the size of a file in memory.
  const double expected_size = static_cast<double>(row_count) * static_cast<double>(column_count) *
                               static_cast<double>(type.size);
  if (expected_size != static_cast<double>(bytes.size())) {
    throw Error("{}: a {} x {} array needs {:.0f} bytes of data, and the file has {}", file_name,
                row_count, column_count, expected_size, bytes.size());
  }

  Table table = allocate_dense_table(row_count, column_count,
                                     {.file_name = file_name, .format = "npy"}, budget);
  if (type.kind == 'f' && type.size < 8) table.input_epsilon = type.size == 4 ? 0x1p-23 : 0x1p-10;
  std::vector<LargeInteger> large_integers;
  for (std::size_t k = 0; k < table.values.size(); ++k) {
    const std::size_t index = is_fortran_order ? k % row_count * column_count + k / row_count : k;
    const auto bits = load_unsigned(bytes.substr(k * type.size, type.size), type.is_big_endian);
    const auto cell = decode_element(bits, type, schema);
    if (!cell) throw Error("{}: the element {}", table.locate_entry(index), cell.error());
    table.values[index] = cell->value;
    if (!cell->large_integer) continue;
    budget.consume_bytes(sizeof(LargeInteger), file_name);
    large_integers.push_back({index, *cell->large_integer});
  }
  table.set_exact_integers(large_integers);
  return table;
}

}  // namespace verikern::cli
