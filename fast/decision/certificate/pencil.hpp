// The exact matrices that a certificate is about. See "The pencil" in docs/certificates/matrix.md.
#pragma once

#include <optional>
#include <vector>

#include "core/call.hpp"
#include "decision/certificate/certificate.hpp"

namespace verikern::fast::decision::certificate {

/// Finite arrays that no other thread can write. A symmetric matrix has both triangles. `g` is
/// empty except for the decrement.
struct Input {
  MatrixView<double> x;
  VectorView<double> g;
};

/// Which of G- and G+.
enum class Side { lower, upper };

/// G and D, times one positive number that makes them integral.
class Pencil {
 public:
  /// The input must have the shape of `statement`.
  Pencil(Call& call, const Statement& statement, const Input& input,
         const Integer& weight_denominator);

  /// Returns a positive multiple of G - shift D.
  IntegerMatrix make_shifted_form(Call& call, const Fraction& shift, Side side) const;
  /// Whether G- and G+ are the same.
  bool is_exact() const { return !upper_form_; }

 private:
  IntegerMatrix form_;
  std::optional<IntegerMatrix> upper_form_;
  std::vector<Integer> diagonal_;
};

/// Returns d, for a matrix_rank statement.
std::vector<Fraction> compute_squared_scales(Call& call, const Statement& statement,
                                             MatrixView<double> x);

/// Returns a positive multiple of the matrix that Certificate::definite is about. Requires valid
/// droppable indices.
IntegerMatrix make_definite_form(Call& call, const Statement& statement, const Input& input);

}  // namespace verikern::fast::decision::certificate
