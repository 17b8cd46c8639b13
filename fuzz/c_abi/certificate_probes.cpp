#include <cmath>
#include <string_view>

#include "fuzz/c_abi/probe.hpp"
#include "verikern/c/certificate.h"

namespace probes::certificate_probes {
namespace {

/// For the calls that prepare an answer. They may fail, which leaves the answer zero.
constexpr verikern_context kSmallBudget{.max_bytes = 1 << 24, .max_work = 3e7};

/// For the matrix [2 1; 1 2] and the gradient (1, 1), and for the matrix [1 1; 1 1].
constexpr std::string_view kTexts[] = {
    "verikern-matrix-certificate version 1 kind decrement shape 2 2 lower 0x1p-1 upper 0x1p0 "
    "definite 2 1 0 0 1 shifts 2 shift -1 1 above 3 1 0 0 -1 2 0 -1 -1 3 equal 0 below 0 "
    "shift -1 2 above 0 equal 0 below 1 -1 -1 3 end",
    "verikern-matrix-certificate version 1 kind matrix_rank shape 2 2 tol 0x1p-9 gap 0x1p0 "
    "column_scales 2 0x1p0 0x1p0 rank_floor 1 rank_ceil 1 sigma_r 0x1p0 sigma_next 0x0p0 "
    "margin_high 0x1p8 margin_low inf droppable 1 1 weight_denominator 1 definite 1 1 shifts 2 "
    "shift 1 1 above 1 1 1 equal 0 below 0 shift 0 1 above 0 equal 1 1 -1 below 0 end"};

/// Every allocation is made to fail in turn, and a certificate makes hundreds.
std::size_t draw_order(Probe& p) { return p.draw_size(1, 3); }

/// The text is not hashed: it holds bounds whose last digits may depend on the processor.
template <class Function, class... Arguments>
void make_certificate(Probe& p, Function function, const Arguments&... arguments) {
  auto* certificate = p.make_output<verikern_certificate>();
  if (!p.call(function, arguments..., certificate)) return;
  p.hash_scalars(std::strlen(certificate->text) == certificate->size);
  verikern_free(certificate->text);
}

void make_inertia_certificate(Probe& p) {
  const verikern_matrix a = p.draw_symmetric(draw_order(p));
  verikern_signs signs = {};
  verikern_inertia(&kSmallBudget, a, &signs, nullptr);
  if (p.draw_rare_event()) signs.zero = p.draw_size();
  const double tol = p.draw_real(p.pick({0.0, 0.0, 1e-30}));
  make_certificate(p, verikern_make_inertia_certificate, a, signs, tol);
}

void make_exact_rank_certificate(Probe& p) {
  const std::size_t rows = draw_order(p), cols = draw_order(p);
  const verikern_matrix x = p.draw_matrix(rows, cols);
  std::size_t rank = 0;
  verikern_exact_rank(&kSmallBudget, x, &rank, nullptr);
  if (p.draw_rare_event()) rank = p.draw_size();
  make_certificate(p, verikern_make_exact_rank_certificate, x, rank);
}

template <auto Decide, auto MakeCertificate>
void make_rank_certificate(Probe& p, verikern_matrix x) {
  verikern_rank_options options;
  options.has_tol = 1;
  options.tol = p.draw_real(p.pick({1e-9, 0.0, 0.5}));
  verikern_rank rank = {};
  Decide(&kSmallBudget, x, &options, &rank, nullptr);
  if (p.draw_rare_event()) rank.rank_ceil = p.draw_size();
  if (p.draw_rare_event()) rank.tol = p.draw_real(0.5);
  if (p.draw_rare_event() && rank.droppable_count > 0) rank.droppable[0] = p.draw_integer(-1, 3);
  const verikern_vector scales = p.draw_fault() ? p.draw_weights(x.cols) : verikern_vector{};
  const verikern_rank* decision = p.draw_optional(rank);
  make_certificate(p, MakeCertificate, x, decision, scales);
  verikern_free(rank.droppable);
}

void make_matrix_rank_certificate(Probe& p) {
  const std::size_t rows = draw_order(p), cols = draw_order(p);
  make_rank_certificate<verikern_matrix_rank, verikern_make_matrix_rank_certificate>(
      p, p.draw_matrix(rows, cols));
}

void make_gram_rank_certificate(Probe& p) {
  make_rank_certificate<verikern_gram_rank, verikern_make_gram_rank_certificate>(
      p, p.draw_symmetric(draw_order(p)));
}

void make_decrement_certificate(Probe& p) {
  const verikern_matrix h = p.draw_symmetric(draw_order(p));
  const verikern_vector g = p.draw_vector(h.rows);
  verikern_enclosure enclosure = {};
  verikern_newton_decrement(&kSmallBudget, h, g, nullptr, &enclosure, nullptr);
  if (p.draw_rare_event()) enclosure.upper = p.draw_real(HUGE_VAL);
  make_certificate(p, verikern_make_decrement_certificate, h, g, enclosure);
}

/// Returns a copy of `text` without a NUL, in which a few characters may be replaced.
std::string_view draw_text(Probe& p, std::string_view text) {
  std::vector<char> characters(text.begin(), text.end());
  while (p.draw_index(4) == 3) {
    const std::size_t index = p.draw_index(text.size());
    characters[index] = p.pick({'0', '1', '9', 'f', '-', ' ', '\0'});
  }
  if (p.draw_rare_event()) characters.resize(p.draw_index(text.size()));
  return {p.copy_to_exact_block(characters), characters.size()};
}

void read_matrix_certificate(Probe& p) {
  const std::string_view text = draw_text(p, kTexts[p.draw_index(2)]);
  const char* const data = p.draw_fault() ? nullptr : text.data();
  auto* s = p.make_output<verikern_matrix_statement>();
  if (!p.call(verikern_read_matrix_certificate, data, text.size(), s)) return;
  p.hash_scalars(s->kind, s->rows, s->cols, s->tol, s->rank_ceil, s->sigma_r, s->upper);
  p.hash_and_free(s->column_scales, s->column_scale_count);
  p.hash_and_free(s->droppable, s->droppable_count);
}

void check_matrix_certificate(Probe& p) {
  static constexpr double kEntries[][4] = {{2, 1, 1, 2}, {1, 1, 1, 1}};
  const std::size_t index = p.draw_index(2);
  const std::string_view text = draw_text(p, kTexts[index]);
  const verikern_matrix x =
      p.draw_index(4) == 3 ? p.draw_matrix(2, 2) : verikern_matrix{kEntries[index], 2, 2, 2, 1};
  const verikern_vector g =
      p.draw_index(4) == 3 ? p.draw_vector(2) : verikern_vector{kEntries[1], 2, 1};
  const bool has_gradient = (index == 0) != p.draw_rare_event();
  auto* verdict = p.make_output<verikern_certificate_verdict>();
  if (p.call(verikern_check_matrix_certificate, text.data(), text.size(), x,
             has_gradient ? &g : nullptr, verdict)) {
    p.hash_scalars(verdict->valid);
    p.hash_array(verdict->reason, std::strlen(verdict->reason));
  }
}

const Registration registration = {{"make_inertia_certificate", make_inertia_certificate},
                                   {"make_exact_rank_certificate", make_exact_rank_certificate},
                                   {"make_matrix_rank_certificate", make_matrix_rank_certificate},
                                   {"make_gram_rank_certificate", make_gram_rank_certificate},
                                   {"make_decrement_certificate", make_decrement_certificate},
                                   {"read_matrix_certificate", read_matrix_certificate},
                                   {"check_matrix_certificate", check_matrix_certificate}};

}  // namespace
}  // namespace probes::certificate_probes
