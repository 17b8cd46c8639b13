"""The ranks and singular values beside NumPy and FLINT.

Of the peers, only FLINT proves anything. Its matrices are built outside the timing.
"""

from collections.abc import Callable, Iterator
from functools import partial

import flint
import numpy as np
import verikern
from numpy.typing import NDArray

from bench.timing import Cell

Matrix = NDArray[np.float64]
SHAPES = ((200, 50), (10_000, 100), (1000, 1000))
ORDERS = (50, 200, 1000)


def draw_normal(rows: int, cols: int) -> Matrix:
    return np.random.default_rng([rows, cols]).standard_normal((rows, cols))


def draw_orthonormal(rows: int, cols: int, seed: int) -> Matrix:
    return np.linalg.qr(np.random.default_rng(seed).standard_normal((rows, cols)))[0]


def _add_dependent_columns(x: Matrix) -> Matrix:
    x[:, 7], x[:, -2], x[:, -1] = x[:, 0] + x[:, 1], 3 * x[:, 2] - x[:, 20], x[:, 3:7].sum(axis=1)
    return x


def _make_near_tolerance(rows: int, cols: int, graded: bool) -> Matrix:
    """With unit columns, the smallest singular value is about 1,000 times the tolerance."""
    smallest = 1000 * max(rows, cols) * 2.0**-52
    values = np.geomspace(1, smallest, cols) if graded else np.ones(cols)
    values[-1] = smallest * np.sqrt(np.mean(values**2))
    return np.asarray(draw_orthonormal(rows, cols, 1) * values @ draw_orthonormal(cols, cols, 2))


def _make_rank_cells(
    make: Callable[[int, int], Matrix], shapes: tuple[tuple[int, int], ...] = SHAPES
) -> Iterator[Cell]:
    for rows, cols in shapes:
        x = make(rows, cols)
        peers = {"numpy": partial(np.linalg.matrix_rank, x)}
        yield Cell(f"{rows:,} x {cols:,}", partial(verikern.matrix_rank, x), peers, _is_same_rank)


def _is_same_rank(ours: verikern.RankDecision, theirs: int) -> bool:
    return bool(ours.rank == theirs)


def _make_gram_rank_cells() -> Iterator[Cell]:
    for n in ORDERS:
        x = draw_normal(2 * n, n)
        g = x.T @ x
        peers = {"numpy": partial(np.linalg.matrix_rank, g, hermitian=True)}
        yield Cell(f"n = {n:,}", partial(verikern.gram_rank, g, n_rows=2 * n), peers, _is_same_rank)


def _make_gram_band_cells() -> Iterator[Cell]:
    """The eigenvalues run through the band around the tolerance, so no rank is certified."""
    for n in ORDERS:
        x = draw_orthonormal(2 * n, n, 1) * np.geomspace(1, 1e-8, n) @ draw_orthonormal(n, n, 2)
        g = x.T @ x
        peers = {"numpy": partial(np.linalg.matrix_rank, g, hermitian=True)}
        yield Cell(f"n = {n:,}", partial(verikern.gram_rank, g, n_rows=2 * n), peers)


def _make_singular_value_cells() -> Iterator[Cell]:
    for rows, cols in SHAPES:
        x = draw_normal(rows, cols)
        peers = {"numpy": partial(np.linalg.svd, x, compute_uv=False)}
        yield Cell(f"{rows:,} x {cols:,}", partial(verikern.singular_value_bounds, x), peers)


def _make_exact_rank_cells(transform: Callable[[Matrix], Matrix]) -> Iterator[Cell]:
    for rows, cols in SHAPES:
        x = transform(np.round(100 * draw_normal(rows, cols)))
        peers = {"flint": flint.fmpz_mat(x.astype(np.int64).tolist()).rank}
        yield Cell(
            f"{rows:,} x {cols:,}", partial(verikern.exact_rank, x), peers, lambda a, b: a == b
        )


def _make_low_rank_product(x: Matrix) -> Matrix:
    rank = x.shape[1] - 3
    return np.sign(x[:, :rank]) @ np.sign(x[-rank:])


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    yield (
        "matrix_rank, full",
        _make_rank_cells(draw_normal, (*SHAPES, (10, 3), (100_000, 5), (100, 10_000))),
    )
    yield (
        "matrix_rank, column-major",
        _make_rank_cells(lambda m, n: np.asfortranarray(draw_normal(m, n))),
    )
    yield (
        "matrix_rank, three dependent columns",
        _make_rank_cells(lambda m, n: _add_dependent_columns(draw_normal(m, n))),
    )
    yield (
        "matrix_rank, one value at 1,000 tol",
        _make_rank_cells(partial(_make_near_tolerance, graded=False)),
    )
    yield (
        "matrix_rank, graded to 1,000 tol",
        _make_rank_cells(partial(_make_near_tolerance, graded=True)),
    )
    yield "gram_rank", _make_gram_rank_cells()
    yield "gram_rank, eigenvalues through the band", _make_gram_band_cells()
    yield "singular_value_bounds", _make_singular_value_cells()
    yield "exact_rank, full", _make_exact_rank_cells(np.asarray)
    yield "exact_rank, three dependent columns", _make_exact_rank_cells(_add_dependent_columns)
    yield "exact_rank, product of thinner factors", _make_exact_rank_cells(_make_low_rank_product)
