"""Deterministic samples that minimise the distance between localized cumulative distributions."""

import operator
import secrets
from collections.abc import Callable
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._control import Budget, Progress, Triangle
from ._errors import InvalidArgumentError, OverBudgetError
from ._native import lcd as _native
from ._random import Generator, Seed
from ._scalars import read_real

__all__ = [
    "LcdSamples",
    "ReducedSamples",
    "gaussian_lcd_samples",
    "lcd_distance",
    "lcd_distance_between",
    "lcd_objective",
    "reduce_samples",
]

Floats = NDArray[np.float64]
#: (b_max, restarts, max_iter, tolerance, start, a seed or a function that gives standard normals).
Search = tuple[float, int, int, float, ArrayLike | None, int | Callable[[int], object]]


class _Samples(tuple[Floats, Floats]):
    """The pair (points, weights), with the statistics of its optimisation as attributes."""

    #: The largest magnitude in the gradient, at the end of the best restart.
    gradient_norm: float
    #: The number of iterations of the best restart.
    iterations: int

    @classmethod
    def _create(cls, points: Floats, weights: Floats, **statistics: float) -> Self:
        samples = cls((points, weights))
        vars(samples).update(statistics)
        return samples

    @property
    def points(self) -> Floats:
        """The points, one in each row."""
        return self[0]

    @property
    def weights(self) -> Floats:
        """The weights, which are equal and sum to 1."""
        return self[1]


class LcdSamples(_Samples):
    """(points, weights) for a Gaussian. The statistics are from before `mean` and `cov`."""

    #: The distance to the standard Gaussian.
    distance: float
    #: The same distance before `force_cov_match` was applied.
    distance_before_whitening: float


class ReducedSamples(_Samples):
    """(points, weights) for a weighted set. `lcd_distance_between` gives their distance."""

    #: The maximum kernel width that was used.
    b_max: float


def _read_size(value: SupportsIndex, name: str, minimum: int = 1) -> int:
    size = operator.index(value)
    if size < minimum:
        raise InvalidArgumentError(f"{name} must be at least {minimum}, not {size}")
    if size >= 2**63:
        raise OverBudgetError(f"{name} = {size} is beyond any budget")
    return size


def _read_positive_real(value: float | None, name: str) -> float:
    """None becomes 0, which selects the default in the C interface."""
    if value is None:
        return 0.0
    number = read_real(value, name)
    if not number > 0:
        raise InvalidArgumentError(f"{name} must be positive, not {value}")
    return number


def _read_rng(rng: Any) -> int | Callable[[int], object]:
    """Return a 64-bit seed, or a function that draws standard normals."""
    if rng is None:
        return secrets.randbits(64)
    if type(rng) is int and 0 <= rng < 2**64:
        return rng
    if isinstance(rng, np.random.BitGenerator):
        rng = np.random.Generator(rng)
    generator = rng if hasattr(rng, "standard_normal") else Generator(rng)
    draw: Callable[[int], object] = generator.standard_normal
    return draw


def _read_search(
    b_max: float | None,
    restarts: int,
    max_iter: int | None,
    tolerance: float | None,
    start: ArrayLike | None,
    rng: "Seed | None",
) -> Search:
    return (
        _read_positive_real(b_max, "b_max"),
        _read_size(restarts, "restarts"),
        0 if max_iter is None else _read_size(max_iter, "max_iter"),
        _read_positive_real(tolerance, "tolerance"),
        start,
        _read_rng(rng),
    )


