from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._assignment import (
    Assignment,
    Costs,
    NanPolicy,
    Ties,
    UnmatchedCost,
    _PackedNumbers,
    _Settings,
)
from .._control import Budget, Control, Progress

_Indices: TypeAlias = NDArray[np.int64]

class Results:
    def __len__(self) -> int: ...
    def create_item(self, cls: type[Assignment], index: int) -> Assignment: ...
    def pack_item(self, index: int) -> bytes: ...
    def pairs(self) -> tuple[_Indices, _Indices, _Indices]: ...

def linear_sum_assignment(
    cost_matrix: ArrayLike, maximize: bool = False
) -> tuple[_Indices, _Indices]: ...
def solve_assignment(
    cost: Costs,
    *,
    maximize: bool = False,
    ties: Ties = "scipy",
    unmatched_cost: UnmatchedCost = None,
    unmatched_row_cost: ArrayLike | None = None,
    unmatched_col_cost: ArrayLike | None = None,
    max_cardinality: bool = False,
    nan_policy: NanPolicy = "raise",
    col_capacities: ArrayLike | None = None,
    verify: bool = False,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> Assignment: ...
def solve_assignments(
    costs: Any, get_settings: Callable[[int], _Settings | list[_Settings]], control: Control
) -> Results: ...
def best_assignments(
    cost: Any, k: int, max_total: Any, settings: _Settings, control: Control
) -> list[Assignment]: ...
def check_assignment(
    cost: Any, rows: ArrayLike, cols: ArrayLike, settings: _Settings, control: Control
) -> _PackedNumbers | Literal[True] | None: ...
def derive_indices(packed: bytes) -> tuple[_Indices, _Indices, _Indices]: ...
def round_total(packed: bytes) -> float: ...
