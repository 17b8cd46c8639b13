"""Formats measurements as the manual's tables, and writes them into its pages.

A page marks each generated section with `<!-- scripts/bench NAME -->` and `<!-- end -->`.
"""

import re
import statistics
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DEFAULT_CONDITIONS = "from Python, one thread, CPU time"


@dataclass(frozen=True)
class Measurement:
    title: str
    name: str
    column: str
    seconds: float
    #: The fastest correct peer, if there is one.
    peer: str = ""
    peer_seconds: float = 0.0

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def format_duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def format_ratio(ratio: float) -> str:
    """Two significant digits, which is all that repeated runs agree on."""
    return f"{float(f'{ratio:.2g}'):,g}x" if ratio >= 9.95 else f"{ratio:#.2g}x"


def format_mean_ratio(ratios: Sequence[float]) -> str:
    return format_ratio(statistics.geometric_mean(ratios)) if ratios else ""


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |".replace("  ", " ") for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _format_list(measurements: Sequence[Measurement]) -> str:
    rows = []
    for title, group in groupby(measurements, lambda m: m.title):
        for index, m in enumerate(group):
            ratio = format_ratio(m.ratio) if m.peer else ""
            peer = f"{m.peer}, {format_duration(m.peer_seconds)}" if m.peer else ""
            rows.append(["" if index else title, m.name, format_duration(m.seconds), ratio, peer])
    return format_table(["Call", "Input", "verikern", "Ratio", "Fastest peer"], rows)


def _format_grid(measurements: Sequence[Measurement]) -> str:
    """A row for each name and a column for each `column`, with a time and a ratio in each cell."""
    columns = list(dict.fromkeys(m.column for m in measurements))
    cells = {
        (m.name, m.column): format_duration(m.seconds)
        + (f", {format_ratio(m.ratio)}" if m.peer else "")
        for m in measurements
    }
    rows = [
        [name, *(cells.get((name, column), "") for column in columns)]
        for name in dict.fromkeys(m.name for m in measurements)
    ]
    if compared := [m for m in measurements if m.peer]:
        overall = format_mean_ratio([m.ratio for m in compared])
        means = (format_mean_ratio([m.ratio for m in compared if m.column == c]) for c in columns)
        rows.append([f"Geometric mean, {overall} overall", *means])
    return format_table([measurements[0].title, *columns], rows)


def format_measurements(measurements: Sequence[Measurement]) -> list[str]:
    """One grid for each title whose cells have columns. Other successive titles share a list."""
    return [
        (_format_grid if grid_title else _format_list)(list(group))
        for grid_title, group in groupby(measurements, lambda m: m.title if m.column else "")
    ]


def _describe_processor() -> str:
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    flags = fields.get("flags", fields.get("Features", "")).split()
    names = {"avx512vl": "AVX-512", "avx2": "AVX2", "sse4_2": "SSE4", "asimd": "NEON"}
    instruction_set = next((name for flag, name in names.items() if flag in flags), "no SIMD")
    return f"{fields.get('model name', 'aarch64')} with {instruction_set}"


def format_caption(name: str, conditions: str = DEFAULT_CONDITIONS, details: str = "") -> str:
    caption = f"Measured by `scripts/bench {name}` on {_describe_processor()}: {conditions}."
    return textwrap.fill(f"{caption} {details}", 110, break_on_hyphens=False)


def find_section(name: str) -> tuple[Path, re.Match[str]]:
    """The page that has the section `name`, and a match whose group 1 is its content."""
    pattern = re.compile(rf"<!-- scripts/bench {re.escape(name)} -->\n(.*?)<!-- end -->", re.DOTALL)
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        if match := pattern.search(page.read_text(encoding="utf-8")):
            return page, match
    raise LookupError(f"no page has the marker <!-- scripts/bench {name} -->")


def publish_section(name: str, paragraphs: Iterable[str], write: bool) -> None:
    """Prints a section. With `write`, it also replaces the manual's."""
    content = "\n" + "".join(f"{paragraph}\n\n" for paragraph in paragraphs)
    print(content, end="", flush=True)
    if write:
        page, match = find_section(name)
        text = match.string
        page.write_text(text[: match.start(1)] + content + text[match.end(1) :], encoding="utf-8")
