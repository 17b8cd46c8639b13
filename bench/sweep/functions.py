"""Every public function: its sizes, its arguments, its peers and its command."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import crlin
import fastlap
import flint
import hdbscan
import hdbscan_rs
import numpy as np
import quitefastmst
import verikern as vk
import xsum
from pytcl.mathematical_functions.numerical_integration import lcd_samples
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

from bench.lap_packages import lapx
from bench.peers import (
    assignment,
    assignment_capacities,
    cluster_comparison,
    inertia,
    lcd,
    random,
    stability,
    sums,
)
from bench.sweep.inputs import (
    NUMBERS,
    Array,
    Shape,
    costs,
    definite,
    gram,
    indefinite,
    labelings,
    make_clusters,
    make_gated_costs,
    make_system,
    split_into_squares,
)
from bench.timing import Job, select_finishing_jobs
from fixtures.cluster import plain_stability

Call = Callable[..., Any]
Peers = Callable[..., Mapping[str, Job]]


@dataclass(frozen=True)
class Function:
    #: Up to a comma, this is the default of `ours` and of `driver_key`.
    name: str
    #: The tiny, usual and tenfold shapes of the table that the arguments are made from.
    shapes: tuple[Shape, ...]
    arguments: Callable[[Array], tuple[Any, ...]]
    #: Given the arguments, the competing jobs.
    peers: Peers = lambda *_: {}
    #: The default is verikern's function of that name.
    ours: Call | None = None
    #: The words after `verikern`, where {0} is the first argument or its file. Those before a
    #: semicolon are another command, which prepares its input and is not timed.
    command: str = ""
    families: tuple[str, ...] = NUMBERS
    #: NumPy's inexact counterpart, which competes only on call overhead.
    replaces: Mapping[str, Call] = field(default_factory=dict)
    #: In place of `ours`: given the arguments, it does the untimed preparation and returns the job.
    make_job: Callable[..., Job] | None = None
    #: The key in the C, C++ and JavaScript drivers.
    driver_key: str = ""
    has_javascript: bool = True

    def get_driver_key(self) -> str:
        return self.driver_key or self.name.partition(",")[0]

    def bind(self, arguments: tuple[Any, ...]) -> Job:
        if self.make_job:
            return self.make_job(*arguments)
        return partial(self.ours or getattr(vk, self.name.partition(",")[0]), *arguments)


def _calls(**peers: Call) -> Peers:
    return lambda *arguments: {name: partial(peer, *arguments) for name, peer in peers.items()}


def _whole(x: Array) -> tuple[Array]:
    return (x,)


def _flat(x: Array) -> tuple[Array]:
    return (x.ravel(),)


def _count(x: Array) -> tuple[int]:
    return (x.size,)


def _xsum(add: Call) -> Peers:
    """xsum takes only contiguous doubles, so its time includes any conversion."""

    def run(name: str, *terms: Array) -> Any:
        return sums.xsum_peers(add, *(np.ascontiguousarray(x, float) for x in terms))[name]()

    return _calls(**{name: partial(run, name) for name in sums.xsum_peers(add)})


def _solvers(cost: Array) -> dict[str, Job]:
    others: dict[str, Job] = {
        name: partial(solve, cost) for name, solve in assignment.make_peers(cost).items()
    }
    others["lapx"] = lambda: lapx.lapjvx(cost, return_cost=False)
    return {"SciPy": partial(linear_sum_assignment, cost), **select_finishing_jobs(others, 1)}


def _select_peers(**peers: Call) -> Peers:
    """For peers that reject some inputs, or stall on them."""
    return lambda *arguments: select_finishing_jobs(_calls(**peers)(*arguments), 5)


def _make_batch_peer(solve: Call) -> Call:
    return lambda x: solve(split_into_squares(x), return_cost=False, n_threads=1)


def _make_gated_peer(solve: Call) -> Call:
    return lambda cost, unmatched_cost: solve(cost, True, 2 * unmatched_cost, False)


def _make_capacity_peers(cost: Array, capacity: int) -> dict[str, Job]:
    contiguous = np.ascontiguousarray(cost, float)
    return select_finishing_jobs(assignment_capacities.make_capacity_peers(contiguous, capacity), 5)


def _make_certificate_function(
    kind: str, decide: Call, arguments: Callable[[Array], tuple[Any, ...]], command: str
) -> Function:
    """The answer is not timed, except in the command, which has to compute it."""
    make_certificate = getattr(vk, f"make_{kind}_certificate")
    return Function(
        f"make_{kind}_certificate",
        _CERTIFIED,
        arguments,
        command=command + " --certificate {0}.proof",
        families=_HARD_VALUES,
        make_job=lambda *given: partial(make_certificate, *given, decide(*given)),
        has_javascript=False,
    )


def _make_certificate_check(a: Array) -> Job:
    return partial(vk.check_matrix_certificate, vk.make_inertia_certificate(a, vk.inertia(a)), a)


def _flint_rank(x: Array) -> dict[str, Job]:
    """On the matrix scaled to integers, which is built outside the timing."""
    fractions, exponents = np.frexp(x.astype(float))
    whole = np.ldexp(fractions, 53).astype(np.int64).astype(object)
    whole <<= (exponents - exponents.min()).astype(object)
    return {"FLINT": flint.fmpz_mat((whole // (math.gcd(*whole.flat) or 1)).tolist()).rank}


def _equilibrated(g: Array) -> Any:
    scales = np.sqrt(np.where(g.diagonal() > 0, g.diagonal(), 1))
    return g / np.outer(scales, scales), scales


def _banded(values: Array, tol: float, gap: float) -> Any:
    kept, dropped = values[values >= tol * (1 + gap)], values[values <= tol / (1 + gap)]
    return len(kept), len(dropped), kept.min(initial=np.inf), dropped.max(initial=0)


def _spanning_tree(x: Array) -> Any:
    return quitefastmst.mst_euclid(x.astype(np.result_type(x, np.float32), "C", copy=False), M=4)


def _hdbscan(x: Array, **parameters: Any) -> Any:
    return vk.HDBSCAN(**parameters).fit(x)


def _build_cosine_tree(x: Array) -> Any:
    """Chords between unit vectors have the order of the cosine distances."""
    return _spanning_tree(x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-30))


def _make_queries(x: Array) -> tuple[Array, Array]:
    points = make_clusters(x)
    return points, 1.001 * points[::5]


def _make_model_job(method: str, x: Array, *arguments: Any) -> Job:
    return partial(getattr(_hdbscan(x, prediction_data=True), method), *arguments)


def _fit_package_model(x: Array) -> Any:
    model = hdbscan.HDBSCAN(min_samples=4, prediction_data=True, core_dist_n_jobs=1)
    return model.fit(np.ascontiguousarray(x, float))


def _make_prediction_peers(x: Array, queries: Array) -> dict[str, Job]:
    model = hdbscan_rs.HDBSCAN(5)
    model.fit(x)
    return {
        "hdbscan": partial(hdbscan.approximate_predict, _fit_package_model(x), queries),
        "hdbscan-rs": partial(model.approximate_predict, queries),
    }


def _make_membership_peers(x: Array, queries: Array) -> dict[str, Job]:
    job = partial(hdbscan.membership_vector, _fit_package_model(x), queries)
    return select_finishing_jobs({"hdbscan": job}, 20)


def _make_cut_peers(x: Array, cut_distance: float) -> dict[str, Job]:
    models = {"hdbscan": _fit_package_model(x), "sklearn": HDBSCAN(copy=True).fit(x)}
    return {name: partial(model.dbscan_clustering, cut_distance) for name, model in models.items()}


_TERMS = ((2, 2), (10_000, 10), (100_000, 10))
_TABLES = ((6, 3), (2000, 50), (20_000, 50))
_SQUARES = ((6, 3), (200, 100), (632, 316))
_COSTS = ((3, 3), (300, 300), (950, 950))
_LABELS = ((8, 2), (100_000, 2), (1_000_000, 2))
_POINTS = ((4, 2), (300, 4), (3000, 4))
_SYSTEMS = ((3, 3), (200, 200), (632, 632))
_CERTIFIED = ((6, 3), (60, 30), (190, 95))
_CLUSTERED = ((24, 2), (2000, 6), (20_000, 6))
_HARD_VALUES = ("ties", "duplicates", "near-singular", "wide exponents")
_LAYOUTS = ("ties", "duplicates", "column-major", "strided", "float32")
_OURS, _NUMPY = vk.Generator(1), np.random.default_rng(1)

# fmt: off
FUNCTIONS = (
    Function("linear_sum_assignment", _COSTS, lambda x: (costs(x),), _solvers),
    Function("solve_assignment", _COSTS, lambda x: (costs(x),), _solvers, command="assign {0}"),
    Function("solve_assignment, verified", _COSTS, lambda x: (costs(x),), _solvers,
             partial(vk.solve_assignment, verify=True), driver_key="solve_verified_assignment"),
    Function("solve_assignment, max_cardinality", _COSTS, lambda x: (costs(x),), _solvers,
             partial(vk.solve_assignment, max_cardinality=True), "assign {0} --max-cardinality",
             driver_key="solve_max_cardinality_assignment"),
    Function("solve_assignment, gated", _COSTS, make_gated_costs,
             _select_peers(laprust=_make_gated_peer(lapx.lapjvr),
                           lapcpp=_make_gated_peer(lapx.lapjvh)),
             lambda cost, unmatched_cost: vk.solve_assignment(
                 cost, unmatched_cost=unmatched_cost, nan_policy="forbid"),
             "assign {0} --unmatched-cost {1} --nan-policy forbid", NUMBERS[:-1],
             driver_key="solve_gated_assignment"),
    Function("solve_assignment, capacities", ((4, 2), (2000, 10), (20_000, 10)),
             lambda x: (x, math.ceil(len(x) / x.shape[1])), _make_capacity_peers,
             lambda cost, capacity: vk.solve_assignment(cost, col_capacities=capacity),
             "assign {0} --col-capacities {1}", NUMBERS[2:],
             driver_key="solve_capacitated_assignment"),
    Function("solve_bottleneck_assignment", _COSTS, lambda x: (costs(x),),
             _select_peers(**assignment_capacities.BOTTLENECK_PEERS),
             command="assign {0} --bottleneck"),
    Function("solve_assignments", ((3, 3), (8000, 8), (80_000, 8)), _whole,
             _select_peers(lapx=_make_batch_peer(lapx.lapjvx_batch),
                           laprust=_make_batch_peer(lapx.lapjvr_batch),
                           lapcpp=_make_batch_peer(lapx.lapjvh_batch)),
             lambda x: vk.solve_assignments(split_into_squares(x)), families=_LAYOUTS),
    Function("best_assignments", ((3, 3), (20, 20), (63, 63)), lambda x: (x, 20),
             _calls(fastlap=lambda x, k: fastlap.solve_lap_kbest(np.asarray(x, float), k)),
             command="assign {0} -k {1}", families=(*_LAYOUTS, "wide exponents")),
    Function("best_assignments, gated", ((3, 3), (20, 20), (63, 63)),
             lambda x: (*make_gated_costs(x), 20),
             ours=lambda cost, unmatched_cost, k: vk.best_assignments(
                 cost, k, unmatched_cost=unmatched_cost),
             command="assign {0} --unmatched-cost {1} -k {2}", families=_HARD_VALUES,
             driver_key="best_gated_assignments"),
    Function("check_assignment", _COSTS, lambda x: (costs(x), *linear_sum_assignment(costs(x))),
             lambda cost, *_: _solvers(cost), families=NUMBERS[:-2]),

    Function("exact_sum", _TERMS, _flat, _xsum(xsum.xsum_add), command="sum {0}",
             replaces={"NumPy": np.sum}),
    Function("exact_dot", _TERMS, lambda x: (x.ravel(), np.roll(x, 1).ravel()),
             _xsum(xsum.xsum_add_dot), replaces={"NumPy": np.dot}),
    *(Function(f"exact_{noun}_sums, {cols} columns",
               ((2, 2), (10**5 // cols, cols), (10**6 // cols, cols)), _whole,
               _calls(NumPy=partial(np.sum, axis=axis)), partial(vk.exact_sum, axis=axis),
               f"sum {{0}} --by {noun}")
      for axis, noun in enumerate(("column", "row")) for cols in (10, 300)),
    Function("ExactSum", _TERMS, _flat, _xsum(xsum.xsum_add), vk.ExactSum().push, families=()),
    Function("ShadowSum", _TERMS, _flat, _calls(NumPy=partial(np.sum, dtype=float)),
             vk.ShadowSum().push, families=NUMBERS[-3:]),
    Function("summation_floor", ((1, 1),), lambda _: (1.5, 20), families=()),

    Function("matrix_rank", _TABLES, _whole, _calls(NumPy=np.linalg.matrix_rank),
             command="rank {0}"),
    Function("matrix_rank, column_scales", _TABLES, lambda x: (x, 1 + np.abs(x).sum(axis=0)),
             _calls(NumPy=lambda x, scales: np.linalg.matrix_rank(x / scales)),
             lambda x, scales: vk.matrix_rank(x, column_scales=scales),
             "rank {0} --column-scales {1}", driver_key="matrix_rank_with_scales"),
    Function("exact_rank", ((6, 3), (400, 40), (4000, 40)), _whole, _flint_rank,
             command="rank {0} --exact"),
    Function("singular_value_bounds", _TABLES, _whole,
             _calls(NumPy=partial(np.linalg.svd, compute_uv=False))),
    Function("certified_rank", ((2, 2), (100, 10), (1000, 10)),
             lambda x: (np.exp(np.sort(20 * x.ravel())[::-1]), 1, 1), _calls(NumPy=_banded),
             families=()),
    Function("gram_rank", _SQUARES, lambda x: (gram(x), len(x)),
             _calls(NumPy=lambda g, _: np.linalg.matrix_rank(g, hermitian=True)),
             lambda g, rows: vk.gram_rank(g, n_rows=rows), "rank {0} --gram --n-rows {1}"),
    Function("equilibrate_gram", _SQUARES, lambda x: (gram(x),), _calls(NumPy=_equilibrated)),
    *(Function(f"inertia, {make.__name__}", _SQUARES, lambda x, make=make: (make(x),),  # type: ignore[misc]
               _calls(NumPy=np.linalg.eigvalsh), command="inertia {0}")
      for make in (gram, indefinite)),
    Function("inertia, tol", _SQUARES, lambda x: (indefinite(x), 1e-9),
             _calls(NumPy=lambda a, _: np.linalg.eigvalsh(a)),
             lambda a, tol: vk.inertia(a, tol=tol), "inertia {0} --tol {1}",
             driver_key="inertia_with_tolerance"),
    Function("newton_decrement", _SQUARES, lambda x: (definite(x), x[0].copy()),
             _calls(dposv=inertia.solve_by_cholesky), command="decrement {0} {1}"),
    Function("newton_decrement, return_step", _SQUARES, lambda x: (definite(x), x[0].copy()),
             _calls(dposv=inertia.solve_by_cholesky),
             partial(vk.newton_decrement, return_step=True), "decrement {0} {1} --step",
             driver_key="newton_step"),
    Function("newton_decrement_enclosure", ((1, 1),), lambda _: (1.5, 1e-9, 1e-18, 1), families=()),
    Function("enclose_solution", _SYSTEMS, lambda x: (make_system(x), make_system(x)[0] + 1),
             _select_peers(crlin=crlin.solve), command="solve {0} {1}",
             families=tuple(name for name in NUMBERS if name not in ("one-hot", "duplicates")),
             replaces={"NumPy": np.linalg.solve}),
    Function("enclose_log_determinant", _SYSTEMS, lambda x: (make_system(x),),
             lambda a: {"Arb": flint.arb_mat(a.tolist()).det}, command="logdet {0}",
             replaces={"NumPy": np.linalg.slogdet}),

    _make_certificate_function("inertia", vk.inertia, lambda x: (indefinite(x),), "inertia {0}"),
    _make_certificate_function("exact_rank", vk.exact_rank, _whole, "rank {0} --exact"),
    _make_certificate_function("matrix_rank", vk.matrix_rank, _whole, "rank {0}"),
    _make_certificate_function("gram_rank", partial(vk.gram_rank, n_rows=200),
                               lambda x: (gram(x),), "rank {0} --gram --n-rows 200"),
    _make_certificate_function("decrement", vk.newton_decrement,
                               lambda x: (definite(x), x[0].copy()), "decrement {0} {1}"),
    Function("check_matrix_certificate", _CERTIFIED, lambda x: (indefinite(x),),
             command="inertia {0} --certificate {0}.proof; check {0} {0}.proof",
             families=_HARD_VALUES, make_job=_make_certificate_check, has_javascript=False),

    *(Function(name, _TERMS, _count, _calls(NumPy=peer), getattr(_OURS, name), command, ())
      for name, peer, command in (("random_raw", _NUMPY.bit_generator.random_raw, ""),
                                  ("standard_normal", _NUMPY.standard_normal, "normal {0}"),
                                  ("permutation", _NUMPY.permutation, "permute {0}"))),
    Function("spawn", ((2, 1), (100, 1), (1000, 1)), _count, _calls(NumPy=_NUMPY.spawn),
             _OURS.spawn, families=()),
    Function("random_permutations", ((2, 4), (1000, 100), (10_000, 100)), lambda x: x.shape[::-1],
             _calls(NumPy=random.numpy_permutations), partial(vk.random_permutations, seed=1),
             "permute {0} --count {1}", ()),
    Function("random_multivariate_normal", ((6, 3), (5000, 20), (50_000, 20)),
             lambda x: (x[0].copy(), definite(x), len(x)), _calls(NumPy=random.numpy_multivariate),
             partial(vk.random_multivariate_normal, seed=1), "normal {2} --cov {1}"),
    Function("random_multivariate_normal, factor", ((6, 3), (5000, 20), (50_000, 20)),
             lambda x: (np.zeros(x.shape[1]), x[:x.shape[1]].copy(), len(x)),
             _calls(NumPy=lambda mean, factor, n:
                    mean + _NUMPY.standard_normal((n, factor.shape[1])) @ factor.T),
             lambda mean, factor, n: vk.random_multivariate_normal(
                 mean, n=n, seed=1, factor=factor),
             "normal {2} --factor {1}", _HARD_VALUES,
             driver_key="random_multivariate_normal_from_factor"),
    Function("covariance_factor", _SQUARES, lambda x: (definite(x),),
             _calls(NumPy=np.linalg.cholesky)),

    Function("cluster_jaccard_matrix", _LABELS, labelings,
             _calls(sklearn=cluster_comparison.compute_sklearn_jaccard),
             families=("strided", "int32 labels")),
    Function("adjusted_rand_score", _LABELS, labelings, _calls(sklearn=adjusted_rand_score),
             command="compare {0} {1}",
             families=("strided", "float32", "int32 labels", "scattered labels", "text labels")),
    Function("adjusted_rand_score, many labels", _LABELS, lambda x: labelings(x, len(x) / 50),
             _calls(sklearn=adjusted_rand_score), families=("int32 labels", "scattered labels")),
    Function("hdbscan", ((8, 2), (2000, 6), (20_000, 6)), _whole,
             _calls(quitefastmst=_spanning_tree), _hdbscan, "hdbscan {0}"),
    Function("hdbscan, 256 columns", ((8, 256), (200, 256), (2000, 256)), _whole,
             _calls(quitefastmst=_spanning_tree), _hdbscan, families=()),
    Function("hdbscan, cosine", ((8, 2), (2000, 6), (20_000, 6)), _whole,
             _calls(quitefastmst=_build_cosine_tree), partial(_hdbscan, metric="cosine"),
             "hdbscan {0} --metric cosine", driver_key="hdbscan_cosine"),
    Function("hdbscan, Manhattan", ((8, 2), (2000, 6), (20_000, 6)), _whole,
             _select_peers(
                 hdbscan_rs=lambda x: hdbscan_rs.HDBSCAN(5, metric="manhattan").fit(x),
                 hdbscan=hdbscan.HDBSCAN(
                     min_samples=4, metric="manhattan", core_dist_n_jobs=1).fit),
             partial(_hdbscan, metric="manhattan"), "hdbscan {0} --metric manhattan", _HARD_VALUES,
             driver_key="hdbscan_manhattan"),
    Function("hdbscan, with the spanning tree", _CLUSTERED, lambda x: (make_clusters(x),),
             _calls(quitefastmst=_spanning_tree), partial(_hdbscan, gen_min_span_tree=True),
             "hdbscan {0} --spanning-tree {0}.tree", _HARD_VALUES,
             driver_key="hdbscan_spanning_tree"),
    Function("hdbscan, with centers", _CLUSTERED, lambda x: (make_clusters(x),),
             _select_peers(sklearn=HDBSCAN(store_centers="both", copy=True).fit),
             partial(_hdbscan, store_centers="both"), "hdbscan {0} --centers --json", _HARD_VALUES,
             driver_key="hdbscan_centers"),
    Function("HDBSCAN.predict", _CLUSTERED, _make_queries, _make_prediction_peers,
             command="hdbscan {0} --predict {1}", families=_HARD_VALUES,
             make_job=partial(_make_model_job, "predict"), driver_key="hdbscan_predict"),
    Function("HDBSCAN.predict_proba", _CLUSTERED, _make_queries, _make_membership_peers,
             command="hdbscan {0} --predict {1} --predictions {1}.out", families=_HARD_VALUES,
             make_job=partial(_make_model_job, "predict_proba"),
             driver_key="hdbscan_predict_memberships"),
    Function("HDBSCAN.dbscan_clustering", _CLUSTERED, lambda x: (make_clusters(x), 1.5),
             _make_cut_peers, command="hdbscan {0} --cut-distance {1} --json",
             families=_HARD_VALUES, make_job=partial(_make_model_job, "dbscan_clustering"),
             driver_key="hdbscan_cut"),
    Function("HDBSCAN.plot_condensed_tree", _CLUSTERED, lambda x: (make_clusters(x),),
             command="hdbscan {0} --plot {0}.svg", families=_HARD_VALUES,
             make_job=partial(_make_model_job, "plot_condensed_tree"),
             driver_key="plot_condensed_tree"),
    Function("cluster_stability, 3 null sets", ((20, 2), (100, 4), (1000, 4)), _whole,
             _calls(sklearn=lambda x: plain_stability.cluster_stability(
                 x, 0, stability.label_rows, 3)),
             partial(vk.cluster_stability, seed=0, n_null=3), "stability {0} --seed 0 --n-null 3",
             ("ties", "duplicates", "wide exponents")),

    Function("gaussian_lcd_samples", ((4, 1), (8, 2), (40, 4)), lambda x: x.shape[::-1],
             _calls(nrl_tracker=lambda dim, count: lcd_samples.gaussian_lcd_samples(
                 dim, count, rng=np.random.default_rng(0))),
             partial(vk.gaussian_lcd_samples, rng=0), "lcd -n {0} -m {1}", ()),
    Function("gaussian_lcd_samples, 10 dimensions", ((20, 10), (40, 10), (400, 10)),
             lambda x: x.shape[::-1], ours=partial(vk.gaussian_lcd_samples, rng=0), families=()),
    Function("gaussian_lcd_samples, factor", ((4, 2), (8, 2), (40, 4)),
             lambda x: (x[:x.shape[1]].copy(), len(x)),
             ours=lambda factor, count: vk.gaussian_lcd_samples(
                 len(factor), count, rng=0, factor=factor),
             command="lcd --factor {0} -m {1}", families=(),
             driver_key="gaussian_lcd_samples_from_factor"),
    Function("reduce_samples", _POINTS, lambda x: (x, min(12, len(x) // 2)),
             _calls(dgs=lambda x, count: lcd.dgs_reduced(np.ascontiguousarray(x, float), count)),
             partial(vk.reduce_samples, rng=0), "lcd {0} -m {1}",
             ("breast cancer", "ties", "duplicates", "near-singular")),
    Function("lcd_distance", _POINTS, _whole, command="lcd {0}", families=NUMBERS[:6]),
    Function("lcd_distance_between", _POINTS, lambda x: (x[::2].copy(), x)),
    Function("lcd_objective", _POINTS, lambda x: (x, 2 * len(x)), families=NUMBERS[:6]),
)
# fmt: on
