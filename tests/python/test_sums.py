import copy
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
import verikern
from concurrent_writes import assert_survives_writes
from verikern import ExactSum, ShadowSum, exact_dot, exact_sum, summation_floor


def generate_terms(shape, binades=200):
    rng = np.random.default_rng(0)
    return np.ldexp(rng.standard_normal(shape), rng.integers(-binades, binades + 1, shape))


@pytest.mark.parametrize("binades", [0, 40, 1000])
def test_long_sums_equal_fsum(binades):
    x = generate_terms(300_000, binades)
    assert exact_sum(x) == exact_sum(x[::-1]) == math.fsum(x)


@pytest.mark.parametrize(
    ("x", "total"),
    [([], 0), (2.5, 2.5), ([True, True], 2), (np.float32([2**24, 1]), 2**24 + 1), ([[1, 2]], 3)],
)
def test_real_inputs_are_converted_exactly(x, total):
    assert exact_sum(x) == total


def test_integers_above_2_53_are_added_exactly():
    x = np.array([[2**53 + 1, -(2**53)], [2**63 - 1, 2**63 - 1]])
    assert exact_sum(x[0]) == 1
    assert exact_sum(x, 1).tolist() == [1, 2.0**64]


@pytest.mark.parametrize("axis", [0, 1, -1, (0, 2), (0, 1, 2), ()])
def test_axes_follow_numpy(axis):
    x = np.arange(3 * 40 * 5).reshape(3, 40, 5)
    assert np.array_equal(exact_sum(x, axis), x.sum(axis))
    assert np.array_equal(exact_sum(x[:0], axis), x[:0].sum(axis))


@pytest.mark.parametrize("shape", [(1100, 7), (70, 131), (9, 5000)])
@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, np.fliplr])
def test_a_tiny_term_breaks_a_tie_along_an_axis(shape, layout):
    rng = np.random.default_rng(0)
    x = generate_terms(shape, 30)
    # These rows sum to a midpoint between doubles, plus a term too small for double-double.
    x[::2] = 0
    x[::2, :5] = 1, 2.0**-53, 2.0**70, -(2.0**70), 2.0**-200
    x[::2, 4] *= rng.integers(-1, 2, len(x[::2]))
    x = layout(rng.permuted(x, axis=1))
    assert exact_sum(x, 1).tolist() == [math.fsum(row) for row in x]


def test_the_dot_product_is_exact():
    x, y = generate_terms((2, 500))
    assert exact_dot(x, y) == float(
        sum(Fraction(a) * Fraction(b) for a, b in zip(x, y, strict=True))
    )


@pytest.mark.parametrize(
    ("call", "error", "message_pattern"),
    [
        (lambda: exact_sum(["1"]), TypeError, "x"),
        (lambda: exact_sum(None), TypeError, "x"),
        (lambda: exact_sum([2**53 + 1, 0.5]), verikern.UnsupportedError, r"x\[0\]"),
        (lambda: exact_sum([[2**53 + 1, 0.5]], 1), verikern.UnsupportedError, r"x\[0, 0\]"),
        (lambda: ExactSum().push([2**53 + 1]), verikern.UnsupportedError, r"x\[0\]"),
        (lambda: exact_sum(np.ma.array([[1.0, 2]], mask=[[0, 1]]), 0), ValueError, "masked"),
        (lambda: exact_sum(np.broadcast_to(1.0, (2**20, 2**20))), ValueError, "too large"),
        (lambda: exact_sum(np.broadcast_to(1.0, (2**32, 2, 2)), 2), ValueError, "too large"),
        (lambda: exact_sum([1.0], axis=1), ValueError, "axis 1"),
        (lambda: exact_dot([1, 2], [1]), verikern.InvalidArgumentError, "y has 1"),
        (lambda: summation_floor(1.0, -1), verikern.InvalidArgumentError, "depth"),
        (lambda: ShadowSum().push([0, 2**53 + 1]), verikern.UnsupportedError, r"x\[1\] = 9007"),
        (lambda: exact_dot([1, 1], [0, -(2**53) - 1]), verikern.UnsupportedError, r"y\[1\] = -9"),
        (lambda: ExactSum().push(np.uint64([2**64 - 1])), verikern.UnsupportedError, "no exact"),
        (lambda: ShadowSum().merge(ExactSum()), TypeError, "merge"),
        (lambda: ExactSum.__new__(ExactSum).__setstate__(b"\x02"), ValueError, "version 1"),
    ],
)
def test_invalid_arguments_are_rejected(call, error, message_pattern):
    with pytest.raises(error, match=message_pattern):
        call()


