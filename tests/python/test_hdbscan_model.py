"""What a fitted HDBSCAN offers: prediction, trees, the plot and pickling."""

import csv
import pickle
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse.csgraph
import sklearn.cluster
import verikern
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from verikern import HDBSCAN

CENTERS = np.array([[0.0, 0], [12, 0], [0, 12]])
X = make_blobs(300, centers=CENTERS, random_state=0)[0]
MARKUP = '<script>alert("x")</script> & </text>'


def list_texts(svg):
    root = ElementTree.fromstring(svg)
    assert {element.tag.split("}")[1] for element in root.iter()} == {"svg", "rect", "text", "path"}
    return [element.text for element in root if element.tag.endswith("text")]


def test_new_points_join_the_nearest_cluster_or_are_noise():
    model = HDBSCAN(15).fit(X)
    points = np.vstack([CENTERS, [[300, 300]]])
    labels, strengths = model.approximate_predict(points)
    assert labels.tolist() == [*model.labels_[cdist(CENTERS, X).argmin(axis=1)], -1]
    assert np.all(strengths[:3] > 0.9)
    memberships = model.predict_proba(points)
    assert memberships[:3].argmax(axis=1).tolist() == labels[:3].tolist()
    assert np.all(memberships.sum(axis=1) <= 1 + 1e-15)
    assert memberships[3].sum() < 0.01
    assert model.predict_proba(np.empty((0, 2))).shape == (0, 3)


def test_a_point_midway_between_two_clusters_is_noise():
    model = HDBSCAN(3, 2).fit([[0], [1], [2], [8], [9], [10]])
    assert model.predict([[4.9], [5], [5.1]]).tolist() == [0, -1, 1]


def test_the_model_does_not_depend_on_later_changes():
    x = X.copy()
    model = HDBSCAN(15).fit(x)
    x[:] = 0
    model.set_params(min_cluster_size=100, metric="cosine")
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    distances = cdist(X, X)
    model = HDBSCAN(metric="precomputed").fit(distances)
    distances **= 2
    with pytest.raises(verikern.InvalidArgumentError, match="gen_min_span_tree"):
        _ = model.minimum_spanning_tree_


def test_reordered_columns_are_rejected():
    frame = pd.DataFrame(X, columns=["a", "b"])
    with pytest.raises(verikern.InvalidArgumentError, match=r"\['b', 'a'\]"):
        HDBSCAN().fit(frame).predict(frame[["b", "a"]])


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "canberra", "precomputed"])
def test_a_pickled_model_predicts(metric):
    x = cdist(X, X) if metric == "precomputed" else X
    model = HDBSCAN(15, metric=metric, prediction_data=True).fit(x)
    stored = pickle.dumps(model)
    assert len(stored) < 200 * len(X)
    loaded = pickle.loads(pickle.dumps(pickle.loads(stored)))
    np.testing.assert_array_equal(loaded.predict_proba(x[:50]), model.predict_proba(x[:50]))
    np.testing.assert_array_equal(loaded.minimum_spanning_tree_, model.minimum_spanning_tree_)


def test_a_model_from_the_first_release_says_how_to_predict():
    path = Path(__file__).parents[1] / "released/0.1.0/objects.pickle"
    model = pickle.loads(path.read_bytes())["hdbscan"]
    with pytest.raises(verikern.InvalidArgumentError, match=r"0\.1\.0.*Call fit\(X\)"):
        model.predict([[1]])
    assert not hasattr(model, "relative_validity_")
    assert "cluster 1: 3 rows" in list_texts(model.plot_condensed_tree())


def test_the_spanning_tree_is_minimal():
    distances = cdist(X, X)
    cores = np.sort(distances, axis=1)[:, 4]
    weights = np.maximum(distances, np.maximum.outer(cores, cores))
    tree = HDBSCAN().fit(X).minimum_spanning_tree_
    expected = scipy.sparse.csgraph.minimum_spanning_tree(weights)
    np.testing.assert_allclose(tree[:, 2], np.sort(expected.data), rtol=1e-14)
    np.testing.assert_allclose(tree[:, 2], weights[tuple(tree[:, :2].T.astype(int))], rtol=1e-14)


