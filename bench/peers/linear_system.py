"""Verified solutions and determinants beside crlin, Arb at 53 bits and unverified NumPy.

Arb's matrices are built outside the timing.
"""

from collections.abc import Iterator
from functools import partial

import crlin
import flint
import numpy as np
import verikern
from numpy.typing import NDArray

from bench.timing import Cell, Job

Matrix = NDArray[np.float64]


def _draw_normal(rows: int, cols: int) -> Matrix:
    return np.random.default_rng([rows, cols]).standard_normal((rows, cols))


def _make_graded(n: int, condition: float) -> Matrix:
    left, _, right = np.linalg.svd(_draw_normal(n, n))
    return np.asarray(left * np.geomspace(1, 1 / condition, n) @ right)


def _make_gaussian_kernel(n: int) -> Matrix:
    points = np.random.default_rng(n).random(n)
    return np.asarray(np.exp(-20 * np.subtract.outer(points, points) ** 2))


def _generate_matrices() -> Iterator[tuple[str, Matrix]]:
    for n in (20, 200, 1000):
        yield f"n = {n}", _draw_normal(n, n)
    yield "n = 200, condition 1e14", _make_graded(200, 1e14)
    yield "n = 200, Gaussian kernel", _make_gaussian_kernel(200)


def _make_solution_cells() -> Iterator[Cell]:
    for label, a in _generate_matrices():
        b = _draw_normal(len(a), 1)
        peers = {"numpy": partial(np.linalg.solve, a, b)}
        yield Cell(label, partial(verikern.enclose_solution, a, b), peers)


def _make_verified_solution_cells() -> Iterator[Cell]:
    for n in (20, 200, 1000):
        a, b = _draw_normal(n, n), _draw_normal(n, 1)
        peers: dict[str, Job] = {"crlin": partial(crlin.solve, a, b[:, 0])}
        if n <= 200:
            peers["arb"] = partial(flint.arb_mat(a.tolist()).solve, flint.arb_mat(b.tolist()))
        yield Cell(f"n = {n}", partial(verikern.enclose_solution, a, b), peers)


def _make_inverse_cells() -> Iterator[Cell]:
    a, b = _draw_normal(200, 200), np.eye(200)
    peers = {"numpy": partial(np.linalg.solve, a, b)}
    yield Cell("n = 200", partial(verikern.enclose_solution, a, b), peers)


def _make_determinant_cells() -> Iterator[Cell]:
    for label, a in _generate_matrices():
        peers = {"numpy": partial(np.linalg.slogdet, a)}
        yield Cell(label, partial(verikern.enclose_log_determinant, a), peers)


def _make_arb_determinant_cells() -> Iterator[Cell]:
    a = _draw_normal(200, 200)
    peers = {"arb": flint.arb_mat(a.tolist()).det}
    yield Cell("n = 200", partial(verikern.enclose_log_determinant, a), peers)


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    yield "enclose_solution", _make_solution_cells()
    yield "enclose_solution, n right-hand sides", _make_inverse_cells()
    yield "enclose_solution beside verified solvers", _make_verified_solution_cells()
    yield "enclose_log_determinant", _make_determinant_cells()
    yield "enclose_log_determinant beside Arb", _make_arb_determinant_cells()
