"""Verified solutions and determinants, from Python and from the command."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.sparse
import verikern as vk

A = [[4, 1], [1, 3]]


def assert_encloses(bounds, expected):
    scale = max(map(abs, expected))
    for lower, upper, value in zip(*bounds, expected, strict=True):
        assert Fraction(lower) <= value <= Fraction(upper)
        assert upper - lower <= 1e-14 * scale


@pytest.mark.parametrize("convert", [list, np.float32, pd.DataFrame, scipy.sparse.csc_array])
def test_containers_give_the_same_bounds(convert):
    assert_encloses(vk.enclose_solution(convert(A), [1, 2]), [Fraction(1, 11), Fraction(7, 11)])
    sign, lower, upper = vk.enclose_log_determinant(convert(A))
    assert sign == 1 and lower < math.log(11) < upper < lower + 1e-14


@pytest.mark.parametrize("shape", [(2,), (2, 1), (2, 3), (2, 0)])
def test_the_bounds_have_the_shape_of_b(shape):
    lower, upper = vk.enclose_solution(A, np.zeros(shape))
    assert lower.shape == upper.shape == shape and not lower.any() and not upper.any()


def test_an_empty_matrix():
    assert vk.enclose_solution(np.zeros((0, 0)), []).lower.shape == (0,)
    assert vk.enclose_log_determinant(np.zeros((0, 0))) == (1, 0, 0)


def test_pascals_matrix_needs_more_than_double_precision():
    order = 28
    a = scipy.linalg.pascal(order)
    first_column = scipy.linalg.invpascal(order, exact=True)[:, 0].tolist()
    assert_encloses(vk.enclose_solution(a, np.eye(order)[0]), first_column)
    sign, lower, upper = vk.enclose_log_determinant(a)
    assert sign == 1 and -1e-10 < lower <= 0 <= upper < 1e-10


def test_scaling_rows_changes_no_bound():
    rng = np.random.default_rng(0)
    a, b = rng.standard_normal((30, 30)), rng.standard_normal(30)
    scales = 2.0 ** rng.integers(-900, 900, 30)
    scaled = vk.enclose_solution(a * scales[:, None], b * scales)
    assert np.array_equal(scaled, vk.enclose_solution(a, b))


def test_singularity_is_exact():
    singular = np.arange(1.0, 10).reshape(3, 3)
    with pytest.raises(vk.SingularMatrixError, match="3 rows and rank 2") as caught:
        vk.enclose_solution(singular, np.zeros(3))
    assert pickle.loads(pickle.dumps(caught.value)).code == "singular"
    assert vk.enclose_log_determinant(singular) == (0, -math.inf, -math.inf)
    singular[0, 0] += 2.0**-52
    sign, lower, upper = vk.enclose_log_determinant(singular)
    assert sign == -1 and lower <= math.log(3 * 2.0**-52) <= upper


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (A, [1, 2, 3], "b has 3 rows, but a is 2 x 2"),
        (A, [[1, 2]], "b has 1 rows"),
        (A, 1, "b: expected a vector"),
        (A, np.ones((2, 2, 2)), "b: expected a matrix"),
        ([[1, 2]], [1], "a must be square"),
        (A, [1, math.nan], "b is NaN at row 1"),
    ],
)
def test_invalid_input_is_named(a, b, message):
    with pytest.raises(vk.InvalidArgumentError, match=message):
        vk.enclose_solution(a, b)


def test_the_solve_command(command, command_json, file):
    matrix = file("equation,x,y\nfirst,4,1\nsecond,1,3\n")
    expected = vk.enclose_solution(A, [[1], [2]])
    for text in ("1 2\n", "1\n2\n", "equation,b\nsecond,2\nfirst,1\n"):
        assert command_json("solve", matrix, "-", input=text) == {
            "lower": expected.lower.tolist(),
            "upper": expected.upper.tolist(),
            "unknown_names": ["x", "y"],
        }
    assert "Right-hand side 2:" in command("solve", matrix, "-", input="1 0\n0 1\n").stdout
    assert "needs 2 rows" in command("solve", matrix, "-", input="1 2 3\n", status=2).stderr
    singular = file("1 2\n2 4\n", "singular.txt")
    assert "singular" in command("solve", singular, "-", input="1 2\n", status=2).stderr


def test_the_logdet_command(command, command_json):
    expected = vk.enclose_log_determinant([[1, 2], [3, 4]])
    assert command_json("logdet", "-", input="1 2\n3 4\n") == expected._asdict()
    assert "negative" in command("logdet", "-", input="1 2\n3 4\n").stdout
    assert "singular" in command("logdet", "-", input="1 2\n2 4\n").stdout
    assert "square" in command("logdet", "-", input="1 2\n", status=2).stderr
