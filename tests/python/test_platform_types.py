"""Types whose width depends on the system: C's long, and long double."""

import numpy as np
import pytest
import verikern as vk


def test_integer_results_have_64_bits():
    expected_words = np.random.default_rng(7).bit_generator.random_raw(3)
    words = vk.Generator(7).random_raw(3)
    assert words.dtype == np.uint64
    assert words.tolist() == expected_words.tolist()

    permutation = vk.random_permutations(5, 1, 7)[0]
    assert permutation.dtype == np.int64
    assert permutation.tolist() == np.random.default_rng(7).permutation(5).tolist()

    points = np.array([[0.0], [1], [2], [50], [51], [52]])
    model = vk.HDBSCAN(min_cluster_size=3, min_samples=2).fit(points)
    assert model.labels_.dtype == np.int64
    assert model.labels_.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("type_code", "ilqILQ")
def test_each_c_integer_type_is_read_exactly(type_code):
    largest = min(np.iinfo(type_code).max, 2**63 - 1)
    cost = np.array([[largest, largest - 1], [largest - 2, largest]], type_code)
    assert vk.solve_assignment(cost).total == 2 * largest - 3


def test_long_double_is_read_as_a_real_number():
    values = np.array([[0.5, 0.25], [0.125, 2.0]], np.longdouble)
    assert vk.exact_sum(values.ravel()) == 2.875
    assert vk.exact_sum(list(values.ravel())) == 2.875
    assert vk.solve_assignment(values).total == 0.375
    assert vk.solve_assignment(list(values)).total == 0.375
    assert vk.adjusted_rand_score(values.ravel()[[0, 0, 1]], [7, 7, 8]) == 1
