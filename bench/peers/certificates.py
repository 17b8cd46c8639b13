"""Making and checking matrix certificates. No peer makes one."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import verikern
from numpy.typing import NDArray

from bench.timing import Cell

Matrix = NDArray[np.float64]


def _generate_symmetric_matrices() -> Iterator[tuple[str, Matrix]]:
    generator = np.random.default_rng(0)
    a = generator.standard_normal((300, 300))
    a = a + a.T
    yield "random", a.copy()
    a[200:, 200:] = 0
    a[-1] = a[:, -1] = 0.3 * a[-2] + 0.7 * a[-3]
    yield "KKT, nearly singular", a.copy()
    factor = generator.integers(-9, 10, (300, 150)).astype(float)
    yield "integers, rank 150", factor @ factor.T
    a[100:, 100:] = 0
    yield "53-bit entries, rank 200", a


def _make_cell_pair(label: str, x: Matrix, make_certificate: Callable[[], str]) -> Iterator[Cell]:
    certificate = make_certificate()
    name = f"{label} ({len(certificate) / 1e6:.2f} MB)"
    yield Cell(name, make_certificate, {}, column="Make")
    yield Cell(name, partial(verikern.check_matrix_certificate, certificate, x), {}, column="Check")


def _generate_cells() -> Iterator[Cell]:
    for label, a in _generate_symmetric_matrices():
        make_certificate = partial(verikern.make_inertia_certificate, a, verikern.inertia(a))
        yield from _make_cell_pair(f"inertia, n = 300, {label}", a, make_certificate)
    tall = np.random.default_rng(0).standard_normal((10_000, 100))
    tall[:, -1] = tall[:, 0] + tall[:, 1]
    for label, x in (("10,000 x 100", tall), ("100 x 10,000", tall.T)):
        decision = verikern.matrix_rank(x)
        make_certificate = partial(verikern.make_matrix_rank_certificate, x, decision)
        yield from _make_cell_pair(f"matrix_rank, {label}, rank 99", x, make_certificate)


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    yield "Certificate (size)", _generate_cells()
