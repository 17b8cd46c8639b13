#include "replay.hpp"

namespace replay {
namespace {

void print_count(const char* name, std::size_t count) {
  print_integer(name, static_cast<std::int64_t>(count));
}

verikern_rank_options get_rank_options(const Case& input) {
  return {.has_tol = input.has_field("tol") ? 1 : 0,
          .tol = input.get_real("tol"),
          .gap = input.get_real("gap", 1),
          .n_rows = input.get_integer("n_rows"),
          .input_epsilon = input.get_real("input_epsilon")};
}

void print_rank(const verikern_rank& rank) {
  print_count("floor", rank.rank_floor);
  print_count("ceil", rank.rank_ceil);
  if (rank.certified != 0) print_count("rank", rank.rank_floor);
  print_real("tol", rank.tol);
  verikern_free(rank.droppable);
}

void replay_matrix_rank(Case& input) {
  const verikern_rank_options options = get_rank_options(input);
  verikern_rank rank;
  input.call(verikern_matrix_rank, input.get_matrix("x"), &options, &rank);
  print_rank(rank);
}

void replay_gram_rank(Case& input) {
  const verikern_rank_options options = get_rank_options(input);
  verikern_rank rank;
  input.call(verikern_gram_rank, input.get_matrix("g"), &options, &rank);
  print_rank(rank);
}

void replay_certified_rank(Case& input) {
  verikern_rank rank;
  input.call(verikern_certified_rank, input.get_vector("values"), input.get_real("tol"),
             input.get_real("gap"), &rank);
  print_rank(rank);
}

void replay_exact_rank(Case& input) {
  std::size_t rank = 0;
  input.call(verikern_exact_rank, input.get_matrix("x"), &rank);
  print_count("rank", rank);
}

void replay_inertia(Case& input) {
  verikern_signs signs;
  input.call(verikern_inertia, input.get_matrix("a"), &signs);
  for (const std::size_t count : {signs.positive, signs.zero, signs.negative}) {
    print_count("signs", count);
  }
}

void replay_decrement(Case& input) {
  const verikern_vector z = input.get_vector("z");
  verikern_enclosure enclosure;
  input.call(verikern_newton_decrement, input.get_matrix("h"), input.get_vector("g"),
             z.size == 0 ? nullptr : &z, &enclosure);
  print_real("lower", enclosure.lower);
  print_real("upper", enclosure.upper);
}

void replay_linear_system(Case& input) {
  verikern_log_determinant determinant;
  input.call(verikern_enclose_log_determinant, input.get_matrix("a"), &determinant);
  print_integer("sign", determinant.sign);
  verikern_solution_enclosure solution;
  input.call(verikern_enclose_solution, input.get_matrix("a"), input.get_matrix("b"), &solution);
  print_reals("lower", solution.lower, solution.rows * solution.cols);
  print_reals("upper", solution.upper, solution.rows * solution.cols);
  verikern_free(solution.lower);
  verikern_free(solution.upper);
}

const Registration decision_registration{{"decision.matrix_rank", replay_matrix_rank},
                                         {"decision.rank_default_tolerance", replay_matrix_rank},
                                         {"decision.gram_rank", replay_gram_rank},
                                         {"decision.certified_rank", replay_certified_rank},
                                         {"decision.exact_rank", replay_exact_rank},
                                         {"decision.inertia", replay_inertia},
                                         {"decision.decrement", replay_decrement},
                                         {"decision.linear_system", replay_linear_system}};

}  // namespace
}  // namespace replay
