#include "replay.hpp"

namespace replay {
namespace {

verikern_generator seed_generator(Case& input, const std::vector<std::uint32_t>& words) {
  verikern_generator generator;
  Case::require_success(
      verikern_generator_seed({words.data(), words.size()}, &generator, &input.error));
  return generator;
}

void print_raw_words(Case& input, verikern_generator& generator, std::size_t count) {
  std::uint64_t* words = nullptr;
  input.call(verikern_random_raw, &generator, count, &words);
  print_integers("integers", reinterpret_cast<const std::int64_t*>(words), count);
  verikern_free(words);
}

// Each row of "calls" is a kind, a size and a count: see fixtures/random/make_random.py.
void replay_stream(Case& input) {
  enum Kind : std::int64_t { kRaw, kNormals, kPermutations, kSpawn };
  const std::vector<std::int64_t>& seed = input.get_field("seed").integers;
  verikern_generator generator = seed_generator(input, {seed.begin(), seed.end()});
  const std::vector<std::int64_t>& calls = input.get_field("calls").integers;
  for (std::size_t k = 0; k < calls.size(); k += 3) {
    const std::size_t size = calls[k + 1], count = calls[k + 2];
    if (calls[k] == kRaw) {
      print_raw_words(input, generator, size);
    } else if (calls[k] == kNormals) {
      double* normals = nullptr;
      input.call(verikern_standard_normal, &generator, size, &normals);
      print_reals("normals", normals, size);
      verikern_free(normals);
    } else if (calls[k] == kPermutations) {
      std::int64_t* permutations = nullptr;
      input.call(verikern_random_permutations, &generator, size, count, &permutations);
      print_integers("integers", permutations, size * count);
      verikern_free(permutations);
    } else {
      verikern_generator* children = nullptr;
      input.call(verikern_generator_spawn, &generator, size, &children);
      for (std::size_t child = 0; child < size; ++child) print_raw_words(input, children[child], 1);
      if (count == 1) generator = children[size - 1];
      verikern_free(children);
    }
  }
}

void replay_multivariate(Case& input) {
  verikern_generator generator = create_generator(input);
  const verikern_vector mean = input.get_vector("mean");
  const std::size_t count = input.get_integer("n");
  double* draws = nullptr;
  input.call(verikern_random_multivariate_normal, &generator, mean, input.get_matrix("cov"), count,
             &draws);
  print_reals("draws", draws, count * mean.size);
  verikern_free(draws);
}

const Registration random_registration{{"random.stream", replay_stream},
                                       {"random.multivariate", replay_multivariate}};

}  // namespace

verikern_generator create_generator(Case& input) {
  const auto seed = static_cast<std::uint64_t>(input.get_integer("seed"));
  return seed_generator(input,
                        {static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32)});
}

}  // namespace replay
