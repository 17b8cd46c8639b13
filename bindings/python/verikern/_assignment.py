"""Exact linear assignment."""

import math
import operator
import reprlib
import struct
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from numbers import Rational
from typing import Any, Literal, Protocol, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._containers import collect_items
from ._control import DEFAULT_BUDGET, Budget, Progress
from ._errors import InvalidArgumentError
from ._native import assignment as _native

__all__ = [
    "Assignment",
    "AssignmentCheck",
    "Assignments",
    "best_assignments",
    "check_assignment",
    "linear_sum_assignment",
    "solve_assignment",
    "solve_assignments",
]


class _SparseMatrix(Protocol):
    def tocsr(self) -> Any: ...


Costs = ArrayLike | _SparseMatrix
UnmatchedCost = float | tuple[ArrayLike, ArrayLike] | None
Ties = Literal["scipy", "any"]
NanPolicy = Literal["raise", "forbid"]
Indices = NDArray[np.int64]

# Two's-complement integers, the width of each in bytes, and the power of two that scales them.
_PackedNumbers = tuple[bytes, int, int]
# Total, row duals, column duals, penalty exponent, fixed, barred.
_Certificate = tuple[_PackedNumbers, _PackedNumbers, _PackedNumbers, int, int, tuple[int, ...]]
# The arguments maximize, ties, unmatched_cost, unmatched_row_cost, unmatched_col_cost,
# max_cardinality, nan_policy, col_capacities and verify, as the caller gave them.
_Settings = tuple[bool, Ties, Any, Any, Any, bool, NanPolicy, Any, bool]
# The start of a packed result: see PackedHeader in src/assignment.cpp.
_HEADER = struct.Struct("=13q")

linear_sum_assignment = _native.linear_sum_assignment
solve_assignment = _native.solve_assignment


def _unpack_fractions(packed: _PackedNumbers) -> tuple[Fraction, ...]:
    data, width, exponent = packed
    factor, denominator = 1 << max(exponent, 0), 1 << max(-exponent, 0)
    integers = (
        int.from_bytes(data[start : start + width], "little", signed=True)
        for start in range(0, len(data), width)
    )
    return tuple(Fraction(integer * factor, denominator) for integer in integers)


