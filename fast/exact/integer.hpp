// Integers of arbitrary length, and symmetric matrices of them.
#pragma once

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <cstddef>
#include <vector>

#include "core/assert.hpp"
#include "core/call.hpp"

namespace verikern::fast::exact {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;

/// The name of the job in an over_budget message.
constexpr const char* kEliminationJob = "exact elimination";

inline Integer make_power_of_two(unsigned exponent) {
  Integer power;
  bit_set(power, exponent);
  return power;
}

inline std::size_t get_bit_length(const Integer& x) { return x == 0 ? 0 : msb(abs(x)) + 1; }

/// The size of x for budget accounting, which is the same on every platform: its 64-bit words, plus
/// 4 for the allocation.
inline double count_words(const Integer& x) {
  return 4 + std::ceil(static_cast<double>(get_bit_length(x)) / 64);
}

/// Stores the lower triangle, initialized to zero. (i, j) and (j, i) are the same entry.
class SymmetricMatrix {
 public:
  SymmetricMatrix(Call& call, std::size_t order) : order_(order) {
    const auto size = static_cast<double>(order);
    call.check_budget(2 * size * size * sizeof(Integer), 0, kEliminationJob);
    lower_triangle_.resize(order * (order + 1) / 2);
  }

  std::size_t order() const { return order_; }
  /// The memory of the entries, with their spare capacity and 16 bytes for each allocation.
  double count_bytes() const {
    double bytes = 0;
    for (const Integer& entry : lower_triangle_) {
      const std::size_t limb_bytes =
          entry.backend().capacity() * sizeof(boost::multiprecision::limb_type);
      bytes += static_cast<double>(sizeof(Integer) + limb_bytes + 16);
    }
    return bytes;
  }
  Integer& operator()(std::size_t i, std::size_t j) { return lower_triangle_[get_index(i, j)]; }
  const Integer& operator()(std::size_t i, std::size_t j) const {
    return lower_triangle_[get_index(i, j)];
  }

 private:
  std::size_t get_index(std::size_t i, std::size_t j) const {
    VERIKERN_ASSERT(i < order_ && j < order_);
    return i >= j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
  }

  std::size_t order_;
  std::vector<Integer> lower_triangle_;
};

}  // namespace verikern::fast::exact
