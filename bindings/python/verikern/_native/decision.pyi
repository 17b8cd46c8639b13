from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._control import Control, Triangle

_Pair = tuple[NDArray[np.float64], NDArray[np.float64]]
_RankFields = tuple[tuple[Any, ...], tuple[Any, Any, Any] | None]

def equilibrate_gram(g: ArrayLike, exact: bool, triangle: Triangle, control: Control) -> _Pair: ...
def certified_rank(singular_values: ArrayLike, tol: float, gap: float) -> _RankFields: ...
def matrix_rank(
    x: ArrayLike,
    tol: float | None,
    gap: float,
    column_scales: ArrayLike | None,
    dependencies: bool | None,
    control: Control,
) -> _RankFields: ...
def gram_rank(
    g: ArrayLike,
    n_rows: int,
    tol: float | None,
    gap: float,
    column_scales: ArrayLike | None,
    dependencies: bool | None,
    triangle: Triangle,
    control: Control,
) -> _RankFields: ...
def singular_value_bounds(x: ArrayLike, control: Control) -> _Pair: ...
def exact_rank(x: ArrayLike, control: Control) -> int: ...
def inertia(
    a: ArrayLike, tol: float, triangle: Triangle, control: Control
) -> tuple[int, int, int]: ...
def newton_decrement_enclosure(
    g_dot_z: float, r_dot_z: float, r_norm_sq: float, lambda_min_lower: float
) -> tuple[float, float] | None: ...
def newton_decrement(
    h: ArrayLike,
    g: ArrayLike,
    z: ArrayLike | None,
    return_step: bool,
    triangle: Triangle,
    control: Control,
) -> tuple[Any, Any]: ...
