"""Cluster stability under subsampling, and a test against a single Gaussian."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._control import Budget, Progress
from ._errors import InvalidArgumentError
from ._native import stability as _native
from ._random import Generator, Seed
from ._scalars import (
    read_choice,
    read_integer_option,
    read_optional_integer_option,
    read_real_option,
)

__all__ = ["ClusterStability", "cluster_stability", "combine_stability"]


class _Estimator(Protocol):
    def fit_predict(self, x: NDArray[np.float64], /) -> ArrayLike: ...


_Clusterer = _Estimator | Callable[[NDArray[np.float64]], ArrayLike]


@dataclass(frozen=True, eq=False)
class ClusterStability:
    """The result of `cluster_stability`."""

    #: Each row's cluster, or -1 for noise.
    labels: NDArray[np.int64] = field(repr=False)
    #: For each cluster, the fraction of the subsamples with a member in which it appears.
    appearance: NDArray[np.float64]
    #: A small value rejects "the data are one Gaussian", but does not prove that clusters exist.
    p_value: float
    #: The median of the first `n_test_subsamples` of `agreements`.
    statistic: float
    #: The statistics of the null replicates, from index `first_null` on; none if `statistic` is 0.
    null_statistics: NDArray[np.float64] = field(repr=False)
    #: The index of the first null replicate.
    first_null: int = field(repr=False)
    #: For each subsample, its rows; with groups, its indices in `numpy.unique(groups)`.
    subsamples: NDArray[np.int64] = field(repr=False)
    #: For each subsample and cluster, the Jaccard value of the match; NaN if no member is drawn.
    jaccard: NDArray[np.float64] = field(repr=False)
    #: For each subsample, the adjusted Rand index times the fraction of rows assigned in both
    #: it and `x`.
    agreements: NDArray[np.float64] = field(repr=False)
    #: The first two principal components of each row, for plots.
    projection: NDArray[np.float64] = field(repr=False)
    #: The value that HDBSCAN used for all rows; None with another clusterer.
    min_cluster_size: int | None
    #: The value that HDBSCAN used for all rows; None with another clusterer.
    min_samples: int | None


def _wrap_clusterer(clusterer: _Clusterer) -> Callable[[bytearray, int], ArrayLike]:
    """Return the function that the extension calls with row-major values and a column count."""
    if not (hasattr(clusterer, "fit_predict") or callable(clusterer)):
        raise TypeError(f"clusterer must be a function or have fit_predict, not {clusterer!r}")

    def compute_labels(values: bytearray, col_count: int) -> ArrayLike:
        x = np.frombuffer(values).reshape(-1, col_count)
        if hasattr(clusterer, "fit_predict"):
            # A fresh copy, so that no fit depends on an earlier one or changes the caller's.
            labels: ArrayLike = copy.deepcopy(clusterer).fit_predict(x)
            return labels
        return clusterer(x)

    return compute_labels


def cluster_stability(
    x: ArrayLike,
    *,
    seed: Seed,
    groups: ArrayLike | None = None,
    n_components: int | None = None,
    clusterer: _Clusterer | None = None,
    min_cluster_size: int | None = None,
    min_samples: int | None = None,
    n_subsamples: int = 50,
    subsample_fraction: float = 0.8,
    matching: Literal["assignment", "best"] = "assignment",
    appearance_threshold: float = 0.5,
    min_shared_rows: int = 10,
    n_null: int = 99,
    first_null: int = 0,
    ridge: float = 1e-6,
    n_test_subsamples: int | None = None,
    dither: bool = True,
    full_null: bool = False,
    threads: int = 1,
    progress: Progress | None = None,
    budget: Budget | None = None,
) -> ClusterStability:
    """Cluster the rows of `x`, and measure how well the clusters survive subsampling.

    Parameters
    ----------
    seed : as for `Generator`, so a generator is copied. It determines the subsamples and the null
        data sets.
    groups : a number or a name for each row. Rows of one group, such as replicates, are drawn
        together, and the null data keep their spread about the group's mean.
    n_components : run the test on this many principal components.
    clusterer : used instead of HDBSCAN: a function from a matrix to integer labels, negative
        for noise, or an estimator with `fit_predict`. It runs on the calling thread.
    min_cluster_size, min_samples : HDBSCAN's, for all n rows; by default ceil(n / 20), clamped to
        [5, 15].
    n_subsamples, subsample_fraction : the number of subsamples, and the fraction of rows or groups
        in each.
    matching : match clusters one to one, or give each its best Jaccard value.
    appearance_threshold : a cluster appears where its Jaccard value is above this.
    min_shared_rows : a subsample's agreement is 0 with fewer rows assigned in it and in `x`.
    n_null, first_null : which null replicates to compute; `combine_stability` joins ranges.
    ridge : this fraction of the mean principal variance is added to each in the null.
    n_test_subsamples : the statistics use only the first so many subsamples; by default all of them
        up to 600 rows, and then max(3, ceil(30000 / n)).
    dither : add noise of one step to columns that are coarsely rounded, such as ratings.
    full_null : compute the null statistics even if the statistic is 0, which makes p 1.
    """
    options: dict[str, object] = {
        "min_cluster_size": read_optional_integer_option(min_cluster_size, "min_cluster_size", 2),
        "min_samples": read_optional_integer_option(min_samples, "min_samples", 1),
        "n_subsamples": read_integer_option(n_subsamples, "n_subsamples", 1),
        "subsample_fraction": read_real_option(subsample_fraction, "subsample_fraction"),
        "matching": read_choice(matching, "matching", ("assignment", "best")),
        "appearance_threshold": read_real_option(appearance_threshold, "appearance_threshold"),
        "min_shared_rows": read_integer_option(min_shared_rows, "min_shared_rows", 0),
        "n_null": read_integer_option(n_null, "n_null", 0),
        "first_null": read_integer_option(first_null, "first_null", 0),
        "ridge": read_real_option(ridge, "ridge"),
        "n_components": read_optional_integer_option(n_components, "n_components", 1),
        "n_test_subsamples": read_optional_integer_option(
            n_test_subsamples, "n_test_subsamples", 1
        ),
        "dither": bool(dither),
        "full_null": bool(full_null),
        "clusterer": None if clusterer is None else _wrap_clusterer(clusterer),
    }
    generator_state = Generator(seed).__getstate__()
    control = (budget, threads, progress)
    fields = _native.cluster_stability(x, groups, generator_state, options, control)
    return ClusterStability(first_null=int(first_null), **fields)


def combine_stability(parts: Iterable[ClusterStability]) -> ClusterStability:
    """Join results that differ only in their range of null replicates, as one call would give.

    The ranges may come in any order, but must leave no gap and not overlap.
    """
    ordered = sorted(parts, key=lambda part: (part.first_null, len(part.null_statistics)))
    if not ordered:
        raise InvalidArgumentError("there are no results to combine")
    first, expected = ordered[0], ordered[0].first_null
    for part in ordered:
        # With the statistic 0, the ranges are skipped.
        if part.first_null != expected and first.statistic != 0:
            raise InvalidArgumentError(
                f"a range of null replicates starts at {part.first_null}, not at {expected}"
            )
        expected += len(part.null_statistics)
        for name in ("labels", "subsamples", "agreements", "projection"):
            if not np.array_equal(getattr(part, name), getattr(first, name)):
                raise InvalidArgumentError(f"the results are of different tests: {name} differ")
    nulls = np.concatenate([part.null_statistics for part in ordered])
    return replace(
        first, null_statistics=nulls, p_value=_native.stability_p_value(first.statistic, nulls)
    )
