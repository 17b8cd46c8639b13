"""Large calls on two threads beside the same calls on one, by the wall clock."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import verikern
from sklearn.datasets import load_iris, make_blobs

from bench.timing import Cell

CONDITIONS = "from Python, wall time"


def _jobs() -> Iterator[tuple[str, Callable[..., Any]]]:
    rng = np.random.default_rng(0)
    costs = rng.random((10_000, 32, 32))
    yield "solve_assignments, 10,000 of 32 x 32", partial(verikern.solve_assignments, costs)
    table = rng.standard_normal((10_000, 500))
    yield "matrix_rank, 10,000 x 500", partial(verikern.matrix_rank, table)
    blobs = make_blobs(200_000, 3, centers=8, random_state=0)[0]
    yield "HDBSCAN, 200,000 x 3", lambda threads: verikern.HDBSCAN(n_jobs=threads).fit(blobs)
    yield "cluster_stability, iris", partial(verikern.cluster_stability, load_iris().data, seed=0)
    for dim, count in ((2, 2000), (10, 1000)):
        descent = partial(verikern.gaussian_lcd_samples, dim, count, rng=0)
        yield f"gaussian_lcd_samples, {count:,} points in {dim}-D", descent
    free = rng.standard_normal((2000, 10))
    yield "lcd_objective, 4,000 points in 10-D", partial(verikern.lcd_objective, free, 4000)
    cloud = rng.standard_normal((20_000, 2))
    yield "reduce_samples, 20,000 x 2 to 50", partial(verikern.reduce_samples, cloud, 50, rng=0)


def _cells() -> Iterator[Cell]:
    for name, job in _jobs():
        one = {"one thread": partial(job, threads=1)}
        yield Cell(name, partial(job, threads=2), one, clock=time.perf_counter)


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    yield "Two threads", _cells()
