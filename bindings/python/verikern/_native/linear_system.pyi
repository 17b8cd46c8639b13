import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._control import Control

def enclose_solution(
    a: ArrayLike, b: ArrayLike, control: Control
) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
def enclose_log_determinant(a: ArrayLike, control: Control) -> tuple[int, float, float]: ...
