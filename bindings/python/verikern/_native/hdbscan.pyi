from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._control import Control, Triangle

_Reals = NDArray[np.float64]
_Labels = NDArray[np.int64]
_Options = tuple[float, ...]

def fit(
    x: ArrayLike,
    options: _Options,
    with_spanning_tree: bool,
    triangle: Triangle,
    control: Control,
    /,
) -> tuple[_Reals, _Labels, _Reals, _Reals, _Reals, _Labels, _Reals, int, _Reals | None, float]: ...
def read_points(x: ArrayLike, control: Control, /) -> _Reals: ...
def cut(
    hierarchy: _Reals,
    exponent: int,
    cut_distance: float,
    min_cluster_size: int,
    control: Control,
    /,
) -> _Labels: ...
def create_predictor(
    x: _Reals, hierarchy: _Reals, exponent: int, options: _Options, control: Control, /
) -> object: ...
def predict(
    predictor: object, x: ArrayLike, with_memberships: bool, control: Control, /
) -> tuple[_Labels, _Reals, Any]: ...
def find_centers(
    x: _Reals,
    labels: _Labels,
    weights: _Reals,
    cluster_count: int,
    options: _Options | None,
    control: Control,
    /,
) -> NDArray[Any]: ...
def plot(edge_words: _Labels, labels: _Labels, title: bytes, control: Control, /) -> str: ...
