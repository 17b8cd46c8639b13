"""scikit-learn's metrics for HDBSCAN: those of the kernel, and the others as distance matrices."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidArgumentError
from ._scalars import read_real_option

Metric = str | Callable[..., float]

# The values of verikern_metric.
EUCLIDEAN, PRECOMPUTED, COSINE, MANHATTAN, CHEBYSHEV, MINKOWSKI, EDGE_LIST = range(7)
_MAX_KERNEL_P = 64

_NORMS = {
    "euclidean": EUCLIDEAN,
    "l2": EUCLIDEAN,
    "manhattan": MANHATTAN,
    "cityblock": MANHATTAN,
    "l1": MANHATTAN,
    "chebyshev": CHEBYSHEV,
    "infinity": CHEBYSHEV,
    "minkowski": MINKOWSKI,
    "p": MINKOWSKI,
}
# Rows with NaN are excluded first, so nan_euclidean has nothing left to skip.
_KERNEL_METRICS = _NORMS | {"cosine": COSINE, "nan_euclidean": EUCLIDEAN}
_BALL_TREE_METRICS = frozenset(
    {
        "braycurtis",
        "canberra",
        "dice",
        "hamming",
        "haversine",
        "jaccard",
        "mahalanobis",
        "pyfunc",
        "rogerstanimoto",
        "russellrao",
        "seuclidean",
        "sokalmichener",
        "sokalsneath",
    }
)


def check_algorithm(algorithm: str, metric: Metric, is_sparse: bool) -> None:
    """Reject the combinations that scikit-learn rejects, although no algorithm is selected."""
    if algorithm in ("auto", "brute"):
        return
    if metric not in _NORMS and (algorithm == "kd_tree" or metric not in _BALL_TREE_METRICS):
        tree = "KDTree" if algorithm == "kd_tree" else "BallTree"
        raise InvalidArgumentError(
            f"{metric} is not a valid metric for a {tree}-based algorithm. Please select a "
            'different metric. With algorithm="auto", every metric is valid.'
        )
    if is_sparse:
        raise InvalidArgumentError("Sparse data matrices only support algorithm `brute`.")


def find_kernel_metric(metric: Metric, params: Mapping[str, Any]) -> tuple[int, float] | None:
    """Return the kernel's metric and its `p`, or None if the kernel has no such metric."""
    kind = _KERNEL_METRICS.get(metric) if isinstance(metric, str) else None
    if kind is None or (kind == MINKOWSKI and params.get("w") is not None):
        return None
    if params and (unknown := params.keys() - ({"p", "w"} if kind == MINKOWSKI else set())):
        raise InvalidArgumentError(f"metric_params has {min(unknown)!r}, which {metric} lacks")
    if kind != MINKOWSKI:
        return kind, 0.0
    p = read_real_option(params.get("p", 2.0), 'metric_params["p"]')
    if not p > 0:
        raise InvalidArgumentError(f'metric_params["p"] must be positive, not {p}')
    return (kind, p) if 1 <= p <= _MAX_KERNEL_P or p == math.inf else None


def complete_params(metric: Metric, params: Mapping[str, Any], points: Any) -> dict[str, Any]:
    """Add the parameters that default to statistics of the fitted points."""
    if params or metric not in ("seuclidean", "mahalanobis"):
        return dict(params)
    # In sorted order, so that rounding does not depend on the order of the rows.
    points = points[np.lexsort(points.T)]
    if metric == "seuclidean":
        return {"V": np.var(points, axis=0, ddof=1)}
    return {"V": np.atleast_2d(np.cov(points.T))}


def compute_distances(
    metric: Metric, params: Mapping[str, Any], points: Any, fitted_points: Any = None
) -> NDArray[np.float64]:
    """Return the distances from `points` to `fitted_points`, or among `points`."""
    targets = points if fitted_points is None else fitted_points
    if callable(metric):
        distances = np.zeros((points.shape[0], targets.shape[0]))
        for row in range(points.shape[0]):
            count = row if fitted_points is None else targets.shape[0]
            point = points[row]
            distances[row, :count] = [metric(point, targets[i], **params) for i in range(count)]
        return distances + distances.T if fitted_points is None else distances
    try:
        from sklearn.metrics import DistanceMetric, pairwise_distances
    except ImportError as error:
        raise ImportError(f"the metric {metric!r} needs scikit-learn for this input") from error
    if metric in _BALL_TREE_METRICS:
        distances = DistanceMetric.get_metric(metric, **params).pairwise(points, fitted_points)
    else:
        name = {"p": "minkowski", "infinity": "chebyshev"}.get(metric, metric)
        distances = pairwise_distances(points, fitted_points, metric=name, **params)
    if fitted_points is None:
        distances = np.minimum(distances, distances.T)
    return np.asarray(distances, np.float64)
