"""The command's reading of a large table beside numpy.loadtxt."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from bench.timing import Cell

CONDITIONS = "one thread, CPU time, with the command's start and its sum"
_FILE_BYTES, _COLUMN_COUNT = 10**8, 1000


def _get_seconds_with_children() -> float:
    return sum(os.times()[:4])


def _generate_cells() -> Iterator[Cell]:
    values = 9 * np.random.default_rng(0).random((100, _COLUMN_COUNT))
    formats = {"17 significant digits": ".17g", "Two decimals": ".2f", "Single digits": ".0f"}
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "table.csv"
        for name, number_format in formats.items():
            block = "".join(",".join(format(v, number_format) for v in r) + "\n" for r in values)
            path.write_text(block * (_FILE_BYTES // len(block)))
            command = ["verikern", "sum", str(path), "--threads", "1"]
            yield Cell(
                name,
                partial(subprocess.run, command, capture_output=True, check=True),
                {"numpy.loadtxt": partial(np.loadtxt, path, delimiter=",")},
                clock=_get_seconds_with_children,
            )


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    yield "`verikern sum` of 100 MB in 1,000 columns", _generate_cells()
