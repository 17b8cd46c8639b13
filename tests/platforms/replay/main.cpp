// Input: for each case "CLAIM FIELD_COUNT", then for each field "NAME r|i ROWS COLS WORD...".
// Output: for each case and SIMD target "case INDEX TARGET", then lines "NAME r|i WORD...", and
// "status t NAME MESSAGE" after a failure. A word is the 64 bits of a number, in hexadecimal.
#include <bit>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

#include "replay.hpp"

namespace replay {
namespace {

constexpr std::int32_t kThreadCount = 2;

std::map<std::string, ReplayFunction>& get_replay_functions() {
  static std::map<std::string, ReplayFunction> functions;
  return functions;
}

[[noreturn]] void exit_with_error(const std::string& message) {
  std::fprintf(stderr, "replay_fixtures: %s\n", message.c_str());
  std::exit(EXIT_FAILURE);
}

// Returns an empty string at the end of the input.
std::string read_token() {
  char token[64] = {};
  return std::scanf("%63s", token) == 1 ? token : "";
}

std::uint64_t read_word() {
  const std::string token = read_token();
  char* end = nullptr;
  const std::uint64_t word = std::strtoull(token.c_str(), &end, 16);
  if (token.empty() || *end != 0) exit_with_error("expected a word, but read '" + token + "'");
  return word;
}

Field read_field() {
  const bool is_real = read_token() == "r";
  Field field{.rows = read_word(), .cols = read_word()};
  for (std::size_t k = 0; k < field.rows * field.cols; ++k) {
    if (is_real) {
      field.reals.push_back(std::bit_cast<double>(read_word()));
    } else {
      field.integers.push_back(static_cast<std::int64_t>(read_word()));
    }
  }
  return field;
}

template <class T>
void print_words(const char* name, char type, const T* values, std::size_t count) {
  std::printf("%s %c", name, type);
  for (std::size_t k = 0; k < count; ++k) {
    std::printf(" %" PRIx64, std::bit_cast<std::uint64_t>(values[k]));
  }
  std::printf("\n");
}

void replay_on_each_target(std::size_t index, ReplayFunction function, Case& input) {
  for (std::int64_t targets = verikern_simd_targets(); targets != 0; targets &= targets - 1) {
    input.context = {.threads = kThreadCount, .simd_target = targets & -targets};
    std::printf("case %zu %s\n", index, verikern_simd_target_name(input.context.simd_target));
    try {
      function(input);
    } catch (const Rejection& rejection) {
      std::printf("status t %s %s\n", verikern_status_name(rejection.status), input.error.message);
    }
  }
}

}  // namespace

const Field& Case::get_field(const char* name) const {
  static const Field empty;
  return has_field(name) ? fields.at(name) : empty;
}

double Case::get_real(const char* name, double default_value) const {
  return has_field(name) ? get_field(name).reals.at(0) : default_value;
}

std::int64_t Case::get_integer(const char* name, std::int64_t default_value) const {
  return has_field(name) ? get_field(name).integers.at(0) : default_value;
}

std::int32_t Case::get_enumerator(const char* name) const {
  return static_cast<std::int32_t>(get_integer(name));
}

verikern_vector Case::get_vector(const char* name) const {
  return {get_field(name).reals.data(), get_field(name).reals.size(), 1};
}

verikern_int_vector Case::get_int_vector(const char* name) const {
  return {get_field(name).integers.data(), get_field(name).integers.size(), 1};
}

verikern_matrix Case::get_matrix(const char* name) const {
  const Field& field = get_field(name);
  return {field.reals.data(), field.rows, field.cols, static_cast<std::ptrdiff_t>(field.cols), 1};
}

void Case::require_success(verikern_status status) {
  if (status != VERIKERN_OK) throw Rejection{status};  // NOLINT(bugprone-std-exception-baseclass)
}

void print_reals(const char* name, const double* values, std::size_t count) {
  print_words(name, 'r', values, count);
}

void print_integers(const char* name, const std::int64_t* values, std::size_t count) {
  print_words(name, 'i', values, count);
}

void print_real(const char* name, double value) { print_reals(name, &value, 1); }

void print_integer(const char* name, std::int64_t value) { print_integers(name, &value, 1); }

Registration::Registration(
    std::initializer_list<std::pair<const std::string, ReplayFunction>> functions) {
  get_replay_functions().insert(functions);
}

}  // namespace replay

int main() {
  using namespace replay;
  Case input{};
  if (verikern_self_test(&input.error) != VERIKERN_OK) exit_with_error(input.error.message);
  std::size_t index = 0;
  for (std::string claim; !(claim = read_token()).empty(); ++index) {
    const auto entry = get_replay_functions().find(claim);
    if (entry == get_replay_functions().end()) exit_with_error("no function replays " + claim);
    input.fields.clear();
    for (std::uint64_t remaining = read_word(); remaining > 0; --remaining) {
      const std::string name = read_token();
      input.fields[name] = read_field();
    }
    replay_on_each_target(index, entry->second, input);
  }
}
