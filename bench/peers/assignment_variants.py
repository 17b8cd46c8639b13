"""Gated, batched, sparse, k-best and very wide assignment beside their peers."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import fastlap
import numpy as np
import verikern
from ortools.graph.python.linear_sum_assignment import SimpleLinearSumAssignment
from pytcl.assignment_algorithms import murty
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from bench.assignment_families import (
    FAMILIES,
    make_gaussian_weights,
    make_one_minus_iou,
    make_sparse_costs,
)
from bench.lap_packages import lap, lapx
from bench.timing import Cell, Job, select_finishing_jobs


def _make_gated_cell(n: int) -> Cell:
    rng = np.random.default_rng(n)
    costs = [make_one_minus_iou(rng, n) for _ in range(min(500, max(3, 1_000_000 // n**2)))]
    limit = 0.8

    def solve_frames() -> list[Any]:
        return [verikern.solve_assignment(c, unmatched_cost=limit / 2).cols for c in costs]

    def solve_with_limit(solve: Any, cols_index: int) -> list[Any]:
        return [solve(c, True, limit, False)[cols_index] for c in costs]

    def agrees(result: list[Any], peer_result: list[Any]) -> bool:
        return all(np.array_equal(a, b[b >= 0]) for a, b in zip(result, peer_result, strict=True))

    peers: dict[str, Job] = {
        "laprust": partial(solve_with_limit, lapx.lapjvr, 1),
        "lapcpp": partial(solve_with_limit, lapx.lapjvh, 1),
        "lap": partial(solve_with_limit, lap.lapjv, 0),
    }
    return Cell(
        f"{n:,} boxes", solve_frames, select_finishing_jobs(peers, 2), agrees, inputs=len(costs)
    )


def _make_set_prediction_costs(rng: np.random.Generator, target_count: int) -> Any:
    """300 predicted boxes by the targets of one image: L1 distance minus a class score."""
    distances = np.abs(rng.random((300, 1, 4)) - rng.random((target_count, 4))).sum(axis=2)
    return (distances - rng.random(distances.shape)).astype(np.float32)


def _make_set_prediction_cell(is_ragged: bool, batch_size: int) -> Cell:
    rng = np.random.default_rng(batch_size)
    counts = rng.integers(1, 15, (512 // batch_size, batch_size)) if is_ragged else None
    batches: list[Any] = [
        [
            _make_set_prediction_costs(rng, 7 if counts is None else counts[b, k])
            for k in range(batch_size)
        ]
        for b in range(512 // batch_size)
    ]

    def solve_each(solve: Any) -> list[Any]:
        return [[solve(c) for c in batch] for batch in batches]

    peers: dict[str, Job] = {"SciPy": partial(solve_each, linear_sum_assignment)}
    for name, solve, solve_batch in (
        ("laprust", lapx.lapjvr, lapx.lapjvr_batch),
        ("lapcpp", lapx.lapjvh, lapx.lapjvh_batch),
    ):
        peers[name] = partial(
            solve_each, lambda c, f=solve: f(c, True, math.inf, False, output="pairs")
        )
        if not is_ragged:
            peers[f"{name} batch"] = partial(
                lambda f: [f(b, True, math.inf, False, 1, output="pairs") for b in batches],
                solve_batch,
            )
    if not is_ragged:
        batches = [np.array(batch) for batch in batches]
    return Cell(
        f"{batch_size} of 300 x {'1 to 14' if is_ragged else 7}",
        lambda: [verikern.solve_assignments(batch).pairs() for batch in batches],
        peers,
        inputs=len(batches),
    )


def _make_batch_cell(family: str, n: int) -> Cell:
    rng = np.random.default_rng(n)
    costs = np.array([FAMILIES[family](rng, n) for _ in range(10_000)])
    peers: dict[str, Job] = {
        "SciPy loop": lambda: [linear_sum_assignment(c) for c in costs],
        "lapx jvx": partial(lapx.lapjvx_batch, costs, return_cost=False, n_threads=1),
        "lapx jvs": partial(lapx.lapjvs_batch, costs, False, False, 1, prefer_float32=False),
        "laprust": partial(lapx.lapjvr_batch, costs, return_cost=False, n_threads=1),
        "lapcpp": partial(lapx.lapjvh_batch, costs, return_cost=False, n_threads=1),
        "fastlap": partial(fastlap.solve_lap_batch, costs, n_threads=1),
    }
    job = partial(verikern.solve_assignments, costs)
    return Cell(f"{family}, 10,000 of {n} x {n}", job, select_finishing_jobs(peers, 2))


def _solve_with_or_tools(rows: Any, cols: Any, costs: Any) -> Any:
    solver = SimpleLinearSumAssignment()
    solver.add_arcs_with_cost(rows, cols, costs)
    solver.solve()
    return solver


def _make_sparse_cell(geometric: bool, n: int) -> Cell:
    graph = make_sparse_costs(np.random.default_rng(n), n, geometric)
    rows = np.repeat(np.arange(n, dtype=np.int32), np.diff(graph.indptr))
    starts, columns = graph.indptr.astype(np.int32), graph.indices.astype(np.int32)
    # OR-Tools takes integers, and rejects those that could overflow once scaled by n squared.
    scaled = np.rint(graph.data / graph.data.max() * min(1e9, 1e18 / n**2)).astype(np.int64)
    peers: dict[str, Job] = {
        "SciPy": lambda: min_weight_full_bipartite_matching(graph)[1],
        "lapmod": lambda: lap.lapmod(n, graph.data, starts, columns, return_cost=False)[0],
        "OR-Tools": partial(_solve_with_or_tools, rows, columns, scaled),
    }

    def agrees(result: verikern.Assignment, peer_result: Any) -> bool:
        if isinstance(peer_result, SimpleLinearSumAssignment):
            peer_result = [peer_result.right_mate(row) for row in range(n)]
        return math.isclose(graph[range(n), peer_result].sum(), result.total, rel_tol=1e-6)

    job = partial(verikern.solve_assignment, graph)
    name = f"{'geometric' if geometric else 'uniform'}, n = {n:,}"
    return Cell(name, job, select_finishing_jobs(peers, 0.5 + n / 20_000), agrees)


def _make_k_best_cell(family: str) -> Cell:
    cost = FAMILIES[family](np.random.default_rng(0), 50)
    peers: dict[str, Job] = {
        "fastlap": lambda: fastlap.solve_lap_kbest(cost, 200)[-1][0],
        "nrl-tracker": lambda: murty(cost, 200).costs[-1],
    }
    return Cell(
        f"{family}, 200 best of 50 x 50",
        partial(verikern.best_assignments, cost, 200),
        peers,
        lambda result, last_total: math.isclose(result[-1].total, last_total, rel_tol=1e-9),
    )


def _make_gated_k_best_cell(k: int, rows: int, cols: int) -> Cell:
    """No packaged peer ranks gated assignments."""
    cost = np.random.default_rng(k).random((rows, cols))
    job = partial(verikern.best_assignments, cost, k, unmatched_cost=0.05)
    return Cell(f"uniform, {k:,} best of {rows} x {cols}", job, {})


def _make_likelihood_cell(tracked: bool, n: int) -> Cell:
    rng = np.random.default_rng(n)
    costs = [make_gaussian_weights(rng, n, tracked) for _ in range(max(2, 100_000 // n**2))]
    missed = sum(not verikern.check_assignment(c, *linear_sum_assignment(c)).optimal for c in costs)
    return Cell(
        f"{'tracked' if tracked else 'unrelated'}, n = {n}; SciPy misses {missed} of {len(costs)}",
        lambda: [verikern.linear_sum_assignment(c) for c in costs],
        {"SciPy": lambda: [linear_sum_assignment(c) for c in costs]},
        inputs=len(costs),
    )


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    families = ("uniform", "Euclidean")
    yield "Gated 1-IoU", (_make_gated_cell(n) for n in (10, 20, 50, 100, 250, 500, 1000))
    cells = (_make_set_prediction_cell(ragged, n) for ragged in (True, False) for n in (16, 64))
    yield "Batches of float32 matrices", cells
    yield "Batches", (_make_batch_cell(family, n) for family in families for n in (8, 32))
    sizes = (1000, 10_000, 100_000)
    yield "Sparse, 10 edges a row", (_make_sparse_cell(g, n) for g in (False, True) for n in sizes)
    yield "k best", (_make_k_best_cell(family) for family in families)
    shapes = ((200, 50, 70), (1000, 200, 260))
    yield "Gated k best", (_make_gated_k_best_cell(*shape) for shape in shapes)
    sizes = (30, 300, 1000)
    yield "Gaussian weights", (_make_likelihood_cell(t, n) for t in (True, False) for n in sizes)
