// Claims about matrix certificates. certificate_checkers.hpp lists the fields of a case.
#include <cmath>
#include <sstream>

#include "oracle/decision/certificate_checkers.hpp"
#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::decision_certificate_claims {
namespace {

/// Draws a case of one of the named claims, whose generators reach every tier, with at most
/// `max_entry_count` entries in its matrix `matrix_name`.
Case draw_case_of_claims(Source& source, const char* kind, const char* matrix_name,
                         std::size_t max_entry_count, std::initializer_list<const char*> names) {
  constexpr int kMaxAttempts = 8;
  const Claim& claim = *find_claim(source.pick(names));
  const bool is_decrement = std::string_view(kind) == "decrement";
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    const Case original = claim.generate(source);
    if (!original.has(matrix_name)) continue;
    const Matrix<double> x = original.get_matrix(matrix_name);
    if (x.values.size() > max_entry_count * (source.is_large() ? 4 : 1)) continue;
    Case input = Case().set_text("kind", kind).set("x", x);
    if (is_decrement) input.set("g", original.get_reals("g"));
    for (const char* option : {"tol", "gap", "n_rows", "scales", "layout"}) {
      if (original.has(option)) input.set(option, original.fields().at(option));
    }
    return input;
  }
  Case input = Case().set_text("kind", kind).set("x", make_identity(1, 1));
  return is_decrement ? input.set("g", std::vector{1.0}) : input;
}

Case generate_inertia_case(Source& source) {
  return draw_case_of_claims(
      source, "inertia", "a", 24 * 24,
      {"decision.inertia", "decision.inertia", "decision.inertia_tolerance",
       "decision.inertia_congruent", "decision.many_primes", "decision.schur_singular"});
}

Case generate_rank_case(Source& source) {
  if (source.draw_one_in(20)) {
    return draw_case_of_claims(source, "gram_rank", "g", 256, {"decision.schur_rank_edge"})
        .set_real("gap", 0);
  }
  switch (source.draw_index(5)) {
    case 0:
      return draw_case_of_claims(source, "exact_rank", "x", 256,
                                 {"decision.exact_rank", "decision.exact_rank_planted"});
    case 1:
    case 2:
      return draw_case_of_claims(
          source, "matrix_rank", "x", 256,
          {"decision.matrix_rank", "decision.matrix_rank", "decision.matrix_rank_planted",
           "decision.column_scales", "decision.column_scales_bounds"});
    default:
      return draw_case_of_claims(source, "gram_rank", "g", 256,
                                 {"decision.gram_rank", "decision.gram_rank", "decision.gram_rank",
                                  "decision.gram_rank_planted", "decision.gram_rank_graded",
                                  "decision.column_scales", "decision.column_scales_bounds"});
  }
}

Case generate_decrement_case(Source& source) {
  return draw_case_of_claims(
      source, "decrement", "h", 20 * 20,
      {"decision.decrement", "decision.decrement_width", "decision.schur_decrement"});
}

void check_generated_certificate(const Case& input, Trial& trial) {
  constexpr std::size_t kMaxReferenceEntryCount = 50;
  const Matrix<double> x = input.get_matrix("x");
  const bool is_design =
      input.get_text("kind") == "matrix_rank" || input.get_text("kind") == "exact_rank";
  std::string text;
  run_on_each_target(Case(input).set_integer("best_target_only", 1), trial, "x",
                     is_design ? Triangle::both : Triangle::lower,
                     [&](MatrixView<double> view, const Context& context) {
                       text = make_checked_certificate(input, view, context);
                     });
  // The library's checker has already accepted what the generator returns.
  if (text.empty() || x.values.size() > kMaxReferenceEntryCount) return;
  require(check_verdict(text, input, trial.make_context()), "the certificate is not valid");
}

/// Small integers put eigenvalues exactly on thresholds, and make the tests hold with equality.
Case generate_corruption_case(Source& source) {
  const std::string kind =
      source.pick({"inertia", "exact_rank", "matrix_rank", "gram_rank", "decrement"});
  const bool is_design = kind == "matrix_rank" || kind == "exact_rank";
  const std::size_t rows = source.draw_size(1, 3), cols = is_design ? source.draw_size(1, 3) : rows;
  Matrix<double> x = draw_integer_matrix(source, rows, cols, source.pick({1, 1, 3}));
  if (kind == "decrement") x = product(x.transposed(), x);
  Case input = Case().set_text("kind", kind).set("x", x);
  if (kind == "decrement") input.set("g", draw_integer_matrix(source, 1, rows, 2).values);
  input.set_real("tol", source.pick({0.0, 1.0, 0.5, 2.0, 0x1p-30}));
  input.set_real("gap", source.pick({1.0, 0.0, 3.0}));
  if ((kind == "matrix_rank" || kind == "gram_rank") && source.draw_one_in(2)) {
    std::vector<double> scales(cols);
    for (double& scale : scales) scale = source.pick({1.0, 1.0, 0.5, 3.0});
    input.set("scales", scales);
  }
  return input.set_integer("seed", source.draw_integer(0, INT32_MAX));
}

