"""Particular conversions: accepted inputs, error messages, sparse formats, seeds and the budget."""

import itertools
import tracemalloc
from fractions import Fraction

import ml_dtypes
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import verikern as vk
from float_environment import flush_subnormals

B = 2**53


def test_large_integers_beside_floats_are_exact_or_rejected():
    assert vk.exact_sum([np.int64(B + 1), -float(B)]) == 1
    assert vk.exact_sum([np.uint64(B + 1), np.int64(-B)]) == 1
    assert vk.exact_sum([2**70, 1, -(2**70)]) == 1
    columns = {"a": [B + 1, B], "b": [1.0, 1.0]}
    for frame in (pd.DataFrame(columns), pl.DataFrame(columns)):
        for function in (vk.exact_rank, vk.HDBSCAN(2).fit, vk.lcd_distance):
            with pytest.raises(vk.UnsupportedError, match=rf"\[0, 0\] = {B + 1} has no exact"):
                function(frame)


def test_subnormals_survive_a_host_that_flushes_them():
    subnormal = np.float32(1e-40)
    diagonal, expected = np.diag(np.float32([1, subnormal])), float(subnormal)
    with flush_subnormals():
        rank = vk.exact_rank(diagonal)
        tol = vk.matrix_rank(diagonal, tol=subnormal).tol
    assert (rank, tol) == (2, expected)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda value: vk.matrix_rank([[1]], tol=value), "tol"),
        (lambda value: vk.gram_rank([[1]], tol=1, gap=value), "gap"),
        (lambda value: vk.certified_rank([1], value, 1), "tol"),
        (lambda value: vk.newton_decrement_enclosure(value, 0, 0, 1), "g_dot_z"),
        (lambda value: vk.summation_floor(value, 1), "abs_sum"),
        (lambda value: vk.solve_assignment([[1]], unmatched_cost=value), "unmatched_cost"),
        (lambda value: vk.solve_assignment([[1]], unmatched_cost=(0, value)), "unmatched_cost"),
        (lambda value: vk.HDBSCAN(2, 1, value).fit([[0], [1]]), "cluster_selection_epsilon"),
        (lambda value: vk.lcd_distance([[0]], b_max=value), "b_max"),
        (lambda value: vk.ExactSum().push(value), "x"),
    ],
)
def test_scalar_arguments_are_exact_or_rejected(call, name):
    for exact in (2, np.float32(2), np.array(2), Fraction(5, 2), ml_dtypes.bfloat16(2)):
        call(exact)
    for inexact in (B + 1, np.int64(B + 1), Fraction(4, 3), 10**5000):
        with pytest.raises(vk.UnsupportedError, match=f"{name}.* has no exact"):
            call(inexact)
    with pytest.raises((TypeError, vk.InvalidArgumentError), match=name):
        call("2")


def test_sums_accept_any_iterable():
    terms = {"a": 1e100, "b": 3, "c": -1e100}
    assert vk.exact_sum(terms.values()) == vk.exact_sum(iter(terms.values())) == 3
    assert vk.exact_sum(set(terms.values())) == vk.exact_sum(range(3)) == 3
    assert vk.exact_dot(terms.values(), (1 for _ in terms)) == 3
    with pytest.raises(TypeError, match="no order"):
        vk.exact_dot({1, 2}, [1, 2])
    with pytest.raises(TypeError, match="dict"):
        vk.exact_sum({1: 2})


def test_dummy_columns_beside_numbers():
    frame = pd.get_dummies(pd.DataFrame({"one": 1, "age": [3.5, 4, 6, 9], "town": list("abab")}))
    assert vk.matrix_rank(frame) == vk.exact_rank(frame) == 3


def test_integral_floats_are_integers():
    assert vk.cluster_jaccard_matrix([0.0, 1.0], np.float32([1, 0])).tolist() == [[0, 1], [1, 0]]
    with pytest.raises(TypeError, match=r"b\[1\] = 0.5"):
        vk.cluster_jaccard_matrix([0, 1], np.array([0, 0.5]))
    with pytest.raises(vk.UnsupportedError, match=r"rows\[0\]"):
        vk.check_assignment([[1]], np.uint64([2**63]), [0])