def _pack_result(rows: Indices, cols: Indices, certificate: _Certificate) -> bytes:
    numbers, (penalty_exponent, fixed, barred) = certificate[:3], certificate[3:]
    formats = [(len(data) // width, width // 8, exponent) for data, width, exponent in numbers]
    for indices, (count, _, _) in zip((rows, cols), formats[1:], strict=True):
        if len(indices) != len(rows) or not ((indices >= 0) & (indices < count)).all():
            rows = cols = rows[
                :0
            ]  # The caller has overwritten them, and the extension trusts them.
            break
    header = _HEADER.pack(*sum(formats, ()), penalty_exponent, fixed, len(barred), len(rows))
    indices = np.concatenate([np.array(barred, np.int64), rows, cols], dtype=np.int64)
    return b"".join([header, *(data for data, _, _ in numbers), indices.tobytes()])


def _validate_unmatched_cost(unmatched_cost: object) -> None:
    # A list or an array of two numbers could equally be the costs of two rows.
    if isinstance(unmatched_cost, tuple):
        is_valid = len(unmatched_cost) == 2
    else:
        is_valid = getattr(unmatched_cost, "ndim", 1) == 0 or not isinstance(
            unmatched_cost, Iterable
        )
    if not is_valid:
        raise InvalidArgumentError(
            "unmatched_cost must be one number, or a tuple with the pair (for rows, for columns), "
            f"not {reprlib.repr(unmatched_cost)}; for a cost for each row pass (row_costs, 0)"
        )


class Assignment:
    """An exact optimum, with the duals that prove it."""

    #: The matched rows, ascending.
    rows: Indices
    #: Row `rows[k]` is matched to column `cols[k]`.
    cols: Indices

    # The extension creates each instance, with `rows`, `cols`, and either this or `_packed`.
    _ranking: tuple["_native.Results", int]
    _numbers: tuple[tuple[Fraction, ...] | None, ...] = (None, None, None)
    _indices: tuple[Indices, Indices, Indices] | None = None

    @cached_property
    def _packed(self) -> bytes:
        results, rank = self._ranking
        return results.pack_item(rank)

    def _unpack_certificate(self) -> _Certificate:
        header = _HEADER.unpack_from(self._packed)
        numbers, start = [], _HEADER.size
        for size, limbs, exponent in header[:3], header[3:6], header[6:9]:
            numbers.append((self._packed[start : start + 8 * size * limbs], 8 * limbs, exponent))
            start += 8 * size * limbs
        barred = struct.unpack_from(f"={header[11]}q", self._packed, start)
        return numbers[0], numbers[1], numbers[2], header[9], header[10], barred

    def _get_numbers(self, field: Literal[0, 1, 2]) -> tuple[Fraction, ...]:
        numbers = self._numbers[field]
        if numbers is None:
            numbers = _unpack_fractions(self._unpack_certificate()[field])
            self._numbers = (*self._numbers[:field], numbers, *self._numbers[field + 1 :])
        return numbers

    def _derive_indices(self) -> tuple[Indices, Indices, Indices]:
        self._indices = _native.derive_indices(self._packed)
        return self._indices

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "_certificate": self._unpack_certificate()}
        state["_indices"] = self._indices or self._derive_indices()
        return {k: v for k, v in state.items() if k not in ("_packed", "_ranking", "_numbers")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._packed = _pack_result(self.rows, self.cols, vars(self).pop("_certificate"))

    @property
    def col_of_row(self) -> Indices:
        """The column of each row, or -1 if the row is unmatched."""
        return (self._indices or self._derive_indices())[0]

    @property
    def unmatched_rows(self) -> Indices:
        """The rows that are in no pair, ascending."""
        return (self._indices or self._derive_indices())[1]

    @property
    def unmatched_cols(self) -> Indices:
        """The columns that are in no pair, ascending."""
        return (self._indices or self._derive_indices())[2]

    @property
    def total(self) -> Fraction:
        """The sum of the pairs' costs and of the unmatched costs."""
        return self._get_numbers(0)[0]

    @property
    def total_float(self) -> float:
        """`total`, rounded once to the nearest float."""
        return _native.round_total(self._packed)

    @property
    def row_duals(self) -> tuple[Fraction, ...]:
        """The duals u: `u[i] + v[j] <= cost[i, j]` (`>=` when maximising), equal on the pairs."""
        return self._get_numbers(1)

    @property
    def col_duals(self) -> tuple[Fraction, ...]:
        """The duals v of `row_duals`."""
        return self._get_numbers(2)

    @property
    def penalty_exponent(self) -> int:
        """With `max_cardinality`, the duals assume a cost of `2**this` for an unmatched row.

        In a matrix with more rows than columns that applies to the columns instead.
        """
        return self._unpack_certificate()[3]

    @property
    def fixed(self) -> int:
        """From `best_assignments`: the duals hold with the pairs of this many first rows fixed."""
        return self._unpack_certificate()[4]

    @property
    def barred(self) -> tuple[int, ...]:
        """From `best_assignments`: the columns excluded for the next row; -1 is unmatched."""
        return self._unpack_certificate()[5]

    def __repr__(self) -> str:
        return f"Assignment(rows={self.rows!r}, cols={self.cols!r}, total={self.total!r})"


class Assignments(Sequence[Assignment]):
    """The results of a batch. Each `Assignment` is created on access."""

    def __init__(self, results: "_native.Results | _UnpickledResults") -> None:
        self._results = results

    def __len__(self) -> int:
        return len(self._results)

    @overload
    def __getitem__(self, index: int) -> Assignment: ...
    @overload
    def __getitem__(self, index: slice) -> list[Assignment]: ...
    def __getitem__(self, index: int | slice) -> Assignment | list[Assignment]:
        if isinstance(index, slice):
            return [self[k] for k in range(len(self))[index]]
        return self._results.create_item(Assignment, range(len(self))[index])

    def pairs(self) -> tuple[Indices, Indices, Indices]:
        """Return (problem, row, col) of every pair; `costs[result.pairs()]` are their costs."""
        return self._results.pairs()

    def __reduce__(self) -> tuple[Any, ...]:
        fields = [(item.rows, item.cols, item._unpack_certificate()) for item in self]
        return Assignments, (_UnpickledResults(fields, self.pairs()),)


@dataclass(frozen=True)
class _UnpickledResults:
    fields: list[tuple[Indices, Indices, _Certificate]]
    all_pairs: tuple[Indices, Indices, Indices]

    def __len__(self) -> int:
        return len(self.fields)

    def create_item(self, cls: type[Assignment], index: int) -> Assignment:
        item = cls()
        item.rows, item.cols, _ = self.fields[index]
        item._packed = _pack_result(*self.fields[index])
        return item

    def pairs(self) -> tuple[Indices, Indices, Indices]:
        return self.all_pairs


@dataclass(frozen=True)
class AssignmentCheck:
    """How far an assignment is from optimal."""

    #: Whether `excess` is zero.
    optimal: bool
    #: The exact distance of the total from the optimum. It is infinite if a pair is forbidden, if a
    #: row or column that must be matched is not or, with `max_cardinality`, if pairs are too few.
    excess: Fraction | float


_OPTIMAL = AssignmentCheck(True, Fraction(0))


def _count_dimensions(value: Any) -> int:
    """Count up to 2. A list may be ragged, and mix numbers with arrays."""
    if not isinstance(value, list | tuple):
        return getattr(value, "ndim", 0)
    return 2 if any(isinstance(x, list | tuple) or getattr(x, "ndim", 0) for x in value) else 1


def _split_settings(settings: _Settings, problem_count: int) -> _Settings | list[_Settings]:
    """Return the settings of each problem, or `settings` if they are the same for all."""
    columns: dict[int, list[Any]] = {}
    for index, name in _BATCH_SETTINGS:
        value: Any = settings[index]
        if value is None or (name == "unmatched_cost" and isinstance(value, tuple)):
            continue
        dimension_count = _count_dimensions(value)
        if name == "unmatched_cost" and getattr(value, "ndim", 0) > 1:
            raise InvalidArgumentError("unmatched_cost must have one number for each problem")
        if dimension_count < (1 if name == "unmatched_cost" else 2):
            continue
        if len(value) != problem_count:
            raise InvalidArgumentError(
                f"{name} has {len(value)} items, but needs one for each of {problem_count} problems"
            )
        columns[index] = list(value if isinstance(value, list | tuple) else np.asanyarray(value))
    if not columns:
        return settings
    items = [columns.get(k) or [value] * problem_count for k, value in enumerate(settings)]
    return list(zip(*items, strict=True))


_BATCH_SETTINGS = (
    (2, "unmatched_cost"),
    (3, "unmatched_row_cost"),
    (4, "unmatched_col_cost"),
    (7, "col_capacities"),
)


def solve_assignments(
    costs: ArrayLike | Iterable[Costs],
    *,
    maximize: bool = False,
    ties: Ties = "scipy",
    unmatched_cost: UnmatchedCost | list[UnmatchedCost] | NDArray[Any] = None,
    unmatched_row_cost: ArrayLike | Sequence[ArrayLike] | None = None,
    unmatched_col_cost: ArrayLike | Sequence[ArrayLike] | None = None,
    max_cardinality: bool = False,
    nan_policy: NanPolicy = "raise",
    col_capacities: ArrayLike | Sequence[ArrayLike] | None = None,
    verify: bool = False,
    threads: int = 1,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> Assignments:
    """Solve a 3-D array of problems, or a list of matrices of any shapes, as `solve_assignment`.

    An option that `solve_assignment` accepts applies to every problem. With one more dimension it
    has an item for each problem: `unmatched_cost` as a list or a 1-D array, and
    `unmatched_row_cost`, `unmatched_col_cost` or `col_capacities` as a list of arrays or a 2-D
    array.
    """
    settings = (
        maximize, ties, unmatched_cost, unmatched_row_cost, unmatched_col_cost,
        max_cardinality, nan_policy, col_capacities, verify,
    )  # fmt: skip
    if type(costs) is list:
        costs = tuple(costs)
    elif not hasattr(costs, "__array__") and isinstance(costs, Iterable):
        costs = tuple(collect_items(costs, "costs", (budget or DEFAULT_BUDGET).max_bytes))
    get_settings = partial(_split_settings, settings)
    return Assignments(_native.solve_assignments(costs, get_settings, (budget, threads, progress)))


def _bound_above(number: Fraction) -> float:
    """Return a float that is at least `number`, with a margin for a host that flushes to zero."""
    try:
        rounded = float(number)
    except OverflowError:
        return math.inf if number > 0 else -sys.float_info.max
    return rounded + abs(rounded) * 2.0**-50 + 2.0**-1000


def best_assignments(
    cost: Costs,
    k: int,
    *,
    maximize: bool = False,
    unmatched_cost: UnmatchedCost = None,
    unmatched_row_cost: ArrayLike | None = None,
    unmatched_col_cost: ArrayLike | None = None,
    nan_policy: NanPolicy = "raise",
    max_total: float | Fraction | None = None,
    verify: bool = False,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> list[Assignment]:
    """Return the `k` best distinct assignments in exact order, or all if there are fewer.

    `max_total` omits each assignment whose exact total is above it (below it when maximising). The
    other options are those of `solve_assignment`. The results share their memory, as the slices of
    an array do.
    """
    if operator.index(k) < 0:
        raise InvalidArgumentError(f"k must not be negative, not {k}")
    settings: _Settings = (
        maximize, "scipy", unmatched_cost, unmatched_row_cost, unmatched_col_cost,
        False, nan_policy, None, verify,
    )  # fmt: skip
    # The library takes a float, and a total or a sum with one is a Fraction.
    sign, exact_limit, limit = -1 if maximize else 1, None, max_total
    if isinstance(max_total, Rational):
        exact_limit = sign * Fraction(int(max_total.numerator), int(max_total.denominator))
        limit = sign * _bound_above(exact_limit)
    results = _native.best_assignments(
        cost, min(int(k), 2**63), limit, settings, (budget, 1, progress)
    )
    while exact_limit is not None and results and sign * results[-1].total > exact_limit:
        results.pop()
    return results


def check_assignment(
    cost: Costs,
    rows: ArrayLike,
    cols: ArrayLike,
    *,
    maximize: bool = False,
    unmatched_cost: UnmatchedCost = None,
    unmatched_row_cost: ArrayLike | None = None,
    unmatched_col_cost: ArrayLike | None = None,
    max_cardinality: bool = False,
    nan_policy: NanPolicy = "raise",
    col_capacities: ArrayLike | None = None,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> AssignmentCheck:
    """Compute exactly how far the total of the pairs (rows[k], cols[k]) is from the optimum."""
    settings: _Settings = (
        maximize, "any", unmatched_cost, unmatched_row_cost, unmatched_col_cost,
        max_cardinality, nan_policy, col_capacities, False,
    )  # fmt: skip
    packed = _native.check_assignment(cost, rows, cols, settings, (budget, 1, progress))
    if packed is True:
        return _OPTIMAL
    return AssignmentCheck(False, math.inf if packed is None else _unpack_fractions(packed)[0])
