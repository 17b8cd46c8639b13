"""Times a function in another process: C++, C, JavaScript or the command line."""

import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from bench.sweep.functions import Function

_DRIVERS = {
    "C++": ["build/release/bin/verikern_sweep", "c++"],
    "C": ["build/release/bin/verikern_sweep", "c"],
    "JavaScript": ["node", "--no-liftoff", "bench/sweep/driver.mjs"],
}


@dataclass(frozen=True)
class Timed:
    seconds: float
    #: Of the whole process.
    peak_bytes: int
    #: What the peer would need besides its call to do the same job.
    peer_overhead: float = 0.0


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(words: list[str]) -> tuple[Timed, bytes]:
    """GNU time measures the peak, since a direct child's would start from this process's."""
    start = _children_seconds()
    done = subprocess.run(["time", "--format=%M", *words], capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)}: {done.stderr.decode()}")
    return Timed(_children_seconds() - start, 1024 * int(done.stderr.split()[-1])), done.stdout


def _time_best_of_two(words: list[str]) -> Timed:
    return min((_run(words)[0] for _ in range(2)), key=lambda timed: timed.seconds)


@cache
def _python_start_seconds() -> float:
    return _time_best_of_two([sys.executable, "-c", "import numpy"]).seconds


def _command(command: str, arguments: tuple[Any, ...], directory: Path) -> Timed:
    """The peer is a script that starts Python, calls numpy.loadtxt and prints nothing."""
    words, overhead = list(arguments), _python_start_seconds()
    for index, argument in enumerate(arguments):
        if isinstance(argument, np.ndarray) and f"{{{index}}}" in command:
            words[index] = path = directory / f"{index}.csv"
            rows = argument.reshape(len(argument), -1).tolist()
            path.write_text("".join(",".join(map(repr, row)) + "\n" for row in rows))
            start = time.process_time()
            np.loadtxt(path, argument.dtype, delimiter=",")
            overhead += time.process_time() - start
    *preparations, timed_command = (
        ["build/release/bin/verikern", *(word.format(*words) for word in step.split())]
        for step in command.split(";")
    )
    for preparation in preparations:
        _run(preparation)
    timed = _time_best_of_two([*timed_command, "--threads", "1"])
    return Timed(timed.seconds, timed.peak_bytes, overhead)


def _driver(words: list[str], arguments: tuple[Any, ...], directory: Path) -> Timed:
    """Each argument is passed as its rows, its columns and a file of 64-bit values."""
    for index, argument in enumerate(arguments):
        array, path = (
            np.atleast_1d(argument),
            directory / f"{index}.{np.result_type(argument).kind}",
        )
        array.tofile(path)
        words = [*words, str(len(array)), str(array.size // len(array)), str(path)]
    process, printed = _run(words)
    return Timed(float(printed), process.peak_bytes)


def time_program(interface: str, function: Function, arguments: tuple[Any, ...]) -> Timed | None:
    """None if the interface lacks the function."""
    if interface == "JavaScript" and not function.has_javascript:
        return None
    with tempfile.TemporaryDirectory() as directory:
        if interface in _DRIVERS:
            words = [*_DRIVERS[interface], function.get_driver_key()]
            return _driver(words, arguments, Path(directory))
        return _command(function.command, arguments, Path(directory)) if function.command else None
