"""The matrix decisions survive another thread that writes to their input."""

import pytest
from concurrent_writes import assert_survives_writes

# Each pair of variants differs in what a later tier would otherwise assume of an earlier read.
VARIANTS = {
    "rank": "[b @ b.T, np.ones((n, n)), b[:, :3] @ b[:, :3].T]",
    "definiteness": "[np.ones((n, n)) + np.eye(n) * 2.0**-50, b + b.T, np.zeros((n, n))]",
    "scale": "[b @ b.T * 2.0**900, np.ones((n, n)) * 2.0**-1060, b @ b.T / 3, np.eye(n)]",
}
# triangle= skips the check for symmetry, which would reject most of the mixed reads.
CALLS = [
    "verikern.matrix_rank(target)",
    "verikern.matrix_rank(target[:6], tol=1, gap=0)",
    "verikern.matrix_rank(target, tol=0)",
    "verikern.gram_rank(target, n_rows=n, triangle='lower')",
    "verikern.gram_rank(target, tol=0, triangle='lower')",
    "verikern.exact_rank(target)",
    "verikern.inertia(target, triangle='lower')",
    "verikern.newton_decrement(target, target[0], target[1], triangle='lower')",
    "verikern.newton_decrement(target[:9, :9], target[0, :9], triangle='lower')",
    "verikern.singular_value_bounds(target)",
    "verikern.matrix_rank(target[:9], column_scales=abs(target[0]))",
    "verikern.enclose_solution(target[:9, :9], target[:9, :2])",
    "verikern.enclose_log_determinant(target[:9, :9])",
    "verikern.equilibrate_gram(target, exact=True, triangle='lower')",
    "verikern.certified_rank(target.ravel(), 1, 1)",
]


@pytest.mark.parametrize("variants", VARIANTS.values(), ids=VARIANTS.keys())
def test_concurrent_writes_cause_no_crash_or_hang(variants):
    setup = f"""
        import itertools
        n = 26
        b = rng.integers(-9, 10, (n, n)).astype(float)
        variants = {variants}
        target = variants[0].copy()
        calls = itertools.cycle([compile(call, "call", "eval") for call in {CALLS!r}])
    """
    assert_survives_writes(setup, "eval(next(calls))", duration=2.0)
