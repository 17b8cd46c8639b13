"""Certificates for the decisions about a matrix, and their exact checker.

Each `make_..._certificate` takes an input and the answer that was computed for it, and returns
text. Every true answer has a certificate, and a false one raises `InvalidArgumentError`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._collinearity import align_scales
from ._control import Budget, Progress, Triangle
from ._decision import RankDecision
from ._densify import densify_sparse
from ._errors import InvalidArgumentError
from ._native import certificate as _native
from ._scalars import read_count, read_real

__all__ = [
    "CertificateVerdict",
    "MatrixStatement",
    "check_matrix_certificate",
    "make_decrement_certificate",
    "make_exact_rank_certificate",
    "make_gram_rank_certificate",
    "make_inertia_certificate",
    "make_matrix_rank_certificate",
]


class MatrixStatement(NamedTuple):
    """What a certificate proves. Fields that its kind does not have are 0 or empty."""

    #: "inertia", "exact_rank", "matrix_rank", "gram_rank" or "decrement".
    kind: str
    #: The tolerance of an inertia or a rank decision.
    tol: float
    #: As in `RankDecision`.
    gap: float
    #: The number of eigenvalues above `tol`.
    positive: int
    #: The number of eigenvalues within `tol` of zero.
    zero: int
    #: The number of eigenvalues below `-tol`.
    negative: int
    #: As in `RankDecision`, or the exact rank.
    rank_floor: int
    #: As in `RankDecision`, or the exact rank.
    rank_ceil: int
    #: As in `RankDecision`.
    sigma_r: float
    #: As in `RankDecision`.
    sigma_next: float
    #: As in `RankDecision`.
    margin_low: float
    #: As in `RankDecision`.
    margin_high: float
    #: A lower bound on the squared Newton decrement.
    lower: float
    #: An upper bound on the squared Newton decrement.
    upper: float
    #: The option of a rank decision; empty for the default scaling.
    column_scales: NDArray[np.float64]
    #: As in `RankDecision`.
    droppable: NDArray[np.int64]


class CertificateVerdict(NamedTuple):
    """The result of checking a certificate. It is true if the certificate is valid."""

    #: Whether the certificate proves its statement about the input.
    valid: bool
    #: The statement that was proved, or else the condition that failed.
    reason: str
    #: None unless valid.
    statement: MatrixStatement | None

    def __bool__(self) -> bool:
        return self.valid


def make_inertia_certificate(
    a: ArrayLike,
    signs: tuple[int, int, int],
    *,
    tol: float = 0.0,
    triangle: Triangle = None,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> str:
    """Prove that `signs` is `inertia(a, tol=tol, triangle=triangle)`."""
    positive, zero, negative = (read_count(count, "each count of signs") for count in signs)
    a, budget = densify_sparse(a, "a", budget)
    return _native.make_inertia_certificate(
        a, positive, zero, negative, read_real(tol, "tol"), triangle, (budget, 1, progress)
    )


def make_exact_rank_certificate(
    x: ArrayLike, rank: int, *, budget: Budget | None = None, progress: Progress | None = None
) -> str:
    """Prove that `rank` is `exact_rank(x)`."""
    x, budget = densify_sparse(x, "x", budget)
    return _native.make_exact_rank_certificate(x, read_count(rank, "rank"), (budget, 1, progress))


def _make_rank_certificate(
    x: ArrayLike,
    decision: RankDecision,
    column_scales: ArrayLike | None,
    budget: Budget | None,
    progress: Progress | None,
    *,
    is_gram: bool,
    triangle: Triangle = None,
) -> str:
    if not isinstance(decision, RankDecision):
        raise TypeError(f"decision must be a RankDecision, not {type(decision).__name__}")
    if decision.unfinished is not None:
        raise InvalidArgumentError(
            f"an unfinished decision has no certificate: {decision.unfinished}"
        )
    floor = read_count(decision.rank_floor, "rank_floor")
    ceil = read_count(decision.rank_ceil, "rank_ceil")
    x, budget = densify_sparse(x, "g" if is_gram else "x", budget)
    scales = None if column_scales is None else align_scales(column_scales, x)
    return _native.make_rank_certificate(
        x, is_gram, decision, floor, ceil, scales, triangle, (budget, 1, progress)
    )


def make_matrix_rank_certificate(
    x: ArrayLike,
    decision: RankDecision,
    *,
    column_scales: ArrayLike | None = None,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> str:
    """Prove the counts, bounds, margins and droppable columns of a result of `matrix_rank`.

    Pass the `column_scales` that gave that result.
    """
    return _make_rank_certificate(x, decision, column_scales, budget, progress, is_gram=False)


def make_gram_rank_certificate(
    g: ArrayLike,
    decision: RankDecision,
    *,
    column_scales: ArrayLike | None = None,
    triangle: Triangle = None,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> str:
    """Prove the counts, bounds, margins and droppable columns of a result of `gram_rank`.

    Pass the `column_scales` and `triangle` that gave that result.
    """
    return _make_rank_certificate(
        g, decision, column_scales, budget, progress, is_gram=True, triangle=triangle
    )


def make_decrement_certificate(
    h: ArrayLike,
    g: ArrayLike,
    enclosure: tuple[float, float],
    *,
    triangle: Triangle = None,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> str:
    """Prove that `h` is positive definite, and that `enclosure` contains g' h^-1 g."""
    lower, upper = read_real(enclosure[0], "lower"), read_real(enclosure[1], "upper")
    h, budget = densify_sparse(h, "h", budget)
    return _native.make_decrement_certificate(h, g, lower, upper, triangle, (budget, 1, progress))


def check_matrix_certificate(
    certificate: str | bytes,
    x: ArrayLike,
    g: ArrayLike | None = None,
    *,
    triangle: Triangle = None,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> CertificateVerdict:
    """Verify the text of a certificate against the matrix `x`, in exact arithmetic.

    `g` is the gradient, for a decrement. Malformed text raises `InvalidArgumentError`.
    """
    if isinstance(certificate, str):
        certificate = certificate.encode("ascii", errors="replace")
    if not isinstance(certificate, bytes):
        raise TypeError(f"certificate must be str or bytes, not {type(certificate).__name__}")
    x, budget = densify_sparse(x, "x", budget)
    valid, reason, *fields = _native.check_matrix_certificate(
        certificate, x, g, triangle, (budget, 1, progress)
    )
    return CertificateVerdict(valid, reason, MatrixStatement._make(fields) if valid else None)
