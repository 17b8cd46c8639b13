"""Tries each size limit under a cap on memory and time: python -m bench.limits [TEXT].

Past a limit a call must be rejected, before it reaches either cap. Below one it must answer.
TEXT selects the calls whose names contain it.
"""

import multiprocessing
import resource
import sys
import time
from typing import Any

import numpy as np
import scipy.sparse
import verikern as vk

from bench.report import format_duration
from bench.timing import Job

# The memory cap leaves room for the default budget of 4 GiB.
_CAP_BYTES, _CAP_SECONDS = 6 << 30, 10


def _make_view(*shape: int, value: Any = 1.0) -> Any:
    """An array of any size that takes no memory."""
    return np.broadcast_to(value, shape)


def _draw_normal(*shape: int) -> Any:
    return np.random.default_rng(0).standard_normal(shape)


def _fit_model() -> vk.HDBSCAN:
    return vk.HDBSCAN().fit(_draw_normal(100, 2))


_HUGE = _make_view(50_000, 50_000)
_STREAM = vk.Generator(0)

PAST: dict[str, Job] = {
    "assignment, 50,000 x 50,000": lambda: vk.solve_assignment(_HUGE),
    "assignment, 1 x 2^31": lambda: vk.linear_sum_assignment(_make_view(1, 2**31)),
    "assignment, 2^31 int32 costs": lambda: vk.solve_assignment(
        _make_view(2, 2**30, value=np.int32(1))
    ),
    "batch of 2^31": lambda: vk.solve_assignments(_make_view(2**31, 2, 2)),
    "2^40 best of 30 x 30, in 100 MB": lambda: vk.best_assignments(
        _draw_normal(30, 30), 2**40, budget=vk.Budget(1e8)
    ),
    "check, 50,000 x 50,000": lambda: vk.check_assignment(_HUGE, range(50_000), range(50_000)),
    "gated, 50,000 x 50,000": lambda: vk.solve_assignment(_HUGE, unmatched_cost=0.5),
    "capacities, 2^31 x 2": lambda: vk.solve_assignment(_make_view(2**31, 2), col_capacities=2**30),
    "capacities, 10^6 x 10^6": lambda: vk.solve_assignment(
        _make_view(10**6, 10**6), col_capacities=2
    ),
    "bottleneck, 50,000 x 50,000": lambda: vk.solve_bottleneck_assignment(_HUGE),
    "sum of a 2^20 x 2^20 view": lambda: vk.exact_sum(_make_view(2**20, 2**20)),
    "2^33 row sums": lambda: vk.exact_sum(_make_view(2**33, 2), axis=1),
    "2^33 sums of a 3-D view": lambda: vk.exact_sum(
        np.broadcast_to(np.ones((2, 1)), (2**32, 2, 2)), 2
    ),
    "matrix_rank, 50,000 x 50,000": lambda: vk.matrix_rank(_HUGE),
    "matrix_rank, 2^50 x 2": lambda: vk.matrix_rank(_make_view(2**50, 2)),
    "gram_rank, 50,000": lambda: vk.gram_rank(_HUGE, n_rows=10),
    "exact_rank, 50,000 x 50,000": lambda: vk.exact_rank(_HUGE),
    "singular_value_bounds, 50,000 x 50,000": lambda: vk.singular_value_bounds(_HUGE),
    "certified_rank, 2^50 values": lambda: vk.certified_rank(_make_view(2**50), 1, 1),
    "equilibrate_gram, 50,000": lambda: vk.equilibrate_gram(_HUGE),
    "inertia, 50,000": lambda: vk.inertia(_HUGE),
    "newton_decrement, 50,000": lambda: vk.newton_decrement(_HUGE, _make_view(50_000)),
    "inertia with tol, 50,000": lambda: vk.inertia(_HUGE, tol=1e-9),
    "enclose_solution, 50,000": lambda: vk.enclose_solution(_HUGE, _make_view(50_000)),
    "enclose_solution, 2^40 right-hand sides": lambda: vk.enclose_solution(
        np.eye(2), _make_view(2, 2**40)
    ),
    "enclose_log_determinant, 50,000": lambda: vk.enclose_log_determinant(_HUGE),
    "matrix_rank, sparse 10^6 x 10^6": lambda: vk.matrix_rank(scipy.sparse.eye_array(10**6)),
    "inertia certificate, 50,000": lambda: vk.make_inertia_certificate(_HUGE, (1, 49_999, 0)),
    "exact rank certificate, 50,000": lambda: vk.make_exact_rank_certificate(_HUGE, 1),
    "decrement certificate, 50,000": lambda: vk.make_decrement_certificate(_HUGE, _HUGE[0], (0, 1)),
    "a certificate that declares 10^14 vectors": lambda: vk.check_matrix_certificate(
        "verikern-matrix-certificate version 1 kind exact_rank shape 2 2 rank 2 shifts 1 "
        f"shift 0 1 above {10**14}",
        np.eye(2),
    ),
    "2^30 raw words": lambda: _STREAM.random_raw(2**30),
    "2^30 normals": lambda: _STREAM.standard_normal(2**30),
    "permutation of 2^32": lambda: _STREAM.permutation(2**32, budget=vk.Budget(1e18)),
    "2^20 permutations of 2^20": lambda: vk.random_permutations(2**20, 2**20, 0),
    "2^32 children": lambda: _STREAM.spawn(2**32),
    "no draws of 50,000 variables": lambda: vk.random_multivariate_normal(_HUGE[0], _HUGE, 0, 0),
    "2^40 draws from a factor": lambda: vk.random_multivariate_normal(
        [0, 0], n=2**40, seed=0, factor=np.eye(2)
    ),
    "covariance_factor, 50,000": lambda: vk.covariance_factor(_HUGE),
    "Jaccard, label 2^40": lambda: vk.cluster_jaccard_matrix([2**40], [2**40]),
    "Rand index, 2^50 rows": lambda: vk.adjusted_rand_score(*_make_view(2, 2**50, value=1)),
    "Rand index, 2^33 float labels": lambda: vk.adjusted_rand_score(*_make_view(2, 2**33)),
    "HDBSCAN, 2^31 rows": lambda: vk.HDBSCAN().fit(_make_view(2**31, 2)),
    "HDBSCAN, 2^25 columns": lambda: vk.HDBSCAN().fit(_make_view(10, 2**25)),
    "HDBSCAN, 2^24 x 2^24 distances": lambda: vk.HDBSCAN(metric="precomputed").fit(
        _make_view(2**24, 2**24)
    ),
    "HDBSCAN, cosine, 2^29 rows": lambda: vk.HDBSCAN(metric="cosine").fit(_make_view(2**29, 2)),
    "HDBSCAN, a callable metric on 10^6 rows": lambda: vk.HDBSCAN(metric=np.dot).fit(
        _make_view(10**6, 2)
    ),
    "HDBSCAN, predicting 2^31 rows": lambda: _fit_model().predict(_make_view(2**31, 2)),
    "HDBSCAN, memberships of 2^29 rows": lambda: _fit_model().predict_proba(_make_view(2**29, 2)),
    "stability, 2^28 rows": lambda: vk.cluster_stability(_make_view(2**28, 2), seed=0),
    "stability, 2^40 null sets": lambda: vk.cluster_stability(
        _draw_normal(50, 2), seed=0, n_null=2**40
    ),
    "LCD, 10,001 dimensions": lambda: vk.lcd_distance(_make_view(2, 10_001)),
    "LCD, 10^8 samples": lambda: vk.gaussian_lcd_samples(2, 10**8, rng=0),
    "LCD, a factor of 10,001 columns": lambda: vk.gaussian_lcd_samples(
        2, 30_000, rng=0, factor=_make_view(2, 10_001)
    ),
    "LCD, distance of 10^8 points": lambda: vk.lcd_distance(_make_view(10**8, 2)),
    "LCD, reducing 2^31 points": lambda: vk.reduce_samples(_make_view(2**31, 2), 10, rng=0),
}

