"""Random streams, bit-identical to numpy.random.default_rng."""

import math
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._chunks import CHUNK_SIZE, check_budget
from ._containers import find_missing, reject_missing
from ._control import DEFAULT_BUDGET, Budget, Control, Progress, Triangle
from ._errors import InvalidArgumentError, UnsupportedError
from ._native import random as _native
from ._native import read_reals
from ._scalars import read_count
from ._seeds import create_integer_stream, create_stream, draw_from_seed

__all__ = ["Generator", "covariance_factor", "random_multivariate_normal", "random_permutations"]

Size = SupportsIndex | Sequence[SupportsIndex]
Seed: TypeAlias = (
    "Size | Generator | np.random.Generator | np.random.BitGenerator | np.random.SeedSequence"
)

# Smaller sizes skip the general validation, which costs more than a hundred draws.
_FAST_PATH_SIZE_LIMIT = 2**29
_MAX_CHILD_COUNT = 2**32 - 1
_BYTES_PER_CHILD = 320  # a Generator, its native stream, and nanobind's record of that


def _draw_with_shape(
    draw: Callable[[int, Control], NDArray[Any]], size: Size | None, budget: Budget | None
) -> Any:
    if size is None:
        return draw(1, None).item()
    lengths = size if isinstance(size, Sequence) else np.ravel(np.asarray(size))
    shape = [read_count(length, "size") for length in lengths]
    return draw(read_count(math.prod(shape), "size"), (budget, 1, None)).reshape(shape)


def _read_items(n: ArrayLike, budget: Budget | None) -> NDArray[Any]:
    """Return the array that NumPy would shuffle, unless that changes a number or drops a mask."""
    items = np.asanyarray(n)
    if isinstance(n, np.ndarray):
        return items
    if items.dtype == np.float64:
        return read_reals(n, "n", (budget, 1, None))
    if items.ndim > 1 and isinstance(n, list | tuple):
        for row_index, row in enumerate(n):
            if (index := find_missing(row)) is not None:
                reject_missing("n", (row_index, *index))
    return items


