"""HDBSCAN as a scikit-learn estimator that needs only NumPy."""

import inspect
import operator
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _hdbscan_metrics as metrics
from ._control import Budget, Control, Progress, Triangle
from ._errors import InvalidArgumentError
from ._hdbscan_fit import (
    Fit,
    KernelOptions,
    MatrixFit,
    densify,
    is_sparse,
    list_edges,
    should_densify,
)
from ._native import hdbscan as _native
from ._scalars import (
    read_choice,
    read_integer_option,
    read_optional_integer_option,
    read_real_option,
)

__all__ = ["HDBSCAN"]

_OPTIONAL_RESULTS = ("feature_names_in_", "centroids_", "medoids_")
_FLOAT64 = np.dtype(np.float64)
_IMMUTABLE_TYPES = frozenset({type(None), bool, int, float, str})

#: Returns every parameter that `HDBSCAN._plan_fit` reads.
_get_plan_parameters = operator.attrgetter(
    "min_cluster_size",
    "min_samples",
    "cluster_selection_epsilon",
    "max_cluster_size",
    "metric",
    "metric_params",
    "alpha",
    "algorithm",
    "leaf_size",
    "cluster_selection_method",
    "allow_single_cluster",
    "store_centers",
    "ties",
    "triangle",
)


class _NotFittedError(InvalidArgumentError, AttributeError):
    """An AttributeError, so that hasattr is false for a result that is not available."""


class _PlanCache:
    """The parameters of the last fit of an array, and their options.

    Validating parameters takes as long as clustering 20 rows. They are compared by identity,
    because 5.0 equals 5 and is not a valid size.
    """

    entry: tuple[tuple[object, ...], KernelOptions] | None = None


_plan_cache = _PlanCache()


class _Svg(str):
    """A document that notebooks display as an image."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)


def _read_flag(value: object, name: str) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise InvalidArgumentError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _get_feature_names(x: object) -> list[str] | None:
    names = getattr(x, "columns", ())
    return list(names) if len(names) != 0 and all(isinstance(name, str) for name in names) else None


def _count_usable_cpus() -> int:
    """Respect the process's CPU affinity, on the systems that have one."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _resolve_thread_count(n_jobs: int | None) -> int:
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, (int, np.integer)) or n_jobs == 0:
        raise InvalidArgumentError(f"n_jobs must be None or a nonzero integer, not {n_jobs!r}")
    return int(n_jobs) if n_jobs > 0 else max(1, _count_usable_cpus() + 1 + int(n_jobs))