MASKED_ROW = np.ma.array([3.0, 4.0], mask=[False, True])


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        ([np.ma.array([1.0, 2.0]), MASKED_ROW], ValueError, r"x\[1, 1\] is masked"),
        ([[1, 2], list(MASKED_ROW)], ValueError, r"x\[1, 1\] is masked"),
        (np.ma.stack([MASKED_ROW, MASKED_ROW]), ValueError, r"x\[0, 1\] is masked"),
        (pd.DataFrame({"a": [1, 2], "b": pd.array([1, None])}), ValueError, r"x\[1, 1\] is miss"),
        (pd.DataFrame({"b": pd.array([1.5, None])}), ValueError, r"x\[1, 0\] is missing"),
        (pl.DataFrame({"a": [1, 2], "b": [None, 0.5]}), ValueError, r"x\[0, 1\] is missing"),
        ([[1, 2], [pd.NA, 3]], ValueError, r"x\[1, 0\] is missing"),
        (pd.DataFrame({"a": [1, 2], "b": [1, "two"]}), TypeError, r"x\[1, 1\] = 'two' is text"),
        (pl.DataFrame({"a": [1, 2], "b": ["1", "2"]}), TypeError, r"x\[0, 1\] = '1' is text"),
        ([[1, 2], [3, None]], TypeError, r"x\[1, 1\] = None"),
        ([[1, 2], [3, 4j]], TypeError, r"x\[1, 1\] = 4j has type complex"),
        ([[1, np.timedelta64(2, "s")], [3, 4]], TypeError, r"x\[0, 1\] = 2 seconds"),
        (np.zeros((2, 2), "datetime64[D]"), TypeError, r"x\[0, 0\] = 1970-01-01"),
        ([[1, 2], [3]], ValueError, r"x\[1\] has shape \(1,\), expected \(2,\)"),
        ([[1, 2], 3], ValueError, r"x\[1\] has shape \(\), expected \(2,\)"),
        ([[1, 2], [3, [4]]], ValueError, r"x\[1, 1\] is not a single number"),
    ],
)
@pytest.mark.parametrize("function", [vk.exact_sum, vk.matrix_rank, vk.HDBSCAN(2).fit])
def test_the_offending_entry_is_named(function, x, error, message):
    with pytest.raises(error, match=message):
        function(x)


@pytest.mark.parametrize("function", [vk.exact_sum, vk.lcd_distance])
def test_sparse_input_is_rejected_where_it_is_not_supported(function):
    with pytest.raises(TypeError, match=r"\.toarray"):
        function(scipy.sparse.eye_array(2))


def test_a_list_that_contains_itself_is_rejected():
    cycle = []
    cycle.append(cycle)
    with pytest.raises(vk.InvalidArgumentError, match="dimensions"):
        vk.exact_sum(cycle)


@pytest.mark.parametrize("shape", [(300, 300), (2, 70_000), (70_000, 2)])
def test_an_entry_is_located_across_chunks(shape):
    x = np.arange(np.prod(shape)).reshape(shape)
    x[-1, -2] = B + 1
    for container in (x, np.asfortranarray(x), list(x), x.tolist(), x.astype(object)):
        with pytest.raises(vk.UnsupportedError, match=rf"x\[{shape[0] - 1}, {shape[1] - 2}\]"):
            vk.exact_rank(container)
        assert vk.exact_sum(container, axis=0).tolist() == x.sum(axis=0).astype(float).tolist()


def test_large_arrays_are_flattened_and_converted_in_chunks():
    x = np.random.default_rng(0).integers(-9, 9, (210, 201, 402), np.int8)[:, ::-1, ::2]
    assert vk.exact_sum(x) == vk.exact_sum(x.astype(np.float32)[::-1].T) == x.sum()
    assert np.array_equal(vk.exact_sum(x[:20], axis=(0, 2)), x[:20].sum(axis=(0, 2)))


