#include "decision/certificate/format.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <utility>

#include "core/failure.hpp"
#include "core/polling.hpp"
#include "verikern/c/certificate.h"

namespace verikern::fast::decision::certificate {
namespace {

constexpr std::int64_t kVersion = 1, kMaxBlockCount = 8;
constexpr std::int64_t kMaxShiftDigits = 4096, kMaxDigitsPerColumn = 8192;
constexpr int kMinExponent = -1074, kMaxExponent = 971;
constexpr std::string_view kHexDigits = "0123456789abcdef";

enum class Infinity { rejected, allowed };

bool is_separator(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }

/// Returns 16 for a character that is not a digit.
int get_digit_value(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  return c >= 'a' && c <= 'f' ? c - 'a' + 10 : 16;
}

/// Requires max_length <= 15, so that the value fits.
std::optional<std::int64_t> parse_natural(std::string_view text, int base, std::size_t max_length) {
  if (text.empty() || text.size() > max_length) return std::nullopt;
  std::int64_t value = 0;
  for (const char c : text) {
    const int digit = get_digit_value(c);
    if (digit >= base) return std::nullopt;
    value = value * base + digit;
  }
  return value;
}

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  const bool has_prefix = text.starts_with(prefix);
  if (has_prefix) text.remove_prefix(prefix.size());
  return has_prefix;
}

class Reader {
 public:
  Reader(Call& call, std::string_view text) : call_(call), counter_(call), text_(text) {}

  void transfer_keyword(const char* keyword) {
    field_ = keyword;
    if (read_token() != keyword) reject_token("this keyword");
  }

  void transfer_kind(Kind& kind) {
    const auto name = std::ranges::find(kKindNames, read_token());
    if (name == kKindNames.end()) {
      reject_token("inertia, exact_rank, matrix_rank, gram_rank or decrement");
    }
    kind = static_cast<Kind>(name - kKindNames.begin());
  }

  void transfer_count(std::int64_t& count) {
    const std::optional<std::int64_t> value = parse_natural(read_token(), 10, 15);
    if (!value) reject_token("a count of up to 15 decimal digits");
    count = *value;
  }

  void transfer_real(double& value, Infinity infinity = Infinity::rejected) {
    std::string_view token = read_token();
    if (infinity == Infinity::allowed && token == "inf") {
      value = HUGE_VAL;
      return;
    }
    if (remove_prefix(token, "0x") && token.contains('p')) {
      const auto significand = parse_natural(token.substr(0, token.find('p')), 16, 14);
      token.remove_prefix(token.find('p') + 1);
      const bool is_negative = remove_prefix(token, "-");
      const auto magnitude = parse_natural(token, 10, 4);
      if (significand && *significand >> 53 == 0 && magnitude &&
          *magnitude <= (is_negative ? -kMinExponent : kMaxExponent)) {
        const auto exponent = static_cast<int>(is_negative ? -*magnitude : *magnitude);
        value = std::ldexp(static_cast<double>(*significand), exponent);
        return;
      }
    }
    reject_token("a real such as 0x3p-2: a significand below 2^53, an exponent from -1074 to 971");
  }

  void transfer_integer(Integer& value, std::int64_t max_digits) {
    std::string_view token = read_token();
    const bool is_negative = remove_prefix(token, "-");
    require(std::cmp_less_equal(token.size(), max_digits), "an integer has too many digits");
    constexpr std::size_t kChunkDigits = 15;
    chunks_.clear();
    do {
      const std::size_t size = std::min(token.size(), kChunkDigits);
      const auto chunk = parse_natural(token.substr(token.size() - size), 16, kChunkDigits);
      if (!chunk) reject_token("a hexadecimal integer in lower case");
      chunks_.push_back(static_cast<std::uint64_t>(*chunk));
      token.remove_suffix(size);
    } while (!token.empty());
    import_bits(value, chunks_.begin(), chunks_.end(), 4 * kChunkDigits, false);
    if (is_negative) value = -value;
  }

  template <class T>
  void transfer_size(std::vector<T>& items, std::int64_t max_count) {
    items.resize(read_item_count(max_count, 1));
  }

  void transfer_basis(IntegerMatrix& basis, std::int64_t max_count, std::int64_t length,
                      std::int64_t max_digits) {
    const std::size_t count = read_item_count(max_count, length);
    basis = IntegerMatrix(call_, count, static_cast<std::size_t>(length));
    for (Integer& entry : basis.entries()) transfer_integer(entry, max_digits);
  }

  void require(bool condition, const char* problem) const {
    if (!condition) reject(problem);
  }

