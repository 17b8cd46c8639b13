"""No assignment function crashes or hangs while another thread overwrites its input."""

import pytest
from concurrent_writes import assert_survives_writes

DURATION = 0.4

# Between them, the variants reach every number type and every tier.
DENSE_VARIANTS = """
shape = {shape}
uniform = rng.random(shape)
distances = np.linalg.norm(rng.random((shape[0], 1, 2)) - rng.random((shape[1], 2)), axis=2)
variants = [
    uniform,
    distances,
    np.floor(10 * uniform),
    -1e6 * distances,
    np.outer(rng.random(shape[0]), rng.random(shape[1])),
    np.where(rng.random(shape) < 0.7, np.inf, uniform),
    np.where(np.arange(shape[1]) % 2 == 0, 1e300, uniform),
    -np.exp(-700 * distances),
    -np.finfo(float).max * uniform,
]
target = uniform.copy()
"""

CALLS = {
    "pairs": "verikern.linear_sum_assignment(cost)",
    "duals": "verikern.solve_assignment(cost, ties='any').total",
    "gated": "verikern.solve_assignment(cost, unmatched_cost=0.02).total",
    "required": "verikern.solve_assignment(cost, unmatched_row_cost=np.inf, nan_policy='forbid')",
    "max_cardinality": "verikern.solve_assignment(cost, max_cardinality=True).total",
    "batch": "verikern.solve_assignments([cost] * 3, threads=2)",
    "k_best": "verikern.best_assignments(cost, 10)",
    "check": "verikern.check_assignment(cost, *[np.arange(min(cost.shape))] * 2)",
}


@pytest.mark.parametrize("shape", [(60, 60), (50, 70), (420, 420)], ids=str)
@pytest.mark.parametrize("name", CALLS)
def test_dense_costs(name, shape):
    setup = DENSE_VARIANTS.format(shape=shape) + "cost = target"
    assert_survives_writes(setup, CALLS[name], DURATION)


@pytest.mark.parametrize("name", ["pairs", "k_best"])
def test_integer_costs(name):
    setup = """
    variants = [rng.integers(-limit, limit, (200, 200)) for limit in (5, 10**6, 2**63 - 1)]
    variants.append(np.where(np.arange(200) % 2 == 0, 2**62, variants[0]))
    cost = target = variants[0].copy()
    """
    assert_survives_writes(setup, CALLS[name], DURATION)


@pytest.mark.parametrize("attribute", ["data", "indices", "indptr"])
@pytest.mark.parametrize("shape", [(900, 900), (900, 600)], ids=str)
def test_sparse_arrays(attribute, shape):
    setup = f"""
    import scipy.sparse

    def make_costs():
        is_stored = rng.permuted(np.arange({shape[0] * shape[1]}) < 20_000).reshape({shape})
        costs = scipy.sparse.csr_array(is_stored * rng.uniform(1, 2, {shape}))
        costs.indices, costs.indptr = costs.indices.astype(np.int64), costs.indptr.astype(np.int64)
        return costs

    cost = make_costs()
    assert cost.has_canonical_format  # SciPy caches this, and so does not scan the arrays again
    target = cost.{attribute}
    variants = [target.copy(), make_costs().{attribute}]
    """
    assert_survives_writes(setup, "verikern.solve_assignment(cost, verify=True)", DURATION)


def test_unmatched_costs():
    setup = """
    cost = rng.random((20, 2000))
    variants = [scale * rng.random(2000) for scale in (1, 1e-300, -1e300)]
    target = variants[0].copy()
    """
    call = "verikern.solve_assignment(cost, unmatched_cost=(0.5, target)).total"
    assert_survives_writes(setup, call, DURATION)


def test_checked_pairs():
    setup = """
    cost = rng.integers(0, 3, (600, 600))
    variants = [rng.permutation(600), rng.permutation(600)]
    target = variants[0].copy()
    """
    assert_survives_writes(setup, "verikern.check_assignment(cost, target, target)", DURATION)
