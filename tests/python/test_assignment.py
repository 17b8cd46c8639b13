import itertools
import math
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse
import verikern as vk

INF = math.inf


def get_pairs(result):
    return list(zip(result.rows.tolist(), result.cols.tolist(), strict=True))


def test_passes_scipys_own_tests():
    program = (
        "import pytest, scipy.optimize, verikern;"
        "scipy.optimize.linear_sum_assignment = verikern.linear_sum_assignment;"
        "import scipy.optimize.tests.test_linear_assignment as scipy_tests;"
        "assert scipy_tests.linear_sum_assignment is verikern.linear_sum_assignment;"
        "options = ['--noconftest', '-p', 'no:cacheprovider'];"
        "raise SystemExit(pytest.main([scipy_tests.__file__, *options]))"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_breaks_ties_as_scipy_does():
    rng = np.random.default_rng(0)
    shapes = [*rng.integers(1, 40, (10_000, 2)), *[(n, n) for n in range(300, 900, 50)]]
    for k, shape in enumerate(shapes):
        cost = rng.integers(0, rng.choice([2, 3, 10, 3 * max(shape)]), shape)
        actual = vk.linear_sum_assignment(cost if k % 2 else cost.astype(float), k % 3 == 0)
        assert np.array_equal(actual, scipy.optimize.linear_sum_assignment(cost, k % 3 == 0))


@pytest.mark.parametrize("power", [1, 2])
def test_breaks_ties_as_scipy_does_where_paths_are_long(power):
    rng = np.random.default_rng(power)
    for dimension, levels in itertools.product([1, 2, 4], [30, 1000, 100_000]):
        a, b = rng.integers(0, levels, (2, 400, dimension))
        cost = (np.abs(a[:, None] - b) ** power).sum(axis=2)
        assert np.array_equal(
            vk.linear_sum_assignment(cost), scipy.optimize.linear_sum_assignment(cost)
        )


def test_total_and_duals_are_exact():
    cost = [[0.6, 0.1], [0.9, 0.4]]
    result = vk.solve_assignment(cost)
    assert get_pairs(result) == [(0, 0), (1, 1)]
    assert result.total == Fraction(0.6) + Fraction(0.4) == sum(result.row_duals + result.col_duals)
    for i, j in itertools.product(range(2), repeat=2):
        assert result.row_duals[i] + result.col_duals[j] <= Fraction(cost[i][j])
    check = vk.check_assignment(cost, [1, 0], [0, 1])
    assert check == vk.AssignmentCheck(False, Fraction(0.1) + Fraction(0.9) - result.total)
    assert vk.check_assignment(cost, [1, 0], [0, 1], maximize=True).optimal
    assert vk.check_assignment([[1, INF]], [0], [1]).excess == INF


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "i1", "u2", "u8", "g"])
def test_reads_any_numeric_type_and_layout(dtype):
    cost = np.random.default_rng(1).integers(0, 100, (9, 14))
    for view in (lambda c: c, lambda c: c.T, lambda c: c[::-1, ::2], np.asfortranarray):
        expected = scipy.optimize.linear_sum_assignment(view(cost))
        assert np.array_equal(vk.linear_sum_assignment(view(cost.astype(dtype))), expected)


def test_rejects_what_it_cannot_read_exactly():
    with pytest.raises(vk.UnsupportedError, match=r"cost\[0, 1\]"):
        vk.solve_assignment(np.array([[1, 2**64 - 1]], dtype=np.uint64))
    with pytest.raises(vk.UnsupportedError, match=r"cost\[0, 1\]"):
        vk.solve_assignment([[INF, 2**53 + 1]])
    assert vk.solve_assignment([[INF, 2**53 + 2, 1e300]]).total == 2**53 + 2
    with pytest.raises(ValueError, match="masked"):
        vk.solve_assignment(np.ma.masked_equal([[1, 2]], 1))
    for not_numbers in ([["a"]], [[1j]], None):
        with pytest.raises(TypeError):
            vk.solve_assignment(not_numbers)
    with pytest.raises(ValueError, match="ties"):
        vk.solve_assignment([[1]], ties="first")


@pytest.mark.parametrize("dtype", [np.float64, np.int32])
def test_rejects_a_huge_view(dtype):
    with pytest.raises(vk.OverBudgetError):
        vk.linear_sum_assignment(np.broadcast_to(dtype(1), (65536, 65536)))


def test_needs_far_less_memory_than_the_matrix():
    cost = np.random.default_rng(2).random((2000, 2000), dtype=np.float32)
    result = vk.solve_assignment(cost, budget=vk.Budget(max_bytes=cost.nbytes))
    assert result.total == sum(map(Fraction, cost[result.rows, result.cols].tolist()))