class HDBSCAN:
    """Density-based clusters that do not depend on the order of rows or columns, or on scale.

    Parameters
    ----------
    min_cluster_size : the minimum number of rows in a cluster.
    min_samples : a row's core distance is to this neighbour, itself the first. By default
        `min_cluster_size`.
    cluster_selection_epsilon : clusters that split at less than this distance are merged.
    max_cluster_size : excess of mass selects no larger cluster.
    metric : "euclidean", "cosine", "manhattan", "chebyshev" and "minkowski" are exact.
        "precomputed" takes a symmetric matrix of distances, dense or sparse, in which an infinite
        or absent entry means "not connected". A callable, or another of scikit-learn's metrics,
        fills such a matrix first.
    metric_params : arguments of the metric, such as {"p": 3} for "minkowski", or "max_distance" for
        sparse distances.
    alpha : divides each distance, but no core distance, in the weight of an edge.
    algorithm, leaf_size : are validated as in scikit-learn, and have no other effect.
    n_jobs : the number of threads; -1 for all the CPUs that the process may use. The result does
        not depend on it.
    cluster_selection_method : "eom" (excess of mass) or "leaf".
    allow_single_cluster : whether the root of the tree may be selected.
    store_centers : "centroid", "medoid" or "both", to compute `centroids_` and `medoids_`.
    copy : whether the model keeps a copy of the points for `predict`, or only a reference. `X` is
        never changed, and a matrix of distances is never copied.
    ties : "together" removes edges of equal weight at once, and numbers clusters by their first
        row. "prim" gives scikit-learn's labels under a stable sort of edges, in quadratic time.
    triangle : with "precomputed", the triangle to read. By default the upper triangle of a dense
        matrix must be zero, or agree with the lower one to rounding.
    prediction_data, gen_min_span_tree : whether `fit` builds the index for `predict`, or
        `minimum_spanning_tree_`. Otherwise each is built on first use.
    budget : limits on memory and work.
    """

    #: Each row's cluster, or -1 for noise, -2 for a row with an infinity and -3 for one with NaN.
    labels_: NDArray[np.int64]
    #: Each row's strength of membership.
    probabilities_: NDArray[np.float64]
    #: Each row's GLOSH score.
    outlier_scores_: NDArray[np.float64]
    #: Each cluster's stability, scaled to [0, 1].
    cluster_persistence_: NDArray[np.float64]
    #: Records (parent, child, lambda_val, child_size), in order of child.
    condensed_tree_: NDArray[np.void]
    #: With `store_centers`, each cluster's mean, weighted by `probabilities_`.
    centroids_: NDArray[np.float64]
    #: With `store_centers`, each cluster's point of least weighted distance to the others.
    medoids_: NDArray[np.float64]
    #: The number of columns of `X`.
    n_features_in_: int
    #: The names of the columns of `X`, if they are all strings.
    feature_names_in_: NDArray[np.object_]

    def __init__(
        self,
        min_cluster_size: int = 5,
        min_samples: int | None = None,
        cluster_selection_epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        metric: metrics.Metric = "euclidean",
        metric_params: Mapping[str, Any] | None = None,
        alpha: float = 1.0,
        algorithm: str = "auto",
        leaf_size: int = 40,
        n_jobs: int | None = None,
        cluster_selection_method: str = "eom",
        allow_single_cluster: bool = False,
        store_centers: str | None = None,
        copy: bool = True,
        *,
        ties: str = "together",
        triangle: Triangle = None,
        prediction_data: bool = False,
        gen_min_span_tree: bool = False,
        budget: Budget | None = None,
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.max_cluster_size = max_cluster_size
        self.metric = metric
        self.metric_params = metric_params
        self.alpha = alpha
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.n_jobs = n_jobs
        self.cluster_selection_method = cluster_selection_method
        self.allow_single_cluster = allow_single_cluster
        self.store_centers = store_centers
        self.copy = copy
        self.ties = ties
        self.triangle = triangle
        self.prediction_data = prediction_data
        self.gen_min_span_tree = gen_min_span_tree
        self.budget = budget

    def fit(self, X: ArrayLike, y: object = None, *, progress: Progress | None = None) -> Self:
        """Cluster the rows of `X`, which may be sparse. `y` is ignored."""
        control = self._get_control(progress)
        is_array = type(X) is np.ndarray
        fit, data = (
            (self._plan_array_fit(X, control), X) if is_array else self._plan_fit(X, control)
        )
        results = fit.run(data, _read_flag(self.gen_min_span_tree, "gen_min_span_tree"), control)
        is_precomputed = self.metric == "precomputed"
        is_converted = data is not X or (type(X) is np.ndarray and X.dtype != _FLOAT64)
        if self.copy and not (is_precomputed or is_converted):
            fit.data = fit.data.copy()
        optional_results: dict[str, Any] = {}
        if self.store_centers in ("centroid", "both"):
            optional_results["centroids_"] = fit.find_centroids(results, control)
        if self.store_centers in ("medoid", "both"):
            optional_results["medoids_"] = fit.find_medoids(results, control)
        if _read_flag(self.prediction_data, "prediction_data"):
            fit.get_predictor(control)
        if not is_array and (names := _get_feature_names(X)) is not None:
            optional_results["feature_names_in_"] = np.array(names, dtype=object)

        # Reading vars(self) slows each later access to an attribute, so a first fit avoids it.
        if hasattr(self, "labels_"):
            for name in _OPTIONAL_RESULTS:
                vars(self).pop(name, None)
        if optional_results:
            vars(self).update(optional_results)
        self._fit = fit
        self.n_features_in_ = len(results.labels) if is_precomputed else fit.data.shape[1]
        (
            self.labels_,
            self.probabilities_,
            self.outlier_scores_,
            self.cluster_persistence_,
            self.condensed_tree_,
        ) = results
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> NDArray[np.int64]:
        """Fit, and return `labels_`."""
        return self.fit(X).labels_

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        """Return the label of each new row in the fitted tree, which is not changed.

        With "precomputed", a row has the distances from one new point to all fitted rows.
        """
        return self.approximate_predict(X)[0]

    def approximate_predict(self, X: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Return the labels of `predict`, and each row's strength of membership."""
        return self._predict(X, False)[:2]

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return each new row's membership of each cluster. The remainder to 1 is that of noise."""
        memberships: NDArray[np.float64] = self._predict(X, True)[2]
        return memberships

    def dbscan_clustering(
        self, cut_distance: float, min_cluster_size: int = 5
    ) -> NDArray[np.int64]:
        """Return the labels of DBSCAN without border points: the tree, cut at `cut_distance`."""
        return self._get_fit("dbscan_clustering").cut(
            read_real_option(cut_distance, "cut_distance"),
            read_integer_option(min_cluster_size, "min_cluster_size", 1),
            self._get_control(),
        )

    @property
    def minimum_spanning_tree_(self) -> NDArray[np.float64]:
        """Rows (row, greater row, mutual reachability), in order of the last."""
        return self._get_fit("minimum_spanning_tree_").get_spanning_tree(self._get_control())[0]

    @property
    def relative_validity_(self) -> float:
        """The DBCV index as approximated from the spanning tree, from -1 to 1."""
        return self._get_fit("relative_validity_").get_spanning_tree(self._get_control())[1]

    def plot_condensed_tree(
        self, path: str | os.PathLike[str] | None = None, *, title: str = ""
    ) -> str:
        """Return the condensed tree as an SVG document, and write it to `path` if that is given."""
        self._require_fitted("plot_condensed_tree")
        words = np.ascontiguousarray(self.condensed_tree_).view(np.int64)
        text = title.replace("\0", "\ufffd").encode(errors="replace")
        svg = _native.plot(words, self.labels_, text, self._get_control())
        if path is not None:
            if Path(path).suffix.lower() in (".png", ".pdf", ".jpg", ".jpeg"):
                raise InvalidArgumentError(f"the plot is SVG, so path cannot be {str(path)!r}")
            Path(path).write_text(svg, encoding="utf-8", newline="\n")
        return _Svg(svg)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the arguments of the constructor."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change arguments of the constructor."""
        if unknown := params.keys() - self.get_params().keys():
            raise InvalidArgumentError(f"HDBSCAN has no parameter {min(unknown)!r}")
        vars(self).update(params)
        return self

    def _get_control(self, progress: Progress | None = None) -> Control:
        return self.budget, _resolve_thread_count(self.n_jobs), progress

    def _read_options(self, metric: int, p: float) -> KernelOptions:
        alpha = read_real_option(self.alpha, "alpha")
        if alpha == 0:  # which selects the default in the C interface
            raise InvalidArgumentError("alpha must be positive, not 0")
        return KernelOptions(
            read_integer_option(self.min_cluster_size, "min_cluster_size", 2),
            read_optional_integer_option(self.min_samples, "min_samples", 1),
            read_real_option(self.cluster_selection_epsilon, "cluster_selection_epsilon"),
            read_optional_integer_option(self.max_cluster_size, "max_cluster_size", 1),
            metric,
            read_choice(self.cluster_selection_method, "cluster_selection_method", ("eom", "leaf")),
            int(_read_flag(self.allow_single_cluster, "allow_single_cluster")),
            read_choice(self.ties, "ties", ("together", "prim")),
            p,
            alpha,
        )

    def _plan_array_fit(self, x: Any, control: Control) -> Fit:
        """As `_plan_fit`, for an ndarray, whose plan depends only on the parameters."""
        parameters, entry = _get_plan_parameters(self), _plan_cache.entry
        if entry is not None and all(map(operator.is_, parameters, entry[0])):
            return Fit(entry[1], self.triangle)
        fit = self._plan_fit(x, control)[0]
        if type(fit) is Fit and _IMMUTABLE_TYPES.issuperset(map(type, parameters)):
            _plan_cache.entry = parameters, fit.options
        return fit

    def _plan_fit(self, x: Any, control: Control) -> tuple[Fit, Any]:
        """Validate the parameters, and return the kind of fit for `x` and its input."""
        metric, has_sparse_input = self.metric, is_sparse(x)
        params = {} if self.metric_params is None else self.metric_params
        if not (isinstance(metric, str) or callable(metric)):
            raise InvalidArgumentError(f"metric must be a name or a callable, not {metric!r}")
        if not isinstance(params, (dict, Mapping)):
            raise InvalidArgumentError(f"metric_params must be a dict or None, not {params!r}")
        read_choice(self.algorithm, "algorithm", ("auto", "brute", "kd_tree", "ball_tree"))
        read_integer_option(self.leaf_size, "leaf_size", 1)
        if self.store_centers is not None:
            read_choice(self.store_centers, "store_centers", ("centroid", "medoid", "both"))
        metrics.check_algorithm(self.algorithm, metric, has_sparse_input)
        if metric == "precomputed":
            return self._plan_precomputed_fit(x, params, control)
        if self.triangle is not None:
            raise InvalidArgumentError(
                f'triangle applies only with metric="precomputed", not {metric!r}'
            )
        kernel_metric = metrics.find_kernel_metric(metric, params)
        if has_sparse_input and should_densify(x, metric, control):
            x, has_sparse_input = densify(x, 0.0, control), False
        if kernel_metric is None or has_sparse_input:
            return MatrixFit(self._read_options(metrics.PRECOMPUTED, 0.0), metric, params), x
        return Fit(self._read_options(*kernel_metric)), x

    def _plan_precomputed_fit(
        self, x: Any, params: Mapping[str, Any], control: Control
    ) -> tuple[Fit, Any]:
        if self.store_centers is not None:
            raise InvalidArgumentError(
                "Cannot store centers when using a precomputed distance matrix."
            )
        if unknown := params.keys() - {"max_distance"}:
            raise InvalidArgumentError(
                f"metric_params has {min(unknown)!r}, which precomputed lacks"
            )
        if not is_sparse(x):
            return Fit(self._read_options(metrics.PRECOMPUTED, 0.0), self.triangle), x
        edges = list_edges(x, self.triangle, control)
        max_distance = read_real_option(params.get("max_distance", 0.0), "max_distance")
        options = self._read_options(metrics.EDGE_LIST, 0.0)
        return Fit(options._replace(n_rows=x.shape[0], max_distance=max_distance)), edges

    def _require_fitted(self, name: str) -> None:
        if "labels_" not in vars(self):
            # scikit-learn's callers catch its own class.
            exceptions = sys.modules.get("sklearn.exceptions")
            error_type = exceptions.NotFittedError if exceptions else _NotFittedError
            raise error_type(f"This HDBSCAN is not fitted yet: call fit before {name}")

    def _get_fit(self, name: str) -> Fit:
        if "_fit" not in vars(self):
            self._require_fitted(name)
            raise _NotFittedError(
                f"{name} needs the fitted points, which verikern 0.1.0 did not store. Call fit(X) "
                "on this model with the same X, which gives the same labels, and save it again"
            )
        return self._fit

    def _predict(self, x: ArrayLike, with_memberships: bool) -> tuple[Any, Any, Any]:
        fit, control = self._get_fit("predict"), self._get_control()
        names = _get_feature_names(x)
        expected = vars(self).get("feature_names_in_")
        if names is not None and expected is not None and names != (expected := list(expected)):
            raise InvalidArgumentError(f"X has the columns {names}, but the fit had {expected}")
        queries = fit.read_queries(x, control)
        if queries.ndim != 2:
            raise InvalidArgumentError(
                f"X must be a matrix with a row for each sample, not a {queries.ndim}-D array. "
                "Reshape your data with X.reshape(1, -1) if it is a single sample"
            )
        if queries.shape[1] != self.n_features_in_:
            raise InvalidArgumentError(
                f"X has {queries.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return fit.predict(queries, with_memberships, control)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle from an earlier release lacks the parameters that were added since.
        HDBSCAN.__init__(self)
        vars(self).update(state)

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name].default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this, so the import cannot fail.
        from sklearn.utils import InputTags, Tags, TargetTags

        precomputed = self.metric == "precomputed"
        return Tags(
            estimator_type="clusterer",
            target_tags=TargetTags(required=False),
            input_tags=InputTags(
                pairwise=precomputed,
                positive_only=precomputed,
                sparse=True,
                allow_nan=not precomputed,
            ),
        )
