import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import verikern
from concurrent_writes import assert_survives_writes
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.base import clone, is_clusterer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks
from verikern import HDBSCAN

from fixtures.cluster import stable_sklearn

DATA_SETS = ["iris", "wine", "breast_cancer", "digits"]


def load_data(name):
    return getattr(datasets, f"load_{name}")().data


def renumber_by_first_row(labels):
    numbers = {-1: -1}
    return [numbers.setdefault(label, len(numbers) - 1) for label in labels.tolist()]


@pytest.mark.filterwarnings("ignore:Estimator HDBSCAN does not inherit", "ignore:Skipping check")
@pytest.mark.parametrize("ties", ["together", "prim"])
def test_passes_scikit_learns_checks(ties):
    estimator = HDBSCAN(ties=ties)
    # These two take any estimator with predict_proba for a classifier of four classes.
    for_classifiers = {f"check_estimator_sparse_{kind}": "" for kind in ("array", "matrix")}
    estimator_checks.check_estimator(estimator, expected_failed_checks=for_classifiers)
    # check_estimator runs these only on subclasses of scikit-learn's mixin.
    estimator_checks.check_clustering("HDBSCAN", estimator)
    estimator_checks.check_clustering("HDBSCAN", estimator, readonly_memmap=True)


def test_works_as_an_estimator():
    estimator = clone(HDBSCAN(min_cluster_size=8))
    assert repr(estimator) == "HDBSCAN(min_cluster_size=8)"
    assert is_clusterer(estimator)
    labels = make_pipeline(StandardScaler(), estimator).fit_predict(load_data("iris"))
    assert labels.max() == 1
    assert np.array_equal(pickle.loads(pickle.dumps(estimator)).labels_, labels)
    estimator.fit(pd.DataFrame(load_data("iris"), columns=list("abcd")))
    assert list(estimator.feature_names_in_) == list("abcd")
    with pytest.raises(ValueError, match="no parameter 'eps'"):
        estimator.set_params(eps=1)


