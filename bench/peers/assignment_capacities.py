"""Assignment with column capacities, and bottleneck assignment, beside their peers."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import fastlap
import numpy as np
import ot
import pylmcf
import verikern
from numpy.typing import NDArray
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial.distance import cdist

from bench.timing import Cell, Job, select_finishing_jobs

Matrix = NDArray[np.float64]
_PEER_TIMEOUT_SECONDS = 5


def _make_distances(
    metric: str, dimension: int, shift: float, rng: np.random.Generator, rows: int, cols: int
) -> Matrix:
    points, centers = rng.normal(size=(rows, dimension)), rng.normal(size=(cols, dimension))
    return np.asarray(cdist(points + shift, centers, metric))


FAMILIES: dict[str, Callable[[np.random.Generator, int, int], Matrix]] = {
    "uniform": lambda rng, rows, cols: rng.random((rows, cols)),
    "integers 0-9": lambda rng, rows, cols: rng.integers(0, 10, (rows, cols)).astype(np.float64),
    "squared distances": partial(_make_distances, "sqeuclidean", 2, 0.0),
    "shifted L1": partial(_make_distances, "cityblock", 2, 2.0),
    "1-D distances": partial(_make_distances, "cityblock", 1, 0.0),
}


def _solve_with_pot(cost: Matrix, capacity: int) -> NDArray[np.int64]:
    supplies, demands = np.ones(len(cost)), np.full(cost.shape[1], float(capacity))
    return np.asarray(ot.emd(supplies, demands, cost, numItermax=10**9).argmax(axis=1))


def make_capacity_peers(cost: Matrix, capacity: int) -> dict[str, Job]:
    """Each job gives every row's column. The capacities must add up to the rows.

    The flow solvers take nonnegative integers. The rounding and their arrays are not timed.
    """
    row_count, col_count = cost.shape
    tails = np.repeat(np.arange(row_count), col_count)
    heads = np.tile(np.arange(row_count, row_count + col_count), row_count)
    shifted = cost.ravel() - cost.min()
    is_integer = np.array_equal(shifted, np.rint(shifted))
    scaled = np.rint(shifted * (1 if is_integer else 1e7 / shifted.max())).astype(np.int64)
    ones, arcs = np.ones(cost.size, np.int64), np.arange(cost.size, dtype=np.int32)
    nodes = np.arange(row_count + col_count, dtype=np.int32)
    supplies = np.where(nodes < row_count, 1, -capacity)
    int32_ends = tails.astype(np.int32), heads.astype(np.int32)

    def solve_with_or_tools() -> NDArray[np.int64]:
        solver = SimpleMinCostFlow()
        solver.add_arcs_with_capacity_and_unit_cost(*int32_ends, ones, scaled)
        solver.set_nodes_supplies(nodes, supplies)
        solver.solve()
        return np.asarray(solver.flows(arcs).reshape(cost.shape).argmax(axis=1))

    def solve_with_lemon() -> NDArray[np.int64]:
        graph = pylmcf.Graph(len(nodes), tails, heads)
        graph.set_node_supply(supplies)
        graph.set_edge_costs(scaled)
        graph.set_edge_capacities(ones)
        graph.solve()
        return np.asarray(graph.result().reshape(cost.shape).argmax(axis=1))

    return {
        "OR-Tools": solve_with_or_tools,
        "pylmcf": solve_with_lemon,
        "POT": partial(_solve_with_pot, cost, capacity),
    }


def _make_capacity_cell(family: str, rows: int, cols: int) -> Cell:
    cost = FAMILIES[family](np.random.default_rng(rows), rows, cols)
    capacity = rows // cols
    return Cell(
        family,
        partial(verikern.solve_assignment, cost, col_capacities=capacity),
        select_finishing_jobs(make_capacity_peers(cost, capacity), _PEER_TIMEOUT_SECONDS),
        lambda result, peer_cols: math.isclose(
            cost[range(rows), peer_cols].sum(), result.total, rel_tol=1e-5
        ),
        column=f"{rows:,} x {cols:,}",
    )


def _solve_bottleneck_with_scipy(cost: Matrix) -> NDArray[np.int64]:
    """Bisects the costs from the row and column minima up, and then minimises the total."""
    limits = np.unique(cost[cost >= max(cost.min(axis=0).max(), cost.min(axis=1).max())])
    low, high = 0, len(limits) - 1
    while low < high:
        middle = (low + high) // 2
        if maximum_bipartite_matching(csr_array(cost <= limits[middle])).min() >= 0:
            high = middle
        else:
            low = middle + 1
    return np.asarray(linear_sum_assignment(np.where(cost <= limits[low], cost, np.inf))[1])


#: Each gives every row's column. fastlap does not minimise the total afterwards.
BOTTLENECK_PEERS: dict[str, Callable[[Matrix], Any]] = {
    "SciPy": _solve_bottleneck_with_scipy,
    "fastlap": lambda cost: fastlap.solve_lbap(cost)[1],
}


def _make_bottleneck_cell(family: str, n: int) -> Cell:
    rng = np.random.default_rng(n)
    costs = [FAMILIES[family](rng, n, n) for _ in range(max(1, 50_000 // n**2))]

    def agrees(results: list[Any], peer_results: list[Any]) -> bool:
        return all(
            cost[range(n), cols].max() == result.bottleneck
            for cost, result, cols in zip(costs, results, peer_results, strict=True)
        )

    peers = {
        name: partial(lambda solve: [solve(cost) for cost in costs], solve)
        for name, solve in BOTTLENECK_PEERS.items()
    }
    return Cell(
        family,
        lambda: [verikern.solve_bottleneck_assignment(cost) for cost in costs],
        select_finishing_jobs(peers, _PEER_TIMEOUT_SECONDS),
        agrees,
        inputs=len(costs),
        column=f"n = {n:,}",
    )


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    shapes = ((2000, 10), (6000, 20), (100_000, 100), (3000, 1000))
    yield "Equal capacities", (_make_capacity_cell(f, *shape) for shape in shapes for f in FAMILIES)
    yield "Bottleneck", (_make_bottleneck_cell(f, n) for n in (100, 1000) for f in FAMILIES)
