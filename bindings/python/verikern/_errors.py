"""The exceptions for the library's error statuses."""

__all__ = [
    "CancelledError",
    "InfeasibleError",
    "InvalidArgumentError",
    "NotConvergedError",
    "NotPositiveDefiniteError",
    "OverBudgetError",
    "SingularMatrixError",
    "UnsupportedError",
    "VerikernError",
]


class VerikernError(ValueError):
    """The base class of the library's errors."""

    #: The name of the status in the C interface.
    code = ""


class InvalidArgumentError(VerikernError):
    """The input is outside the function's domain."""

    code = "invalid_argument"


class InfeasibleError(VerikernError):
    """No assignment avoids the forbidden pairs.

    `rows` and `cols` violate Hall's condition: those rows allow only those columns, which are
    fewer. In a matrix with more rows than columns the roles are exchanged.
    """

    code = "infeasible"
    #: The rows of the witness, ascending.
    rows: tuple[int, ...] = ()
    #: The columns of the witness, ascending.
    cols: tuple[int, ...] = ()


class NotPositiveDefiniteError(VerikernError):
    """The matrix, taken exactly, is not positive definite."""

    code = "not_positive_definite"


class SingularMatrixError(VerikernError):
    """The matrix, taken exactly, is singular."""

    code = "singular"


class NotConvergedError(VerikernError):
    """An optimiser reached `max_iter` iterations."""

    code = "not_converged"


class UnsupportedError(VerikernError):
    """The input is valid, but the library cannot give a correct answer for it."""

    code = "unsupported"


class OverBudgetError(VerikernError):
    """The call needs more memory or work than the `Budget` allows."""

    code = "over_budget"


class CancelledError(VerikernError):
    """A callback cancelled the call."""

    code = "cancelled"


EXCEPTION_BY_CODE: dict[str, type[Exception]] = {
    error_type.code: error_type for error_type in VerikernError.__subclasses__()
}
EXCEPTION_BY_CODE["out_of_memory"] = MemoryError
