"""Verified solutions of linear systems, and verified determinants.

Every answer is about the exact values given.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._control import Budget, Progress
from ._densify import densify_sparse
from ._native import linear_system as _native

__all__ = ["LogDeterminant", "SolutionEnclosure", "enclose_log_determinant", "enclose_solution"]


class SolutionEnclosure(NamedTuple):
    """Bounds on each entry of a solution, with the shape of the right-hand side."""

    #: At most the exact solution.
    lower: NDArray[np.float64]
    #: At least the exact solution.
    upper: NDArray[np.float64]


class LogDeterminant(NamedTuple):
    """The sign of a determinant, and bounds on the natural logarithm of its magnitude."""

    #: The exact sign: -1, 0 or 1.
    sign: int
    #: At most log |det|; -inf if the sign is 0.
    lower: float
    #: At least log |det|; -inf if the sign is 0.
    upper: float


def enclose_solution(
    a: ArrayLike,
    b: ArrayLike,
    *,
    threads: int = 1,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> SolutionEnclosure:
    """Enclose the solution x of a x = b, for a vector `b` or for each column of a matrix `b`.

    In each column, no interval is wider than 1e-14 of the largest |x_i|, whatever the condition of
    `a`. Raises `SingularMatrixError` exactly when `a` is singular.
    """
    a, budget = densify_sparse(a, "a", budget)
    b, budget = densify_sparse(b, "b", budget)
    return SolutionEnclosure._make(_native.enclose_solution(a, b, (budget, threads, progress)))


def enclose_log_determinant(
    a: ArrayLike,
    *,
    threads: int = 1,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> LogDeterminant:
    """Return the exact sign of the determinant of `a`, and bounds on log |det a|.

    The width is at most 1e-10 * max(1, |log |det a||), whatever the condition of `a`.
    """
    a, budget = densify_sparse(a, "a", budget)
    return LogDeterminant._make(_native.enclose_log_determinant(a, (budget, threads, progress)))
