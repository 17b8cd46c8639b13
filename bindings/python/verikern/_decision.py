"""Certified decisions about a matrix: its rank, its inertia and the Newton decrement.

Every answer is about the exact values given.
"""

import numbers
import operator
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._collinearity import EMPTY_REPORT, CollinearityReport, align_scales, get_column_names
from ._control import Budget, Progress, Triangle
from ._densify import densify_sparse
from ._errors import UnsupportedError
from ._native import decision as _native
from ._scalars import read_count

__all__ = [
    "Enclosure",
    "Inertia",
    "RankDecision",
    "certified_rank",
    "equilibrate_gram",
    "exact_rank",
    "gram_rank",
    "inertia",
    "matrix_rank",
    "newton_decrement",
    "newton_decrement_enclosure",
    "singular_value_bounds",
]


class _RankFields(NamedTuple):
    #: Whether every singular value is either kept or dropped.
    certified: bool
    #: The number of values kept. None unless certified.
    rank: int | None
    #: The number of values kept.
    rank_floor: int
    #: The number of values not dropped.
    rank_ceil: int
    #: A lower bound on the smallest kept value.
    sigma_r: float
    #: An upper bound on the largest dropped value.
    sigma_next: float
    #: A lower bound on low / sigma_next.
    margin_low: float
    #: A lower bound on sigma_r / high.
    margin_high: float
    #: The largest value between low and high; an estimate if it comes from a matrix.
    sigma_in_band: float | None
    #: The tolerance that was used.
    tol: float
    #: The gap that was used.
    gap: float
    #: Columns whose removal leaves `rank_ceil` independent ones; later ones by preference.
    droppable: NDArray[np.int64]
    #: If the budget ran out, the reason; `rank_floor` and `rank_ceil` are then only bounds.
    unfinished: str | None


class RankDecision(_RankFields):
    """A rank, or the range that it lies in, with the evidence.

    Singular values of at least high = tol (1 + gap) are kept, and those of at most
    low = tol / (1 + gap) are dropped.

    In comparisons, `int`, `bool`, `hash` and as an index, a decision stands for its `rank`, so
    `matrix_rank(x) == 3` works. If the rank is not certified, those raise `UnsupportedError`.
    """

    # NumPy then leaves a comparison to the methods below, and does not convert the tuple.
    __array_ufunc__ = None
    # Not a field, so that the tuple has the length that it had in release 0.1.0.
    _report: CollinearityReport = EMPTY_REPORT

    @property
    def dependencies(self) -> dict[Any, list[Any]] | None:
        """For each droppable column, an estimate of the kept columns that it depends on.

        Columns are names for a data frame, and otherwise indices. None if it was not computed.
        """
        return None if self.unfinished else self._report.list_dependencies(self.droppable)

    @property
    def negligible_columns(self) -> NDArray[np.int64]:
        """The indices of nonzero columns whose unscaled norm is below `tol` times the largest."""
        return self._report.negligible_columns.copy()

    @property
    def droppable_names(self) -> list[Any]:
        """The names of the `droppable` columns of a data frame, and otherwise their indices."""
        return self._report.get_names(self.droppable)

    @property
    def negligible_names(self) -> list[Any]:
        """The names of the `negligible_columns` of a data frame, and otherwise their indices."""
        return self._report.get_names(self._report.negligible_columns)

    def __index__(self) -> int:
        if self.rank is None:
            cause = self.unfinished or f"a singular value is close to tol = {self.tol:.3g}"
            raise UnsupportedError(
                f"the rank is not certified ({cause}): it is from rank_floor = {self.rank_floor} "
                f"to rank_ceil = {self.rank_ceil}"
            )
        return self.rank

    def __bool__(self) -> bool:
        return operator.index(self) != 0

    def __hash__(self) -> int:
        return hash(operator.index(self))

    def __eq__(self, other: object) -> Any:
        return _compare_rank(operator.eq, self, other)

    def __ne__(self, other: object) -> Any:
        return _compare_rank(operator.ne, self, other)

    def __lt__(self, other: object) -> Any:
        return _compare_rank(operator.lt, self, other)

    def __le__(self, other: object) -> Any:
        return _compare_rank(operator.le, self, other)

    def __gt__(self, other: object) -> Any:
        return _compare_rank(operator.gt, self, other)

    def __ge__(self, other: object) -> Any:
        return _compare_rank(operator.ge, self, other)