@pytest.mark.parametrize("shape", [(40, 40), (39, 40), (30, 70), (50, 31)])
@pytest.mark.parametrize("unmatched_cost", [None, 1e18, 0.1, 1e-3, "random"])
@pytest.mark.parametrize("is_perturbed", [False, True])
def test_monge_costs_have_the_optimum_of_their_sparse_copy(shape, unmatched_cost, is_perturbed):
    rng = np.random.default_rng(3)
    x, y = 1 + rng.random((shape[0], 1)), 1 + rng.random(shape[1])
    if unmatched_cost == "random":
        unmatched_cost = tuple(rng.random(count) / 100 for count in shape)
    for cost in (x - y) ** 2, x * y / 8:
        cost[5, 7] /= 2 if is_perturbed else 1
        dense, sparse = (
            vk.solve_assignment(matrix, unmatched_cost=unmatched_cost, verify=True)
            for matrix in (cost, scipy.sparse.csr_array(cost))
        )
        assert (dense.total, len(dense.rows)) == (sparse.total, len(sparse.rows))


@pytest.mark.parametrize("exponent", [-950, -330, 100, 330, 1000])
@pytest.mark.parametrize("gate", [None, 0.5])
def test_scaling_the_costs_scales_the_optimum(exponent, gate):
    cost = np.random.default_rng(4).standard_normal((60, 61))
    expected = vk.solve_assignment(cost, unmatched_cost=gate)
    scaled_gate = gate and math.ldexp(gate, exponent)
    result = vk.solve_assignment(np.ldexp(cost, exponent), unmatched_cost=scaled_gate, verify=True)
    assert get_pairs(result) == get_pairs(expected)
    assert result.total == expected.total * Fraction(2) ** exponent


def test_infeasibility_has_a_witness():
    with pytest.raises(vk.InfeasibleError) as raised:
        vk.solve_assignment([[1, 2, 3], [INF, 4, INF], [INF, 5, INF]])
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.rows, error.cols, error.code) == ((1, 2), (1,), "infeasible")


def test_unmatched_costs():
    cost = [[0.25, 1], [1, 0.75]]
    result = vk.solve_assignment(cost, unmatched_cost=0.25)
    assert (get_pairs(result), result.total) == ([(0, 0)], 0.75)
    result = vk.solve_assignment(cost, unmatched_cost=([0, 1], 0))
    assert (get_pairs(result), result.total) == ([(1, 1)], 0.75)
    assert vk.solve_assignment([[-1, 3]], maximize=True, unmatched_cost=2).total == 6
    assert vk.check_assignment(cost, [], [], unmatched_cost=0.25).excess == 0.25
    with pytest.raises(ValueError, match="pair"):
        vk.solve_assignment(cost, unmatched_cost=np.zeros(2))


def test_one_side_of_the_unmatched_costs():
    cost = [[1, 5], [2, 7]]
    assert vk.solve_assignment(cost, unmatched_row_cost=3).total == 4
    assert vk.solve_assignment(cost, unmatched_col_cost=[0, 6]).total == 5
    assert vk.solve_assignment(cost, unmatched_cost=1, unmatched_row_cost=[0, 9]).total == 3
    assert vk.solve_assignment(np.zeros((0, 2)), unmatched_cost=([], 3)).total == 6
    with pytest.raises(ValueError, match="unmatched_row_cost has 0 values, but needs 1 or 2"):
        vk.solve_assignment(cost, unmatched_row_cost=[])


def test_an_infinite_unmatched_cost_requires_a_match():
    cost = np.array([[1.0, 9], [2, INF], [3, INF]])
    result = vk.solve_assignment(cost, unmatched_row_cost=[0, 0, INF], unmatched_col_cost=[0, INF])
    assert (get_pairs(result), result.total) == ([(0, 1), (2, 0)], 12)
    assert vk.solve_assignment(-cost, maximize=True, unmatched_col_cost=-INF).total == -11
    assert vk.check_assignment(cost, [0], [0], unmatched_col_cost=INF).excess == INF
    with pytest.raises(vk.InfeasibleError) as raised:
        vk.solve_assignment(cost, unmatched_row_cost=[0, INF, INF], verify=True)
    assert (raised.value.rows, raised.value.cols) == ((1, 2), (0,))
    with pytest.raises(ValueError, match="unmatched_col_cost is -inf when minimising at index 1"):
        vk.solve_assignment(cost, unmatched_col_cost=[0, -INF])


