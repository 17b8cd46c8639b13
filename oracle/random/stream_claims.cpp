#include <algorithm>

#include "oracle/harness/claim.hpp"
#include "oracle/random/checker.hpp"
#include "reference/random/generator.hpp"
#include "verikern/random.hpp"

namespace verikern::oracle::random_stream_claims {
namespace {

// A row of "calls" is {kind, size, count}. kSpawn continues with the last of `size` children if
// `count` is 1, and otherwise with the parent.
enum CallKind : std::int64_t { kRaw, kNormals, kPermutations, kSpawn };

Case generate_calls(Source& source) {
  std::vector<std::int64_t> seed(source.draw_one_in(200) ? 2003 : source.draw_size(0, 7));
  for (std::int64_t& word : seed)
    word = source.pick<std::int64_t>({0, 0xffffffff, source.draw_integer(0, 0xffffffff)});
  Matrix<std::int64_t> calls(source.draw_size(1, 12), 3);
  for (std::size_t i = 0; i < calls.rows; ++i) {
    const auto kind = static_cast<CallKind>(source.draw_index(4));
    const std::size_t size = kind == kSpawn || source.draw_one_in(2)
                                 ? source.draw_size(0, 20)
                                 : source.draw_size(0, 5000, 300000);
    calls(i, 0) = kind;
    calls(i, 1) = static_cast<std::int64_t>(size);
    calls(i, 2) = static_cast<std::int64_t>(
        kind == kPermutations ? source.draw_size(0, 2 + 5000 / (size + 1)) : source.draw_index(2));
    if (kind == kPermutations && source.draw_one_in(200)) {  // thousands of rows
      calls(i, 1) = source.draw_integer(15, 20);
      calls(i, 2) = 2003;
    }
    if (kind == kPermutations && source.draw_one_in(100)) {  // long enough to prefetch
      const std::int64_t length_with_short_batch = 65537 + 2048 + source.draw_integer(0, 70);
      calls(i, 1) =
          source.draw_one_in(2) ? source.draw_integer(65530, 70000) : length_with_short_batch;
      calls(i, 2) = 1;
    }
  }
  return Case().set("seed", seed).set("calls", calls);
}

struct Transcript {
  std::vector<std::int64_t> integers;
  std::vector<double> normals;
};

Transcript run_reference(const Case& input) {
  reference::Integer seed = 0;
  const std::vector<std::int64_t>& words = input.get_integers("seed");
  for (std::size_t i = 0; i < words.size(); ++i) seed += reference::Integer(words[i]) << 32 * i;
  reference::Generator generator(seed);
  const Matrix<std::int64_t> calls = input.get_integer_matrix("calls");
  Transcript transcript;
  for (std::size_t i = 0; i < calls.rows; ++i) {
    const std::int64_t kind = calls(i, 0), size = calls(i, 1), count = calls(i, 2);
    for (std::int64_t k = 0; k < (kind == kPermutations ? count : size); ++k) {
      if (kind == kRaw)
        transcript.integers.push_back(static_cast<std::int64_t>(generator.random_raw()));
      if (kind == kNormals) transcript.normals.push_back(generator.normal());
      if (kind == kPermutations)
        std::ranges::copy(generator.permutation(size), back_inserter(transcript.integers));
      if (kind != kSpawn) continue;
      reference::Generator child = generator.spawn();
      transcript.integers.push_back(static_cast<std::int64_t>(child.random_raw()));
      if (k + 1 == size && count == 1) generator = child;
    }
  }
  return transcript;
}

Transcript run_library(const Case& input, const Context& context) {
  const std::vector<std::uint32_t> words(input.get_integers("seed").begin(),
                                         input.get_integers("seed").end());
  Generator generator =
      words.size() == 2 ? Generator(words[0] | std::uint64_t{words[1]} << 32) : Generator(words);
  const Matrix<std::int64_t> calls = input.get_integer_matrix("calls");
  Transcript transcript;
  const auto append = [](auto& destination, auto result) {
    const auto values = require_success(std::move(result));
    destination.insert(destination.end(), values.begin(), values.end());
  };
  for (std::size_t i = 0; i < calls.rows; ++i) {
    const std::int64_t kind = calls(i, 0), size = calls(i, 1), count = calls(i, 2);
    if (kind == kRaw) append(transcript.integers, generator.random_raw(size, context));
    if (kind == kNormals) append(transcript.normals, generator.standard_normal(size, context));
    if (kind == kPermutations)
      append(transcript.integers, generator.permutations(size, count, context));
    if (kind != kSpawn) continue;
    for (Generator child : require_success(generator.spawn(size, context))) {
      append(transcript.integers, child.random_raw(1, context));
      if (count == 1) generator = child;
    }
  }
  return transcript;
}

void require_same_transcript(const Transcript& actual, const Transcript& expected) {
  require(actual.integers == expected.integers, "words and permutations differ from value {} on",
          std::ranges::mismatch(actual.integers, expected.integers).in1 - actual.integers.begin());
  check_same_normals(actual.normals, expected.normals);
}

void check_calls(const Case& input, Trial& trial) {
  const Transcript expected = run_reference(input);
  if (input.has("expected_integers")) {
    require_same_transcript(
        expected, {input.get_integers("expected_integers"), input.get_reals("expected_normals")});
  }
  trial.for_each_target([&](const Context& context) {
    require_same_transcript(run_library(input, context), expected);
  });
}

Case generate_sample(Source& source) {
  return Case()
      .set_integer("seed", static_cast<std::int64_t>(source.draw_word()))
      .set_integer("n", source.draw_integer(1, 24));
}

void check_distribution(const Case& input, Trial& trial) {
  constexpr std::size_t kNormalCount = 300000, kPermutationCount = 40000;
  Generator generator(static_cast<std::uint64_t>(input.get_integer("seed")));
  const Array<double> normals =
      require_success(generator.standard_normal(kNormalCount, trial.make_context()));
  check_normality({normals.begin(), normals.end()});
  const auto n = static_cast<std::size_t>(input.get_integer("n"));
  const Array<std::int64_t> rows =
      require_success(generator.permutations(n, kPermutationCount, trial.make_context()));
  check_uniform_permutations({rows.data(), kPermutationCount, n});

  Generator chunked_generator = generator;
  const Array<std::uint64_t> words =
      require_success(generator.random_raw(kNormalCount, trial.make_context()));
  for (std::size_t start = 0; start < kNormalCount; start += 50) {
    require(std::ranges::equal(require_success(chunked_generator.random_raw(50)),
                               std::span(&words[start], 50)),
            "one large call and many small calls differ near word {}", start);
  }
}

const Registration registration{
    {.name = "random.stream",
     .statement = "Words, normals, permutations and children are NumPy's, however calls interleave",
     .generate = generate_calls,
     .check = check_calls,
     .cases = 1400},
    {.name = "random.distribution",
     .statement = "Normals and permutations pass distribution tests, and words do not depend on "
                  "how calls partition them",
     .generate = generate_sample,
     .check = check_distribution,
     .cases = 8},
};

}  // namespace
}  // namespace verikern::oracle::random_stream_claims
