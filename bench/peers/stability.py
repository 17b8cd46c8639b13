"""The stability test beside the same protocol on scikit-learn."""

from collections.abc import Iterator
from functools import partial

import sklearn.cluster
import verikern
from sklearn.datasets import load_iris, load_wine, make_blobs

from bench.timing import Cell
from fixtures.cluster import plain_stability
from fixtures.cluster.plain_stability import Labels, Points


def label_rows(x: Points, size: int) -> Labels:
    labels: Labels = sklearn.cluster.HDBSCAN(size, copy=False).fit_predict(x)
    return labels


def generate_cells() -> Iterator[Cell]:
    for name, load in (("iris, 150 x 4", load_iris), ("wine, 178 x 13", load_wine)):
        x = load().data
        peer = partial(plain_stability.cluster_stability, x, 0, label_rows)
        yield Cell(name, partial(verikern.cluster_stability, x, seed=0), {"scikit-learn": peer})
    for rows in (1000, 10_000):
        x = make_blobs(rows, 2, centers=4, random_state=0)[0]
        yield Cell(f"four blobs, {rows:,} x 2", partial(verikern.cluster_stability, x, seed=0), {})


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    yield "cluster_stability", generate_cells()
