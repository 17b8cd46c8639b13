import dataclasses
import pickle
import signal
import threading

import numpy as np
import pytest
import verikern
from concurrent_writes import assert_survives_writes
from sklearn.cluster import DBSCAN
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from verikern import HDBSCAN, cluster_stability, combine_stability

from fixtures.cluster import plain_stability

IRIS, WINE = load_iris().data, load_wine().data


def assert_same(a, b):
    np.testing.assert_equal(dataclasses.asdict(a), dataclasses.asdict(b))


def generate_replicates(rng, groups=20, size=5):
    names = np.repeat(np.arange(groups), size)
    return rng.standard_normal((groups, 3))[names] + 0.1 * rng.standard_normal(
        (len(names), 3)
    ), names


def test_iris_has_two_stable_clusters():
    actual = cluster_stability(IRIS, seed=0)
    assert actual.labels.tolist() == [0] * 50 + [1] * 100
    assert actual.appearance.tolist() == [1, 1]
    assert actual.p_value == 0.01
    assert (actual.min_cluster_size, actual.min_samples) == (8, 8)


def test_digits_have_clusters():
    x, digits = load_digits(return_X_y=True)
    actual = cluster_stability(x, seed=0, n_subsamples=5, n_null=19)
    is_assigned = actual.labels >= 0
    assert actual.p_value == 0.05
    assert adjusted_rand_score(digits[is_assigned], actual.labels[is_assigned]) > 0.9


def test_a_small_distant_group_is_a_cluster():
    x = np.random.default_rng(0).standard_normal((1000, 2))
    x[:40] += 50
    actual = cluster_stability(x, seed=0, n_subsamples=5, n_null=19)
    assert actual.labels.tolist() == [0] * 40 + [1] * 960
    assert actual.p_value == 0.05


def test_many_tight_blobs_stay_apart():
    rng, blobs = np.random.default_rng(0), np.arange(1000) // 40
    x = 10 * np.column_stack(np.divmod(blobs, 5)) + 0.3 * rng.standard_normal((1000, 2))
    actual = cluster_stability(x, seed=0, n_subsamples=5, n_null=19)
    assert actual.labels.tolist() == blobs.tolist()
    assert actual.p_value == 0.05


@pytest.mark.parametrize("scale", [1, 0.37, 2.0**-1070, 1e307])
def test_rounding_makes_no_clusters_and_hides_none(scale):
    rng, options = np.random.default_rng(0), {"n_subsamples": 11, "n_null": 19}
    samples = [np.round(rng.standard_normal((200, 2))) for _ in range(10)]
    p_values = [cluster_stability(x * scale, seed=0, **options).p_value for x in samples]
    assert sum(p <= 0.05 for p in p_values) <= 2
    assert cluster_stability(samples[0] * scale, seed=0, dither=False, **options).p_value == 0.05
    x = samples[0] + 8 * (np.arange(200) >= 100)[:, None]
    actual = cluster_stability(x * scale, seed=0, **options)
    assert actual.p_value == 0.05
    assert adjusted_rand_score(np.arange(200) >= 100, actual.labels) > 0.9


def test_the_null_is_skipped_if_the_statistic_is_zero():
    x = np.random.default_rng(0).standard_normal((100, 30))
    parts = [cluster_stability(x, seed=0, first_null=first, n_null=4) for first in (0, 4)]
    actual = combine_stability(parts)
    assert (actual.statistic, actual.p_value, len(actual.null_statistics)) == (0, 1, 0)
    assert len(cluster_stability(x, seed=0, n_null=4, full_null=True).null_statistics) == 4


def test_equals_the_protocol_written_with_numpy():
    seed = 2**70 + 1
    actual = cluster_stability(WINE, seed=seed, n_null=5)
    plain = plain_stability.cluster_stability(WINE, seed, lambda x, m: HDBSCAN(m).fit_predict(x), 5)
    assert 0 < actual.appearance.min() < 1
    assert actual.null_statistics.any()
    for name, expected in plain.items():
        np.testing.assert_equal(getattr(actual, name), expected, err_msg=name)


def test_ranges_and_threads_do_not_change_the_result():
    def run_test(**options):
        return cluster_stability(WINE, seed=3, n_subsamples=10, **options)

    ranges = [(7, 13), (0, 7), (7, 0)]
    parts = [run_test(first_null=first, n_null=count, threads=3) for first, count in ranges]
    assert_same(combine_stability(pickle.loads(pickle.dumps(parts))), run_test(n_null=20))
    other = cluster_stability(WINE, seed=4, n_subsamples=10, first_null=7, n_null=1)
    for invalid_parts in (
        [],
        [parts[1], parts[1]],
        [parts[1], run_test(first_null=8)],
        [parts[1], other],
    ):
        with pytest.raises(verikern.InvalidArgumentError):
            combine_stability(invalid_parts)


