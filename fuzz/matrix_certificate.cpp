// On any bytes, the library and the reference agree on whether a matrix certificate is malformed,
// and on whether it is valid for a fixed matrix of its shape.
#include <cstdlib>
#include <string>

#include "reference/decision/certificate.hpp"
#include "verikern/certificate.hpp"

namespace {

void check_invariant(bool condition) {
  if (!condition) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // Singular, with a positive definite leading block of order 2.
  static constexpr double kEntries[] = {2, 1, 3, 1, 2, 3, 3, 3, 6};
  const std::string text(reinterpret_cast<const char*>(data), size);
  const auto expected = verikern::reference::parse_certificate(text);
  const auto statement = verikern::read_matrix_certificate(text);
  check_invariant(statement.ok() == expected.has_value());
  if (!expected) {
    check_invariant(statement.status() == verikern::Status::invalid_argument);
    return 0;
  }
  const verikern::MatrixView<double> x(kEntries, std::min<std::size_t>(expected->rows, 3),
                                       std::min<std::size_t>(expected->cols, 3), 3, 1);
  const verikern::VectorView<double> g(kEntries + 3, x.cols);
  const auto verdict = verikern::check_matrix_certificate(
      text, x, expected->kind == "decrement" ? std::optional(g) : std::nullopt);
  check_invariant(verdict.ok() &&
                  verdict->valid == verikern::reference::is_certificate_valid(*expected, x, g));
  return 0;
}
