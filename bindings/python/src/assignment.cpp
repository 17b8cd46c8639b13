#include "assignment.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "module.hpp"
#include "output.hpp"

namespace verikern::python {
namespace {

using namespace nb::literals;

constexpr std::size_t kProblemsPerPoll = 1 << 16;

/// A verikern.Assignment keeps its whole result in one bytes object, which costs less to create
/// than its parts: this header, the words of the three arrays of numbers, and then barred, rows and
/// cols. verikern/_assignment.py has the same layout.
struct PackedHeader {
  struct Numbers {
    std::int64_t size, limbs, exponent;
  };
  Numbers total, row_duals, col_duals;
  std::int64_t penalty_exponent, fixed, barred_count, pair_count;
};

nb::object pack_result(const Assignment& result) {
  const auto describe = [](const ExactArray& numbers) {
    return PackedHeader::Numbers{static_cast<std::int64_t>(numbers.size),
                                 static_cast<std::int64_t>(numbers.limbs), numbers.exponent};
  };
  const auto view_words = [](const ExactArray& numbers) {
    return std::as_bytes(std::span(numbers.words, numbers.size * numbers.limbs));
  };
  const PackedHeader header{describe(result.total),
                            describe(result.row_duals),
                            describe(result.col_duals),
                            result.penalty_exponent,
                            static_cast<std::int64_t>(result.fixed),
                            std::ssize(result.barred),
                            std::ssize(result.rows)};
  const std::array parts{view_words(result.total),     view_words(result.row_duals),
                         view_words(result.col_duals), std::as_bytes(result.barred),
                         std::as_bytes(result.rows),   std::as_bytes(result.cols)};
  std::size_t size = sizeof header;
  for (const std::span part : parts) size += part.size();
  nb::object packed =
      steal_or_throw(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
  auto* next = reinterpret_cast<std::byte*>(PyBytes_AsString(packed.ptr()));
  std::memcpy(next, &header, sizeof header);
  next += sizeof header;
  for (const std::span part : parts) next = std::ranges::copy(part, next).out;
  return packed;
}

/// A view of what pack_result returned. The data of a bytes object is aligned to 8 bytes.
struct PackedResult {
  explicit PackedResult(const nb::bytes& packed)
      : header(*static_cast<const PackedHeader*>(packed.data())),
        total_words(reinterpret_cast<const std::uint64_t*>(&header + 1)),
        cols(reinterpret_cast<const std::int64_t*>(packed.c_str() + packed.size()) -
                 header.pair_count,
             static_cast<std::size_t>(header.pair_count)),
        rows(cols.data() - cols.size(), cols.size()) {}

  const PackedHeader& header;
  const std::uint64_t* total_words;
  std::span<const std::int64_t> cols, rows;
};

double round_total(const nb::bytes& packed) {
  const PackedResult result(packed);
  const auto& [size, limbs, exponent] = result.header.total;
  return verikern_exact_to_double(
      {result.total_words, 1, static_cast<std::size_t>(limbs), static_cast<std::int32_t>(exponent)},
      0);
}

/// Returns the indices at which `partners` is -1.
nb::object list_unmatched(std::span<const std::int64_t> partners) {
  const IndexArray unmatched({static_cast<std::size_t>(std::ranges::count(partners, -1))});
  std::int64_t* next = unmatched.data;
  for (std::size_t k = 0; k < partners.size(); ++k) {
    if (partners[k] == -1) *next++ = static_cast<std::int64_t>(k);
  }
  return unmatched.array;
}

/// Returns (col_of_row, unmatched_rows, unmatched_cols).
nb::tuple derive_indices(const nb::bytes& packed) {
  const PackedResult result(packed);
  const auto row_count = static_cast<std::size_t>(result.header.row_duals.size);
  const IndexArray col_of_row({row_count});
  std::fill_n(col_of_row.data, row_count, -1);
  std::vector<std::int64_t> row_of_col(static_cast<std::size_t>(result.header.col_duals.size), -1);
  for (std::size_t k = 0; k < result.rows.size(); ++k) {
    col_of_row.data[result.rows[k]] = result.cols[k];
    row_of_col[result.cols[k]] = result.rows[k];
  }
  return nb::make_tuple(col_of_row.array, list_unmatched({col_of_row.data, row_count}),
                        list_unmatched(row_of_col));
}

/// The attribute of an instance that holds its result.
enum class Source { packed, ranking };

nb::object create_instance(nb::handle type, nb::handle rows, nb::handle cols, Source source,
                           nb::handle result) {
  static const std::array kNames{
      PyUnicode_InternFromString("_packed"), PyUnicode_InternFromString("_ranking"),
      PyUnicode_InternFromString("rows"), PyUnicode_InternFromString("cols")};
  static const auto kObjectNew =
      reinterpret_cast<newfunc>(PyType_GetSlot(&PyBaseObject_Type, Py_tp_new));
  const nb::tuple no_arguments;
  // This may collect garbage, and so run Python code.
  nb::object instance = steal_or_throw(enter_interpreter([&] {
    return kObjectNew(reinterpret_cast<PyTypeObject*>(type.ptr()), no_arguments.ptr(), nullptr);
  }));
  nb::setattr(instance, kNames[2], rows);
  nb::setattr(instance, kNames[3], cols);
  nb::setattr(instance, kNames[std::to_underlying(source)], result);
  return instance;
}

std::size_t count_pairs(const AssignmentList& results) {
  std::size_t pair_count = 0;
  for (std::size_t k = 0; k < results.size(); ++k) pair_count += results[k].rows.size();
  return pair_count;
}

/// It calls the C function, because moving a Result<Assignment> is a measurable part of a small
/// solve. The caller must take over the result's storage.
void solve_or_raise(Call& call, const Costs& cost, const verikern_assignment_options& options,
                    verikern_assignment& result) {
  run_with_witness(call, cost, [&](const Context& context, AssignmentWitness* witness) {
    const auto solve = [&](verikern_error* error) {
      verikern_assignment_witness c_witness;
      const verikern_status status =
          verikern_solve_assignment(&context, &cost, &options, &result, &c_witness, error);
      if (status == VERIKERN_INFEASIBLE) {
        *witness = {{c_witness.rows, c_witness.row_count},
                    {c_witness.cols, c_witness.col_count},
                    detail::AssignmentStorage(c_witness.storage)};
      }
      return status;
    };
    return Result<Done>(solve, [] { return Done{}; });
  });
}

nb::tuple call_linear_sum_assignment(nb::handle cost_matrix, nb::handle maximize) {
  static constexpr std::array<verikern_assignment_options, 2> kOptions{
      {{.maximize = 0, .pairs_only = 1, .omit_derived = 1},
       {.maximize = 1, .pairs_only = 1, .omit_derived = 1}}};
  Call call;
  const Input input = read_array(call, cost_matrix, "cost_matrix", Kind::number);
  verikern_assignment optimum;
  solve_or_raise(call, view_dense_costs(input), kOptions[read_flag(maximize) ? 1 : 0], optimum);
  const nb::object owner = create_owner(optimum.storage, verikern_assignment_free);
  return nb::make_tuple(view_indices({optimum.rows, optimum.pairs}, owner),
                        view_indices({optimum.cols, optimum.pairs}, owner));
}

nb::handle get_assignment_type() {
  static PyObject* type = nullptr;  // Not initialized by the import, which may release the GIL.
  if (type == nullptr)
    type = import_attribute("verikern._assignment", "Assignment").release().ptr();
  return type;
}

nb::object call_solve_assignment(nb::handle cost, nb::handle maximize, nb::handle ties,
                                 nb::handle unmatched_cost, nb::handle unmatched_row_cost,
                                 nb::handle unmatched_col_cost, nb::handle max_cardinality,
                                 nb::handle nan_policy, nb::handle col_capacities,
                                 nb::handle verify, nb::handle budget, nb::handle progress) {
  const bool has_control = !budget.is_none() || !progress.is_none();
  Call call(has_control ? nb::object(nb::make_tuple(budget, 1, progress)) : nb::none());
  CostReader reader(call);
  const Costs view = reader.read_matrix(cost);
  const Settings settings{maximize,
                          ties,
                          unmatched_cost,
                          unmatched_row_cost,
                          unmatched_col_cost,
                          max_cardinality,
                          nan_policy,
                          col_capacities,
                          verify};
  verikern_assignment optimum;
  solve_or_raise(call, view, detail::to_c(reader.read_options(settings, {&view, 1})), optimum);
  return create_assignment(get_assignment_type(), Assignment(optimum));
}

/// `get_settings` takes the number of problems, and returns a _Settings for all or a list of them.
AssignmentList call_solve_assignments(nb::handle costs, nb::handle get_settings,
                                      nb::handle control) {
  Call call(control);
  CostReader reader(call);
  const std::vector<Costs> views = reader.read_batch(costs);
  const nb::object settings = call_python(get_settings, views.size());
  if (PyList_Check(settings.ptr())) {
    const std::vector<AssignmentOptions> options = reader.read_batch_options(settings, views);
    return call.run([&](const Context& context) {
      return solve_assignments_with_options(views, options, context);
    });
  }
  const AssignmentOptions options = reader.read_options(settings, views);
  return call.run(
      [&](const Context& context) { return solve_assignments(views, options, context); });
}

nb::list call_best_assignments(nb::handle cost, std::size_t k, nb::handle max_total,
                               nb::handle settings, nb::handle control) {
  constexpr std::size_t kResultsPerPoll = 1 << 12;
  Call call(control);
  CostReader reader(call);
  const Costs view = reader.read_matrix(cost);
  AssignmentOptions options = reader.read_options(settings, {&view, 1});
  if (!max_total.is_none()) options.max_total = read_real(max_total, "max_total");
  const nb::object ranking = nb::cast(call.run(
      [&](const Context& context) { return best_assignments(view, k, options, context); }));
  const auto& results = nb::cast<const AssignmentList&>(ranking);
  // Copying each result would cost more than finding it, so the items share one copy of the pairs,
  // and pack the rest on first use.
  const std::size_t pair_count = count_pairs(results);
  const IndexArray pairs({2 * pair_count});
  std::int64_t* next = pairs.data;
  const auto copy_indices = [&](std::span<const std::int64_t> indices) {
    const std::int64_t* const first = std::exchange(next, std::ranges::copy(indices, next).out);
    return view_indices({first, indices.size()}, pairs.array);
  };
  nb::list list;
  for (std::size_t rank = 0; rank < results.size(); ++rank) {
    const Assignment result = results[rank];
    list.append(create_instance(get_assignment_type(), copy_indices(result.rows),
                                copy_indices(result.cols), Source::ranking,
                                nb::make_tuple(ranking, rank)));
    if ((rank + 1) % kResultsPerPoll == 0) poll_interpreter();
  }
  return list;
}

/// Returns True if the pairs are optimal, None if they are infeasible, and else the packed excess.
nb::object call_check_assignment(nb::handle cost, nb::handle rows, nb::handle cols,
                                 nb::handle settings, nb::handle control) {
  Call call(control);
  CostReader reader(call);
  const Costs view = reader.read_matrix(cost);
  const AssignmentOptions options = reader.read_options(settings, {&view, 1});
  const Input row_input = read_array(call, rows, "rows", Kind::integer);
  const Input col_input = read_array(call, cols, "cols", Kind::integer);
  const auto row_view = row_input.as_vector<std::int64_t>();
  const auto col_view = col_input.as_vector<std::int64_t>();
  const AssignmentVerdict verdict =
      run_with_witness(call, view, [&](const Context& context, AssignmentWitness*) {
        return check_assignment(view, row_view, col_view, options, context);
      });
  if (verdict.optimal) return nb::bool_(true);
  return verdict.feasible ? nb::object(pack_numbers(verdict.excess)) : nb::none();
}

/// The arrays (problem, row, col), with an entry for each pair of each result.
nb::tuple gather_pairs(const AssignmentList& results) {
  const std::size_t pair_count = count_pairs(results);
  const IndexArray problems({pair_count}), rows({pair_count}), cols({pair_count});
  for (std::size_t k = 0, offset = 0; k < results.size(); ++k) {
    const Assignment result = results[k];
    std::fill_n(problems.data + offset, result.rows.size(), static_cast<std::int64_t>(k));
    std::ranges::copy(result.rows, rows.data + offset);
    std::ranges::copy(result.cols, cols.data + offset);
    offset += result.rows.size();
    if ((k + 1) % kProblemsPerPoll == 0) poll_interpreter();
  }
  return nb::make_tuple(problems.array, rows.array, cols.array);
}

constexpr const char* kLinearSumAssignmentSignature =
    "def linear_sum_assignment(cost_matrix: ArrayLike, maximize: bool = False) -> "
    "tuple[NDArray[np.int64], NDArray[np.int64]]";
constexpr const char* kLinearSumAssignmentDocstring =
    R"(Return (row_ind, col_ind) of the exact optimum, like `scipy.optimize.linear_sum_assignment`.

Among equal optima it is the one that SciPy's algorithm finds in exact arithmetic.)";

constexpr const char* kSolveAssignmentSignature =
    "def solve_assignment(cost: Costs, *, maximize: bool = False, ties: Ties = \"scipy\", "
    "unmatched_cost: UnmatchedCost = None, unmatched_row_cost: ArrayLike | None = None, "
    "unmatched_col_cost: ArrayLike | None = None, max_cardinality: bool = False, nan_policy: "
    "NanPolicy = \"raise\", col_capacities: ArrayLike | None = None, verify: bool = False, budget: "
    "Budget | None = None, progress: Progress | None = None) -> Assignment";
constexpr const char* kSolveAssignmentDocstring =
    R"(Find the exact optimum of a dense or SciPy sparse cost matrix.

An infinite cost (negative when maximising) or an absent sparse entry forbids a pair, as does
NaN with `nan_policy="forbid"`. By default the whole shorter side is matched, or
`InfeasibleError` says why it cannot be.

`unmatched_cost` lets rows and columns stay unmatched, each adding that much to the total: one
number, or a tuple (for rows, for columns) of numbers or arrays. `unmatched_row_cost` and
`unmatched_col_cost` set one side, which overrides `unmatched_cost`; a side that none of them
sets costs 0. Infinity (negative when maximising) means that the row or column must be matched.
Among equal optima the result then has the most pairs.

`max_cardinality` matches as many pairs as possible and then optimises. `col_capacities` lets
each column take up to that many rows: one integer for all, or one each. `ties="any"` may return
any of several equal optima.

`verify` checks the duals against every cost in exact arithmetic before returning.)";

void define(nb::module_& module) {
  // These two are public without a Python wrapper, which would cost as much as solving a small
  // problem.
  module.def("linear_sum_assignment", call_linear_sum_assignment, "cost_matrix"_a.none(),
             "maximize"_a.none() = false, nb::sig(kLinearSumAssignmentSignature),
             kLinearSumAssignmentDocstring);
  module.def("solve_assignment", call_solve_assignment, "cost"_a.none(), nb::kw_only(),
             "maximize"_a.none() = false, "ties"_a.none() = "scipy",
             "unmatched_cost"_a = nb::none(), "unmatched_row_cost"_a = nb::none(),
             "unmatched_col_cost"_a = nb::none(), "max_cardinality"_a.none() = false,
             "nan_policy"_a.none() = "raise", "col_capacities"_a = nb::none(),
             "verify"_a.none() = false, "budget"_a = nb::none(), "progress"_a = nb::none(),
             nb::sig(kSolveAssignmentSignature), kSolveAssignmentDocstring);
  const auto any = nb::arg().none();
  module.def("solve_assignments", call_solve_assignments, any, any, any);
  module.def("best_assignments", call_best_assignments, any, any, any, any, any);
  module.def("check_assignment", call_check_assignment, any, any, any, any, any);
  module.def("derive_indices", derive_indices);
  module.def("round_total", round_total);
  nb::class_<AssignmentList>(module, "Results")
      .def("__len__", &AssignmentList::size)
      .def("create_item",
           [](const AssignmentList& results, nb::handle type, std::size_t index) {
             if (index >= results.size()) throw nb::index_error();
             return create_assignment(type, results[index]);
           })
      .def("pack_item",
           [](const AssignmentList& results, std::size_t index) {
             if (index >= results.size()) throw nb::index_error();
             return pack_result(results[index]);
           })
      .def("pairs", gather_pairs);
}

const Submodule submodule("assignment", define);

}  // namespace

nb::tuple to_tuple(std::span<const std::int64_t> indices) {
  nb::list list;
  for (const std::int64_t index : indices) list.append(index);
  return nb::tuple(list);
}

nb::tuple pack_numbers(const ExactArray& numbers) {
  return nb::make_tuple(nb::bytes(numbers.words, 8 * numbers.size * numbers.limbs),
                        8 * numbers.limbs, numbers.exponent);
}

nb::object create_assignment(nb::handle type, const Assignment& result) {
  return create_instance(type, copy_to_numpy(result.rows), copy_to_numpy(result.cols),
                         Source::packed, pack_result(result));
}

}  // namespace verikern::python
