"""Prints verikern beside its peers: python -m bench.compare [PART...] [--write].

Each module of bench/peers defines `generate_tables()`, which yields (title, cells) pairs, and has a
requirements file of the same name that lists its peers. It may set the caption's `CONDITIONS`.
"""

import argparse
import importlib
import sys
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from bench import report
from bench.timing import MAX_SAMPLES, Cell, measure, use_one_thread

PEERS_DIRECTORY = Path(__file__).parent / "peers"


def _describe_versions(part: str) -> str:
    requirements = (PEERS_DIRECTORY / f"{part}.txt").read_text().split()
    names = [requirement.partition("==")[0] for requirement in requirements]
    return f"Packages: {', '.join(f'{name} {version(name)}' for name in names)}."


def _measure_table(
    title: str, cells: Iterable[Cell], only: str, is_quick: bool
) -> Iterator[report.Measurement]:
    """Every peer's time goes to standard error, as each cell is measured."""
    selected = (cell for cell in cells if only in f"{title}: {cell.name}, {cell.column}")
    for cell in islice(selected, 1 if is_quick else None):
        seconds, peers = measure(cell, 1 if is_quick else MAX_SAMPLES)
        times = ", ".join(
            f"{name} {'wrong' if time is None else report.format_duration(time)}"
            for name, time in {"verikern": seconds, **peers}.items()
        )
        print(f"{title}: {cell.name}, {cell.column}".rstrip(", "), times, sep=": ", file=sys.stderr)
        time, peer = min(((t, name) for name, t in peers.items() if t), default=(0.0, ""))
        yield report.Measurement(title, cell.name, cell.column, seconds, peer, time)


def main() -> None:
    known = sorted(path.stem for path in PEERS_DIRECTORY.glob("*.txt"))
    parser = argparse.ArgumentParser(description="Time verikern beside its peers.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {known}")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--only", default="", help="only cells whose 'title: name' has this text")
    mode.add_argument("--quick", action="store_true", help="each table's first cell, once")
    mode.add_argument("--write", action="store_true", help="replace the manual's tables")
    arguments = parser.parse_args()
    use_one_thread()
    for part in arguments.parts or known:
        module = importlib.import_module(f"bench.peers.{part}")
        conditions = getattr(module, "CONDITIONS", report.DEFAULT_CONDITIONS)
        caption = report.format_caption(part, conditions, _describe_versions(part))
        measurements = [
            measurement
            for title, cells in module.generate_tables()
            for measurement in _measure_table(title, cells, arguments.only, arguments.quick)
        ]
        tables = report.format_measurements(measurements)
        report.publish_section(part, [caption, *tables], arguments.write)


if __name__ == "__main__":
    main()