BELOW: dict[str, Job] = {
    "assignment, 2 x 10^7": lambda: vk.linear_sum_assignment(_draw_normal(2, 10**7)),
    "capacities, 10^6 x 2": lambda: vk.solve_assignment(
        _draw_normal(10**6, 2), col_capacities=500_000
    ),
    "capacities of 2^53 - 1": lambda: vk.solve_assignment(
        _draw_normal(9, 3), col_capacities=2**53 - 1
    ),
    "bottleneck, 2 x 10^6": lambda: vk.solve_bottleneck_assignment(_draw_normal(2, 10**6)),
    "gated, 10^6 x 2": lambda: vk.solve_assignment(_draw_normal(10**6, 2), unmatched_cost=0.1),
    "sum of 2^30 terms": lambda: vk.exact_sum(_make_view(2**30)),
    "matrix_rank, 10^7 x 2": lambda: vk.matrix_rank(_draw_normal(10**7, 2)),
    "matrix_rank, 2 x 10^6": lambda: vk.matrix_rank(_draw_normal(2, 10**6)),
    "exact_rank, 2 x 10^6": lambda: vk.exact_rank(_draw_normal(2, 10**6)),
    "singular_value_bounds, 2 x 10^6": lambda: vk.singular_value_bounds(_draw_normal(2, 10**6)),
    "enclose_solution, 10^6 right-hand sides": lambda: vk.enclose_solution(
        _draw_normal(2, 2), _draw_normal(2, 10**6)
    ),
    "exact rank certificate, 10^6 x 2": lambda: vk.make_exact_rank_certificate(
        _draw_normal(10**6, 2), 2
    ),
    "10 draws from a factor of 10^6 columns": lambda: vk.random_multivariate_normal(
        [0, 0], n=10, seed=0, factor=_draw_normal(2, 10**6)
    ),
    "permutation of 10^7": lambda: _STREAM.permutation(10**7),
    "Rand index, 10^7 different labels": lambda: vk.adjusted_rand_score(*_draw_normal(2, 10**7)),
    "HDBSCAN, 10^6 x 2": lambda: vk.HDBSCAN().fit(_draw_normal(10**6, 2)),
    "HDBSCAN, 10^6 equal rows": lambda: vk.HDBSCAN().fit(_make_view(10**6, 2)),
    "HDBSCAN, 10 x 10^6": lambda: vk.HDBSCAN().fit(_draw_normal(10, 10**6)),
    "HDBSCAN, predicting 10^6 rows": lambda: _fit_model().predict(_draw_normal(10**6, 2)),
    "stability, 30 x 10,000": lambda: vk.cluster_stability(
        _draw_normal(30, 10**4), seed=0, n_null=3
    ),
    "LCD, 10,000 dimensions": lambda: vk.lcd_distance(_draw_normal(10, 10_000)),
}


def _attempt(name: str, job: Job, expected: str) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (_CAP_BYTES, _CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (_CAP_SECONDS, _CAP_SECONDS))
    try:
        job()
        outcome = "answered"
    except vk.VerikernError:
        outcome = "rejected"
    except MemoryError:
        outcome = "out of memory"
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(
        f"| {name} | {outcome} | {format_duration(time.process_time())} | {megabytes} MB |",
        flush=True,
    )
    sys.exit(outcome != expected)


def main() -> None:
    print("| call | outcome | time | peak |\n|---|---|---|---|", flush=True)
    failed = []
    for expected, jobs in (("rejected", PAST), ("answered", BELOW)):
        for name, job in jobs.items():
            if not all(text in name for text in sys.argv[1:]):
                continue
            context = multiprocessing.get_context("fork")
            child = context.Process(target=_attempt, args=(name, job, expected))
            child.start()
            child.join()
            if child.exitcode != 0:
                failed.append(name)
    if failed:
        sys.exit(f"Not as expected: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
