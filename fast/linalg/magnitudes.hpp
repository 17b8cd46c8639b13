// Bounds on the magnitudes of a matrix's entries, and on their products with vectors. Every vector
// is padded with zeros. NaN in an input gives an infinite bound.
#pragma once

#include <vector>

#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::linalg {

/// Returns the largest magnitude in each column.
std::vector<double> find_column_maxima(Call& call, Block a);

enum class Structure { full, upper };

/// Return upper bounds on the entries of |a| v, and of |a|' v, for a square a and v >= 0.
std::vector<double> bound_magnitude_product(Call& call, Block a, Structure structure,
                                            const std::vector<double>& v);
std::vector<double> bound_transposed_magnitude_product(Call& call, Block a, Structure structure,
                                                       const std::vector<double>& v);

}  // namespace verikern::fast::linalg
