"""Finds cliffs: small changes of one input that make a function of the sweep much slower."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import verikern

from bench import report
from bench.sweep.functions import FUNCTIONS, Function
from bench.sweep.inputs import Array
from bench.timing import Cell, Job, call_with_timeout, measure

MIN_SLOWDOWN = 5
_TIMEOUT_SECONDS, _MAX_SAMPLES = 10.0, 3


def _replace_entries(x: Array, index: tuple[int | slice, ...], value: float | Array) -> Array:
    changed = x.copy()
    changed[index] = value
    return changed


#: Each changes the table from which the arguments are made, so a symmetric matrix stays symmetric.
CHANGES: dict[str, Callable[[Array], Array]] = {
    "a duplicated row": lambda x: _replace_entries(x, (2,), x[0]),
    "a duplicated column": lambda x: _replace_entries(x, (slice(None), 1), x[:, 0]),
    "a row of zeros": lambda x: _replace_entries(x, (1,), 0),
    "one row fewer": lambda x: x[:-1],
    "times 0.7": lambda x: 0.7 * x,
    "times 1e100": lambda x: 1e100 * x,
    "times 1e-100": lambda x: 1e-100 * x,
    "one value of 1e30": lambda x: _replace_entries(x, (1, 1), 1e30),
    "one value of 1e-300": lambda x: _replace_entries(x, (1, 1), 1e-300),
    "1% NaN": lambda x: np.where(np.arange(x.size).reshape(x.shape) % 101 == 1, math.nan, x),
}


@dataclass(frozen=True)
class Cliff:
    function: str
    change: str
    base_seconds: float
    seconds: float
    is_timeout: bool = False

    @property
    def slowdown(self) -> float:
        return self.seconds / self.base_seconds

    def format_cells(self) -> list[str]:
        prefix = "over " if self.is_timeout else ""
        return [
            self.function,
            self.change,
            report.format_duration(self.base_seconds),
            prefix + report.format_duration(self.seconds),
            prefix + report.format_ratio(self.slowdown),
        ]


def _call_ignoring_rejection(job: Job) -> None:
    """An error such as `singular` is an answer too, and has to be proved."""
    with suppress(verikern.VerikernError):
        job()


def _measure_change(function: Function, base: Job, x: Array, change: str) -> Cliff | None:
    """None if the changed table gives no valid arguments."""

    def bind_and_call() -> Job:
        job = partial(_call_ignoring_rejection, function.bind(function.arguments(changed)))
        job()
        return job

    changed, start = CHANGES[change](x), time.process_time()
    try:
        job = call_with_timeout(bind_and_call, _TIMEOUT_SECONDS)
    except TimeoutError:
        seconds = time.process_time() - start
        base_seconds, _ = measure(Cell(change, base, {}), _MAX_SAMPLES)
        return Cliff(function.name, change, base_seconds, seconds, is_timeout=True)
    except ValueError:
        return None
    seconds, times = measure(Cell(change, job, {"base": base}), _MAX_SAMPLES)
    return Cliff(function.name, change, times["base"] or math.nan, seconds)


def _find_cliffs(function: Function, only: str, seed: int) -> Iterator[Cliff]:
    changes = [change for change in CHANGES if only in f"{function.name}: {change}"]
    if not changes or not function.families:
        return
    x = np.random.default_rng(seed).standard_normal(function.shapes[1])
    arguments = function.arguments(x)
    if np.asarray(arguments[0]).dtype.kind != "f":
        return
    base = function.bind(arguments)
    for change in changes:
        cliff = _measure_change(function, base, x, change)
        if cliff and cliff.slowdown >= MIN_SLOWDOWN:
            print(*cliff.format_cells(), sep=" | ", file=sys.stderr)
            yield cliff


def report_cliffs(only: str, seed: int, write: bool) -> None:
    cliffs = [cliff for function in FUNCTIONS for cliff in _find_cliffs(function, only, seed)]
    cliffs.sort(key=lambda cliff: cliff.slowdown, reverse=True)
    header = ["Function", "Change", "Before", "After", "Slowdown"]
    table = report.format_table(header, (cliff.format_cells() for cliff in cliffs))
    body = table if cliffs else f"No change makes a call {MIN_SLOWDOWN} times as slow."
    report.publish_section("--cliffs", [report.format_caption("--cliffs"), body], write)
