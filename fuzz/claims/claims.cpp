// The libFuzzer driver over the claims of one family.
#include <format>
#include <print>

#include <algorithm>
#include <cstdlib>

#include "oracle/harness/case_file.hpp"
#include "oracle/harness/describe.hpp"
#include "oracle/harness/files.hpp"
#include "oracle/harness/fuzz_input.hpp"
#include "oracle/harness/plan.hpp"
#include "oracle/harness/verdict.hpp"

using namespace verikern::oracle;

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

// fuzz/CMakeLists.txt defines this for each target.
const char* get_fuzzed_family();

namespace {

constexpr std::uint64_t kOddsOfFreshInput = 16;

std::optional<FuzzInput> parse_family_input(const std::uint8_t* data, std::size_t size) {
  const auto input = parse_fuzz_input({reinterpret_cast<const char*>(data), size});
  return input && input->claim->get_family() == get_fuzzed_family() ? input : std::nullopt;
}

// A claim with few cases has slow ones, so it is drawn less often.
const Claim& draw_claim(Source& random) {
  constexpr std::uint64_t kCasesOfQuickClaim = 500;
  static const std::vector<const Claim*> claims = select_claims({get_fuzzed_family()}, {});
  for (;;) {
    const Claim& claim = *claims[random.draw_index(claims.size())];
    if (claim.get_family() != get_fuzzed_family()) continue;
    if (random.draw_index(kCasesOfQuickClaim) <= claim.cases) return claim;
  }
}

// Random choices for any claim, so that every claim is tried whatever the corpus holds.
std::size_t write_fresh_input(Source& random, std::uint8_t* data, std::size_t max_size) {
  std::string bytes = draw_claim(random).name + '\n';
  for (std::size_t count = std::size_t{8} << random.draw_index(10); count != 0; --count) {
    bytes += static_cast<char>(random.draw_index(256));
  }
  bytes.resize(std::min(bytes.size(), max_size));
  std::ranges::copy(bytes, data);
  return bytes.size();
}

}  // namespace

// Leaves the claim's name alone and hands the choices to libFuzzer's own mutations.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  Source random = Source::from_seed(seed);
  const std::optional<FuzzInput> input = parse_family_input(data, size);
  const std::size_t head = input ? size - input->choices.size() : max_size;
  if (head >= max_size || random.draw_one_in(kOddsOfFreshInput)) {
    return write_fresh_input(random, data, max_size);
  }
  return head + LLVMFuzzerMutate(data + head, size - head, max_size - head);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::optional<FuzzInput> input = parse_family_input(data, size);
  if (!input) return -1;  // keeps it out of the corpus
  Source source = input->source();
  const Case generated = input->claim->generate(source);
  // Compilers evaluate arguments in different orders, so another build's generator may make another
  // case of these bytes. A case file is the same to all.
  static const char* const save_path = std::getenv("VERIKERN_SAVE_CASE");
  if (save_path != nullptr) {
    write_file(save_path, format_cases({{"found by fuzzing", input->claim->name, generated}}));
  }
  Trial trial;
  if (const auto fault = catch_fault([&] { input->claim->check(generated, trial); })) {
    std::print(stderr, "{} FAILED, {}: {}\n{}", input->claim->name, get_kind_name(fault->kind),
               fault->message, describe(generated));
    std::abort();
  }
  return 0;
}
