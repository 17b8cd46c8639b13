from numpy.typing import ArrayLike

from .._control import Control, Triangle
from .._lcd import Floats, Search

def lcd_distance(
    points: ArrayLike, weights: ArrayLike | None, b_max: float, control: Control, /
) -> float: ...
def lcd_distance_between(
    points: ArrayLike,
    weights: ArrayLike | None,
    target: ArrayLike,
    target_weights: ArrayLike | None,
    b_max: float,
    control: Control,
    /,
) -> float: ...
def lcd_objective(
    free_points: ArrayLike, count: int, b_max: float, control: Control, /
) -> tuple[float, Floats]: ...
def gaussian_lcd_samples(
    dimension: int,
    count: int,
    force_cov_match: bool,
    symmetric: bool,
    mean: ArrayLike | None,
    cov: ArrayLike | None,
    factor: ArrayLike | None,
    triangle: Triangle,
    search: Search,
    control: Control,
    /,
) -> tuple[Floats, Floats, float, float, float, int]: ...
def reduce_samples(
    points: ArrayLike, weights: ArrayLike | None, count: int, search: Search, control: Control, /
) -> tuple[Floats, Floats, float, float, int]: ...
