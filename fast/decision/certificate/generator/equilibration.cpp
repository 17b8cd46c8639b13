// D. Ruiz, "A scaling algorithm to equilibrate both rows and columns norms in matrices", Rutherford
// Appleton Laboratory report RAL-TR-2001-034, applied to the bit lengths.
#include "decision/certificate/generator/equilibration.hpp"

#include <algorithm>

namespace verikern::fast::decision::certificate::generator {

Equilibration find_equilibration(Call& call, const IntegerMatrix& form) {
  const std::size_t order = form.rows();
  std::vector<std::int64_t> lengths(order * order);
  Equilibration result{std::vector<std::int64_t>(order)};
  for (std::size_t k = 0; k < lengths.size(); ++k) {
    lengths[k] = static_cast<std::int64_t>(get_bit_length(form.entries()[k]));
    result.bit_length = std::max(result.bit_length, lengths[k]);
  }
  // Each step raises an exponent and keeps every entry within bit_length, so the loop ends.
  for (std::vector<std::int64_t> previous; previous != result.exponents;) {
    call.poll();
    previous = result.exponents;
    for (std::size_t i = 0; i < order; ++i) {
      std::int64_t max_length = 0;
      for (std::size_t j = 0; j < order; ++j) {
        const std::int64_t length = lengths[i * order + j];
        if (length > 0) max_length = std::max(max_length, length + previous[i] + previous[j]);
      }
      if (max_length > 0) result.exponents[i] += (result.bit_length - max_length) / 2;
    }
  }
  return result;
}

}  // namespace verikern::fast::decision::certificate::generator