/// Returns a token of the same type with a nearby or a special value, or else a malformed one.
std::string draw_replacement(Source& source, const std::string& token) {
  if (source.draw_one_in(12)) {
    return source.pick<std::string>({"", "-", "0 0", "A", "0x1p972", "0x1p-1075", "0x1",
                                     "0x20000000000000p0", "999999999999999", "1000000000000000",
                                     "inf", "gram_rank", "matrix_rank", "end"});
  }
  if (token.starts_with("0x") || token == "inf") {
    const double value = std::strtod(token.c_str(), nullptr);
    const double replacement =
        source.pick({0.0, 0.5, 1.0, 2.0, HUGE_VAL, value * 2, value / 2, std::nextafter(value, 0.0),
                     std::nextafter(value, 9.0), value * (1 + 0x1p-40), value * (1 - 0x1p-40)});
    if (std::isinf(replacement)) return "inf";
    const int exponent = replacement == 0 ? 0 : std::max(std::ilogb(replacement) - 52, -1074);
    return std::format("0x{:x}p{}", std::llround(std::ldexp(replacement, -exponent)), exponent);
  }
  return source.pick<std::string>({"0", "1", "2", "3", "-1", token + "0",
                                   token.starts_with('-') ? token.substr(1) : "-" + token});
}

/// Changes one value, or moves one unit from one count to the next.
void corrupt_tokens(Source& source, std::vector<std::string>& tokens) {
  std::vector<std::size_t> indices;
  const bool is_answer_only = source.draw_one_in(2);
  for (std::size_t k = 0; k < tokens.size(); ++k) {
    if (is_answer_only && (tokens[k] == "definite" || tokens[k] == "shifts")) break;
    const bool is_keyword = tokens[k].find_first_of("ghlmorstuz") != std::string::npos;
    if (k > 7 && !is_keyword) indices.push_back(k);
  }
  const std::size_t k = indices.empty() || source.draw_one_in(20)
                            ? source.draw_index(tokens.size())
                            : indices[source.draw_index(indices.size())];
  const auto is_digit = [&](std::size_t i) { return i < tokens.size() && tokens[i].size() == 1; };
  if (is_digit(k) && is_digit(k + 2) && source.draw_one_in(2)) {
    const int change = source.pick({1, -1});
    tokens[k][0] = static_cast<char>(tokens[k][0] + change);
    tokens[k + 2][0] = static_cast<char>(tokens[k + 2][0] - change);
  } else {
    tokens[k] = draw_replacement(source, tokens[k]);
  }
}

void check_corrupted_certificates(const Case& input, Trial& trial) {
  constexpr int kCorruptionCount = 24;
  const Matrix<double> x = input.get_matrix("x");
  const Context context = trial.make_context();
  std::istringstream stream(make_checked_certificate(input, x.view(), context));
  std::vector<std::string> original;
  for (std::string token; stream >> token;) original.push_back(token);
  Source source = Source::from_seed(input.get_integer("seed"));
  for (int round = 0; round < kCorruptionCount && !original.empty(); ++round) {
    std::vector<std::string> tokens = original;
    Matrix<double> changed_x = x;
    do {
      if (source.draw_one_in(4)) {
        double& entry = changed_x.values[source.draw_index(x.values.size())];
        entry = source.pick({0.0, entry + 1, -entry, entry * (1 + 0x1p-52), entry * (1 - 0x1p-53)});
      } else {
        corrupt_tokens(source, tokens);
      }
    } while (source.draw_one_in(3));
    std::string text;
    for (const std::string& token : tokens) (text += token) += source.pick({" ", "\r\n", "\t"});
    const Case changed = Case(input).set("x", changed_x);
    if (check_verdict(text, changed, context)) {
      check_statement(*reference::parse_certificate(text), changed);
    }
  }
}

/// [H B'; B 0], whose last constraint is 0.3 and 0.7 of two others, rounded.
Matrix<double> draw_redundant_kkt_matrix(Source& source, std::size_t order) {
  const std::size_t variable_count = 2 * order / 3, last = order - 1;
  Matrix<double> a = draw_normal_matrix(source, order, order);
  for (std::size_t i = variable_count; i < order; ++i) {
    std::fill_n(&a(i, variable_count), order - variable_count, 0.0);
  }
  for (std::size_t j = 0; j < variable_count; ++j) {
    a(last, j) = 0.3 * a(last - 1, j) + 0.7 * a(last - 2, j);
  }
  return a;
}

