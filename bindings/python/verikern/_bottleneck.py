"""Exact bottleneck assignment."""

from fractions import Fraction

from numpy.typing import ArrayLike

from ._assignment import (
    Assignment,
    Costs,
    Indices,
    NanPolicy,
    _PackedNumbers,
    _Settings,
    _unpack_fractions,
)
from ._control import Budget, Progress
from ._native import bottleneck as _native

__all__ = ["BottleneckAssignment", "solve_bottleneck_assignment"]


class BottleneckAssignment(Assignment):
    """A bottleneck optimum. Its duals hold for the costs that are no worse than `bottleneck`."""

    #: With `witness_cols`, a violation of Hall's condition among the costs that are better than
    #: `bottleneck`, as in an `InfeasibleError`.
    witness_rows: Indices
    #: See `witness_rows`.
    witness_cols: Indices

    _packed_bottleneck: _PackedNumbers | None

    @property
    def bottleneck(self) -> Fraction | None:
        """The largest cost of a pair (the smallest when maximising); None if there are no pairs."""
        packed = self._packed_bottleneck
        return None if packed is None else _unpack_fractions(packed)[0]

    def __repr__(self) -> str:
        return (
            f"BottleneckAssignment(rows={self.rows!r}, cols={self.cols!r}, "
            f"bottleneck={self.bottleneck!r}, total={self.total!r})"
        )


def solve_bottleneck_assignment(
    cost: Costs,
    *,
    maximize: bool = False,
    nan_policy: NanPolicy = "raise",
    col_capacities: ArrayLike | None = None,
    verify: bool = False,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> BottleneckAssignment:
    """Find the assignment with the least largest cost, and among those the least total.

    When maximising it has the greatest smallest cost, and then the greatest total. The costs and
    the options are those of `solve_assignment`. `verify` checks both the duals and the witness.
    """
    settings: _Settings = (
        maximize, "scipy", None, None, None, False, nan_policy, col_capacities, verify,
    )  # fmt: skip
    return _native.solve_bottleneck_assignment(
        BottleneckAssignment, cost, settings, (budget, 1, progress)
    )