@pytest.mark.parametrize("shape", [(700, 7), (300, 130)])
@pytest.mark.parametrize("scale", [1.0, 1e307])
def test_non_finite_terms_decide_only_their_own_row(shape, scale):
    rng = np.random.default_rng(1)
    x = scale * rng.uniform(-9, 9, shape)
    x[::5] = 0
    for value in (np.inf, -np.inf, -np.nan):
        x[rng.random(shape) < 0.5 / shape[1]] = value
    expected = np.array([exact_sum(row) for row in x])
    assert np.isnan(expected).any() and np.isinf(expected).any() and np.isfinite(expected).any()
    for layout in (x, np.asfortranarray(x)):
        assert exact_sum(layout, axis=1).tobytes() == expected.tobytes()


@pytest.mark.parametrize("size", [2**19, 2**19 + 2**17 + 1025])
def test_a_long_shadow_sum_follows_the_documented_tree(size):
    def sum_tree(terms):
        nodes = np.append(terms, np.zeros(2**20 - size)).reshape(-1, 8)
        while len(nodes) > 1:
            nodes = nodes[::2] + nodes[1::2]
        return nodes.reshape(2, 2, 2).sum(axis=0).sum(axis=0).sum()

    x, total = generate_terms(size, 3), ShadowSum()
    total.push(x)
    assert (total.sum, total.abs_sum) == (sum_tree(x), sum_tree(np.abs(x)))


def test_a_shadow_sum_bounds_its_error_and_ignores_layout():
    x = generate_terms((100, 30), 5)
    total, other = ShadowSum(), ShadowSum()
    total.push(x)
    other.push(np.asfortranarray(x))
    assert total.sum == other.sum
    total.push(1)
    assert (total.count, total.depth) == (3001, 13)
    assert abs(Fraction(total.sum) - 1 - sum(map(Fraction, x.flat))) <= total.rounding_floor()
    assert total.rounding_floor() == summation_floor(total.abs_sum, 13)
    total.push(math.nan)
    assert total.rounding_floor() == math.inf


@pytest.mark.parametrize("accumulator_type", [ExactSum, ShadowSum])
def test_accumulators_are_copied_and_pickled(accumulator_type):
    total = accumulator_type()
    total.push([1e100, 1.0])
    for duplicate in (copy.copy(total), pickle.loads(pickle.dumps(total))):
        duplicate.push(-1e100)
        assert (type(duplicate), duplicate.count, duplicate.sum) == (
            accumulator_type,
            3,
            1.0 if accumulator_type is ExactSum else 0.0,
        )
    assert "2 terms" in repr(total)


def test_threads_may_share_an_exact_sum():
    x, total = generate_terms((64, 5000)), ExactSum()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(total.push, x))
    assert total.sum == math.fsum(x.flat)


@pytest.mark.parametrize(
    "call",
    [
        "verikern.exact_sum(target), verikern.ExactSum().push(target)",
        "verikern.exact_dot(target.ravel(), target.ravel()), verikern.ShadowSum().push(target)",
        "verikern.exact_sum(target, 0), verikern.exact_sum(target, 1)",
    ],
)
def test_concurrent_writes_cause_no_crash_or_hang(call):
    setup = """
        normals = rng.standard_normal((200, 500))
        wide = np.ldexp(normals, rng.integers(-1070, 1020, normals.shape))
        variants = [normals, wide, normals * 1e307, normals * 1e-320, normals * np.inf, -0.0]
        target = normals.copy()
    """
    assert_survives_writes(setup, call, duration=0.5)


def test_the_command_sums_all_cells_columns_and_products(command, command_json):
    table = "a,b\n1e16,3\n1,0.5\n1,0.25\n-1e16,3\n"
    assert "exact sum of 8 terms: 8.75" in command("sum", "-", input=table).stdout
    sums = command_json("sum", "-", "--by", "column", input=table)["sums"]
    assert [(s["name"], s["exact_sum"], s["count"]) for s in sums] == [("a", 2, 4), ("b", 6.75, 4)]
    assert all(abs(s["sum"] - s["exact_sum"]) <= s["rounding_floor"] for s in sums)
    assert command("sum", "-", "--dot", input=table).stdout == "0.75\n"
    assert command_json("sum", "-", input="inf\n1\n")["rounding_floor"] == "Infinity"


def test_the_command_names_a_missing_cell(command):
    assert "line 2, column 2" in command("sum", "-", input="1,2\n3,\n4,5\n", status=2).stderr
    assert "2 columns" in command("sum", "-", "--dot", input="1\n2\n", status=2).stderr
