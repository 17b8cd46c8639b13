"""Whole LCD solves beside nrl-tracker's and deterministic-gaussian-sampling's."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import deterministic_gaussian_sampling as dgs
import numpy as np
import verikern
from pytcl.mathematical_functions.numerical_integration import lcd_samples

from bench.timing import Cell, Job

SIZES = ((2, 20), (4, 20), (10, 100))


def _make_cell(name: str, ours: Any, peer_name: str, peer: Any, distance: Any) -> Cell:
    """A cell whose name gains both distances, once both sides have answered."""
    cell = Cell(name, ours, {peer_name: peer})

    def append_distances(our_points: Any, peer_points: Any) -> bool:
        cell.name += f": distance {distance(our_points):.7g}, peer's {distance(peer_points):.7g}"
        return True

    cell.agrees = append_distances
    return cell


def _sample_points(sampler: Any, dim: int, count: int, **options: Any) -> Any:
    return sampler(dim, count, rng=np.random.default_rng(0), **options)[0]


def _make_mirrored_cells() -> Iterator[Cell]:
    for dim, count in SIZES:
        ours = partial(_sample_points, verikern.gaussian_lcd_samples, dim, count)
        peer = partial(_sample_points, lcd_samples.gaussian_lcd_samples, dim, count)
        yield _make_cell(f"({dim}, {count})", ours, "nrl-tracker", peer, verikern.lcd_distance)


def _sample_with_dgs(dim: int, count: int) -> Any:
    start = np.random.default_rng(0).standard_normal((count, dim))
    return dgs.GaussianToDiracApproximation().approximate_snd_double(count, dim, start).x


def _make_asymmetric_cells() -> Iterator[Cell]:
    sampler = partial(verikern.gaussian_lcd_samples, symmetric=False, force_cov_match=False)
    for dim, count in SIZES:
        ours, peer = (
            partial(_sample_points, sampler, dim, count),
            partial(_sample_with_dgs, dim, count),
        )
        yield _make_cell(f"({dim}, {count})", ours, "dgs", peer, verikern.lcd_distance)


def _reduce_points(cloud: Any, count: int) -> Any:
    return verikern.reduce_samples(cloud, count, rng=0).points


def dgs_reduced(cloud: Any, count: int) -> Any:
    reducer = dgs.DiracToDiracApproximation()
    return reducer.approximate_double(cloud, len(cloud), count, cloud.shape[1], cloud[:count] + 0).x


def _make_reduction_cells() -> Iterator[Cell]:
    for rows, dim, count in ((1000, 2, 12), (1000, 4, 20)):
        cloud = np.random.default_rng(1).standard_normal((rows, dim))
        ours, peer = partial(_reduce_points, cloud, count), partial(dgs_reduced, cloud, count)
        distance = partial(verikern.lcd_distance_between, target=cloud)
        yield _make_cell(f"{rows} x {dim} to {count}", ours, "dgs", peer, distance)


def _generate_large_cells() -> Iterator[Cell]:
    """The peers are too slow to time at these sizes."""
    job: Job
    for dim, count in ((10, 1000), (2, 2000)):
        job = partial(verikern.gaussian_lcd_samples, dim, count, rng=0)
        yield Cell(f"gaussian_lcd_samples({dim}, {count})", job, {})
    rng = np.random.default_rng(1)
    job = partial(_reduce_points, rng.standard_normal((1000, 4)), 1000)
    yield Cell("reduce_samples, 1,000 x 4 to 1,000", job, {})
    job = partial(verikern.lcd_objective, rng.standard_normal((1000, 1000)), 2000)
    yield Cell("lcd_objective, 2,000 points in 1,000 dimensions", job, {})


def generate_tables() -> Iterator[tuple[str, Iterator[Cell]]]:
    yield "gaussian_lcd_samples (dimension, points)", _make_mirrored_cells()
    yield "The same without symmetry or whitening", _make_asymmetric_cells()
    yield "reduce_samples", _make_reduction_cells()
    yield "Large problems", _generate_large_cells()