@pytest.mark.parametrize("order", [1, 2, 40])
def test_a_pair_that_costs_exactly_the_gate_is_matched(order):
    staircase = np.fliplr(np.where(np.tri(order).T, 0.8, 1))
    for cost in staircase, scipy.sparse.csr_array(staircase):
        assert len(vk.solve_assignment(cost, unmatched_cost=0.4).rows) == order
        assert len(vk.solve_assignment(cost, unmatched_cost=np.nextafter(0.4, 0)).rows) == 0


def test_gated_frames_equal_the_padded_problem():
    rng = np.random.default_rng(7)
    for row_count, col_count in rng.integers(1, 120, (40, 2)):
        cost = rng.random((row_count, col_count)).astype(rng.choice(["f4", "f8"]))
        gate = rng.choice([0.005, 0.02, 0.3])
        padded = np.full((row_count + col_count,) * 2, gate)
        padded[:row_count, :col_count], padded[row_count:, col_count:] = cost, 0
        result = vk.solve_assignment(cost, unmatched_cost=gate, verify=True)
        assert result.total == vk.solve_assignment(padded).total


def test_nan_policy():
    cost = [[np.nan, 1], [2, np.nan]]
    assert vk.solve_assignment(cost, nan_policy="forbid", verify=True).total == 3
    assert vk.solve_assignments([cost], nan_policy="forbid", maximize=True)[0].total == 3
    assert len(vk.best_assignments(cost, 5, nan_policy="forbid")) == 1
    assert vk.check_assignment(cost, [0, 1], [0, 1], nan_policy="forbid").excess == INF
    with pytest.raises(ValueError, match="NaN at row 0, column 0"):
        vk.solve_assignment(cost, unmatched_cost=1)
    with pytest.raises(ValueError, match="""nan_policy must be "raise" or "forbid", not 'omit'"""):
        vk.solve_assignment(cost, nan_policy="omit")


def test_derived_fields():
    cost = [[9, 9, 9], [9, 9, 0.1], [9, 9, 9], [0.2, 9, 9]]
    single = vk.solve_assignment(cost, unmatched_cost=1)
    batch = vk.solve_assignments([cost], unmatched_cost=1)
    ranked = vk.best_assignments(cost, 2, unmatched_cost=1)[0]
    single.rows += 100
    copies = pickle.loads(pickle.dumps((single, ranked, batch)))
    for result in single, batch[0], ranked, copies[0], copies[1], copies[2][0]:
        assert result.col_of_row.tolist() == [-1, 2, -1, 0]
        assert (result.unmatched_rows.tolist(), result.unmatched_cols.tolist()) == ([0, 2], [1])
        assert result.total_float == float(Fraction(0.1) + Fraction(0.2) + 3)
    assert vk.solve_assignment(np.full((2, 2), 1e308)).total_float == INF


def test_each_problem_of_a_batch_has_its_own_gates():
    rng = np.random.default_rng(8)
    stack, gates = rng.random((4, 4, 5)), rng.random((4, 4)) / 2
    for name, values in (
        ("unmatched_cost", gates[:, 0]),
        ("unmatched_cost", [0.1, (gates[0], 0), None, 1]),
        ("unmatched_row_cost", gates),
        ("unmatched_col_cost", [0.1, [0.2] * 5, [INF, 0, 0, 0, 0], [0.3]]),
        ("col_capacities", rng.integers(1, 3, (4, 5))),
    ):
        expected = [vk.solve_assignment(stack[k], **{name: values[k]}).total for k in range(4)]
        assert [r.total for r in vk.solve_assignments(stack, **{name: values})] == expected
    shared = vk.solve_assignments(stack, unmatched_row_cost=gates[0])
    assert shared[3].total == vk.solve_assignment(stack[3], unmatched_row_cost=gates[0]).total
    assert len(vk.solve_assignments([], unmatched_cost=[])) == 0
    with pytest.raises(ValueError, match="has 2 items, but needs one for each of 4 problems"):
        vk.solve_assignments(stack, unmatched_cost=[1, 2])
    with pytest.raises(ValueError, match="problem 2: unmatched_row_cost is NaN"):
        vk.solve_assignments(stack, unmatched_cost=[1, 2, np.nan, 4])


