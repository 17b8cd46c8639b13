"""SciPy's sparse matrices as input to the dense kernels, where an absent entry is zero."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ._chunks import check_budget
from ._control import DEFAULT_BUDGET, Budget


def densify_sparse(value: Any, name: str, budget: Budget | None) -> tuple[Any, Budget | None]:
    """Return `value`, as an array if it is sparse, and the budget that is left.

    As in SciPy, repeated entries stand for their sum.
    """
    # A failed `hasattr` would be a large part of a small call.
    if type(value) is np.ndarray or not hasattr(type(value), "tocsr"):
        return value, budget
    budget = DEFAULT_BUDGET if budget is None else budget
    if not isinstance(budget, Budget):
        raise TypeError("budget must be a verikern.Budget or None")
    dense_bytes = math.prod(value.shape) * value.dtype.itemsize
    # The copy below, and one conversion between formats inside `toarray`.
    copy_bytes = 2 * ((16 + value.dtype.itemsize) * value.nnz + 8 * sum(value.shape))
    check_budget(dense_bytes + copy_bytes, budget.max_bytes, name)
    # SciPy indexes by the stored indices unchecked, so it gets a validated private copy.
    copy = value.copy()
    if hasattr(copy, "check_format"):
        copy.check_format(full_check=True)
    return copy.toarray(), replace(budget, max_bytes=budget.max_bytes - dense_bytes)
