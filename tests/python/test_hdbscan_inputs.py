"""HDBSCAN's metrics, sparse input and rows that are not finite."""

import numpy as np
import pytest
import scipy.sparse
import sklearn.cluster
import verikern
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.neighbors import kneighbors_graph
from verikern import HDBSCAN

from fixtures.cluster import stable_sklearn

X = make_blobs(150, n_features=4, centers=3, random_state=3)[0]
METRICS = [
    ("cosine", {}),
    ("cityblock", {}),
    ("chebyshev", {}),
    ("minkowski", {"p": 3}),
    ("minkowski", {"p": 1.7}),
    ("minkowski", {"p": 0.5}),
    ("minkowski", {"p": 3, "w": np.arange(1.0, 5)}),
    ("canberra", {}),
    ("correlation", {}),
    ("seuclidean", {"V": np.arange(1.0, 5)}),
    (lambda a, b, power: np.abs(a - b).sum() ** power, {"power": 2}),
]


def assert_same_fit(actual, expected, rtol=0.0):
    np.testing.assert_array_equal(actual.labels_, expected.labels_)
    np.testing.assert_allclose(actual.probabilities_, expected.probabilities_, rtol=rtol)


@pytest.mark.parametrize(("metric", "params"), METRICS)
def test_a_metric_agrees_with_scipys_distances(metric, params):
    model = HDBSCAN(metric=metric, metric_params=params).fit(X[:120])
    distances = cdist(X, X[:120], metric, **params)
    expected = HDBSCAN(metric="precomputed").fit(distances[:120])
    assert_same_fit(model, expected, 1e-9)
    np.testing.assert_array_equal(model.predict(X[120:]), expected.predict(distances[120:]))
    np.testing.assert_allclose(model.minimum_spanning_tree_, expected.minimum_spanning_tree_, 1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
def test_alpha_is_that_of_scikit_learns_tree_algorithms(metric):
    options = {"metric": metric, "alpha": 1.4}
    assert_same_fit(HDBSCAN(ties="prim", **options).fit(X), stable_sklearn.fit(X, **options), 1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "canberra"])
def test_rows_that_are_not_finite_are_labelled_and_change_nothing_else(metric):
    x = np.insert(X, [0, 9, 9], [[1, np.nan, 0, 0], [-np.inf, 1, 0, 0], [np.inf, np.nan, 0, 0]], 0)
    excluded, finite = [0, 10, 11], np.isfinite(x).all(axis=1)
    model = HDBSCAN(metric=metric, store_centers="both").fit(x)
    expected = HDBSCAN(metric=metric, store_centers="both").fit(X)
    for labels in (model.labels_, model.dbscan_clustering(1.0), model.predict(x)):
        assert labels[excluded].tolist() == [-3, -2, -3]
    np.testing.assert_equal(model.probabilities_[excluded], [np.nan, 0, np.nan])
    np.testing.assert_equal(model.outlier_scores_[excluded], [np.nan, 1, np.nan])
    for name in ("labels_", "probabilities_", "outlier_scores_"):
        np.testing.assert_array_equal(getattr(model, name)[finite], getattr(expected, name))
    for name in ("centroids_", "medoids_", "relative_validity_"):
        np.testing.assert_array_equal(getattr(model, name), getattr(expected, name))
    assert model.condensed_tree_[10].tolist() == (len(x), 10, 0, 1)
    ends = model.minimum_spanning_tree_[:, :2].astype(int)
    assert set(ends.flat) == set(np.flatnonzero(finite))
    assert "cluster 0" in model.plot_condensed_tree()


@pytest.mark.parametrize("container", ["csr_array", "coo_matrix", "lil_array", "bsr_array"])
def test_sparse_points_equal_dense_ones(container):
    x = np.where(np.abs(X) > 2, X, 0)
    sparse = getattr(scipy.sparse, container)(x)
    model, expected = HDBSCAN(metric="cosine").fit(sparse), HDBSCAN(metric="cosine").fit(x)
    assert_same_fit(model, expected)
    np.testing.assert_array_equal(model.predict_proba(sparse), expected.predict_proba(x))


def test_very_wide_sparse_points_are_not_made_dense():
    wide = scipy.sparse.hstack([X, scipy.sparse.csr_array((len(X), 10**6))], format="csr")
    model = HDBSCAN(metric="cosine").fit(wide)
    assert_same_fit(model, HDBSCAN(metric="cosine").fit(X), 1e-9)
    np.testing.assert_array_equal(model.predict(wide), model.labels_)


def test_an_absent_distance_is_an_infinite_one():
    graph = kneighbors_graph(X, 6, mode="distance")
    assert scipy.sparse.csgraph.connected_components(graph)[0] > 1
    dense = np.where(graph.toarray() > 0, graph.toarray(), np.inf)
    model = HDBSCAN(metric="precomputed").fit(graph)
    expected = HDBSCAN(metric="precomputed").fit(np.minimum(dense, dense.T))
    assert_same_fit(model, expected)
    assert model.labels_.max() == 2
    np.testing.assert_array_equal(model.minimum_spanning_tree_, expected.minimum_spanning_tree_)
    np.testing.assert_array_equal(model.predict(graph), expected.predict(dense))


def test_a_stored_zero_is_a_distance():
    graph = scipy.sparse.coo_array(([0.0, 0.0], ([0, 2], [1, 3])), shape=(5, 5))
    assert HDBSCAN(2, metric="precomputed").fit_predict(graph).tolist() == [0, 0, 1, 1, -1]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_distances_that_are_negative_by_rounding_are_zero(dtype):
    unit = np.repeat(X / np.linalg.norm(X, axis=1, keepdims=True), 2, axis=0).astype(dtype)
    distances = 1 - unit @ unit.T
    assert np.tril(distances, -1).min() < 0
    model = HDBSCAN(metric="precomputed").fit(distances)
    assert_same_fit(model, HDBSCAN(metric="precomputed").fit(distances.clip(0)))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "canberra"])
def test_centers_agree_with_scikit_learn(metric):
    options = {"metric": metric, "store_centers": "both", "min_cluster_size": 20}
    model = HDBSCAN(**options).fit(X)
    expected = sklearn.cluster.HDBSCAN(**options, copy=True).fit(X)
    order = [expected.labels_[model.labels_ == label].max() for label in range(3)]
    np.testing.assert_allclose(model.centroids_, expected.centroids_[order], rtol=1e-12)
    np.testing.assert_array_equal(model.medoids_, expected.medoids_[order])


def test_a_matrix_of_distances_counts_against_the_budget():
    with pytest.raises(verikern.OverBudgetError, match="matrix of distances"):
        HDBSCAN(metric="canberra", budget=verikern.Budget(max_bytes=10**5)).fit(X)
