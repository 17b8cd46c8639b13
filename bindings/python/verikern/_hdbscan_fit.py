"""What a fitted HDBSCAN keeps, for prediction and for the results that it computes on demand."""

import contextlib
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _hdbscan_metrics as metrics
from ._chunks import check_budget
from ._control import DEFAULT_BUDGET, Control, Triangle
from ._errors import InvalidArgumentError, UnsupportedError
from ._native import hdbscan as _native

Reals = NDArray[np.float64]
Labels = NDArray[np.int64]

EDGE_DTYPE = np.dtype(
    [("parent", "i8"), ("child", "i8"), ("lambda_val", "f8"), ("child_size", "i8")]
)
_INFINITE_LABEL, _MISSING_LABEL = -2, -3
_FORMAT_VERSION = 1
_EMPTY_HIERARCHY = np.empty((0, 3))
_MATRIX_PREFIX = "The precomputed distance matrix"


class KernelOptions(NamedTuple):
    """The fields of verikern_hdbscan_options."""

    min_cluster_size: int
    min_samples: int
    cluster_selection_epsilon: float
    max_cluster_size: int
    metric: int
    cluster_selection_method: int
    allow_single_cluster: int
    ties: int
    p: float
    alpha: float
    n_rows: int = 0
    max_distance: float = 0.0


class Results(NamedTuple):
    labels: Labels
    probabilities: Reals
    outlier_scores: Reals
    cluster_persistence: Reals
    condensed_tree: NDArray[np.void]


def is_sparse(x: object) -> bool:
    module = sys.modules.get("scipy.sparse")
    return module is not None and type(x) is not np.ndarray and bool(module.issparse(x))


def _get_max_bytes(control: Control) -> float:
    return ((control and control[0]) or DEFAULT_BUDGET).max_bytes


def _copy_to_coo(x: Any, control: Control) -> Any:
    """As in SciPy, repeated entries stand for their sum."""
    if x.ndim != 2:
        raise InvalidArgumentError(f"x must be a matrix, not a {x.ndim}-D array")
    check_budget(64 * x.nnz, _get_max_bytes(control), "x")
    copy = x.copy()
    if hasattr(copy, "check_format"):
        copy.check_format(full_check=True)
    entries = copy.tocoo()
    entries.sum_duplicates()
    if x.format in ("bsr", "dia"):  # whose zeros may be padding
        entries.eliminate_zeros()
    return entries


def densify(x: Any, absent_value: float, control: Control) -> Reals:
    entries = _copy_to_coo(x, control)
    check_budget(8 * x.shape[0] * x.shape[1], _get_max_bytes(control), "x")
    dense = np.full(x.shape, absent_value)
    dense[entries.row, entries.col] = _native.read_points(entries.data, control)
    return dense


def should_densify(x: Any, metric: metrics.Metric, control: Control) -> bool:
    """Whether dense points fit the budget, or else a matrix of distances would not help."""
    row_count, col_count = x.shape if x.ndim == 2 else (0, 0)
    has_sparse_kernel = metric in ("euclidean", "l2", "manhattan", "cityblock", "l1", "cosine")
    fits_budget = 48 * row_count * col_count <= _get_max_bytes(control)
    return fits_budget or 2 * col_count <= row_count or not has_sparse_kernel


def list_edges(x: Any, triangle: Triangle, control: Control) -> Reals:
    """Return the stored entries of a sparse matrix of distances as (row, row, distance)."""
    if triangle not in (None, "lower", "upper"):
        raise InvalidArgumentError(f'triangle must be None, "lower" or "upper", not {triangle!r}')
    entries = _copy_to_coo(x, control)
    if x.shape[0] != x.shape[1]:
        raise InvalidArgumentError(f"{_MATRIX_PREFIX} must be square, but has shape {x.shape}")
    edges = np.column_stack([entries.row, entries.col, _native.read_points(entries.data, control)])
    if triangle is None:
        return edges
    is_read = entries.row > entries.col if triangle == "lower" else entries.row < entries.col
    return np.compress(is_read, edges, axis=0)