class Generator:
    """The stream of `numpy.random.default_rng(seed)`.

    `seed` is a non-negative integer of any size, a sequence of them or a `SeedSequence`. It may
    also be a generator, NumPy's or this library's, whose state is copied.

    It can be copied and pickled, and threads may share it. A call that fails draws nothing.
    """

    __slots__ = ("_stream",)

    def __init__(self, seed: Seed) -> None:
        if isinstance(seed, Generator):
            self.__setstate__(seed.__getstate__())
        else:
            self._stream = create_stream(seed)

    def __getstate__(self) -> bytes:
        return self._stream.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self._stream = _native.Stream.from_bytes(state)

    @overload
    def random_raw(self, n: None = None) -> int: ...
    @overload
    def random_raw(self, n: Size, *, budget: Budget | None = None) -> NDArray[np.uint64]: ...
    def random_raw(
        self, n: Size | None = None, *, budget: Budget | None = None
    ) -> int | NDArray[np.uint64]:
        """Return the next 64-bit words, as `bit_generator.random_raw` does."""
        if type(n) is int and 0 <= n < _FAST_PATH_SIZE_LIMIT and budget is None:
            return self._stream.random_raw(n, None)
        words: int | NDArray[np.uint64] = _draw_with_shape(self._stream.random_raw, n, budget)
        return words

    @overload
    def standard_normal(self, size: None = None) -> float: ...
    @overload
    def standard_normal(
        self, size: Size, *, budget: Budget | None = None
    ) -> NDArray[np.float64]: ...
    def standard_normal(
        self, size: Size | None = None, *, budget: Budget | None = None
    ) -> float | NDArray[np.float64]:
        """Return normal draws with mean 0 and variance 1: a float, or an array of shape `size`."""
        if type(size) is int and 0 <= size < _FAST_PATH_SIZE_LIMIT and budget is None:
            return self._stream.standard_normal(size, None)
        draws: float | NDArray[np.float64] = _draw_with_shape(
            self._stream.standard_normal, size, budget
        )
        return draws

    def permutation(self, n: ArrayLike, *, budget: Budget | None = None) -> NDArray[Any]:
        """Return a permutation of range(n), or a copy of an array with its first axis shuffled."""
        if type(n) is int and 0 <= n < _FAST_PATH_SIZE_LIMIT and budget is None:
            return self._stream.permutation(n, None)
        if isinstance(n, (int, np.integer)):
            return self._stream.permutation(read_count(n, "n"), (budget, 1, None))
        items = _read_items(n, budget)
        check_budget(items.nbytes + 8 * len(items), (budget or DEFAULT_BUDGET).max_bytes, "n")
        order = self.permutation(len(items), budget=budget)
        shuffled = np.empty_like(items)
        step = max(1, CHUNK_SIZE * len(items) // max(1, items.size))
        for start in range(0, len(items), step):
            shuffled[start : start + step] = items[order[start : start + step]]
        return shuffled

    def spawn(self, k: SupportsIndex, *, budget: Budget | None = None) -> list["Generator"]:
        """Return `k` new generators, independent of this one and of its other children."""
        count = read_count(k, "k")
        if count > _MAX_CHILD_COUNT:
            raise UnsupportedError(f"k is {count}, but the limit is 2^32 - 1 children in total")
        max_bytes = (budget or DEFAULT_BUDGET).max_bytes
        check_budget(count * _BYTES_PER_CHILD, max_bytes, "k states to generators")
        children = [Generator.__new__(Generator) for _ in range(count)]
        streams = [_native.Stream() for _ in range(count)]
        for child, stream in zip(children, streams, strict=True):
            child._stream = stream
        self._stream.spawn_into(streams, (budget, 1, None))
        return children


def _draw(seed: Seed, draw: Callable[[_native.Stream], NDArray[Any]]) -> NDArray[Any]:
    if type(seed) is int:
        return draw(create_integer_stream(seed))
    return draw(seed._stream) if isinstance(seed, Generator) else draw_from_seed(seed, draw)


def random_permutations(
    n: SupportsIndex, count: SupportsIndex, seed: Seed, *, budget: Budget | None = None
) -> NDArray[np.int64]:
    """Return `count` successive permutations of range(n), one in each row.

    `seed` is as for `Generator`, but a generator advances.
    """
    length, row_count = read_count(n, "n"), read_count(count, "count")
    return _draw(seed, lambda stream: stream.permutations(length, row_count, (budget, 1, None)))


def random_multivariate_normal(
    mean: ArrayLike,
    cov: ArrayLike | None = None,
    n: SupportsIndex | None = None,
    seed: "Seed | None" = None,
    *,
    factor: ArrayLike | None = None,
    triangle: Triangle = None,
    budget: Budget | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> NDArray[np.float64]:
    """Return `n` Gaussian draws, one in each row, as `multivariate_normal(method="cholesky")`.

    Raises `NotPositiveDefiniteError` if `cov` is not exactly positive definite. `seed` is as for
    `Generator`, but a generator advances. `n` and `seed` are required.

    `factor` replaces `cov` by any matrix L with a row for each entry of `mean`. Each draw is then
    `mean + L @ z`, whose covariance `L @ L.T` may be singular.

    `triangle` names the triangle of `cov` to read. By default the upper triangle must be zero, or
    agree with the lower one to rounding.
    """
    if n is None or seed is None:
        raise TypeError(f"random_multivariate_normal() requires {'n' if n is None else 'seed'}")
    count, control = read_count(n, "n"), (budget, threads, progress)
    if factor is not None:
        if cov is not None or triangle is not None:
            raise InvalidArgumentError("factor cannot be given with cov or triangle")
        return _draw(
            seed,
            lambda stream: stream.multivariate_normal_from_factor(mean, factor, count, control),
        )
    if cov is None:
        raise TypeError("random_multivariate_normal() requires cov or factor")
    return _draw(
        seed, lambda stream: stream.multivariate_normal(mean, cov, count, triangle, control)
    )


def covariance_factor(
    cov: ArrayLike, *, triangle: Triangle = None, budget: Budget | None = None
) -> NDArray[np.float64]:
    """Return the lower Cholesky factor that `random_multivariate_normal` uses.

    `triangle` and the errors are those of that function.
    """
    return _native.covariance_factor(cov, triangle, (budget, 1, None))
