#include "decision/certificate/description.hpp"

#include <charconv>
#include <iterator>

namespace verikern::fast::decision::certificate {
namespace {

using std::to_string;

/// Returns the shortest decimal that rounds to x.
std::string format_real(double x) {
  char text[32];
  return {text, std::to_chars(text, std::end(text), x).ptr};
}

std::string describe_droppable_columns(const Statement& s) {
  constexpr std::size_t kMaxListedCount = 12;
  if (s.droppable.empty()) return "the columns are independent";
  std::string list;
  for (std::size_t k = 0; k < std::min(s.droppable.size(), kMaxListedCount); ++k) {
    list += (k > 0 ? ", " : "") + to_string(s.droppable[k]);
  }
  if (s.droppable.size() > kMaxListedCount) {
    list += " and " + to_string(s.droppable.size() - kMaxListedCount) + " more";
  }
  return "without the droppable columns (" + list + ", counting from 0), the other " +
         to_string(s.rank_ceil) + " are independent";
}

std::string describe_rank_decision(const Statement& s) {
  const bool is_gram = s.kind == Kind::gram_rank;
  const std::string noun = is_gram ? "eigenvalue's magnitude" : "singular value";
  std::string text = "with tol " + format_real(s.tol) + ", gap " + format_real(s.gap) + " and ";
  if (s.column_scales.empty()) {
    text += is_gram ? "a unit diagonal" : "columns of unit length";
  } else {
    text += "the certificate's column scales";
  }
  text += is_gram ? ", the rank of the Gram matrix is " : ", the rank is ";
  if (s.rank_floor != s.rank_ceil) text += "from " + to_string(s.rank_floor) + " to ";
  text += to_string(s.rank_ceil) + "; ";
  if (s.rank_floor > 0) {
    text += "each kept " + noun + " is at least " + format_real(s.sigma_r) + " (margin " +
            format_real(s.margin_high) + "); ";
  }
  if (s.rank_ceil < s.get_order()) {
    text += "each dropped " + noun + " is at most " + format_real(s.sigma_next) + " (margin " +
            format_real(s.margin_low) + "); ";
  }
  return text + describe_droppable_columns(s);
}

}  // namespace

std::string describe_statement(const Statement& s) {
  if (s.is_rank_decision()) return describe_rank_decision(s);
  if (s.kind == Kind::exact_rank) return "the exact rank is " + to_string(s.rank_floor);
  if (s.kind == Kind::decrement) {
    return "the matrix is positive definite, and the squared Newton decrement is from " +
           format_real(s.lower) + " to " + format_real(s.upper);
  }
  if (s.tol == 0) {
    return "the eigenvalues are " + to_string(s.positive) + " positive, " + to_string(s.zero) +
           " zero and " + to_string(s.negative) + " negative";
  }
  return "with tol " + format_real(s.tol) + ", the eigenvalues are " + to_string(s.positive) +
         " above tol, " + to_string(s.zero) + " within tol of zero and " + to_string(s.negative) +
         " below -tol";
}

}  // namespace verikern::fast::decision::certificate
