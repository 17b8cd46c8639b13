"""The inertia and the Newton decrement beside NumPy, LAPACK and Arb.

Of the peers, only Arb proves anything. Its matrices are built outside the timing.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import flint
import numpy as np
import verikern
from scipy.linalg import lapack

from bench.peers.decision import ORDERS, Matrix, draw_normal, draw_orthonormal
from bench.timing import Cell


def _make_symmetric(n: int, values: Matrix) -> Matrix:
    q = draw_orthonormal(n, n, 3)
    a = q * values @ q.T
    return np.asarray(a + a.T) / 2


def _make_definite(n: int, condition: float = 1e3) -> Matrix:
    return _make_symmetric(n, np.geomspace(1, 1 / condition, n))


def _make_indefinite(n: int) -> Matrix:
    a = draw_normal(n, n)
    return np.asarray(a + a.T)


def _make_saddle_point(n: int) -> Matrix:
    a = _make_indefinite(n)
    a[: n // 3, : n // 3] = 0
    return a


def _make_inertia_cells(make: Callable[[int], Matrix]) -> Iterator[Cell]:
    def is_same_inertia(ours: verikern.Inertia, values: Matrix) -> bool:
        return bool(ours == ((values > 0).sum(), 0, (values < 0).sum()))

    for n in ORDERS:
        a = make(n)
        peers = {"numpy": partial(np.linalg.eigvalsh, a)}
        yield Cell(f"n = {n:,}", partial(verikern.inertia, a), peers, is_same_inertia)


def _make_kkt(n: int, redundant_count: int) -> Matrix:
    """Each of the last constraints is 0.3 and 0.7 of two others, rounded."""
    count = n // 3
    b = draw_normal(count, n - count)
    for k in range(redundant_count):
        b[-1 - k] = 0.3 * b[2 * k] + 0.7 * b[2 * k + 1]
    return np.block([[_make_definite(n - count, 10), b.T], [b, np.zeros((count, count))]])


def _make_overdetermined_kkt(n: int) -> Matrix:
    count = 3 * n // 5
    b = draw_normal(count, n - count)
    return np.block([[np.eye(n - count), b.T], [b, np.zeros((count, count))]])


def _make_gaussian_kernel(n: int, dimension: int) -> Matrix:
    x = draw_normal(n, dimension)
    return np.asarray(np.exp(-((x[:, None] - x) ** 2).sum(axis=-1) / 2))


def _make_nearly_singular_cells() -> Iterator[Cell]:
    """The signs from eigvalsh are noise here, so they are not compared."""
    index = np.arange(600.0)
    families: dict[str, Callable[[], Matrix]] = {
        "KKT, 1 redundant, n = 150": partial(_make_kkt, 150, 1),
        "KKT, 1 redundant, n = 600": partial(_make_kkt, 600, 1),
        "KKT, 40 redundant, n = 600": partial(_make_kkt, 600, 40),
        "KKT, overdetermined, n = 500": partial(_make_overdetermined_kkt, 500),
        "one value near 0, n = 500": partial(_make_symmetric, 500, np.r_[np.ones(499), 0]),
        "graded to 1e-16, n = 500": partial(_make_definite, 500, 1e16),
        "0.1 i + 0.1 j, n = 600": lambda: 0.1 * index[:, None] + 0.1 * index,
        "Hilbert, n = 600": lambda: 1 / (index[:, None] + index + 1),
        "Gaussian kernel, 1-D, n = 1,000": partial(_make_gaussian_kernel, 1000, 1),
        "Gaussian kernel, 2-D, n = 1,000": partial(_make_gaussian_kernel, 1000, 2),
    }
    for name, make in families.items():
        a = make()
        yield Cell(name, partial(verikern.inertia, a), {"numpy": partial(np.linalg.eigvalsh, a)})


def solve_by_cholesky(h: Matrix, g: Matrix) -> Any:
    # The transpose is in LAPACK's order already, so nothing is rearranged.
    return g @ lapack.dposv(h.T, g, lower=True)[1]


def _make_decrement_cells(orders: tuple[int, ...], condition: float) -> Iterator[Cell]:
    for n in orders:
        h, g = _make_definite(n, condition), draw_normal(n, 1)[:, 0]
        peers = {"dposv": partial(solve_by_cholesky, h, g)}
        yield Cell(f"n = {n:,}", partial(verikern.newton_decrement, h, g), peers)


def _compute_arb_decrement(h: Any, g: Any) -> Any:
    return (g.transpose() * h.solve(g))[0, 0]


def _make_arb_cells() -> Iterator[Cell]:
    for n in (50, 200):
        h, g = _make_definite(n), draw_normal(n, 1)
        peer = partial(_compute_arb_decrement, flint.arb_mat(h.tolist()), flint.arb_mat(g.tolist()))
        yield Cell(f"n = {n:,}", partial(verikern.newton_decrement, h, g[:, 0]), {"arb": peer})


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    yield "inertia, definite", _make_inertia_cells(_make_definite)
    yield "inertia, indefinite", _make_inertia_cells(_make_indefinite)
    yield "inertia, leading zero block", _make_inertia_cells(_make_saddle_point)
    yield "inertia, nearly singular", _make_nearly_singular_cells()
    yield "newton_decrement, condition 1e3", _make_decrement_cells((50, 500, 1500), 1e3)
    yield "newton_decrement, condition 1e10", _make_decrement_cells((50, 500), 1e10)
    yield "newton_decrement, condition 1e15", _make_decrement_cells((50, 500), 1e15)
    yield "newton_decrement beside Arb at 53 bits", _make_arb_cells()