def _make_decision(result: tuple[tuple[Any, ...], Any], matrix: object = None) -> RankDecision:
    fields, report = result
    decision = tuple.__new__(RankDecision, fields)
    if report is not None:
        decision._report = CollinearityReport(get_column_names(matrix), *report)
    return decision


def _compare_rank(compare: Callable[[Any, Any], Any], decision: RankDecision, other: object) -> Any:
    if isinstance(other, RankDecision):
        other = operator.index(other)
    if not isinstance(other, numbers.Number | np.ndarray):
        return NotImplemented
    return compare(operator.index(decision), other)


class Inertia(NamedTuple):
    """The number of eigenvalues of each sign."""

    #: The number of eigenvalues above `tol`, which is 0 by default.
    positive: int
    #: The number of eigenvalues from `-tol` to `tol`.
    zero: int
    #: The number of eigenvalues below `-tol`.
    negative: int


class Enclosure(NamedTuple):
    """An interval that contains the exact value."""

    #: At most the exact value.
    lower: float
    #: At least the exact value.
    upper: float


def equilibrate_gram(
    g: ArrayLike, *, exact: bool = False, triangle: Triangle = None, budget: Budget | None = None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return (c, s) with c_ij = g_ij / (s_i s_j), where s_j is sqrt(g_jj), or 1 if g_jj <= 0.

    With `exact`, the scales are powers of two, and an entry that would round raises
    `UnsupportedError`.

    `triangle` names the triangle of `g` to read. By default the upper triangle must be zero, or
    agree with the lower one to rounding.
    """
    if type(g) is not np.ndarray:
        g, budget = densify_sparse(g, "g", budget)
    return _native.equilibrate_gram(g, bool(exact), triangle, (budget, 1, None))


def certified_rank(singular_values: ArrayLike, tol: float, gap: float) -> RankDecision:
    """Decide the rank from the magnitudes of the given values, compared exactly with the band."""
    return _make_decision(_native.certified_rank(singular_values, tol, gap))


def matrix_rank(
    x: ArrayLike,
    *,
    tol: float | None = None,
    gap: float = 1.0,
    column_scales: ArrayLike | None = None,
    dependencies: bool | None = None,
    threads: int = 1,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> RankDecision:
    """Decide the rank from the true singular values of `x` with columns scaled to unit length.

    The default `tol` follows the precision of the type of `x`. For float64 and integers it is
    max(rows, columns, 64) * 2**-52; docs/decision.md gives it for narrower types.

    `column_scales` divides each column in place of its norm: after demeaning, pass the norms from
    before. `dependencies` says whether to estimate those of the droppable columns; by default,
    for at most max(2 * rows, 256) columns.
    """
    if type(x) is not np.ndarray:
        x, budget = densify_sparse(x, "x", budget)
    scales = None if column_scales is None else align_scales(column_scales, x)
    control = (budget, threads, progress)
    return _make_decision(_native.matrix_rank(x, tol, gap, scales, dependencies, control), x)


def gram_rank(
    g: ArrayLike,
    *,
    n_rows: int | None = None,
    tol: float | None = None,
    gap: float = 1.0,
    column_scales: ArrayLike | None = None,
    dependencies: bool | None = None,
    triangle: Triangle = None,
    threads: int = 1,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> RankDecision:
    """Decide the rank from the magnitudes of the true eigenvalues of the equilibrated `g`.

    Pass `tol`, or the `n_rows` that were summed. The default `tol` then follows the precision of
    the type of `g`: for float64 it is max(n_rows, 64) * len(g) * 2**-52.

    With `column_scales` s, the decision is on g_ij / (s_i s_j). `dependencies=False` saves the time
    of estimating those of the droppable columns.

    `triangle` names the triangle of `g` to read. By default the upper triangle must be zero, or
    agree with the lower one to rounding.
    """
    rows = 0 if n_rows is None else read_count(n_rows, "n_rows")
    if type(g) is not np.ndarray:
        g, budget = densify_sparse(g, "g", budget)
    scales = None if column_scales is None else align_scales(column_scales, g)
    control = (budget, threads, progress)
    result = _native.gram_rank(g, rows, tol, gap, scales, dependencies, triangle, control)
    return _make_decision(result, g)


def singular_value_bounds(
    x: ArrayLike,
    *,
    threads: int = 1,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return (lower, upper) bounds on each singular value of the unscaled `x`, descending."""
    x, budget = densify_sparse(x, "x", budget)
    return _native.singular_value_bounds(x, (budget, threads, progress))


def exact_rank(
    x: ArrayLike,
    *,
    threads: int = 1,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> int:
    """Return the rank over the real numbers, with no tolerance."""
    x, budget = densify_sparse(x, "x", budget)
    return _native.exact_rank(x, (budget, threads, progress))


def inertia(
    a: ArrayLike,
    *,
    tol: float = 0.0,
    triangle: Triangle = None,
    threads: int = 1,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> Inertia:
    """Count exactly the positive, zero and negative eigenvalues of the symmetric matrix `a`.

    Eigenvalues from -tol to tol, inclusive, count as zero. `tol` is absolute.

    `triangle` names the triangle of `a` to read. By default the upper triangle must be zero, or
    agree with the lower one to rounding.
    """
    # For a small matrix, densify_sparse and _make would take a third of the time.
    if type(a) is not np.ndarray:
        a, budget = densify_sparse(a, "a", budget)
    return tuple.__new__(Inertia, _native.inertia(a, tol, triangle, (budget, threads, progress)))


def newton_decrement_enclosure(
    g_dot_z: float, r_dot_z: float, r_norm_sq: float, lambda_min_lower: float
) -> Enclosure | None:
    """Enclose g' H^-1 g from any z and its residual r = g - H z, taking the numbers as exact.

    Returns None if `lambda_min_lower`, a lower bound on the eigenvalues of H, is not positive.
    """
    bounds = _native.newton_decrement_enclosure(g_dot_z, r_dot_z, r_norm_sq, lambda_min_lower)
    return None if bounds is None else tuple.__new__(Enclosure, bounds)


@overload
def newton_decrement(
    h: ArrayLike,
    g: ArrayLike,
    z: ArrayLike | None = ...,
    *,
    return_step: Literal[False] = ...,
    triangle: Triangle = ...,
    threads: int = ...,
    budget: Budget | None = ...,
    progress: Progress | None = ...,
) -> Enclosure: ...
@overload
def newton_decrement(
    h: ArrayLike,
    g: ArrayLike,
    z: ArrayLike | None = ...,
    *,
    return_step: Literal[True],
    triangle: Triangle = ...,
    threads: int = ...,
    budget: Budget | None = ...,
    progress: Progress | None = ...,
) -> tuple[Enclosure, NDArray[np.float64]]: ...
@overload
def newton_decrement(
    h: ArrayLike,
    g: ArrayLike,
    z: ArrayLike | None = ...,
    *,
    return_step: bool,
    triangle: Triangle = ...,
    threads: int = ...,
    budget: Budget | None = ...,
    progress: Progress | None = ...,
) -> Enclosure | tuple[Enclosure, NDArray[np.float64]]: ...
def newton_decrement(
    h: ArrayLike,
    g: ArrayLike,
    z: ArrayLike | None = None,
    *,
    return_step: bool = False,
    triangle: Triangle = None,
    threads: int = 1,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> Enclosure | tuple[Enclosure, NDArray[np.float64]]:
    """Enclose the squared Newton decrement g' h^-1 g. `z` is only a guess at h^-1 g.

    With `return_step`, return (enclosure, step). The step is h^-1 g to about working precision,
    from the same factorization, and Newton's method continues at `x - step`.

    Raises `NotPositiveDefiniteError` exactly when `h` is not positive definite.

    `triangle` names the triangle of `h` to read. By default the upper triangle must be zero, or
    agree with the lower one to rounding.
    """
    if type(h) is not np.ndarray:
        h, budget = densify_sparse(h, "h", budget)
    control = (budget, threads, progress)
    if not return_step:
        return tuple.__new__(Enclosure, _native.newton_decrement(h, g, z, False, triangle, control))
    bounds, step = _native.newton_decrement(h, g, z, True, triangle, control)
    return Enclosure._make(bounds), step