def gaussian_lcd_samples(
    n: int,
    num_points: int,
    *,
    force_cov_match: bool = True,
    rng: "Seed | None" = None,
    max_iter: int | None = None,
    tolerance: float | None = None,
    start: ArrayLike | None = None,
    restarts: int = 1,
    mean: ArrayLike | None = None,
    cov: ArrayLike | None = None,
    factor: ArrayLike | None = None,
    triangle: Triangle = None,
    symmetric: bool = True,
    b_max: float = 70.0,
    budget: Budget | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> LcdSamples:
    """Return `num_points` equally weighted points for a Gaussian in `n` dimensions.

    A symmetric set lists the origin if `num_points` is odd, the free points, then their negatives.
    `force_cov_match` whitens the optimum to mean 0 and covariance I; `mean` and `cov` then
    transform it. The best of `restarts` optimisations is kept: the first begins at `start` if that
    is given, the others at draws from `rng`, a generator or a seed. Each converges when no entry of
    the gradient exceeds `tolerance`, whose default depends on `num_points`; one that needs more
    than `max_iter` iterations raises `NotConvergedError`.

    `factor` replaces `cov` by any matrix L with `n` rows: each point is `mean + L @ z`, for a
    standard set z with a dimension for each column of L.

    `triangle` names the triangle of `cov` to read. By default the upper triangle must be zero, or
    agree with the lower one to rounding.
    """
    points, weights, distance, unwhitened_distance, gradient_norm, iterations = (
        _native.gaussian_lcd_samples(
            _read_size(n, "the dimension n"),
            _read_size(num_points, "num_points", 2),
            bool(force_cov_match),
            bool(symmetric),
            mean,
            cov,
            factor,
            triangle,
            _read_search(b_max, restarts, max_iter, tolerance, start, rng),
            (budget, threads, progress),
        )
    )
    return LcdSamples._create(
        points,
        weights,
        distance=distance,
        distance_before_whitening=unwhitened_distance,
        gradient_norm=gradient_norm,
        iterations=iterations,
    )


def reduce_samples(
    points: ArrayLike,
    count: int,
    *,
    weights: ArrayLike | None = None,
    rng: "Seed | None" = None,
    max_iter: int | None = None,
    tolerance: float | None = None,
    start: ArrayLike | None = None,
    restarts: int = 1,
    b_max: float | None = None,
    budget: Budget | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> ReducedSamples:
    """Return `count` equally weighted points that approximate the weighted rows of `points`.

    `b_max` is by default 70 times their largest principal standard deviation. The other arguments
    are those of `gaussian_lcd_samples`.
    """
    reduced_points, reduced_weights, used_b_max, gradient_norm, iterations = _native.reduce_samples(
        points,
        weights,
        _read_size(count, "count"),
        _read_search(b_max, restarts, max_iter, tolerance, start, rng),
        (budget, threads, progress),
    )
    return ReducedSamples._create(
        reduced_points,
        reduced_weights,
        b_max=used_b_max,
        gradient_norm=gradient_norm,
        iterations=iterations,
    )


def lcd_distance(
    points: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    b_max: float = 70.0,
    budget: Budget | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> float:
    """Return the distance from the weighted rows of `points` to the standard Gaussian."""
    return _native.lcd_distance(
        points, weights, _read_positive_real(b_max, "b_max"), (budget, threads, progress)
    )


def lcd_distance_between(
    points: ArrayLike,
    target: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    target_weights: ArrayLike | None = None,
    b_max: float | None = None,
    budget: Budget | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> float:
    """Return the distance that `reduce_samples(target, ...)` minimises, with the same `b_max`."""
    control = (budget, threads, progress)
    return _native.lcd_distance_between(
        points, weights, target, target_weights, _read_positive_real(b_max, "b_max"), control
    )


def lcd_objective(
    free_points: ArrayLike,
    num_points: int,
    *,
    b_max: float = 70.0,
    budget: Budget | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> tuple[float, Floats]:
    """Return the distance of a mirrored set to the standard Gaussian, and its gradient.

    The set is the `num_points // 2` rows of `free_points`, their negatives, and the origin if
    `num_points` is odd. The gradient has the shape of `free_points`.
    """
    count = _read_size(num_points, "num_points", 2)
    return _native.lcd_objective(
        free_points, count, _read_positive_real(b_max, "b_max"), (budget, threads, progress)
    )