  void require_end() {
    if (!read_token().empty()) reject_token("nothing more");
  }

 private:
  /// Returns an empty token at the end of the text.
  std::string_view read_token() {
    const std::size_t start = position_;
    for (; position_ < text_.size() && is_separator(text_[position_]); ++position_) {
      if (text_[position_] == '\n') ++line_;
    }
    const std::size_t token_start = position_;
    while (position_ < text_.size() && !is_separator(text_[position_])) ++position_;
    counter_.add_work(position_ - start);
    return token_ = text_.substr(token_start, position_ - token_start);
  }

  /// A token takes at least two bytes, so a count that the text cannot hold is rejected at once.
  std::size_t read_item_count(std::int64_t max_count, std::int64_t tokens_per_item) {
    std::int64_t count = 0;
    transfer_count(count);
    if (count > max_count) reject_token("a count of at most " + std::to_string(max_count));
    const auto max_tokens = static_cast<std::int64_t>((text_.size() - position_) / 2);
    require(count == 0 || tokens_per_item <= max_tokens / count, "the text ends too early");
    return static_cast<std::size_t>(count);
  }

  [[noreturn]] void reject_token(const std::string& expected) const {
    constexpr std::size_t kMaxShownLength = 32;
    std::string shown(token_.substr(0, kMaxShownLength));
    std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
    if (token_.size() > kMaxShownLength) shown += "...";
    const std::string found = token_.empty() ? "the end of the text" : "'" + shown + "'";
    reject(("expected " + expected + ", but found " + found).c_str());
  }

  [[noreturn]] void reject(const char* problem) const {
    fail(Status::invalid_argument, "malformed certificate, line %zu, at '%s': %s", line_, field_,
         problem);
  }

  Call& call_;
  PollCounter counter_;
  std::string_view text_, token_;
  std::size_t position_ = 0, line_ = 1;
  const char* field_ = "";
  std::vector<std::uint64_t> chunks_;
};

/// Starts a line at each keyword, and at each vector.
class Writer {
 public:
  explicit Writer(Call& call) : call_(call) {}

  void transfer_keyword(const char* keyword) {
    if (!text_.empty()) text_ += '\n';
    text_ += keyword;
  }

  void transfer_kind(Kind kind) { (text_ += ' ') += kKindNames[std::to_underlying(kind)]; }

  void transfer_count(std::int64_t count) { (text_ += ' ') += std::to_string(count); }

  void transfer_real(double value, Infinity = Infinity::rejected) {
    if (std::isinf(value)) {
      text_ += " inf";
      return;
    }
    const SplitDouble parts(value);
    const int exponent = std::min(parts.exponent, kMaxExponent);
    text_ += " 0x";
    append_integer(Integer(parts.significand << (parts.exponent - exponent)));
    (text_ += 'p') += std::to_string(exponent);
  }

  void transfer_integer(const Integer& value, std::int64_t) {
    text_ += ' ';
    append_integer(value);
  }

  template <class T>
  void transfer_size(const std::vector<T>& items, std::int64_t) {
    transfer_count(static_cast<std::int64_t>(items.size()));
  }

  void transfer_basis(const IntegerMatrix& basis, std::int64_t, std::int64_t, std::int64_t) {
    transfer_count(static_cast<std::int64_t>(basis.rows()));
    for (std::size_t i = 0; i < basis.rows(); ++i) {
      // The string's capacity, and the copy that the caller receives.
      call_.check_budget(3 * static_cast<double>(text_.size()), 0, kJob);
      call_.poll();
      for (std::size_t j = 0; j < basis.cols(); ++j) {
        text_ += j == 0 ? '\n' : ' ';
        append_integer(basis(i, j));
      }
    }
  }

  /// The generator parses what it has written, which checks these conditions.
  void require(bool, const char*) const {}

  std::string release_text() { return std::move(text_ += '\n'); }

 private:
  void append_integer(const Integer& value) {
    if (value.sign() < 0) text_ += '-';
    digits_.clear();
    export_bits(value, std::back_inserter(digits_), 4);
    for (const std::uint64_t digit : digits_) text_ += kHexDigits[digit];
  }