@pytest.mark.parametrize("grouped", [False, True])
def test_one_gaussian_is_rejected_at_about_the_nominal_rate(grouped):
    rng, rejected = np.random.default_rng(0), 0
    for seed in range(100):
        x, groups = generate_replicates(rng) if grouped else (rng.standard_normal((80, 2)), None)
        actual = cluster_stability(x, seed=seed, groups=groups, n_subsamples=11, n_null=19)
        rejected += actual.p_value <= 0.05
    # A test at exactly 5% exceeds this once in 240 seeds.
    assert rejected <= 11


def test_replicates_look_like_clusters_unless_they_are_declared():
    x, groups = generate_replicates(np.random.default_rng(1))
    assert cluster_stability(x, seed=0).p_value <= 0.05
    actual = cluster_stability(x, seed=0, groups=groups)
    assert actual.p_value > 0.05
    assert actual.subsamples.shape == (50, 16)
    assert_same(cluster_stability(x, seed=0, groups=[f"g{g:02}" for g in groups]), actual)


def test_with_a_name_for_each_row_their_order_does_not_matter():
    order = np.random.default_rng(0).permutation(len(WINE))
    actual = cluster_stability(WINE, seed=0, n_null=9)
    permuted = cluster_stability(WINE[order], seed=0, n_null=9, groups=order)
    assert np.array_equal(permuted.agreements, actual.agreements)
    assert np.array_equal(permuted.null_statistics, actual.null_statistics)


def test_components_are_scikit_learns():
    scores = PCA(2).fit_transform(WINE)
    actual = cluster_stability(WINE, seed=0, n_components=2, n_null=5)
    np.testing.assert_allclose(actual.projection, scores, atol=1e-8)
    assert_same(
        dataclasses.replace(
            cluster_stability(scores, seed=0, n_null=5), projection=actual.projection
        ),
        actual,
    )


def test_a_callback_clusterer_receives_subsamples_on_the_calling_thread():
    estimator, seen = DBSCAN(eps=0.9), []
    actual = cluster_stability(IRIS, seed=0, clusterer=estimator, n_subsamples=5, n_null=3)
    assert np.array_equal(actual.labels, DBSCAN(eps=0.9).fit_predict(IRIS))
    assert actual.min_cluster_size is None
    assert not hasattr(estimator, "labels_")

    def function(x):
        seen.append((threading.get_ident(), x))
        return (10 * estimator.fit_predict(x)).tolist()

    options = {"n_subsamples": 5, "n_null": 3, "threads": 4}
    assert_same(cluster_stability(IRIS, seed=0, clusterer=function, **options), actual)
    assert {thread for thread, _ in seen} == {threading.get_ident()}
    assert np.array_equal(seen[1][1], IRIS[actual.subsamples[0]])


@pytest.mark.parametrize(
    ("clusterer", "error"),
    [
        (lambda x: 1 / 0, ZeroDivisionError),
        (lambda x: [0, 1], ValueError),
        (lambda x: x[:, 0], TypeError),
        (lambda x: None, TypeError),
        ("kmeans", TypeError),
    ],
)
def test_an_invalid_clusterer_raises(clusterer, error):
    with pytest.raises(error):
        cluster_stability(IRIS, seed=0, clusterer=clusterer)


def test_survives_concurrent_writes():
    setup = """
        base = rng.standard_normal((300, 3)) + 9 * (np.arange(300) % 2)[:, None]
        variants = [base, base * 1e200, np.round(base), base * 1e-200, np.ones_like(base)]
        target = base.copy()
    """
    assert_survives_writes(
        setup, "verikern.cluster_stability(target, seed=0, n_subsamples=3, n_null=1)"
    )


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_long_test(threads):
    fractions = []
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            cluster_stability(
                IRIS, seed=0, n_null=10**6, threads=threads, progress=fractions.append
            )
    finally:
        signal.signal(signal.SIGINT, previous)
    assert fractions == sorted(fractions)
    assert 0 <= fractions[-1] < 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("seed", -1),
        ("groups", [1, 2]),
        ("groups", []),
        ("groups", [1] * 150),
        ("groups", [1.0, np.nan] * 75),
        ("groups", ["a", None] * 75),
        ("n_components", 5),
        ("n_components", 0),
        ("n_subsamples", 0),
        ("subsample_fraction", 80),
        ("matching", "greedy"),
        ("n_null", -1),
        ("n_test_subsamples", 51),
        ("min_samples", 151),
    ],
)
def test_an_invalid_argument_is_named(name, value):
    with pytest.raises(verikern.InvalidArgumentError, match=name):
        cluster_stability(IRIS, **{"seed": 0, name: value})


@pytest.mark.parametrize(
    "groups",
    [
        ["a", "a", "b", float("nan"), "c", "c"],
        np.ma.array([0, 0, 1, 1, 2, 2], mask=[0, 0, 0, 1, 0, 0]),
        np.array([0, 0, 1, "NaT", 2, 2], dtype="datetime64[D]"),
    ],
)
def test_a_missing_group_is_rejected(groups):
    with pytest.raises(ValueError, match="groups is missing at row 3"):
        verikern.cluster_stability(np.arange(6.0)[:, None], seed=0, groups=groups)
