"""The families of inputs: which values a table holds, and how an array is stored."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn import datasets

Array = NDArray[Any]
Shape = tuple[int, int]
Rng = np.random.Generator


@cache
def _data_set(name: str) -> Array:
    return np.ascontiguousarray(getattr(datasets, f"load_{name}")().data)


def _near_singular(rng: Rng, shape: Shape) -> Array:
    """Singular values graded over eight decades."""
    u, _, vt = np.linalg.svd(rng.standard_normal(shape), full_matrices=False)
    return np.asarray(u * np.geomspace(1, 1e-8, len(vt)) @ vt)


def _duplicates(rng: Rng, shape: Shape) -> Array:
    """Each row about three times, and the first column twice."""
    x = rng.standard_normal(shape)[rng.integers(0, shape[0] // 3, shape[0])]
    x[:, -1] = x[:, 0]
    return x


def _one_hot(rng: Rng, shape: Shape) -> Array:
    """Indicator columns of two factors, so both halves of a row sum to one."""
    levels = (shape[1] // 2, shape[1] - shape[1] // 2)
    return np.hstack([np.eye(count)[rng.integers(0, count, shape[0])] for count in levels])


#: The real data sets keep their own shape.
VALUES: dict[str, Callable[[Rng, Shape], Array]] = {
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "digits": lambda *_: _data_set("digits"),
    "breast cancer": lambda *_: _data_set("breast_cancer"),
    "ties": lambda rng, shape: rng.integers(0, 4, shape) / 10,
    "one-hot": _one_hot,
    "duplicates": _duplicates,
    "near-singular": _near_singular,
    "wide exponents": lambda rng, shape: np.ldexp(
        rng.standard_normal(shape), rng.integers(-60, 61, shape)
    ),
}

#: These change each array that is made from normal values.
STORAGE: dict[str, Callable[[Array], Array]] = {
    "column-major": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=-1)[..., ::2],
    "float32": lambda x: x.astype(np.float32),
    "int64": lambda x: np.rint(100 * x).astype(np.int64),
    "int32 labels": lambda x: x.astype(np.int32),
    "scattered labels": lambda x: x * 1_000_000_007,
    "text labels": lambda x: x.astype("U8"),
}

NUMBERS = (*list(VALUES)[1:], "column-major", "strided", "float32", "int64")


def gram(x: Array) -> Array:
    return np.asarray(x.T @ x)


def definite(x: Array) -> Array:
    """The Gram matrix with a small ridge, as a regularised model has."""
    g = gram(x)
    return np.asarray(g + np.diag(1e-10 * (g.diagonal() + g.diagonal().mean())))


def indefinite(x: Array) -> Array:
    """The Gram matrix of one half of the rows less that of the other."""
    return np.asarray(gram(x[::2]) - gram(x[1::2]))


def _is_nearly_square(x: Array) -> bool:
    return bool(abs(x.shape[0] - x.shape[1]) <= 1)


def costs(x: Array) -> Array:
    """A nearly square table as it is, and otherwise the distances between halves of its rows."""
    half = min(len(x) // 2, 300)
    return x if _is_nearly_square(x) else np.asarray(cdist(x[:half], x[-half:]))


def make_gated_costs(x: Array) -> tuple[Array, float]:
    """Nonnegative costs, and an unmatched cost whose gate admits about two pairs a row."""
    cost = np.abs(costs(x))
    return cost, float(np.nanquantile(cost, 2 / cost.shape[1])) / 2


def make_system(x: Array) -> Array:
    """The leading square of a nearly square table, and otherwise its regularised Gram matrix."""
    order = min(x.shape)
    return x[:order, :order].copy() if _is_nearly_square(x) else definite(x)


def split_into_squares(x: Array) -> Array:
    """The square blocks of a tall table, without any rows that remain."""
    order = x.shape[1]
    return x[: len(x) - len(x) % order].reshape(-1, order, order)


def make_clusters(x: Array) -> Array:
    """The rows, moved into four groups, which for normal values are 8 deviations apart."""
    return np.asarray(x + 12 * np.nanmedian(np.abs(x)) * (np.arange(len(x)) % 4)[:, None])


def labelings(x: Array, per_deviation: float = 2) -> tuple[Array, Array]:
    """Two binnings of correlated columns."""
    a, b = (np.unique_inverse(np.rint(per_deviation * v))[1] for v in (x[:, 0], x @ [1, 0.3]))
    return a, b
