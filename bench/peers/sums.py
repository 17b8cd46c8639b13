"""The sums beside xsum, math.fsum and NumPy."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import verikern
import xsum
from numpy.typing import NDArray

from bench.timing import Cell, Job

Terms = NDArray[Any]
SIZES = (10**3, 10**5, 10**7)


def _generate_terms(n: int, binades: int) -> Terms:
    rng = np.random.default_rng(binades)
    return np.ldexp(rng.standard_normal(n), rng.integers(-binades // 2, binades // 2 + 1, n))


def xsum_peers(add: Callable[..., None], *terms: Terms) -> dict[str, Job]:
    def compute_sum(accumulator: Any) -> Any:
        state = accumulator()
        add(state, *terms)
        return xsum.xsum_round(state)

    return {
        "xsum small": partial(compute_sum, xsum.xsum_small_accumulator),
        "xsum large": partial(compute_sum, xsum.xsum_large_accumulator),
    }


def _make_sum_cells(spreads: tuple[int, ...]) -> Iterator[Cell]:
    for binades in spreads:
        for n in SIZES:
            x = _generate_terms(n, binades)
            peers = xsum_peers(xsum.xsum_add, x)
            if n == SIZES[0]:
                peers["math.fsum"] = partial(math.fsum, x.tolist())
            name = f"{n:,} terms" + (f" over {binades} binades" if binades else "")
            yield Cell(name, partial(verikern.exact_sum, x), peers, lambda a, b: bool(a == b))


def _make_dot_cells() -> Iterator[Cell]:
    for n in SIZES:
        x, y = _generate_terms(n, 0), _generate_terms(n, 2)
        peers = xsum_peers(xsum.xsum_add_dot, x, y)
        yield Cell(f"{n:,} terms", partial(verikern.exact_dot, x, y), peers)


def _make_axis_cells() -> Iterator[Cell]:
    for rows, cols in ((1000, 1000), (3000, 300), (100_000, 10)):
        x = _generate_terms(rows * cols, 0).reshape(rows, cols)
        for axis in (0, 1):
            ours = partial(verikern.exact_sum, x, axis)
            peers = {"numpy": partial(np.sum, x, axis)}
            yield Cell(f"{rows:,} x {cols:,}, axis {axis}", ours, peers)
    x = _generate_terms(900_000, 0).reshape(3000, 300)
    x[np.random.default_rng(0).random(x.shape) < 0.01] = np.nan
    for axis in (0, 1):
        ours, peers = partial(verikern.exact_sum, x, axis), {"numpy": partial(np.sum, x, axis)}
        yield Cell(f"3,000 x 300 with 1% NaN, axis {axis}", ours, peers)


def _make_shadow_sum_cells() -> Iterator[Cell]:
    inputs = {f"{n:,} terms": _generate_terms(n, 0) for n in (10, *SIZES)}
    inputs["100,000 terms, stride 2"] = _generate_terms(200_000, 0)[::2]
    inputs["100,000 terms, float32"] = _generate_terms(100_000, 0).astype(np.float32)
    for name, x in inputs.items():
        peer = partial(np.sum, x, dtype=np.float64)
        yield Cell(name, partial(verikern.ShadowSum().push, x), {"numpy.sum": peer})


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    yield "exact_sum, ordinary terms", _make_sum_cells((0,))
    yield "exact_sum, wide exponents", _make_sum_cells((100, 2000))
    yield "exact_dot (xsum rounds each product)", _make_dot_cells()
    yield "exact_sum along an axis (NumPy is not exact)", _make_axis_cells()
    yield "ShadowSum.push", _make_shadow_sum_cells()
