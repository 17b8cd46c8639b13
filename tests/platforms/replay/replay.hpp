// Runs the fixtures through the C interface, on a system that the oracle does not run on. It only
// prints the answers: tests/platforms/fixture_replay.py writes its input and checks its output.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "verikern/verikern.h"

namespace replay {

/// A row-major matrix, of which a vector has one row. Only one of the two arrays is filled.
struct Field {
  std::size_t rows = 0, cols = 0;
  std::vector<double> reals;
  std::vector<std::int64_t> integers;
};

/// Thrown when the library rejects a case, which may be what the case expects.
struct Rejection {
  verikern_status status;
};

/// A missing field reads as empty, or as its default value.
struct Case {
  std::map<std::string, Field> fields;
  verikern_context context;
  verikern_error error;

  bool has_field(const char* name) const { return fields.contains(name); }
  const Field& get_field(const char* name) const;
  double get_real(const char* name, double default_value = 0) const;
  std::int64_t get_integer(const char* name, std::int64_t default_value = 0) const;
  std::int32_t get_enumerator(const char* name) const;
  verikern_vector get_vector(const char* name) const;
  verikern_int_vector get_int_vector(const char* name) const;
  verikern_matrix get_matrix(const char* name) const;

  /// Calls a C function with the context and the error. Throws Rejection if it fails.
  template <class Function, class... Arguments>
  void call(Function* function, const Arguments&... arguments) {
    require_success(function(&context, arguments..., &error));
  }
  static void require_success(verikern_status status);
};

/// Each appends to the answer `name`, which a fixture freezes as expected_<name>.
void print_reals(const char* name, const double* values, std::size_t count);
void print_integers(const char* name, const std::int64_t* values, std::size_t count);
void print_real(const char* name, double value);
void print_integer(const char* name, std::int64_t value);

/// Returns the generator that the field "seed" seeds. Defined with the family random.
verikern_generator create_generator(Case& input);

using ReplayFunction = void (*)(Case&);

/// Associates claims, by name, with the functions that run their cases.
struct Registration {
  Registration(std::initializer_list<std::pair<const std::string, ReplayFunction>> functions);
};

}  // namespace replay
