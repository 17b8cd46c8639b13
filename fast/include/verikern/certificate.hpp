// Certificates for the decisions about a matrix. verikern/c/certificate.h states each guarantee.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "verikern/c/certificate.h"
#include "verikern/core.hpp"
#include "verikern/decision.hpp"

namespace verikern {

/// The text of a certificate.
struct MatrixCertificate {
  Array<char> characters;

  std::string_view text() const { return {characters.data(), characters.size()}; }
};

enum class CertificateKind {
  inertia = VERIKERN_INERTIA_CERTIFICATE,
  exact_rank = VERIKERN_EXACT_RANK_CERTIFICATE,
  matrix_rank = VERIKERN_MATRIX_RANK_CERTIFICATE,
  gram_rank = VERIKERN_GRAM_RANK_CERTIFICATE,
  decrement = VERIKERN_DECREMENT_CERTIFICATE,
};

/// What a certificate claims. Fields that its kind does not have are 0.
struct MatrixStatement {
  CertificateKind kind;
  std::string kind_name;
  std::int64_t rows, cols;
  double tol, gap;
  std::int64_t positive, zero, negative;
  /// For an exact rank, both are that rank.
  std::int64_t rank_floor, rank_ceil;
  double sigma_r, sigma_next, margin_low, margin_high;
  double lower, upper;
  Array<double> column_scales;
  Array<std::int64_t> droppable;
};

struct CertificateVerdict {
  bool valid;
  /// The statement that was proved, or else the condition that failed.
  std::string reason;
};

namespace detail {

/// `call(&certificate, error)` is one of the C functions that make a certificate.
template <class Call>
Result<MatrixCertificate> make_matrix_certificate(const Call& call) {
  verikern_certificate out;
  return {[&](verikern_error* error) { return call(&out, error); },
          [&] { return MatrixCertificate{{out.text, out.size}}; }};
}

/// Returns the fields that a certificate proves. The result borrows `decision.droppable`.
inline verikern_rank to_c_decision(const RankDecision& decision) {
  verikern_rank rank = {};
  rank.rank_floor = decision.rank_floor;
  rank.rank_ceil = decision.rank_ceil;
  rank.sigma_r = decision.sigma_r;
  rank.sigma_next = decision.sigma_next;
  rank.margin_low = decision.margin_low;
  rank.margin_high = decision.margin_high;
  rank.tol = decision.tol;
  rank.gap = decision.gap;
  rank.droppable = decision.droppable.data();
  rank.droppable_count = decision.droppable.size();
  decision.unfinished.copy(rank.unfinished.message, sizeof rank.unfinished.message - 1);
  return rank;
}

}  // namespace detail

inline Result<MatrixCertificate> make_inertia_certificate(MatrixView<double> a, Inertia signs,
                                                          double tol = 0,
                                                          const Context& context = {}) {
  return detail::make_matrix_certificate([&](verikern_certificate* out, verikern_error* error) {
    return VERIKERN_CALL(make_inertia_certificate)(&context, to_c(a), signs, tol, out, error);
  });
}

inline Result<MatrixCertificate> make_exact_rank_certificate(MatrixView<double> x, std::size_t rank,
                                                             const Context& context = {}) {
  return detail::make_matrix_certificate([&](verikern_certificate* out, verikern_error* error) {
    return VERIKERN_CALL(make_exact_rank_certificate)(&context, to_c(x), rank, out, error);
  });
}

inline Result<MatrixCertificate> make_matrix_rank_certificate(MatrixView<double> x,
                                                              const RankDecision& decision,
                                                              VectorView<double> column_scales = {},
                                                              const Context& context = {}) {
  const verikern_rank rank = detail::to_c_decision(decision);
  return detail::make_matrix_certificate([&](verikern_certificate* out, verikern_error* error) {
    return VERIKERN_CALL(make_matrix_rank_certificate)(&context, to_c(x), &rank,
                                                       to_c(column_scales), out, error);
  });
}

inline Result<MatrixCertificate> make_gram_rank_certificate(MatrixView<double> g,
                                                            const RankDecision& decision,
                                                            VectorView<double> column_scales = {},
                                                            const Context& context = {}) {
  const verikern_rank rank = detail::to_c_decision(decision);
  return detail::make_matrix_certificate([&](verikern_certificate* out, verikern_error* error) {
    return VERIKERN_CALL(make_gram_rank_certificate)(&context, to_c(g), &rank, to_c(column_scales),
                                                     out, error);
  });
}

inline Result<MatrixCertificate> make_decrement_certificate(MatrixView<double> h,
                                                            VectorView<double> g,
                                                            Enclosure enclosure,
                                                            const Context& context = {}) {
  return detail::make_matrix_certificate([&](verikern_certificate* out, verikern_error* error) {
    return VERIKERN_CALL(make_decrement_certificate)(&context, to_c(h), to_c(g), enclosure, out,
                                                     error);
  });
}

inline Result<MatrixStatement> read_matrix_certificate(std::string_view text,
                                                       const Context& context = {}) {
  verikern_matrix_statement s;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(read_matrix_certificate)(&context, text.data(), text.size(), &s,
                                                          error);
          },
          [&] {
            return MatrixStatement{static_cast<CertificateKind>(s.kind),
                                   s.kind_name,
                                   s.rows,
                                   s.cols,
                                   s.tol,
                                   s.gap,
                                   s.positive,
                                   s.zero,
                                   s.negative,
                                   s.rank_floor,
                                   s.rank_ceil,
                                   s.sigma_r,
                                   s.sigma_next,
                                   s.margin_low,
                                   s.margin_high,
                                   s.lower,
                                   s.upper,
                                   {s.column_scales, s.column_scale_count},
                                   {s.droppable, s.droppable_count}};
          }};
}

inline Result<CertificateVerdict> check_matrix_certificate(
    std::string_view text, MatrixView<double> x, std::optional<VectorView<double>> g = std::nullopt,
    const Context& context = {}) {
  const verikern_vector gradient = to_c(g.value_or(VectorView<double>{}));
  verikern_certificate_verdict verdict;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(check_matrix_certificate)(&context, text.data(), text.size(),
                                                           to_c(x), g ? &gradient : nullptr,
                                                           &verdict, error);
          },
          [&] { return CertificateVerdict{verdict.valid != 0, verdict.reason}; }};
}

}  // namespace verikern
