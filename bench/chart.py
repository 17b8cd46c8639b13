"""Copies the headline ratios from the manual to the README, and draws docs/speed.svg from them.

Run it as: python -m bench.chart
"""

import math
import re
from html import escape

from bench import report

#: Each is a kernel, its part of bench/peers, the call and the input in that part's table, and a
#: description of the input. The LCD samples are absent, as their fastest peer has no package.
HEADLINES = (
    ("Exact sum", "sums", "exact_sum, ordinary terms", "10,000,000 terms", "10 million terms"),
    ("Certified rank", "decision", "matrix_rank, full", "1,000 x 1,000", "1,000 x 1,000"),
    ("Inertia", "inertia", "inertia, indefinite", "n = 1,000", "1,000 x 1,000, indefinite"),
    (
        "Verified solution",
        "linear_system",
        "enclose_solution beside verified solvers",
        "n = 1000",
        "1,000 x 1,000",
    ),
    ("Normal draws", "random", "Generator.standard_normal", "10,000,000", "10 million"),
    (
        "Adjusted Rand index",
        "cluster_comparison",
        "adjusted_rand_score",
        "10,000,000 rows, 1,000 clusters",
        "10 million rows",
    ),
    ("HDBSCAN", "hdbscan", "fit, eight blobs", "20,000 x 10", "20,000 x 10"),
)
LEFT, PER_DOUBLING, ROW, TOP = 170, 62, 30, 44


def _search_section(part: str, pattern: str) -> re.Match[str]:
    page, section = report.find_section(part)
    if match := re.search(pattern, section[1], re.DOTALL):
        return match
    raise LookupError(f"{page.name} lacks a headline: run scripts/bench {part} --write")


def _read_headlines() -> list[tuple[str, str, str, str]]:
    """The kernel, the input, the fastest peer and the ratio of each headline."""
    ratio = _search_section("assignment", r"Geometric mean, (\S+) overall")[1]
    inputs = "Geometric mean of 28 families, n = 50 to 1,000"
    rows = [("Assignment", inputs, "the best of six solvers", ratio)]
    for kernel, part, call, name, description in HEADLINES:
        pattern = rf"\| {re.escape(call)} (?=\|).*?\| {re.escape(name)} \|[^|]+\| (\S+) \| ([^|,]+)"
        ratio, peer = _search_section(part, pattern).groups()
        rows.append((kernel, description, peer, ratio))
    return rows


def _describe_processors() -> str:
    parts = ["assignment", *(headline[1] for headline in HEADLINES)]
    processors = (_search_section(part, r"`\s+on\s+([^:]+):")[1] for part in parts)
    return " and ".join(dict.fromkeys(" ".join(name.split()) for name in processors))


def _format_x(ratio: float) -> str:
    return f"{LEFT + PER_DOUBLING * math.log2(ratio):.0f}"


def draw_chart(rows: list[tuple[str, str, str, str]]) -> str:
    """A bar for each headline, on a logarithmic axis."""
    bottom = TOP + ROW * len(rows)
    shapes = [
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="12" y="24" font-weight="bold">Times faster than the fastest peer</text>',
    ]
    for tick in (1, 2, 4, 8, 16, 32, 64):
        shapes.append(f'<path d="M{_format_x(tick)} {TOP}V{bottom}" stroke="#e4e4e4"/>')
        shapes.append(
            f'<text x="{_format_x(tick)}" y="{bottom + 18}" text-anchor="middle">{tick}x</text>'
        )
    for k, (kernel, _, peer, ratio) in enumerate(rows):
        y, end = TOP + ROW * k + ROW // 2, _format_x(float(ratio.rstrip("x")))
        shapes += [
            f'<text x="{LEFT - 10}" y="{y + 5}" text-anchor="end">{escape(kernel)}</text>',
            f'<path d="M{LEFT} {y}H{end}" stroke="#2563a8" stroke-width="18"/>',
            f'<text x="{end}" dx="8" y="{y + 5}"><tspan font-weight="bold">{ratio}</tspan> '
            f"{escape(peer)}</text>",
        ]
    size = f'width="680" height="{bottom + 30}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *shapes, "</svg>\n"])


def main() -> None:
    rows = _read_headlines()
    table = report.format_table(["Kernel", "Input", "Fastest peer", "Times faster"], rows)
    caption = f"From Python, on one thread of {_describe_processors()}."
    report.publish_section("--headlines", [table, caption], write=True)
    (report.ROOT / "docs/speed.svg").write_text(draw_chart(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