def test_relative_validity_compares_separation_with_sparseness():
    # Each cluster's heaviest edge is 1, and they are 8 apart.
    assert HDBSCAN(3, 2).fit([[0], [1], [2], [10], [11], [12]]).relative_validity_ == 7 / 8


def test_a_cut_has_the_core_points_of_dbscan():
    labels = HDBSCAN().fit(X).dbscan_clustering(0.5, min_cluster_size=1)
    dbscan = sklearn.cluster.DBSCAN(0.5).fit(X)
    cores = dbscan.core_sample_indices_
    assert verikern.adjusted_rand_score(labels[cores], dbscan.labels_[cores]) == 1


def test_the_title_of_the_plot_stays_text(tmp_path):
    model = HDBSCAN(15).fit(np.vstack([X, np.zeros((20, 2))]))
    svg = model.plot_condensed_tree(tmp_path / "tree.svg", title=f"{MARKUP} é\0\x1b")
    assert (tmp_path / "tree.svg").read_text(encoding="utf-8") == svg
    texts = list_texts(svg)
    assert texts[0] == f"{MARKUP} é\ufffd\ufffd"
    assert {"∞", f"cluster 0: {np.sum(model.labels_ == 0)} rows"} <= set(texts)


def test_the_command_answers_as_python_does(command_json, tmp_path):
    path, new_path = tmp_path / "<b>&.csv", tmp_path / "new.csv"
    np.savetxt(path, X, delimiter=",", header="a,b", comments="")
    np.savetxt(new_path, X[:9, ::-1] + 0.1, delimiter=",", header="b,a", comments="")
    result = command_json(
        *("hdbscan", path, "--metric=minkowski", "--p=3", "--centers", "--cut-distance=0.5"),
        *("--predict", new_path, "--predictions", tmp_path / "predictions.csv"),
        *("--plot", tmp_path / "tree.svg", "--spanning-tree", tmp_path / "tree.csv"),
    )
    model = HDBSCAN(metric="minkowski", metric_params={"p": 3}, store_centers="both").fit(X)
    assert result["prediction"]["memberships"] == model.predict_proba(X[:9] + 0.1).tolist()
    assert result["dbscan_labels"] == model.dbscan_clustering(0.5).tolist()
    assert result["centroids"] == model.centroids_.tolist()
    assert X[result["medoid_rows"]].tolist() == model.medoids_.tolist()
    assert result["relative_validity"] == model.relative_validity_
    tree = np.loadtxt(tmp_path / "tree.csv", delimiter=",", skiprows=1)
    np.testing.assert_array_equal(tree, model.minimum_spanning_tree_)
    rows = csv.DictReader((tmp_path / "predictions.csv").read_text().splitlines())
    assert [int(row["label"]) for row in rows] == model.predict(X[:9] + 0.1).tolist()
    assert list_texts((tmp_path / "tree.svg").read_text())[0].endswith("<b>&.csv")


def test_the_command_reads_missing_values_and_sparse_distances(command_json, tmp_path):
    path = tmp_path / "points.csv"
    path.write_text("a,b\n0,0\n1,0\n5,\n9,0\n10,0\ninf,1\n")
    result = command_json("hdbscan", path, "--min-cluster-size=2", "--allow-missing")
    assert result["labels"] == [0, 0, -3, 1, 1, -2]
    path = tmp_path / "distances.mtx"
    scipy.io.mmwrite(path, scipy.sparse.coo_array(([1.0, 2.0], ([0, 3], [1, 2])), shape=(5, 5)))
    result = command_json("hdbscan", path, "--min-cluster-size=2", "--metric=precomputed")
    assert result["labels"] == [0, 0, 1, 1, -1]
