"""A whole HDBSCAN fit beside the other libraries' fits, and beside the fastest spanning tree."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import fast_hdbscan
import hdbscan
import hdbscan_rs
import numpy as np
import quitefastmst
import sklearn.cluster
import verikern
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from bench.timing import Cell, Job

Points = NDArray[np.float64]
SIZES = [(80, 5), (2000, 10), (20_000, 2), (100_000, 3), (20_000, 10), (5000, 64)]
# scikit-learn takes time quadratic in the rows, and past this it is far from the fastest.
QUADRATIC_ROWS = 20_000
MAX_QUADRATIC_WORK = 10**8
METRIC_SIZES = [(200, 5), (2000, 10), (3000, 64), (2000, 384), (20_000, 384)]
METRICS: list[tuple[str, dict[str, float]]] = [
    ("euclidean", {}),
    ("cosine", {}),
    ("manhattan", {}),
    ("chebyshev", {}),
    ("minkowski", {"p": 3.0}),
]


def generate_blobs(rows: int, cols: int) -> Points:
    rng = np.random.default_rng(0)
    centres = rng.uniform(-10, 10, (8, cols))
    return centres[rng.integers(0, 8, rows)] + rng.standard_normal((rows, cols))


def generate_gaussian(rows: int, cols: int) -> Points:
    return np.random.default_rng(0).standard_normal((rows, cols))


def make_peer_jobs(x: Points, samples: int = 5) -> dict[str, Job]:
    # hdbscan and fast_hdbscan do not count the point itself.
    peers: dict[str, Job] = {
        "hdbscan": lambda: hdbscan.HDBSCAN(min_samples=samples - 1, core_dist_n_jobs=1).fit(x),
        "fast_hdbscan": lambda: fast_hdbscan.HDBSCAN(min_samples=samples - 1).fit(x),
    }
    if len(x) <= QUADRATIC_ROWS:
        peers["hdbscan-rs"] = lambda: hdbscan_rs.HDBSCAN(5, min_samples=samples).fit(x)
        peers["scikit-learn"] = lambda: sklearn.cluster.HDBSCAN(5, samples, copy=False).fit(x)
    return peers


def make_verikern_job(x: NDArray[np.floating[Any]], **parameters: Any) -> Job:
    return lambda: verikern.HDBSCAN(**parameters).fit(x)


def generate_fit_cells() -> Iterator[Cell]:
    # These calls JIT-compile fast_hdbscan. Past 30 columns its neighbours are approximate.
    for cols in (2, 64):
        make_peer_jobs(generate_blobs(200, cols))["fast_hdbscan"]()
    for rows, cols in SIZES:
        x = generate_blobs(rows, cols)
        yield Cell(f"{rows:,} x {cols}", make_verikern_job(x), make_peer_jobs(x))


def make_metric_peers(x: Points, metric: str, params: dict[str, float]) -> dict[str, Any]:
    """The estimators that finish in seconds. On wider input the others take ten times as long."""
    rows, cols = x.shape
    keywords = {"metric_kwds": params} if params else {}
    peers = {"fast_hdbscan": fast_hdbscan.HDBSCAN(min_samples=4, metric=metric, **keywords)}
    is_small = rows * rows * cols <= MAX_QUADRATIC_WORK
    if metric != "chebyshev" and (is_small or (metric == "euclidean" and rows * cols < 10**6)):
        peers["hdbscan-rs"] = hdbscan_rs.HDBSCAN(5, metric=metric, **params)
    if is_small:
        peers["scikit-learn"] = sklearn.cluster.HDBSCAN(
            metric=metric, metric_params=params, copy=False
        )
    if is_small or (cols <= 10 and metric != "cosine"):
        algorithm = "generic" if metric == "cosine" else "best"
        peers["hdbscan"] = hdbscan.HDBSCAN(
            min_samples=4, metric=metric, algorithm=algorithm, core_dist_n_jobs=1, **params
        )
    return peers


def generate_metric_cells() -> Iterator[Cell]:
    for metric, params in METRICS:
        for rows, cols in METRIC_SIZES:
            x = generate_blobs(rows, cols).astype(np.float32)
            wide = x.astype(np.float64)  # hdbscan and hdbscan-rs need doubles
            jobs = {
                name: partial(peer.fit, x if name == "fast_hdbscan" else wide)
                for name, peer in make_metric_peers(wide, metric, params).items()
            }
            jobs["fast_hdbscan"]()  # Each metric and width may JIT-compile other code.
            job = make_verikern_job(x, metric=metric, metric_params=params)
            column = metric + "".join(f", {name} = {value:g}" for name, value in params.items())
            yield Cell(f"{rows:,} x {cols}", job, jobs, column=column)


def generate_prediction_cells() -> Iterator[Cell]:
    for rows, cols in METRIC_SIZES[:-1]:
        points = generate_blobs(rows + max(200, rows // 10), cols)
        x, queries = points[:rows], points[rows:]
        model = verikern.HDBSCAN(prediction_data=True).fit(x)
        package = hdbscan.HDBSCAN(min_samples=4, prediction_data=True, core_dist_n_jobs=1).fit(x)
        rust = hdbscan_rs.HDBSCAN(5)
        rust.fit(x)
        peers = {
            "hdbscan": partial(hdbscan.approximate_predict, package, queries),
            "hdbscan-rs": partial(rust.approximate_predict, queries),
        }
        yield Cell(
            f"{len(queries)} against {rows:,} x {cols}", partial(model.predict, queries), peers
        )


def generate_spanning_tree_cells() -> Iterator[Cell]:
    for name, generate in (("blobs", generate_blobs), ("gaussian", generate_gaussian)):
        for rows, cols in SIZES:
            x = generate(rows, cols)
            tree = partial(quitefastmst.mst_euclid, x, M=4)
            peers: dict[str, Job] = {"quitefastmst": tree}
            yield Cell(f"{rows:,} x {cols}", make_verikern_job(x), peers, column=name)


def generate_other_cells() -> Iterator[Cell]:
    x = generate_blobs(10_000, 3)
    yield Cell(
        "10,000 x 3, min_samples 100", make_verikern_job(x, min_samples=100), make_peer_jobs(x, 100)
    )
    yield Cell("10,000 x 3, one decimal", make_verikern_job(x.round(1)), make_peer_jobs(x.round(1)))
    yield Cell(
        "2,000 x 256, Gaussian",
        make_verikern_job(generate_gaussian(2000, 256)),
        make_peer_jobs(generate_gaussian(2000, 256)),
    )
    with_sentinels = generate_gaussian(40_000, 3)
    with_sentinels[np.random.default_rng(1).random(with_sentinels.shape) < 0.05] = 1e30
    yield Cell("40,000 x 3, 5% of cells 1e30", make_verikern_job(with_sentinels), {})
    categories = np.random.default_rng(0).integers(0, 20, (4000, 10))
    one_hot = 0.7 * np.eye(20)[categories].reshape(4000, 200)
    yield Cell("4,000 x 200, one-hot times 0.7", make_verikern_job(one_hot), {})
    prim = {"scikit-learn": make_peer_jobs(x)["scikit-learn"]}
    yield Cell('10,000 x 3, ties="prim"', make_verikern_job(x, ties="prim"), prim)
    distances = cdist(x[:3000], x[:3000])
    peers = {
        "scikit-learn": sklearn.cluster.HDBSCAN(metric="precomputed", copy=True),
        "hdbscan": hdbscan.HDBSCAN(min_samples=4, metric="precomputed"),
    }
    yield Cell(
        "3,000 x 3,000, precomputed",
        make_verikern_job(distances, metric="precomputed"),
        {name: partial(peer.fit, distances) for name, peer in peers.items()},
    )


def generate_scaling_cells() -> Iterator[Cell]:
    for rows in (10_000, 100_000, 1_000_000):
        x = generate_blobs(rows, 3)
        yield Cell("blobs", make_verikern_job(x), {}, column=f"{rows:,} x 3")
        with_duplicates = x.copy()
        with_duplicates[rows // 10 :] = x[np.arange(rows - rows // 10) % 20]
        job = make_verikern_job(with_duplicates)
        yield Cell("90% duplicates of 20 points", job, {}, column=f"{rows:,} x 3")


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    yield "fit, eight blobs", generate_fit_cells()
    yield "fit, other inputs", generate_other_cells()
    yield "predict", generate_prediction_cells()
    yield "fit, eight blobs in float32", generate_metric_cells()
    yield "fit, beside quitefastmst's spanning tree alone", generate_spanning_tree_cells()
    yield "fit, by size", generate_scaling_cells()