class _FiniteRows:
    """The rows without NaN or infinity, where the kernel sees only distances among those."""

    def __init__(self, points: Any) -> None:
        self.labels = np.zeros(points.shape[0], np.int64)
        for label, is_excluded in ((_INFINITE_LABEL, np.isinf), (_MISSING_LABEL, np.isnan)):
            if is_sparse(points):
                entries = points.tocoo()
                self.labels[entries.row[is_excluded(entries.data)]] = label
            else:
                self.labels[is_excluded(points).any(axis=1)] = label
        self.indices = np.flatnonzero(self.labels == 0)

    def expand_labels(self, labels: Labels) -> Labels:
        expanded = self.labels.copy()
        expanded[self.indices] = labels
        return expanded

    def expand_scores(self, scores: Reals, infinite_score: float = 0.0) -> Reals:
        expanded = np.full((len(self.labels), *scores.shape[1:]), infinite_score)
        expanded[self.labels == _MISSING_LABEL] = np.nan
        expanded[self.indices] = scores
        return expanded

    def expand_results(self, results: Results) -> Results:
        row_count, finite_count = len(self.labels), len(self.indices)
        edges = results.condensed_tree.copy()
        edges["parent"] += row_count - finite_count
        edges["child"][finite_count:] += row_count - finite_count
        row_edges = np.full(row_count, np.array((row_count, 0, 0.0, 1), EDGE_DTYPE))
        row_edges[self.indices] = edges[:finite_count]
        row_edges["child"] = np.arange(row_count)
        return Results(
            self.expand_labels(results.labels),
            self.expand_scores(results.probabilities),
            self.expand_scores(results.outlier_scores, 1.0),
            results.cluster_persistence,
            np.concatenate([row_edges, edges[finite_count:]]),
        )


def _explain_matrix_error(error: InvalidArgumentError, x: Any) -> InvalidArgumentError:
    """Put scikit-learn's wording, which its callers match, before the kernel's message."""
    message = str(error)
    if "is not symmetric" in message:
        return InvalidArgumentError(f"{_MATRIX_PREFIX} has asymmetric values: {message}")
    if "must be square" in message:
        message = f"{_MATRIX_PREFIX} has shape {np.shape(x)}: {message}"
    if "is NaN" in message or (_MATRIX_PREFIX in message and np.isnan(np.diagonal(x)).any()):
        message = f"np.nan values found in precomputed-dense. {message}"
    return InvalidArgumentError(message)


class Fit:
    """A fit of what the kernel reads: points, a matrix of distances or an edge list."""

    def __init__(self, options: KernelOptions, triangle: Triangle = None) -> None:
        self.options = options
        self.triangle = triangle
        self.data: Any = None
        self.hierarchy: Reals = _EMPTY_HIERARCHY
        self.exponent = 0
        self.spanning_tree: tuple[Reals, float] | None = None
        self.predictor: object = None

    def run(self, x: Any, with_spanning_tree: bool, control: Control) -> Results:
        """Fit `x`, and keep it without a copy."""
        try:
            output = _native.fit(x, self.options, with_spanning_tree, self.triangle, control)
        except InvalidArgumentError as error:
            if self.options.metric != metrics.PRECOMPUTED:
                raise
            raise _explain_matrix_error(error, x) from None
        self.data, labels, strengths, scores, persistence, edges = output[:6]
        self.hierarchy, self.exponent, tree, validity = output[6:]
        if tree is not None:
            self.spanning_tree = tree, validity
        return Results(labels, strengths, scores, persistence, edges.view(EDGE_DTYPE))

    def get_spanning_tree(self, control: Control) -> tuple[Reals, float]:
        if self.spanning_tree is None and self.data is not None:
            refit = Fit(self.options, self.triangle)
            refit.run(self._get_kernel_input(), True, control)
            if np.array_equal(np.sort(self.hierarchy[:, 1]), np.sort(refit.hierarchy[:, 1])):
                self.spanning_tree = refit.spanning_tree
        if self.spanning_tree is None:
            raise InvalidArgumentError(
                "X has changed since the fit; fit with gen_min_span_tree=True to keep the tree"
            )
        return self.spanning_tree

    def get_predictor(self, control: Control) -> object:
        if self.predictor is None:
            has_points = self.options.metric not in (metrics.PRECOMPUTED, metrics.EDGE_LIST)
            points = self.data if has_points else np.empty((0, 0))
            self.predictor = _native.create_predictor(
                points, self.hierarchy, self.exponent, self.options, control
            )
        return self.predictor

    def read_queries(self, x: Any, control: Control) -> Any:
        if not is_sparse(x):
            return _native.read_points(x, control)
        has_points = self.options.metric not in (metrics.PRECOMPUTED, metrics.EDGE_LIST)
        return densify(x, 0.0 if has_points else np.inf, control)

    def predict(self, x: Any, with_memberships: bool, control: Control) -> tuple[Any, Any, Any]:
        return _native.predict(self.get_predictor(control), x, with_memberships, control)

    def cut(self, cut_distance: float, min_cluster_size: int, control: Control) -> Labels:
        return _native.cut(self.hierarchy, self.exponent, cut_distance, min_cluster_size, control)

    def find_centroids(self, results: Results, control: Control) -> Reals:
        count = len(results.cluster_persistence)
        return _native.find_centers(self.data, *results[:2], count, None, control)

    def find_medoids(self, results: Results, control: Control) -> Reals:
        count = len(results.cluster_persistence)
        rows = _native.find_centers(self.data, *results[:2], count, self.options, control)
        medoids: Reals = self.data[rows]
        return medoids

    def _get_kernel_input(self) -> Any:
        return self.data

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"predictor": None, "version": _FORMAT_VERSION}
        if type(self) is Fit and self.options.metric == metrics.PRECOMPUTED:
            # Only the spanning tree needs the matrix, and is far smaller. If the matrix has
            # changed, the loaded model reports that when the tree is read.
            with contextlib.suppress(InvalidArgumentError):
                state["spanning_tree"] = self.get_spanning_tree(None)
            state["data"] = None
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (version := state.pop("version")) > _FORMAT_VERSION:
            raise UnsupportedError(
                f"this HDBSCAN has format {version}; upgrade verikern to load it"
            )
        vars(self).update(state)


