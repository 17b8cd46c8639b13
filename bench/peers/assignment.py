"""Dense assignment beside SciPy, laprust, lapcpp, lap, lapjv and POT."""

import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import lapcpp
import lapjv
import laprust
import numpy as np
import ot
import verikern
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from bench.assignment_families import FAMILIES, TIED_FAMILIES, Matrix, make_sparse_costs
from bench.lap_packages import lap
from bench.timing import Cell, Job, select_finishing_jobs

#: Gives a matching, in one of the forms that `_compute_total` reads.
Solver = Callable[[Any], Any]

# Small sizes go through many matrices: a branch predictor memorizes a single one.
_INPUTS_BY_SIZE = {50: 60, 200: 5, 1000: 1}


def _solve_by_network_simplex(cost: Matrix) -> Any:
    weights = np.ones(len(cost))
    return ot.emd(weights, weights, cost, numItermax=10**9)


def make_peers(cost: Matrix) -> dict[str, Solver]:
    """laprust and lapcpp are the solvers that lapx calls `lapjvr` and `lapjvh`."""
    is_square = cost.shape[0] == cost.shape[1]
    peers: dict[str, Solver] = {
        "laprust": lambda c: laprust.lapjv(c, not is_square, return_cost=False),
        "lapcpp": lambda c: lapcpp.lapjv(c, not is_square, return_cost=False),
        "lap": lambda c: lap.lapjv(c, not is_square, return_cost=False)[0],
    }
    if is_square:
        peers["lapjv"] = lambda c: lapjv.lapjv(c, force_doubles=True)[0]
        if np.isfinite(cost).all():
            peers["POT"] = _solve_by_network_simplex
    return peers


def _compute_total(cost: Matrix, answer: Any) -> float:
    """Reads pairs, a result, a transport plan, or each row's column. NaN if it is no matching."""
    if isinstance(answer, verikern.Assignment):
        rows, cols = answer.rows, answer.cols
    elif isinstance(answer, tuple):
        rows, cols = answer
    elif answer.ndim == 2:
        rows, cols = answer.nonzero()
    else:
        rows = np.flatnonzero((answer >= 0) & (answer < cost.shape[1]))
        cols = answer[rows]
    is_matching = len(rows) == len(set(cols)) == min(cost.shape)
    return math.fsum(cost[rows, cols]) if is_matching else math.nan


def _make_job(solver: Solver, costs: list[Any]) -> Job:
    return lambda: [solver(cost) for cost in costs]


def _solve_with_any_ties(cost: Any) -> verikern.Assignment:
    return verikern.solve_assignment(cost, ties="any")


def _make_cell(family: str, n: int, inputs: int, scipy_only: bool) -> Cell:
    rng = np.random.default_rng(n)
    costs = [FAMILIES[family](rng, n) for _ in range(inputs)]

    def agrees(answers: list[Any], peer_answers: list[Any]) -> bool:
        return all(
            math.isclose(_compute_total(cost, a), _compute_total(cost, b), rel_tol=1e-9)
            for cost, a, b in zip(costs, answers, peer_answers, strict=True)
        )

    peers = {"SciPy": _make_job(linear_sum_assignment, costs)}
    if not scipy_only:
        others = {name: _make_job(solver, costs) for name, solver in make_peers(costs[0]).items()}
        start = time.perf_counter()
        peers["SciPy"]()
        # A peer that takes longer than SciPy cannot be the fastest, and some take minutes.
        peers |= select_finishing_jobs(others, 0.3 + 1.2 * (time.perf_counter() - start))
    uses_any_ties = family in TIED_FAMILIES and not scipy_only
    solver = _solve_with_any_ties if uses_any_ties else verikern.linear_sum_assignment
    name = family.replace("*", "·") + (" †" if uses_any_ties else "")
    return Cell(name, _make_job(solver, costs), peers, agrees, inputs=inputs, column=f"n = {n:,}")


def _make_cells(
    families: list[str], inputs_by_size: dict[int, int], scipy_only: bool
) -> Iterator[Cell]:
    for n, inputs in inputs_by_size.items():
        yield from (_make_cell(family, n, inputs, scipy_only) for family in families)


def _make_small_change_cells(name: str, cost: Any) -> Iterator[Cell]:
    """The peer is the plain problem, so a ratio below 1 is the cost of the change."""
    values = cost.data if isinstance(cost, csr_array) else cost
    shorter, gate = cost[1:], float(values.max())
    changes: dict[str, Job] = {
        "one row fewer": lambda: verikern.solve_assignment(shorter),
        "max_cardinality": lambda: verikern.solve_assignment(cost, max_cardinality=True),
        "loose gate": lambda: verikern.solve_assignment(cost, unmatched_cost=0.4 * gate),
    }
    for change, job in changes.items():
        yield Cell(name, job, {"plain": lambda: verikern.solve_assignment(cost)}, column=change)


def _generate_small_change_cells() -> Iterator[Cell]:
    rng = np.random.default_rng(0)
    for n in (200, 1000):
        for family in ("uniform", "Euclidean", "shifted clouds", "i*j"):
            name = f"{family.replace('*', '·')}, n = {n:,}"
            yield from _make_small_change_cells(name, FAMILIES[family](rng, n))
    for name, is_geometric in (("sparse uniform", False), ("sparse geometric", True)):
        cost = make_sparse_costs(rng, 10_000, is_geometric)
        yield from _make_small_change_cells(f"{name}, n = 10,000", cost)


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    yield "Costs", _make_cells(list(FAMILIES), _INPUTS_BY_SIZE, scipy_only=False)
    yield "SciPy's ties, beside SciPy", _make_cells(TIED_FAMILIES, _INPUTS_BY_SIZE, scipy_only=True)
    small_families = ["uniform", "integers 0-9", "Euclidean", "1-IoU"]
    yield "Small, beside SciPy", _make_cells(small_families, {8: 2000, 32: 300}, scipy_only=True)
    yield "Variants, beside the plain problem", _generate_small_change_cells()
