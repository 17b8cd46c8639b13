// A statement that cannot have a certificate is rejected with its cause.
#include <cmath>

#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "verikern/certificate.hpp"

namespace verikern::oracle::decision_certificate_error_claims {
namespace {

constexpr Status kInvalid = Status::invalid_argument;

void check_rank_statements(MatrixView<double> x) {
  const auto check_decision = [&](const char* expected_text, void (*corrupt)(RankDecision&)) {
    RankDecision decision = require_success(matrix_rank(x));
    corrupt(decision);
    require_error(make_matrix_rank_certificate(x, decision), kInvalid, expected_text);
  };
  check_decision("unfinished", [](RankDecision& d) { d.unfinished = "max_work"; });
  check_decision("tol must be finite", [](RankDecision& d) { d.tol = HUGE_VAL; });
  check_decision("sigma_r must not be negative", [](RankDecision& d) { d.sigma_r = -1; });
  check_decision("gap must not be negative or NaN", [](RankDecision& d) { d.gap = NAN; });
  check_decision("rank_ceil must be below", [](RankDecision& d) { d.rank_ceil = SIZE_MAX; });
  const RankDecision decision = require_success(matrix_rank(x));
  const double one = 1;
  require_error(make_matrix_rank_certificate(x, decision, {&one, 1}), kInvalid,
                "column_scales has 1 entries");
  require_error(make_matrix_rank_certificate(x, decision, std::vector{1.0, -1.0}), kInvalid,
                "column_scales[1]");
  constexpr std::size_t kHuge = std::size_t{1} << 40;
  require_error(make_matrix_rank_certificate({&one, 1, kHuge, 0, 0}, decision, {&one, kHuge, 0}),
                Status::over_budget);
  require_error(make_exact_rank_certificate({&one, 1 << 20, 1 << 20, 0, 0}, 1),
                Status::over_budget);
  require_error(make_inertia_certificate({&one, 1, 2, 0, 0}, {}), kInvalid, "must be square");
}

void check_gradients(MatrixView<double> h) {
  const std::vector<double> g = {1, 0}, invalid_g = {1, HUGE_VAL};
  require_error(make_decrement_certificate(h, {g.data(), 1}, {0, 2}), kInvalid, "g has 1 entries");
  require_error(make_decrement_certificate(h, invalid_g, {0, 2}), kInvalid, "g is infinite");
  const MatrixCertificate decrement = require_success(make_decrement_certificate(h, g, {0, 2}));
  const MatrixCertificate rank = require_success(make_exact_rank_certificate(h, 2));
  require_error(check_matrix_certificate(decrement.text(), h), kInvalid, "needs the gradient");
  require_error(check_matrix_certificate(rank.text(), h, g), kInvalid, "does not take");
  require_error(read_matrix_certificate(std::string(rank.text()) + " end"), kInvalid,
                "nothing more");
}

void check_statement_errors(const Case&, Trial&) {
  const Matrix<double> identity = make_identity(2, 2);
  check_rank_statements(identity.view());
  check_gradients(identity.view());
  verikern_matrix_statement statement;
  verikern_rank rank;
  const verikern_rank_options options{.gap = 1, .dependency_policy = 3};
  require_errors({make_invalid_call(kInvalid, "text", VERIKERN_CALL(read_matrix_certificate),
                                    nullptr, nullptr, 1, &statement),
                  make_invalid_call(kInvalid, "dependency_policy", VERIKERN_CALL(matrix_rank),
                                    nullptr, to_c(identity.view()), &options, &rank)},
                 [] { return true; });
}

const Registration registration{
    {.name = "decision.certificate_errors",
     .statement = "A malformed statement gets no certificate, and the error names its field",
     .generate = generate_empty_case,
     .check = check_statement_errors,
     .cases = 1,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::decision_certificate_error_claims