class MatrixFit(Fit):
    """A fit of points through the matrix of their distances, which is not kept."""

    def __init__(
        self, options: KernelOptions, metric: metrics.Metric, params: Mapping[str, Any]
    ) -> None:
        super().__init__(options, "lower")
        self.metric = metric
        self.params = params
        self.rows = _FiniteRows(np.empty((0, 0)))

    def run(self, x: Any, with_spanning_tree: bool, control: Control) -> Results:
        x = self.read_queries(x, control)
        if x.ndim != 2:
            raise InvalidArgumentError(f"x must be a matrix, not a {x.ndim}-D array")
        check_budget(16 * x.shape[0] ** 2, _get_max_bytes(control), "the matrix of distances")
        self.rows = _FiniteRows(x)
        points = self.data = x[self.rows.indices]
        self.params = metrics.complete_params(self.metric, self.params, points)
        results = super().run(self._get_kernel_input(), with_spanning_tree, control)
        self.data = points
        return self.rows.expand_results(results)

    def get_spanning_tree(self, control: Control) -> tuple[Reals, float]:
        tree, validity = super().get_spanning_tree(control)
        rows = self.rows.indices[tree[:, :2].astype(np.intp)]
        return np.column_stack([rows, tree[:, 2]]), validity

    def read_queries(self, x: Any, control: Control) -> Any:
        if not is_sparse(x):
            return _native.read_points(x, control)
        if self.data is not None and not is_sparse(self.data):
            return densify(x, 0.0, control)
        entries = _copy_to_coo(x, control)
        entries.data = _native.read_points(entries.data, control)
        return entries.tocsr()

    def predict(self, x: Any, with_memberships: bool, control: Control) -> tuple[Any, Any, Any]:
        rows = _FiniteRows(x)
        shape = len(rows.indices), self.data.shape[0]
        check_budget(8 * shape[0] * shape[1], _get_max_bytes(control), "the matrix of distances")
        distances = np.empty(shape)
        if shape[0] != 0:
            points = x[rows.indices]
            distances = metrics.compute_distances(self.metric, self.params, points, self.data)
        labels, strengths, memberships = super().predict(distances, with_memberships, control)
        memberships = rows.expand_scores(memberships) if with_memberships else None
        return rows.expand_labels(labels), rows.expand_scores(strengths), memberships

    def cut(self, cut_distance: float, min_cluster_size: int, control: Control) -> Labels:
        return self.rows.expand_labels(super().cut(cut_distance, min_cluster_size, control))

    def find_centroids(self, results: Results, control: Control) -> Reals:
        centroids = np.empty((len(results.cluster_persistence), self.data.shape[1]))
        for label in range(len(centroids)):
            points, weights = self._select_cluster(results, label)
            points = densify(points, 0.0, control) if is_sparse(points) else points
            labels = np.zeros(len(weights), np.int64)
            centroids[label] = _native.find_centers(points, labels, weights, 1, None, control)[0]
        return centroids

    def find_medoids(self, results: Results, control: Control) -> Reals:
        medoids = np.empty((len(results.cluster_persistence), self.data.shape[1]))
        for label in range(len(medoids)):
            points, weights = self._select_cluster(results, label)
            distances = metrics.compute_distances(self.metric, self.params, points)
            labels = np.zeros(len(weights), np.int64)
            medoid = points[
                _native.find_centers(distances, labels, weights, 1, self.options, control)
            ]
            medoids[label] = (medoid.toarray() if is_sparse(medoid) else medoid)[0]
        return medoids

    def _select_cluster(self, results: Results, label: int) -> tuple[Any, Reals]:
        """Dense points are sorted, so that a tie does not depend on the order of the rows."""
        members = np.flatnonzero(results.labels[self.rows.indices] == label)
        if not is_sparse(self.data):
            members = members[np.lexsort(self.data[members].T[::-1])]
        return self.data[members], results.probabilities[self.rows.indices[members]]

    def _get_kernel_input(self) -> Any:
        return metrics.compute_distances(self.metric, self.params, self.data)