def test_max_total_is_compared_exactly():
    cost = np.array([[0.1, 0.2, 0.7], [0.3, 0.6, 0.1]])
    for sign in 1, -1:
        options = {"maximize": sign < 0}
        totals = [r.total for r in vk.best_assignments(sign * cost, 9, **options)]
        near_totals = [total - sign * Fraction(1, 10**40) for total in totals]
        for limit in *totals, *near_totals, *map(float, totals), 1, 10**400, -(10**400), INF, -INF:
            results = vk.best_assignments(sign * cost, 9, max_total=limit, **options)
            assert [r.total for r in results] == [t for t in totals if sign * t <= sign * limit]
    with pytest.raises(ValueError, match="max_total is NaN"):
        vk.best_assignments(cost, 1, max_total=math.nan)


def test_max_cardinality():
    result = vk.solve_assignment([[2, INF, INF], [1, INF, INF], [INF, 5, 4]], max_cardinality=True)
    assert (get_pairs(result), result.total) == ([(1, 0), (2, 2)], 5)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil"])
def test_a_stored_zero_is_a_cost_and_an_absent_entry_is_forbidden(form):
    cost = scipy.sparse.csr_array(([0.0, 1, 1, 7], ([0, 0, 1, 2], [0, 1, 0, 1])), shape=(3, 2))
    assert get_pairs(vk.solve_assignment(cost.asformat(form))) == [(0, 1), (1, 0)]
    assert vk.best_assignments(cost.asformat(form), 2)[1].total == 7


def test_large_sparse_problem_agrees_with_scipy():
    n, rng = 5000, np.random.default_rng(3)
    rows = np.repeat(np.arange(n), 8)
    cols = np.where(np.arange(8 * n) % 8 == 0, rows, rng.integers(0, n, 8 * n))
    cost = scipy.sparse.csr_array((rng.integers(1, 1000, 8 * n), (rows, cols)))
    expected = cost[scipy.sparse.csgraph.min_weight_full_bipartite_matching(cost)].sum()
    assert vk.solve_assignment(cost).total == expected


def test_batches():
    stack = np.random.default_rng(4).random((300, 5, 7)).transpose(0, 2, 1)
    results = pickle.loads(pickle.dumps(vk.solve_assignments(stack, threads=2)))
    assert [get_pairs(r) for r in results] == [get_pairs(vk.solve_assignment(c)) for c in stack]
    assert sum(map(Fraction, stack[results.pairs()])) == sum(r.total for r in results)
    mixed = vk.solve_assignments(([[1, 0]], np.zeros((0, 3)), scipy.sparse.eye_array(2)))
    assert [r.total for r in mixed[:]] == [0, 0, 2]
    assert get_pairs(mixed[-1]) == [(0, 0), (1, 1)]
    for bad, error in ([[np.nan]], ValueError), ([1], ValueError), ([["a"]], TypeError):
        with pytest.raises(error, match="problem 1: "):
            vk.solve_assignments([[[1]], bad])


def test_verified_results_equal_unverified_ones():
    cost = np.random.default_rng(6).random((30, 40))
    for options in {}, {"maximize": True}, {"unmatched_cost": 0.01}, {"max_cardinality": True}:
        expected = vk.solve_assignment(cost, **options)
        actual = vk.solve_assignment(cost, verify=True, **options)
        assert (get_pairs(actual), actual.total) == (get_pairs(expected), expected.total)
    batch = vk.solve_assignments([cost, cost.T], verify=True, threads=2)
    assert [result.total for result in batch] == [vk.solve_assignment(cost).total] * 2
    assert [r.total for r in vk.best_assignments([[1, 4], [4, 9]], 5, verify=True)] == [8, 10]
    with pytest.raises(vk.InfeasibleError):
        vk.solve_assignment([[1, INF], [2, INF]], verify=True)


def test_best_assignments():
    results = pickle.loads(pickle.dumps(vk.best_assignments([[1, 4], [4, 9]], 5)))
    assert [r.total for r in results] == [8, 10]
    assert vk.best_assignments([[1]], 0) == []
    with pytest.raises(vk.OverBudgetError, match=f"with k = {2**40}, .*max_bytes"):
        vk.best_assignments(np.ones((30, 30)), 2**40, budget=vk.Budget(max_bytes=1e7))


def test_the_k_best_do_not_depend_on_the_storage():
    a, b = np.random.default_rng(0).random((2, 50, 2))
    for cost in np.linalg.norm(a[:, None] - b, axis=2), np.outer(a[:, 0], b[:, 0]):
        dense, sparse = (vk.best_assignments(c, 200) for c in (cost, scipy.sparse.csr_array(cost)))
        assert [r.total for r in dense] == [r.total for r in sparse]


def test_an_exception_from_progress_stops_the_call():
    def interrupt(fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        vk.solve_assignment(np.random.default_rng(5).random((1500, 1500)), progress=interrupt)