def test_shuffling_a_list_does_not_round_it():
    with pytest.raises(vk.UnsupportedError, match=r"n\[0\]"):
        vk.Generator(0).permutation([B + 1, 0.5])
    with pytest.raises(vk.InvalidArgumentError, match=r"n\[0, 1\]"):
        vk.Generator(0).permutation([MASKED_ROW.astype(int)])
    for items in (["a", "b", "c"], [1, 0.5, 3], np.arange(90_000).reshape(-1, 3)):
        expected = np.random.default_rng(0).permutation(items)
        assert np.array_equal(vk.Generator(0).permutation(items), expected)


def test_groups_are_compared_and_ordered_exactly():
    x = np.random.default_rng(0).standard_normal((24, 2))

    def compute_subsamples(names):
        result = vk.cluster_stability(x, seed=0, groups=names * 4, n_subsamples=3, n_null=2)
        return result.subsamples.tolist(), result.agreements.tolist()

    expected = compute_subsamples([5, 3, 2, 0, 4, 1])
    assert compute_subsamples(["1", B + 1, float(B), -3, 2**70, 1]) == expected


def test_only_a_tuple_is_a_pair_of_unmatched_costs():
    cost = [[5.0], [5.0]]
    for ambiguous in ([0.1, 9.0], np.array([0.1, 9.0]), pd.Series([0.1, 9.0]), (1, 2, 3)):
        with pytest.raises(vk.InvalidArgumentError, match="tuple"):
            vk.solve_assignment(cost, unmatched_cost=ambiguous)
    assert vk.solve_assignment(cost, unmatched_cost=([0.1, 9.0], 0)).rows.tolist() == [1]
    assert vk.solve_assignment(cost, unmatched_cost=(0.25, 1)).total == 1.5


def test_zeros_that_may_be_padding_are_rejected():
    edges = scipy.sparse.csr_array([[5.0, 1, 0, 0], [2, 7, 0, 0], [0, 0, 3, 9], [0, 0, 0, 4]])
    with pytest.raises(vk.UnsupportedError, match=r"cost\[3, 2\] is a zero in BSR"):
        vk.solve_assignment(edges.tobsr((2, 2)))
    with pytest.raises(vk.UnsupportedError, match=r"cost\[2, 1\] is a zero in DIA"):
        vk.solve_assignment(edges.todia())
    assert vk.solve_assignment(edges[:2].tobsr((2, 2))).total == 3
    assert vk.solve_assignment(edges[:2, :2].todia()).total == 3
    edges.data[0] = 0
    assert vk.best_assignments(edges.tobsr((1, 1)), 2)[1].total == 14


def test_a_large_sparse_matrix_is_converted_on_another_thread():
    order = 2100
    cost = 1.0 + np.abs(np.arange(order)[:, None] - np.arange(order)[::-1])
    assert vk.solve_assignment(scipy.sparse.coo_array(cost)).total == order


def test_invalid_sparse_indices_are_rejected():
    cost = scipy.sparse.csc_array(np.ones((2, 2)))
    cost.indices[0] = 10**9
    with pytest.raises(ValueError, match="ind"):
        vk.solve_assignment(cost)


def create_used_generator():
    generator = np.random.default_rng([5, 6]).spawn(3)[2]
    generator.spawn(2)
    generator.permutation(2)  # leaves half of a word unused
    return generator


@pytest.mark.parametrize(
    "create_seed",
    [
        lambda: np.uint64(7),
        lambda: [],
        lambda: [1, 2**70, 0, 3],
        lambda: (1, 2, 3, 4, 0, 0),
        lambda: [0] * 6,
        lambda: np.arange(7),
        lambda: np.random.SeedSequence(9, spawn_key=(4, 0), n_children_spawned=3),
        lambda: np.random.PCG64(3),
        create_used_generator,
    ],
)
def test_seeds_mean_what_they_do_to_numpy(create_seed):
    actual, expected = vk.Generator(create_seed()), np.random.default_rng(create_seed())
    assert np.array_equal(actual.permutation(9), expected.permutation(9))
    assert actual.spawn(2)[1].standard_normal() == expected.spawn(2)[1].standard_normal()
    permutation = np.random.default_rng(create_seed()).permutation(9)
    assert np.array_equal(vk.random_permutations(9, 1, create_seed())[0], permutation)
    points = vk.gaussian_lcd_samples(1, 4, rng=np.random.default_rng(create_seed())).points
    assert np.array_equal(vk.gaussian_lcd_samples(1, 4, rng=create_seed()).points, points)


