"""Column capacities and bottleneck assignment, against SciPy on equivalent plain problems."""

import pickle
from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest
import scipy.sparse
import verikern as vk
from concurrent_writes import assert_survives_writes
from scipy.optimize import linear_sum_assignment

COST = [[1, 5], [2, 9], [3, 4]]


def sum_optimum(cost, maximize=False):
    return cost[linear_sum_assignment(cost, maximize)].sum()


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64])
@pytest.mark.parametrize("convert", [np.asarray, np.asfortranarray, scipy.sparse.csr_array])
def test_capacities_equal_repeated_columns(convert, dtype, maximize):
    cost = np.random.default_rng(0).integers(1, 1000, (200, 5))
    capacities = [70, 0, 31, 90, 20]
    best = vk.solve_assignment(
        convert(cost.astype(dtype)), col_capacities=capacities, maximize=maximize, verify=True
    )
    assert best.total == sum_optimum(np.repeat(cost, capacities, axis=1), maximize)
    assert (np.bincount(best.col_of_row, minlength=5) <= capacities).all()
    assert best.total == sum(best.row_duals) + np.dot(capacities, best.col_duals)


def test_capacities_combine_with_the_other_options():
    def solve(cost=COST, **options):
        return vk.solve_assignment(cost, verify=True, **options).col_of_row.tolist()

    assert solve(col_capacities=3, unmatched_cost=1) == [0, 0, -1]
    assert solve(col_capacities=1, max_cardinality=True) == [0, -1, 1]
    assert solve(col_capacities=[3, 2], unmatched_cost=0, unmatched_col_cost=[0, inf]) == [1, -1, 1]
    assert solve([[nan, 5], [2, 9]], col_capacities=2.0, nan_policy="forbid") == [1, 0]
    assert [a.total for a in vk.solve_assignments([COST, [[7]]], col_capacities=2)] == [7, 7]
    assert vk.check_assignment(COST, [0, 1, 2], [0, 1, 1], col_capacities=[1, 2]).excess == 3


@pytest.mark.parametrize(
    ("capacities", "message"),
    [
        ([3, -1], r"col_capacities\[1\] is -1"),
        ([1, 1, 1], "col_capacities has 3 values"),
    ],
)
@pytest.mark.parametrize("solve", [vk.solve_assignment, vk.solve_bottleneck_assignment])
def test_invalid_capacities_are_rejected(solve, capacities, message):
    with pytest.raises(vk.InvalidArgumentError, match=message):
        solve(COST, col_capacities=capacities)


def test_a_fractional_capacity_is_rejected_by_index():
    with pytest.raises(TypeError, match=r"col_capacities\[1\] = 1.5"):
        vk.solve_assignment(COST, col_capacities=[3, 1.5])


def test_an_overfull_column_is_rejected():
    with pytest.raises(vk.InvalidArgumentError, match="capacity 1 of column 0"):
        vk.check_assignment(COST, [0, 1, 2], [0, 0, 1], col_capacities=[1, 2])


@pytest.mark.parametrize("solve", [vk.solve_assignment, vk.solve_bottleneck_assignment])
def test_too_little_capacity_has_a_witness(solve):
    with pytest.raises(vk.InfeasibleError, match="total capacity 1") as error:
        solve([[1, inf], [1, 1], [1, inf]], col_capacities=[1, 9])
    assert (error.value.rows, error.value.cols) == ((0, 2), (0,))


def test_memory_is_linear_in_the_input():
    cost = np.random.default_rng(0).random((20_000, 10)) * np.arange(1, 11)
    budget = vk.Budget(max_bytes=4 * cost.nbytes)
    best = vk.solve_assignment(cost, col_capacities=2000, budget=budget)
    assert np.bincount(best.cols).tolist() == [2000] * 10


@pytest.mark.parametrize("shape", [(40, 40), (30, 50), (50, 30)])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_bottleneck_comes_before_the_total(shape, sign):
    cost = np.random.default_rng(1).integers(0, 300, shape)
    best = vk.solve_bottleneck_assignment(sign * cost, maximize=sign < 0, verify=True)
    limit = sign * best.bottleneck
    assert limit == cost[best.rows, best.cols].max()
    assert sum_optimum(cost >= limit) > 0
    assert sign * best.total == sum_optimum(np.where(cost <= limit, cost, inf))


def test_a_bottleneck_is_exact_and_survives_pickling():
    big = 2**62
    best = vk.solve_bottleneck_assignment(np.array([[0, big], [big, big + 1]]))
    copy = pickle.loads(pickle.dumps(best))
    assert (copy.bottleneck, copy.total, copy.cols.tolist()) == (big, 2 * big, [1, 0])
    assert len(copy.witness_rows) > len(copy.witness_cols)
    assert vk.solve_bottleneck_assignment([[0.1]]).bottleneck == Fraction(0.1)
    assert vk.solve_bottleneck_assignment(np.zeros((0, 3))).bottleneck is None


@pytest.mark.parametrize("shape", [(600, 10), (150, 150)], ids=str)
@pytest.mark.parametrize("function", ["solve_assignment", "solve_bottleneck_assignment"])
def test_survives_writes_to_the_costs(function, shape):
    setup = f"""
    uniform = rng.random({shape})
    variants = [
        uniform,
        np.floor(3 * uniform) * np.arange({shape[1]}),
        np.where(rng.random({shape}) < 0.7, np.inf, uniform),
        -np.finfo(float).max * uniform,
    ]
    target = uniform.copy()
    """
    call = f"verikern.{function}(target, col_capacities={shape[0] // shape[1]})"
    assert_survives_writes(setup, call, 0.4)
