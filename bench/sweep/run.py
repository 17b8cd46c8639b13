"""Measures the cells of the sweep, and prints them from the worst ratio."""

import ctypes
import math
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import verikern

from bench import report
from bench.report import format_duration, format_mean_ratio, format_ratio, format_table
from bench.sweep.functions import FUNCTIONS, Function
from bench.sweep.inputs import STORAGE, VALUES, Shape
from bench.sweep.programs import time_program
from bench.timing import Cell, Job, call_with_timeout, measure

SIZES = ("tiny", "usual", "tenfold")
#: A first call that takes longer is a cliff, and is not waited for.
_CAP_SECONDS = 20.0
_WORST_COUNT = 10
_HEADER = ["Ratio", "Function", "Input", "verikern", "Fastest peer", "Peak", "Note"]


@dataclass(frozen=True)
class Row:
    function: str
    #: A size of normal values, or another family at the usual size.
    input: str
    seconds: float
    peak_bytes: float
    peer: str = ""
    peer_seconds: float = math.nan
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def _resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _peak_bytes(job: Job) -> int:
    """How far one call raises the resident memory. Raises TimeoutError past the cap."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _resident_bytes("VmRSS")
    call_with_timeout(job, _CAP_SECONDS)
    return max(0, _resident_bytes("VmHWM") - before)


def _arguments(function: Function, shape: Shape, family: str, seed: int) -> tuple[Any, ...]:
    values = VALUES.get(family, VALUES["normal"])(np.random.default_rng(seed), shape)
    store = STORAGE.get(family, np.asarray)
    return tuple(store(a) if isinstance(a, np.ndarray) else a for a in function.arguments(values))


def _python_row(function: Function, name: str, arguments: tuple[Any, ...]) -> Row:
    try:
        ours = function.bind(arguments)
        peak = _peak_bytes(ours)
    except (TimeoutError, verikern.VerikernError) as error:
        return Row(function.name, name, math.inf, 0, peer_seconds=0, note=str(error))
    peers = dict(function.peers(*arguments))
    if name == "tiny":
        peers |= {peer: partial(call, *arguments) for peer, call in function.replaces.items()}
    seconds, times = measure(Cell(name, ours, peers))
    best = min(((t, peer) for peer, t in times.items() if t), default=(math.nan, ""))
    return Row(function.name, name, seconds, peak, best[1], best[0])


def _rows(function: Function, only: str, via: list[str], seed: int) -> Iterator[tuple[str, Row]]:
    inputs = dict(zip(SIZES, function.shapes, strict=False))
    inputs |= {family: inputs["usual"] for family in function.families if "Python" in via}
    for name, shape in inputs.items():
        if only not in f"{function.name}: {name}":
            continue
        arguments = _arguments(function, shape, name, seed)
        row = _python_row(function, name, arguments)
        for interface in via:
            if interface == "Python":
                yield interface, row
            elif row.note or name not in SIZES:
                continue
            elif timed := time_program(interface, function, arguments):
                peer_seconds = row.peer_seconds + timed.peer_overhead
                measured = replace(row, seconds=timed.seconds, peak_bytes=timed.peak_bytes)
                yield interface, replace(measured, peer_seconds=peer_seconds)


def _note(row: Row, rows: Sequence[Row]) -> str:
    """The growth exponent in the number of entries, or the time relative to normal values."""
    usual = next((r for r in rows if (r.function, r.input) == (row.function, "usual")), None)
    if row.note or usual is None or row.input in SIZES[:2]:
        return row.note
    factor = row.seconds / usual.seconds
    return f"growth {math.log10(factor):.2f}" if row.input == "tenfold" else f"{factor:.1f}x usual"


def _format_row(row: Row, rows: Sequence[Row]) -> list[str]:
    return [
        format_ratio(row.ratio) if row.peer else "",
        row.function,
        row.input,
        format_duration(row.seconds),
        f"{row.peer}, {format_duration(row.peer_seconds)}" if row.peer else "",
        f"{row.peak_bytes / 1e6:.1f} MB",
        _note(row, rows),
    ]


def _sort_by_ratio(rows: Sequence[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: math.inf if math.isnan(row.ratio) else row.ratio)


def _format_interface_summary(ratios: dict[str, list[Row]]) -> str:
    header = ["Interface", "Cells", "Geometric mean", "At least 2x", "Behind", "Worst"]
    rows = [
        [
            interface,
            str(len(cells)),
            format_mean_ratio([cell.ratio for cell in cells]),
            str(sum(cell.ratio >= 2 for cell in cells)),
            str(sum(cell.ratio < 1 for cell in cells)),
            f"{format_ratio(cells[0].ratio)}: {cells[0].function} ({cells[0].input})",
        ]
        for interface, cells in ratios.items()
    ]
    return format_table(header, rows)


def _format_function_means(ratios: dict[str, list[Row]]) -> str:
    rows = []
    for function in FUNCTIONS:
        means = [
            format_mean_ratio([cell.ratio for cell in cells if cell.function == function.name])
            for cells in ratios.values()
        ]
        if any(means):
            rows.append([function.name, *means])
    return format_table(["Geometric mean", *ratios], rows)


def _format_worst_cells(cells: Sequence[Row]) -> str:
    """The worst cell of each of the worst functions. `cells` is sorted by ratio."""
    worst: dict[str, Row] = {}
    for cell in cells:
        worst.setdefault(cell.function, cell)
    rows = [_format_row(cell, cells)[:5] for cell in list(worst.values())[:_WORST_COUNT]]
    return format_table(["Worst from Python", *_HEADER[1:5]], rows)


def report_sweep(only: str, via: list[str], seed: int, write: bool) -> None:
    """Each cell goes to standard error as it is measured. The manual's summary comes last."""
    results: dict[str, list[Row]] = {interface: [] for interface in via}
    for function in FUNCTIONS:
        for interface, row in _rows(function, only, via, seed):
            results[interface].append(row)
            print(interface, *_format_row(row, results[interface]), sep=" | ", file=sys.stderr)
    for interface, rows in results.items():
        table = format_table(_HEADER, (_format_row(row, rows) for row in _sort_by_ratio(rows)))
        print(f"\n### {interface}\n\n{table}")
    ratios = {
        interface: cells
        for interface, rows in results.items()
        if (cells := _sort_by_ratio([row for row in rows if row.peer]))
    }
    summary = [
        report.format_caption("--sweep", "one thread, CPU time"),
        _format_interface_summary(ratios),
        _format_function_means(ratios),
        _format_worst_cells(ratios.get("Python", [])),
    ]
    report.publish_section("--sweep", summary, write)