Matrix<double> draw_gaussian_kernel_matrix(Source& source, std::size_t order, double ridge) {
  const Matrix<double> points = draw_normal_matrix(source, order, 2);
  Matrix<double> a(order, order);
  for (std::size_t i = 0; i < order; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double distance = std::hypot(points(i, 0) - points(j, 0), points(i, 1) - points(j, 1));
      a(i, j) = std::exp(-distance * distance / 32) + (i == j ? ridge : 0);
    }
  }
  return a;
}

/// Column 4 is a rounded combination of others. Column 5 is a copy of one, but for its last row.
Matrix<double> draw_tall_design(Source& source, std::size_t rows) {
  Matrix<double> x = draw_normal_matrix(source, rows, 6);
  for (std::size_t i = 0; i < rows; ++i) {
    x(i, 4) = 0.3 * x(i, 0) - 1e3 * x(i, 1);
    if (i + 1 < rows) x(i, 5) = x(i, 2);
  }
  return x;
}

/// Generic entries of 53 bits, at sizes where rational elimination takes minutes.
Case generate_large_case(Source& source) {
  const std::uint64_t family = source.draw_index(8);
  const std::size_t order = source.draw_size(66, 80, 300),
                    rows = source.draw_size(2050, 2200, 70000);
  const auto make_input = [](const char* kind, Matrix<double> x) {
    return Case().set_text("kind", kind).set("x", std::move(x));
  };
  switch (family) {
    case 0:
      return make_input("inertia", draw_redundant_kkt_matrix(source, order));
    case 1:
      return make_input("inertia", draw_gaussian_kernel_matrix(source, order, 0));
    case 2:
      return make_input("decrement", draw_gaussian_kernel_matrix(source, order, 1e-11))
          .set("g", draw_normal_matrix(source, 1, order).values);
    case 3:
      return make_input("gram_rank", draw_gaussian_kernel_matrix(source, order, 0))
          .set_real("tol", 1e-9);
    case 4:
      return make_input("matrix_rank", draw_tall_design(source, rows));
    case 5:
      return make_input("matrix_rank", draw_tall_design(source, rows).transposed())
          .set_real("tol", 1e-9);
    case 6:
      return make_input("exact_rank", draw_tall_design(source, rows));
    default:
      return make_input("exact_rank",
                        product(draw_integer_matrix(source, 2 * order, order - 3, 999),
                                draw_integer_matrix(source, order - 3, order, 999)));
  }
}

Case generate_any_case(Source& source) {
  if (source.draw_one_in(8)) return generate_large_case(source);
  return source.pick({generate_inertia_case, generate_rank_case, generate_decrement_case})(source);
}

const Registration registration{
    {.name = "decision.certificate_inertia",
     .statement = "An inertia from any tier has a valid certificate that states it",
     .generate = generate_inertia_case,
     .check = check_generated_certificate,
     .cases = 300,
     .tiers = {"decision.cholesky", "decision.duplicate_rows", "decision.pivoting",
               "decision.schur_complement", "decision.higher_precision", "decision.dixon_lifting"}},
    {.name = "decision.certificate_rank",
     .statement = "A rank from any tier has a valid certificate that states every reported bound",
     .generate = generate_rank_case,
     .check = check_generated_certificate,
     .cases = 400,
     .tiers = {"decision.null_space", "decision.preconditioned_cholesky", "decision.gershgorin",
               "decision.cholesky_lr", "decision.pencil", "decision.schur_complement",
               "decision.modular_echelon", "decision.exact_elimination"}},
    {.name = "decision.certificate_decrement",
     .statement = "An enclosure from any tier has a valid certificate that states it",
     .generate = generate_decrement_case,
     .check = check_generated_certificate,
     .cases = 200,
     .tiers = {"decision.cholesky", "decision.schur_complement", "decision.higher_precision"}},
    {.name = "decision.certificate_corrupted",
     .statement = "A corrupted certificate gets the reference's verdict, and is true if accepted",
     .generate = generate_corruption_case,
     .check = check_corrupted_certificates,
     .cases = 400},
    {.name = "decision.certificate_large",
     .statement = "Answers that are too large for the reference are proved by their certificates",
     .generate = generate_large_case,
     .check = check_generated_certificate,
     .cases = 20},
    {.name = "decision.certificate_memory",
     .statement = "The measured memory of a certificate never exceeds the budget",
     .generate = generate_any_case,
     .check = check_certificate_memory,
     .cases = 48},
};

}  // namespace
}  // namespace verikern::oracle::decision_certificate_claims
