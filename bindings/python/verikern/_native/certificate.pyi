from typing import Any

from numpy.typing import ArrayLike

from .._control import Control, Triangle
from .._decision import RankDecision

def make_inertia_certificate(
    a: ArrayLike,
    positive: int,
    zero: int,
    negative: int,
    tol: float,
    triangle: Triangle,
    control: Control,
) -> str: ...
def make_exact_rank_certificate(x: ArrayLike, rank: int, control: Control) -> str: ...
def make_rank_certificate(
    x: ArrayLike,
    is_gram: bool,
    decision: RankDecision,
    rank_floor: int,
    rank_ceil: int,
    column_scales: ArrayLike | None,
    triangle: Triangle,
    control: Control,
) -> str: ...
def make_decrement_certificate(
    h: ArrayLike, g: ArrayLike, lower: float, upper: float, triangle: Triangle, control: Control
) -> str: ...
def check_matrix_certificate(
    certificate: bytes, x: ArrayLike, g: ArrayLike | None, triangle: Triangle, control: Control
) -> tuple[Any, ...]: ...