def test_a_numpy_generator_advances_only_when_a_draw_succeeds():
    actual, expected = create_used_generator(), create_used_generator()
    with pytest.raises(vk.NotPositiveDefiniteError):
        vk.random_multivariate_normal([0], [[0]], 3, actual)
    assert vk.random_multivariate_normal([0], [[1]], 1, actual) == expected.standard_normal()
    assert np.array_equal(vk.random_permutations(7, 1, actual)[0], expected.permutation(7))
    assert actual.bit_generator.state == expected.bit_generator.state


def test_another_bit_generator_supplies_a_seed():
    generator, words = np.random.Generator(np.random.Philox(1)), np.random.Philox(1).random_raw(8)
    for seed in (words[:4], words[4:]):
        expected = np.random.default_rng(seed).permutation(20)
        assert np.array_equal(vk.random_permutations(20, 1, generator)[0], expected)


def test_the_stability_test_takes_any_seed():
    x = np.random.default_rng(0).standard_normal((30, 2))
    seeds = [4, [4], np.random.SeedSequence(4), np.random.default_rng(4), vk.Generator(4)]
    results = [vk.cluster_stability(x, seed=seed, n_subsamples=3, n_null=1) for seed in seeds]
    assert all(np.array_equal(result.subsamples, results[0].subsamples) for result in results)


@pytest.mark.parametrize("seed", [[1, -1], [1.5], "12", None])
def test_an_invalid_seed_is_named(seed):
    with pytest.raises((TypeError, vk.InvalidArgumentError), match="seed must"):
        vk.Generator(seed)


NARROW = np.ones((2000, 2000), np.int8)


@pytest.mark.parametrize(
    "call",
    [
        lambda budget: vk.solve_assignment(NARROW, budget=budget),
        lambda budget: vk.solve_assignments([NARROW[:200]] * 10, budget=budget),
        lambda budget: vk.solve_assignments(np.empty((10**6, 0, 0)), budget=budget),
        lambda budget: vk.solve_assignment(scipy.sparse.coo_array((10**7, 1)), budget=budget),
        lambda budget: vk.exact_rank([[1] * 2000] * 2000, budget=budget),
        lambda budget: vk.inertia(pd.DataFrame(NARROW, copy=False), budget=budget),
        lambda budget: vk.HDBSCAN(budget=budget).fit(NARROW),
        lambda budget: vk.lcd_distance(NARROW, budget=budget),
        lambda budget: vk.covariance_factor(list(NARROW), budget=budget),
        lambda budget: vk.adjusted_rand_score(NARROW.ravel(), NARROW.ravel(), budget=budget),
        lambda budget: vk.adjusted_rand_score(NARROW.ravel().view("S1"), [], budget=budget),
        lambda budget: vk.adjusted_rand_score(itertools.count(), [], budget=budget),
        lambda budget: vk.Generator(0).spawn(50_000, budget=budget),
    ],
)
def test_conversions_count_against_max_bytes(call):
    tracemalloc.start()
    try:
        with pytest.raises(vk.OverBudgetError, match="max_bytes"):
            call(vk.Budget(max_bytes=5e6))
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 7e6


def test_the_kernel_gets_what_the_conversion_leaves():
    labels = np.arange(100_000)
    budget = vk.Budget(max_bytes=2e6)
    assert vk.cluster_jaccard_matrix(labels % 300, labels % 300, budget=budget).shape == (300, 300)
    with pytest.raises(vk.OverBudgetError, match="converted inputs"):
        vk.cluster_jaccard_matrix(*np.int16([labels % 300] * 2), budget=budget)


def test_a_frame_of_doubles_is_not_copied():
    cost = np.random.default_rng(0).random((1000, 1000))
    result = vk.solve_assignment(pd.DataFrame(cost, copy=False), budget=vk.Budget(cost.nbytes / 2))
    assert result.total == vk.solve_assignment(cost).total
