#include "decision/certificate/generator/generator.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/failure.hpp"
#include "decision/certificate/checker.hpp"
#include "decision/certificate/conditions.hpp"
#include "decision/certificate/format.hpp"
#include "decision/certificate/generator/sign_bases.hpp"

namespace verikern::fast::decision::certificate::generator {
namespace {

/// The shifts that a statement needs, and the definite bases at each. Every block gets its kernel.
class BlockPlan {
 public:
  struct Entry {
    Fraction shift;
    bool needs_above = false, needs_below = false;
  };

  explicit BlockPlan(Kind kind) : has_squared_values_(kind == Kind::matrix_rank) {}

  void add_above(const Fraction& shift) { find_or_add(shift).needs_above = true; }
  void add_below(const Fraction& shift) { find_or_add(shift).needs_below = true; }

  /// For the values of a rank decision.
  void add_values_above(const Fraction& t) {
    add_above(has_squared_values_ ? t * t : t);
    if (!has_squared_values_) add_below(-t);
  }
  void add_values_below(const Fraction& t) {
    add_below(has_squared_values_ ? t * t : t);
    if (!has_squared_values_) add_above(-t);
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  Entry& find_or_add(const Fraction& shift) {
    const auto entry = std::ranges::find(entries_, shift, &Entry::shift);
    return entry != entries_.end() ? *entry : entries_.emplace_back(Entry{shift});
  }

  bool has_squared_values_;
  std::vector<Entry> entries_;
};

/// Returns the threshold at which the dropped values are counted. Separating zeros from a tiny
/// threshold takes many rounds, so the exact kernel replaces it if it holds all of those values.
Fraction choose_dropped_threshold(Call& call, const Statement& s, const Pencil& pencil) {
  Fraction threshold = std::min(Fraction(s.sigma_next), s.get_low_edge());
  if (threshold.is_zero() || threshold > Fraction(0x1p-120)) return threshold;
  const std::size_t nullity =
      find_sign_bases(call, pencil.make_shifted_form(call, {}, Side::lower), Scope::kernel)
          .kernel.rows();
  return std::cmp_equal(nullity, s.get_order() - s.rank_ceil) ? Fraction() : threshold;
}

BlockPlan plan_blocks(Call& call, const Statement& s, const Pencil& pencil) {
  BlockPlan plan(s.kind);
  if (s.kind == Kind::inertia) {
    for (const double shift : {s.tol, -s.tol}) {
      plan.add_above(Fraction(shift));
      plan.add_below(Fraction(shift));
    }
  } else if (s.kind == Kind::exact_rank) {
    plan.add_above({});
  } else if (s.kind == Kind::decrement) {
    if (std::isfinite(s.upper)) plan.add_above(Fraction(-s.upper));
    plan.add_below(Fraction(-s.lower));
  } else {
    if (s.rank_floor > 0 && std::isfinite(s.sigma_r)) {
      plan.add_values_above(std::max(Fraction(s.sigma_r), s.get_high_edge()));
    }
    if (s.rank_floor < s.rank_ceil) {
      plan.add_values_below(s.get_high_edge());
      plan.add_values_above(s.get_low_edge());
    }
    if (s.rank_ceil < s.get_order()) {
      plan.add_values_below(choose_dropped_threshold(call, s, pencil));
    }
  }
  return plan;
}

Block make_block(Call& call, const Pencil& pencil, const BlockPlan::Entry& entry) {
  const auto find_bases = [&](Side side) {
    return find_sign_bases(call, pencil.make_shifted_form(call, entry.shift, side));
  };
  CandidateBases bases = find_bases(entry.needs_above ? Side::lower : Side::upper);
  Block block{entry.shift};
  // At shift 0, G- and G+ have the kernel of the input's transpose.
  if (pencil.is_exact() || entry.shift.is_zero()) block.equal = std::move(bases.kernel);
  if (entry.needs_above) {
    block.above = std::move(bases.positive);
    if (entry.needs_below && !pencil.is_exact()) bases = find_bases(Side::upper);
  }
  if (entry.needs_below) block.below = std::move(bases.negative);
  return block;
}

std::vector<Block> make_blocks(Call& call, const Certificate& certificate, const Input& input) {
  const Pencil pencil(call, certificate.statement, input, certificate.weight_denominator);
  const BlockPlan plan = plan_blocks(call, certificate.statement, pencil);
  std::vector<Block> blocks;
  for (const BlockPlan::Entry& entry : plan.entries()) {
    Block block = make_block(call, pencil, entry);
    if (block.above.rows() + block.equal.rows() + block.below.rows() == 0) continue;
    blocks.push_back(std::move(block));
  }
  return blocks;
}

/// Returns a power of two with which each weight has a relative error below 2^-precision.
Integer choose_weight_denominator(std::span<const Fraction> squared_scales, std::size_t precision) {
  std::size_t max_exponent = 0;
  for (const auto& [numerator, denominator] : squared_scales) {
    if (numerator <= denominator) continue;
    max_exponent = std::max<std::size_t>(max_exponent, msb(numerator) + 1 - msb(denominator));
  }
  Integer power;
  bit_set(power, max_exponent + precision);
  return power;
}

/// Returns a denominator with which every weight is exact.
Integer compute_common_multiple(Call& call, std::span<const Fraction> squared_scales) {
  Integer multiple = 1;
  for (const Fraction& square : squared_scales) {
    const auto bit_length = static_cast<double>(get_bit_length(multiple));
    check_integer_budget(call, static_cast<double>(squared_scales.size()), bit_length);
    call.consume_work(bit_length, kJob);
    multiple *= square.numerator / gcd(square.numerator, multiple % square.numerator);
  }
  return multiple;
}

/// Rounded weights are short, and suffice unless a value is extremely close to a threshold.
void add_blocks_with_weights(Call& call, Certificate& certificate, const Input& input) {
  const std::vector<Fraction> squares =
      compute_squared_scales(call, certificate.statement, input.x);
  for (const std::size_t precision : {80, 1000}) {
    certificate.weight_denominator = choose_weight_denominator(squares, precision);
    certificate.blocks = make_blocks(call, certificate, input);
    if (find_unproved_field(certificate) == nullptr) return;
  }
  certificate.weight_denominator = compute_common_multiple(call, squares);
  certificate.blocks = make_blocks(call, certificate, input);
}

/// The bases are complete, so a field that they leave unproved is false.
void require_true_statement(const char* violation) {
  if (violation == nullptr) return;
  fail(Status::invalid_argument, "the answer is not true of this input: %s", violation);
}

std::string make_candidate_text(Call& call, const Statement& statement, const Input& input) {
  require_true_statement(find_inconsistent_field(statement));
  Certificate certificate{statement};
  certificate.definite = find_sign_bases(call, make_definite_form(call, statement, input)).positive;
  if (std::cmp_not_equal(certificate.definite.rows(), statement.get_definite_order())) {
    require_true_statement(statement.kind == Kind::decrement
                               ? "the matrix is not positive definite"
                               : "the columns that are not droppable are dependent");
  }
  if (statement.has_rounded_weights() && statement.rows > 0) {
    add_blocks_with_weights(call, certificate, input);
  } else {
    certificate.blocks = make_blocks(call, certificate, input);
  }
  require_true_statement(find_unproved_field(certificate));
  return format_certificate(call, certificate);
}

}  // namespace

std::string make_certificate(Call& call, const Statement& statement, const Input& input) {
  std::string text = make_candidate_text(call, statement, input);
  if (const auto violation = find_violation(call, parse_certificate(call, text), input)) {
    fail(Status::not_converged, "the checker rejected the generated certificate: %s",
         violation->c_str());
  }
  return text;
}

}  // namespace verikern::fast::decision::certificate::generator
