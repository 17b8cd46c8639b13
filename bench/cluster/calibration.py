"""How often the stability test rejects data that are one Gaussian, and data that are not.

Run it as: python -m bench.cluster.calibration [--count DATA_SETS] [--only TEXT | --write]
"""

import argparse
import sys
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import verikern

from bench import report

Rng = np.random.Generator
Arguments = dict[str, Any]


def make_gaussian_generator(
    rows: int, deviations: list[float], **options: int
) -> Callable[[Rng], Arguments]:
    return lambda rng: {"x": rng.standard_normal((rows, len(deviations))) * deviations, **options}


def make_replicate_generator(
    count: int, size: int, spread: float, has_groups: bool = True, separation: float = 0
) -> Callable[[Rng], Arguments]:
    def draw(rng: Rng) -> Arguments:
        groups = np.repeat(np.arange(count), size)
        x = rng.standard_normal((count, 3))[groups] + spread * rng.standard_normal((len(groups), 3))
        x[:, 0] += separation * (groups % 2)
        return {"x": x, "groups": groups if has_groups else None}

    return draw


def make_rating_generator(
    rows: int, cols: int, deviation: float, limit: float = np.inf, separation: float = 0
) -> Callable[[Rng], Arguments]:
    """Gaussians with correlation 0.3, rounded to integers from -limit to limit."""

    def draw(rng: Rng) -> Arguments:
        common, own = rng.standard_normal((rows, 1)), rng.standard_normal((rows, cols))
        x = deviation * (0.3**0.5 * common + 0.7**0.5 * own)
        x += separation * (np.arange(rows) % 2 - 0.5)[:, None]
        return {"x": np.clip(np.round(x), -limit, limit)}

    return draw


def make_blob_generator(centres: list[tuple[int, int]]) -> Callable[[Rng], Arguments]:
    return lambda rng: {"x": centres + rng.standard_normal((len(centres), 2))}


def compute_p_value(arguments: Arguments, seed: int) -> float:
    """The default test's p-value, or a lower bound on it once that exceeds 0.10."""
    extreme_count = 1
    for first, end in pairwise([0, 15, 35, 99]):
        part = verikern.cluster_stability(
            **arguments, seed=seed, first_null=first, n_null=end - first
        )
        if part.statistic == 0:
            return 1
        extreme_count += int(np.sum(part.null_statistics >= part.statistic))
        if extreme_count > 10:
            break
    return extreme_count / 100


GENERATORS = {
    "100 x 2": make_gaussian_generator(100, [1, 1]),
    "80 x 5": make_gaussian_generator(80, [1] * 5),
    "150 x 4, deviations 4, 2, 1, 0.5": make_gaussian_generator(150, [4, 2, 1, 0.5]),
    "60 x 100, 2 components": make_gaussian_generator(60, [1] * 100, n_components=2),
    "20 groups of 5, spread 0.1": make_replicate_generator(20, 5, 0.1),
    "40 groups of 3, spread 0.5": make_replicate_generator(40, 3, 0.5),
    "20 groups of 5, groups not given": make_replicate_generator(20, 5, 0.1, has_groups=False),
    "two Gaussians 6 apart, 100 x 3": make_replicate_generator(
        100, 1, 0, has_groups=False, separation=6
    ),
    "two Gaussians 6 apart, 40 groups of 3": make_replicate_generator(40, 3, 0.1, separation=6),
    "1000 x 2": make_gaussian_generator(1000, [1, 1]),
    "300 x 2, rounded to one deviation": make_rating_generator(300, 2, 1),
    "200 x 4, ratings from 1 to 5": make_rating_generator(200, 4, 1, limit=2),
    "200 x 10, ratings from 1 to 5": make_rating_generator(200, 10, 1, limit=2),
    "two Gaussians 6 apart, 300 x 2, rounded": make_rating_generator(300, 2, 1, separation=6),
    "two groups of ratings, 200 x 4": make_rating_generator(200, 4, 0.7, limit=2, separation=3),
    "40 of 1000 x 2 moved by 50": make_blob_generator([(50, 0)] * 40 + [(0, 0)] * 960),
    "25 blobs of 40 x 2": make_blob_generator(
        [(20 * (k % 5), 20 * (k // 5)) for k in range(25)] * 40
    ),
}

#: The generators whose data are not one Gaussian.
CLUSTERED_PREFIXES = ("20 groups of 5, groups not given", "two ", "40 of ", "25 blobs")
LEVELS = (0.01, 0.05, 0.10)


def measure_rejection_rates(name: str, count: int) -> list[str]:
    rng = np.random.default_rng([1, list(GENERATORS).index(name)])
    p = np.array([compute_p_value(GENERATORS[name](rng), seed) for seed in range(count)])
    rates = [f"{np.mean(p <= level):.1%}" for level in LEVELS]
    print(name, *rates, sep=" | ", file=sys.stderr)
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the stability test's rejection rates.")
    parser.add_argument("--count", type=int, default=200, help="data sets for each row")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--only", default="", help="only rows whose name has this text")
    mode.add_argument("--write", action="store_true", help="replace the manual's table")
    arguments = parser.parse_args()
    names = sorted(GENERATORS, key=lambda name: name.startswith(CLUSTERED_PREFIXES))
    rows = [
        [name, *measure_rejection_rates(name, arguments.count)]
        for name in names
        if arguments.only in name
    ]
    caption = f"From `scripts/bench --calibration`, with {arguments.count} data sets a row."
    table = report.format_table(["Data", *(f"p ≤ {level:.2f}" for level in LEVELS)], rows)
    report.publish_section("--calibration", [caption, table], arguments.write)


if __name__ == "__main__":
    main()
