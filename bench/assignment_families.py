"""Cost matrices of common kinds, and of kinds that are hard for solvers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

Matrix = NDArray[np.float64]


def _make_euclidean(rng: np.random.Generator, n: int) -> Matrix:
    offsets = rng.random((n, 1, 2)) - rng.random((n, 2))
    return np.hypot(offsets[..., 0], offsets[..., 1])


def make_one_minus_iou(rng: np.random.Generator, n: int) -> Matrix:
    """Boxes in a crowd against the same boxes a frame later, a tenth of them replaced."""
    field = 60 * np.sqrt(n)
    before = np.hstack([field * rng.random((n, 2)), rng.uniform(20, 60, (n, 2))])
    after = before + rng.normal(0, 3, (n, 4))
    after[: n // 10, :2] = field * rng.random((n // 10, 2))
    a, b = before[:, None], rng.permutation(after)[None]
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    sides = np.clip(sides - np.maximum(a[..., :2], b[..., :2]), 0, None)
    intersection = sides[..., 0] * sides[..., 1]
    return np.asarray(
        1 - intersection / (a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - intersection)
    )


def _make_masked_uniform(rng: np.random.Generator, n: int, fraction: float, value: float) -> Matrix:
    is_masked = rng.random((n, n)) < fraction
    is_masked[np.arange(n), rng.permutation(n)] = False
    return np.where(is_masked, value, rng.random((n, n)))


def _make_cloud_distances(
    rng: np.random.Generator, n: int, metric: Any, shift: float = 0, dimension: int = 2
) -> Matrix:
    """Distances between two normal samples. A shift between them makes augmenting paths long."""
    sources, targets = rng.standard_normal((2, n, dimension))
    return np.asarray(cdist(sources, targets + shift, metric))


def _make_duplicate_row(rng: np.random.Generator, n: int) -> Matrix:
    return _make_cloud_distances(rng, n, "sqeuclidean", 2)[np.r_[0, 0, 2:n]]


def _make_clustered_distances(rng: np.random.Generator, n: int) -> Matrix:
    """Squared distances between two samples of one mixture, whose cluster sizes differ."""
    centers = 10 * rng.standard_normal((8, 3))
    sources, targets = centers[rng.integers(8, size=(2, n))] + rng.standard_normal((2, n, 3))
    return np.asarray(cdist(sources, targets, "sqeuclidean"))


def _make_likelihoods(rng: np.random.Generator, n: int) -> Matrix:
    """Negated normal densities of detections around tracks, down to underflow. 10% are clutter."""
    tracks = 100 * rng.random((n, 2))
    detections = tracks + rng.standard_normal((n, 2))
    detections[: n // 10] = 100 * rng.random((n // 10, 2))
    squares = cdist(tracks, rng.permutation(detections), "sqeuclidean")
    return np.asarray(np.exp(-0.5 * squares) / (-2 * np.pi))


def _make_idf1_blocks(rng: np.random.Generator, n: int) -> Matrix:
    """The padded matrix of the IDF1 metric: frame counts, a zero block and 1e10 for no pair."""
    identities = max(1, n // 6)
    tracks = n - identities
    lengths = rng.integers(5, 100, tracks)
    overlap = np.zeros((identities, tracks))
    overlap[rng.integers(identities, size=tracks), range(tracks)] = lengths - rng.integers(
        5, size=tracks
    )
    identity_lengths = overlap.sum(axis=1) + rng.integers(1, 50, identities)
    cost = np.full((n, n), 1e10)
    cost[:identities, :tracks] = np.add.outer(identity_lengths, lengths) - 2 * overlap
    cost[identities:, tracks:] = 0
    np.fill_diagonal(cost[:identities, tracks:], identity_lengths)
    np.fill_diagonal(cost[identities:, :tracks], lengths)
    return cost


def _make_confusion_counts(rng: np.random.Generator, n: int) -> Matrix:
    """The negated contingency table of two labelings that agree on half of their points."""
    labels = rng.integers(n, size=30 * n)
    others = np.where(rng.random(30 * n) < 0.5, labels, rng.integers(n, size=30 * n))
    cells = n * labels + rng.permutation(n)[others]
    return -np.bincount(cells, minlength=n * n).reshape(n, n).astype(float)


def _make_additive(rng: np.random.Generator, n: int) -> Matrix:
    return 100 * (rng.random((n, 1)) + rng.random(n)) + rng.random((n, n))


Family = Callable[[np.random.Generator, int], Matrix]

FAMILIES: dict[str, Family] = {
    "uniform": lambda rng, n: rng.random((n, n)),
    "normal": lambda rng, n: rng.standard_normal((n, n)),
    "log-normal": lambda rng, n: rng.lognormal(0, 3, (n, n)),
    "row + column + noise": _make_additive,
    "integers 0-9": lambda rng, n: rng.integers(0, 10, (n, n)).astype(float),
    "integers 0-999": lambda rng, n: rng.integers(0, 1000, (n, n)).astype(float),
    "decimal k/100": lambda rng, n: rng.integers(0, 10_000, (n, n)) / 100,
    "decimal k/10": lambda rng, n: rng.integers(1, 100, (n, n)) / 10,
    "confusion counts": _make_confusion_counts,
    "Euclidean": _make_euclidean,
    "rounded Euclidean": lambda rng, n: np.round(1000 * _make_euclidean(rng, n)),
    "cosine, 64-D": lambda rng, n: _make_cloud_distances(rng, n, "cosine", dimension=64),
    "clusters": _make_clustered_distances,
    "shifted clouds": lambda rng, n: _make_cloud_distances(rng, n, "sqeuclidean", 2),
    "shifted clouds, L1": lambda rng, n: _make_cloud_distances(rng, n, "cityblock", 2),
    "1-D distance": lambda rng, n: np.abs(rng.random((n, 1)) - rng.random(n)),
    "i*j": lambda _, n: np.outer(np.arange(1.0, n + 1), np.arange(1.0, n + 1)),
    "rank 4": lambda rng, n: rng.random((n, 4)) @ rng.random((4, n)),
    "duplicate row": _make_duplicate_row,
    "repeated rows": lambda rng, n: rng.random((max(1, n // 4), n)).repeat(4, axis=0),
    "1-IoU": make_one_minus_iou,
    "likelihoods": _make_likelihoods,
    "IDF1 blocks": _make_idf1_blocks,
    "80% forbidden": lambda rng, n: _make_masked_uniform(rng, n, 0.8, np.inf),
    "1e18 sentinels": lambda rng, n: _make_masked_uniform(rng, n, 0.5, 1e18),
    "n/10 rows": lambda rng, n: rng.random((max(1, n // 10), n)),
    "n/2 columns, Euclidean": lambda rng, n: _make_euclidean(rng, n)[:, : n // 2].copy(),
    "0.9 n rows, shifted clouds": lambda rng, n: _make_cloud_distances(rng, n, "sqeuclidean", 2)[
        n // 10 :
    ],
}


#: The families that usually have several optima.
TIED_FAMILIES = [
    "integers 0-9",
    "integers 0-999",
    "decimal k/10",
    "rounded Euclidean",
    "shifted clouds, L1",
    "1-D distance",
    "duplicate row",
    "repeated rows",
    "1-IoU",
    "likelihoods",
    "IDF1 blocks",
]


def make_gaussian_weights(rng: np.random.Generator, n: int, tracked: bool) -> Matrix:
    """Negated likelihoods, down to 1e-200, between points and their successors or others."""
    before = rng.random((n, 2))
    moved = rng.permutation(before + rng.normal(0, 0.3 * n**-0.5, (n, 2)))
    offsets = before[:, None] - (moved if tracked else rng.random((n, 2)))
    return np.asarray(-np.exp(-250 * (offsets**2).sum(axis=2)))


def make_sparse_costs(rng: np.random.Generator, n: int, geometric: bool) -> Any:
    """Ten edges a row, one of them from a planted perfect matching.

    Geometric: points move by about their spacing, and each is joined to its nearest successors.
    """
    planted = rng.permutation(n)
    if geometric:
        before = rng.random((n, 2))
        after = np.empty_like(before)
        after[planted] = before + rng.normal(0, n**-0.5, (n, 2))
        columns = KDTree(after).query(before, 10)[1]
    else:
        columns = np.sort(rng.integers(0, n - 9, (n, 10))) + np.arange(10)
    missing = (columns != planted[:, None]).all(axis=1)
    columns[missing, -1] = planted[missing]
    columns.sort()
    if geometric:
        costs = np.linalg.norm(before[:, None] - after[columns], axis=2)
    else:
        costs = rng.random((n, 10))
    return csr_array((costs.ravel(), columns.ravel(), 10 * np.arange(n + 1)), shape=(n, n))
