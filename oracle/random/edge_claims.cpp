// A seed produces a given word once in 2^64 draws, so these cases set the generator's state
// directly.
#include <bit>

#include "oracle/harness/claim.hpp"
#include "oracle/random/checker.hpp"
#include "reference/random/generator.hpp"
#include "verikern/random.hpp"

namespace verikern::oracle::random_edge_claims {
namespace {

constexpr std::uint64_t kLayersAndSigns = 512, kOffsetCount = 3;

/// A word whose position is the last that its layer accepts at once, or one of the next two.
Case generate_threshold_word(Source& source) {
  const std::uint64_t choice = source.draw_index(kLayersAndSigns * kOffsetCount);
  const std::uint64_t index = choice % kLayersAndSigns;
  const std::uint64_t position =
      reference::count_accepted_positions(index % 256) + choice / kLayersAndSigns - 1;
  return Case().set_integer("word", static_cast<std::int64_t>(position << 9 | index));
}

void check_threshold_word(const Case& input, Trial& trial) {
  constexpr std::size_t kDrawCount = 3;
  // One step takes a state of zero to the increment, which must be odd and have `word` as its
  // output.
  const auto word = static_cast<std::uint64_t>(input.get_integer("word"));
  std::uint64_t high = Source::from_seed(word).draw_word();
  const std::uint64_t unrotated = std::rotl(word, static_cast<int>(high >> 58));
  high ^= ~(high ^ unrotated) & 1;
  const verikern_generator state{.increment_low = high ^ unrotated, .increment_high = high};
  require(require_success(Generator(state).random_raw(1))[0] == word,
          "the constructed state produces another word");

  reference::Generator reference_generator(0,
                                           (reference::Integer(high) << 64) + state.increment_low);
  std::vector<double> expected(kDrawCount);
  for (double& normal : expected) normal = reference_generator.normal();
  Generator generator(state);
  const Array<double> actual =
      require_success(generator.standard_normal(kDrawCount, trial.make_context()));
  check_same_normals({actual.begin(), actual.end()}, expected);
  require(require_success(generator.random_raw(1))[0] == reference_generator.random_raw(),
          "the normals consumed a different number of words");
}

const Registration registration{
    {.name = "random.layer_edges",
     .statement =
         "At each layer's acceptance threshold, a normal consumes the same words as NumPy's",
     .generate = generate_threshold_word,
     .check = check_threshold_word,
     .cases = kLayersAndSigns * kOffsetCount,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::random_edge_claims
