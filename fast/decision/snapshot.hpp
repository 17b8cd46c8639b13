// Protection against another thread that writes to the input during a call.
//
// The fastest tiers read the caller's array, some entries more than once. They use floating-point
// arithmetic only, and no index, allocation or iteration limit depends on two reads being equal.
// The later tiers convert entries to integers and rely on earlier reads, so they take a Snapshot.
#pragma once

#include <cstddef>
#include <span>

#include "core/buffer.hpp"
#include "core/call.hpp"

namespace verikern::fast::decision {

/// A private, row-major copy of a matrix, whose entries were checked to be finite after copying.
/// `name` is the argument's name in an error message. The copy reserves its own memory.
class Snapshot {
 public:
  static Snapshot copy_general(Call& call, MatrixView<double> x, const char* name);
  /// Reads the lower triangle of the square a, and stores both triangles.
  static Snapshot copy_symmetric(Call& call, MatrixView<double> a, const char* name);

  /// Copies the rows and the columns at `indices` of this square matrix.
  Snapshot copy_principal_submatrix(Call& call, std::span<const std::size_t> indices) const;

  MatrixView<double> view() const { return {entries_.data(), rows_, cols_}; }

 private:
  Snapshot(Call& call, std::size_t rows, std::size_t cols);

  std::size_t rows_, cols_;
  MemoryReservation memory_;
  Buffer<double> entries_;
};

/// As require_finite, and polls for cancellation.
void require_finite_entries(Call& call, MatrixView<double> x, const char* name);

/// For proved statements that contradict each other, which cannot be about the same matrix.
[[noreturn]] void reject_modified_input(const char* name);

}  // namespace verikern::fast::decision