  Call& call_;
  std::string text_;
  std::vector<std::uint64_t> digits_;
};

/// The grammar. With a Reader it fills `certificate`, and with a Writer it prints a const one.
void transfer_certificate(auto& stream, auto& certificate) {
  auto& statement = certificate.statement;
  const auto transfer_count = [&](const char* keyword, auto& count) {
    stream.transfer_keyword(keyword);
    stream.transfer_count(count);
  };
  const auto transfer_real = [&](const char* keyword, auto& value,
                                 Infinity infinity = Infinity::rejected) {
    stream.transfer_keyword(keyword);
    stream.transfer_real(value, infinity);
  };

  stream.transfer_keyword(VERIKERN_MATRIX_CERTIFICATE_MAGIC);
  std::int64_t version = kVersion;
  transfer_count("version", version);
  stream.require(version == kVersion, "it is not 1; a later release may read it");
  stream.transfer_keyword("kind");
  stream.transfer_kind(statement.kind);
  transfer_count("shape", statement.rows);
  stream.transfer_count(statement.cols);
  const std::int64_t order = statement.get_order();
  static_assert(Statement::kMaxCount + 1 <= INT64_MAX / kMaxDigitsPerColumn);
  const std::int64_t max_digits = kMaxDigitsPerColumn * (statement.cols + 1);

  if (statement.kind == Kind::inertia) {
    transfer_real("tol", statement.tol);
    transfer_count("positive", statement.positive);
    transfer_count("zero", statement.zero);
    transfer_count("negative", statement.negative);
  } else if (statement.kind == Kind::exact_rank) {
    transfer_count("rank", statement.rank_floor);
  } else if (statement.kind == Kind::decrement) {
    transfer_real("lower", statement.lower);
    transfer_real("upper", statement.upper, Infinity::allowed);
  } else {
    transfer_real("tol", statement.tol);
    transfer_real("gap", statement.gap);
    stream.transfer_keyword("column_scales");
    stream.transfer_size(statement.column_scales, statement.cols);
    stream.require(statement.column_scales.empty() ||
                       std::cmp_equal(statement.column_scales.size(), statement.cols),
                   "the count must be 0, or the number of columns");
    for (auto& scale : statement.column_scales) stream.transfer_real(scale);
    transfer_count("rank_floor", statement.rank_floor);
    transfer_count("rank_ceil", statement.rank_ceil);
    stream.require(statement.rank_ceil <= order, "it exceeds the shorter side of the shape");
    transfer_real("sigma_r", statement.sigma_r, Infinity::allowed);
    transfer_real("sigma_next", statement.sigma_next);
    transfer_real("margin_high", statement.margin_high, Infinity::allowed);
    transfer_real("margin_low", statement.margin_low, Infinity::allowed);
    stream.transfer_keyword("droppable");
    stream.transfer_size(statement.droppable, statement.cols);
    for (auto& index : statement.droppable) stream.transfer_count(index);
    stream.transfer_keyword("weight_denominator");
    stream.transfer_integer(certificate.weight_denominator, max_digits);
    stream.require(certificate.weight_denominator.sign() > 0, "it is not positive");
  }

  if (statement.is_rank_decision() || statement.kind == Kind::decrement) {
    const std::int64_t length = statement.get_definite_order();
    stream.transfer_keyword("definite");
    stream.transfer_basis(certificate.definite, length, length, max_digits);
    stream.require(std::cmp_equal(certificate.definite.rows(), length), "it has too few vectors");
  }

  stream.transfer_keyword("shifts");
  stream.transfer_size(certificate.blocks, kMaxBlockCount);
  for (auto& block : certificate.blocks) {
    stream.transfer_keyword("shift");
    stream.transfer_integer(block.shift.numerator, kMaxShiftDigits);
    stream.transfer_integer(block.shift.denominator, kMaxShiftDigits);
    stream.require(block.shift.denominator.sign() > 0, "the denominator is not positive");
    std::int64_t max_count = order;
    for (const auto& [keyword, basis] :
         {std::pair{"above", &block.above}, {"equal", &block.equal}, {"below", &block.below}}) {
      stream.transfer_keyword(keyword);
      stream.transfer_basis(*basis, max_count, order, max_digits);
      max_count -= static_cast<std::int64_t>(basis->rows());
    }
  }
  stream.transfer_keyword("end");
}

}  // namespace

std::string format_certificate(Call& call, const Certificate& certificate) {
  Writer writer(call);
  transfer_certificate(writer, certificate);
  return writer.release_text();
}

Certificate parse_certificate(Call& call, std::string_view text) {
  // This covers the lists and the digits. Each basis accounts for its integers.
  call.check_budget(4 * static_cast<double>(text.size()), static_cast<double>(text.size()), kJob);
  Reader reader(call, text);
  Certificate certificate;
  transfer_certificate(reader, certificate);
  reader.require_end();
  Statement& statement = certificate.statement;
  if (statement.kind == Kind::exact_rank) statement.rank_ceil = statement.rank_floor;
  return certificate;
}

}  // namespace verikern::fast::decision::certificate