def test_needs_only_numpy():
    program = """
import sys, verikern
verikern.HDBSCAN(2).fit([[0], [1], [5], [6]])
assert not {"sklearn", "scipy", "pandas", "typing_extensions"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("size", [5, 15])
@pytest.mark.parametrize("name", DATA_SETS)
def test_the_partition_is_invariant(name, size):
    x, rng = load_data(name), np.random.default_rng(0)
    labels = HDBSCAN(size).fit_predict(x)
    for _ in range(5):
        rows = rng.permutation(len(x))
        assert HDBSCAN(size).fit_predict(x[rows]).tolist() == renumber_by_first_row(labels[rows])
    # A column moves exactly by its least value if it stays within a factor of two of it.
    shift = np.where(x.max(0) <= 2 * x.min(0), x.min(0), 0) - 2.0**30 * np.all(x % 1 == 0, axis=0)
    assert shift.any()
    for transformed in (
        x[:, rng.permutation(x.shape[1])],
        x * 2.0**900,
        x * 2.0**-900,
        x - shift,
        np.insert(x, 1, 1e300, axis=1),
    ):
        assert np.array_equal(HDBSCAN(size, n_jobs=2).fit_predict(transformed), labels)


@pytest.mark.parametrize("name", DATA_SETS)
def test_prim_equals_scikit_learn_with_a_stable_sort(name):
    x = load_data(name)
    # The digits are small integers, so SciPy's distances are exact too.
    distances = stable_sklearn.compute_exact_distances(x) if name == "iris" else cdist(x, x)
    for method in ("eom", "leaf"):
        expected = stable_sklearn.fit(
            distances, metric="precomputed", cluster_selection_method=method
        )
        for metric, data in (("euclidean", x), ("precomputed", distances)):
            actual = HDBSCAN(metric=metric, cluster_selection_method=method, ties="prim").fit(data)
            assert np.array_equal(actual.labels_, expected.labels_)
            rounding = 1e-14 if metric == "euclidean" and name in ("wine", "breast_cancer") else 0
            np.testing.assert_allclose(
                actual.probabilities_, expected.probabilities_, rtol=rounding
            )


def test_prim_equals_scikit_learn_among_ties_with_any_selection():
    rng = np.random.default_rng(0)
    for _ in range(150):
        x = rng.integers(0, 30, (rng.integers(8, 60), 2)).astype(float)
        options = {
            "min_cluster_size": int(rng.integers(2, 6)),
            "min_samples": int(rng.integers(1, 5)),
            "cluster_selection_method": str(rng.choice(["eom", "leaf"])),
            **rng.choice([{}, {"allow_single_cluster": True}, {"max_cluster_size": 9}]),
        }
        actual, expected = HDBSCAN(ties="prim", **options).fit(x), stable_sklearn.fit(x, **options)
        assert np.array_equal(actual.labels_, expected.labels_)
        assert np.array_equal(actual.probabilities_, expected.probabilities_)


@pytest.mark.parametrize("ties", ["together", "prim"])
def test_epsilon_merges_clusters_that_split_below_it(ties):
    x = np.array([[0, 1, 2, 10, 11, 12, 100, 101, 102]]).T
    for epsilon, single, count in ((8, False, 3), (8.5, False, 2), (99, False, 2), (99, True, 1)):
        actual = HDBSCAN(3, 2, epsilon, allow_single_cluster=single, ties=ties).fit(x)
        assert len(actual.cluster_persistence_) == actual.labels_.max() + 1 == count


@pytest.mark.parametrize("ties", ["together", "prim"])
def test_the_far_point_has_the_only_top_outlier_score_beside_duplicates(ties):
    x = np.array([[0, 0, 0, 0.1, 5, 5, 5, 5.1, 100]]).T
    model = HDBSCAN(3, ties=ties).fit(x)
    assert model.labels_.tolist() == [0, 0, 0, 0, 1, 1, 1, 1, -1]
    expected = [0, 0, 0, 0.5, 0, 0, 0, 0.5, 1 - (1 / 95) / 20]
    np.testing.assert_allclose(model.outlier_scores_, expected, rtol=1e-12)


def test_five_identical_rows_leave_the_scores_informative():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((200, 2)) + np.repeat([[0, 0], [9, 0], [0, 9], [9, 9]], 50, axis=0)
    x[:5] = 0
    x[-1] = 40
    model = HDBSCAN().fit(x)
    assert np.isinf(model.condensed_tree_["lambda_val"]).sum() == 5
    persistence = model.cluster_persistence_
    assert len(set(persistence)) == len(persistence) == 4
    assert np.all((persistence > 0) & (persistence < 1))
    assert model.outlier_scores_.argmax() == 199
    assert model.outlier_scores_.max() < 1
    assert model.outlier_scores_[:5].tolist() == [0] * 5
    assert np.all(model.probabilities_[model.labels_ >= 0] > 0)


def test_scores_when_duplicates_leave_one_finite_lambda_or_none():
    model = HDBSCAN(3, allow_single_cluster=True).fit([[0]] * 5 + [[100]])
    assert model.outlier_scores_.tolist() == [0] * 5 + [0.5]
    model = HDBSCAN(3, allow_single_cluster=True).fit([[7]] * 5)
    assert model.outlier_scores_.tolist() == [0] * 5
    assert model.probabilities_.tolist() == [1] * 5
    assert model.cluster_persistence_.tolist() == [1]


@pytest.mark.parametrize("ties", ["together", "prim"])
def test_survives_concurrent_writes_to_points(ties):
    setup = """
        base = rng.standard_normal((600, 3))
        variants = [base, base * 1e200, np.round(base), base * 1e-200, np.ones_like(base)]
        target = base.copy()
    """
    assert_survives_writes(setup, f"verikern.HDBSCAN(ties={ties!r}).fit(target)")


def test_survives_concurrent_writes_to_new_points():
    setup = """
        base = rng.standard_normal((300, 3))
        variants = [base, base * 1e200, base * np.nan, base * 1e-200, np.zeros_like(base)]
        target = base.copy()
        model = verikern.HDBSCAN(metric="cosine").fit(base)
    """
    assert_survives_writes(setup, "model.predict_proba(target)")


def test_survives_concurrent_writes_to_distances():
    setup = """
        base = np.tril(rng.random((200, 200)), -1)
        variants = [base, base * 1e308, base * 1e-200, np.zeros_like(base)]
        target = base.copy()
    """
    assert_survives_writes(setup, "verikern.HDBSCAN(metric='precomputed').fit(target)")


def test_condensed_tree_has_the_expected_edges():
    tree = HDBSCAN(2, 1).fit([[0], [1], [5], [7]]).condensed_tree_
    assert tree.dtype.names == ("parent", "child", "lambda_val", "child_size")
    points = [(5, 0, 1, 1), (5, 1, 1, 1), (6, 2, 0.5, 1), (6, 3, 0.5, 1)]
    assert tree.tolist() == [*points, (4, 5, 0.25, 2), (4, 6, 0.25, 2)]


@pytest.mark.parametrize("value", [np.nan, -1e-3, -np.inf])
def test_an_invalid_distance_is_named_and_the_last_fit_kept(value):
    x = cdist(*[load_data("iris")] * 2)
    estimator = HDBSCAN(metric="precomputed").fit(x)
    labels = estimator.labels_
    x[17, 2] = x[2, 17] = value
    with pytest.raises(verikern.InvalidArgumentError, match="row 17, column 2"):
        estimator.fit(x)
    assert estimator.labels_ is labels


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("min_cluster_size", 0),
        ("min_cluster_size", 2.5),
        ("min_samples", 0),
        ("min_samples", 10**30),
        ("max_cluster_size", 0),
        ("cluster_selection_epsilon", -1),
        ("cluster_selection_epsilon", "1"),
        ("metric", "cosinus"),
        ("metric", 2),
        ("metric_params", {"p": 3}),
        ("alpha", 0),
        ("alpha", -1.0),
        ("algorithm", "fast"),
        ("leaf_size", 0),
        ("store_centers", "mean"),
        ("cluster_selection_method", None),
        ("allow_single_cluster", "no"),
        ("ties", "any"),
        ("n_jobs", 0),
    ],
)
def test_an_invalid_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        HDBSCAN(**{name: value}).fit(load_data("iris"))


def test_text_and_huge_views_are_rejected():
    with pytest.raises(TypeError):
        HDBSCAN().fit([["a"], ["b"]])
    with pytest.raises(TypeError, match="text"):
        HDBSCAN().fit(pd.DataFrame({"a": [1.0] * 6, "b": ["1"] * 6}))
    with pytest.raises(verikern.OverBudgetError):
        HDBSCAN().fit(np.broadcast_to(1.0, (10**9, 3)))
    with pytest.raises(verikern.OverBudgetError):
        HDBSCAN(budget=verikern.Budget(max_bytes=1000)).fit(load_data("iris"))


def test_each_fit_validates_and_uses_its_own_parameters():
    x = load_data("iris")
    model = HDBSCAN(min_cluster_size=5)
    assert model.fit(x).labels_.max() == 1
    with pytest.raises(ValueError, match="min_cluster_size"):
        HDBSCAN(min_cluster_size=5.0).fit(x)
    for name in model.get_params().keys() - {"copy", "budget"}:
        model.fit(x)
        with pytest.raises(ValueError, match=name):
            HDBSCAN(**{name: [0]}).fit(x)
    assert model.set_params(min_cluster_size=51).fit(x).labels_.max() == -1

    params = {"p": 1}
    model = HDBSCAN(metric="minkowski", metric_params=params).fit(x)
    params["p"] = 2
    assert np.array_equal(model.fit(x).probabilities_, HDBSCAN().fit(x).probabilities_)
