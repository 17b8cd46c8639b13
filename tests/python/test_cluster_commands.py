import csv
import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest
import verikern
from sklearn.datasets import load_iris

IRIS = load_iris()
SCRIPT_TAG = "<script>alert(1)</script>"


@pytest.fixture
def iris(tmp_path):
    path = tmp_path / "iris.csv"
    rows = [
        f"{','.join(map(str, x))},{'xyz'[kind]}"
        for x, kind in zip(IRIS.data, IRIS.target, strict=True)
    ]
    path.write_text("\n".join([f"a,b,c,d,{SCRIPT_TAG}", *rows]) + "\n")
    return path


def format_options(options):
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_cluster_size": 4, "min_samples": 2, "ties": "prim", "max_cluster_size": 40},
        {"cluster_selection_method": "leaf", "cluster_selection_epsilon": 0.4},
        {"allow_single_cluster": True, "min_cluster_size": 60},
        {"metric": "cosine", "alpha": 1.5},
    ],
)
def test_hdbscan_answers_as_python_does(command_json, iris, options):
    result = command_json("hdbscan", iris, *format_options(options))
    model = verikern.HDBSCAN(**options).fit(IRIS.data)
    assert [
        tuple(edge.values()) for edge in result.pop("condensed_tree")
    ] == model.condensed_tree_.tolist()
    assert len(result) == 4
    for name, values in result.items():
        assert values == getattr(model, f"{name}_").tolist()


def test_hdbscan_prints_a_table_and_names_text_columns(command, iris):
    process = command("hdbscan", iris)
    assert "2 clusters in 150 rows" in process.stdout
    assert re.search(r"1 +100 +0\.262", process.stdout)
    assert SCRIPT_TAG in process.stderr


def test_hdbscan_writes_named_rows_as_text(command, tmp_path):
    path = tmp_path / "named.csv"
    path.write_text(",x\n=a,0\nb,1\nc,10\nd,11\n")
    output = command("hdbscan", path, "--min-cluster-size=2", "--output=-").stdout
    rows = [(row["row"], row["label"]) for row in csv.DictReader(output.splitlines())]
    assert rows == [("'=a", "0"), ("b", "0"), ("c", "1"), ("d", "1")]


def test_hdbscan_reads_distances(command, tmp_path):
    path = tmp_path / "distances.txt"
    arguments = ("hdbscan", path, "--metric=precomputed", "--min-cluster-size=2", "--json")
    path.write_text("0\n1 0\n9 9 0\n9 9 1 0\n")
    assert json.loads(command(*arguments).stdout)["labels"] == [0, 0, 1, 1]
    path.write_text("0\n1 0\n9 -9 0\n9 9 1 0\n")
    assert "line 3, column 2" in command(*arguments, status=2).stderr


@pytest.mark.parametrize("name", ["hdbscan", "stability"])
@pytest.mark.parametrize("missing", ["", "NA", "nan"])
def test_a_missing_value_is_an_error_naming_its_cell(command, iris, name, missing):
    iris.write_text(iris.read_text().replace("4.9,3.0,", f"4.9,{missing},"))
    assert re.search(r"line 3, column 2", command(name, iris, status=2).stderr)


@pytest.mark.parametrize("name", ["hdbscan", "stability"])
@pytest.mark.parametrize("option", ["--min-cluster-size=0", "--min-samples=151", "--output=-"])
def test_bad_options_are_rejected(command, iris, name, option):
    assert not command(name, iris, option, "--json", status=2).stdout


@pytest.mark.parametrize(
    "options",
    [
        {"seed": 2**70, "n_null": 5},
        {"seed": 1, "n_null": 5, "n_components": 2, "n_subsamples": 7, "subsample_fraction": 0.6},
        {"seed": 2, "n_null": 5, "min_cluster_size": 4, "min_samples": 2, "matching": "best"},
        {"seed": 3, "n_null": 5, "appearance_threshold": 0.99, "min_shared_rows": 80, "ridge": 0.5},
    ],
)
def test_stability_answers_as_python_does(command_json, iris, options):
    result = command_json("stability", iris, *format_options(options))
    expected = verikern.cluster_stability(IRIS.data, **options)
    for name, values in result.items():
        np.testing.assert_equal(np.array(values, dtype=float), getattr(expected, name), name)


@pytest.mark.parametrize("name", [int, "plot {}".format])
def test_stability_orders_groups_as_python_does(command, tmp_path, name):
    groups = [name(row * 7 % 30) for row in range(150)]
    path = tmp_path / "groups.csv"
    path.write_text(
        "x,plot,y\n"
        + "".join(f"{x[0]},{g},{x[2]}\n" for x, g in zip(IRIS.data, groups, strict=True))
    )
    result = json.loads(command("stability", path, "--groups=plot", "--n-null=5", "--json").stdout)
    expected = verikern.cluster_stability(IRIS.data[:, ::2], seed=0, groups=groups, n_null=5)
    assert result["agreements"] == expected.agreements.tolist()
    assert result["null_statistics"] == expected.null_statistics.tolist()


def test_the_report_is_self_contained_and_keeps_text_as_text(command, iris, tmp_path):
    report = tmp_path / "report.html"
    output = command("stability", iris, "--report", report).stdout
    assert "p = 0.01" in output
    assert "One Gaussian is rejected" in output
    tags, attributes, texts = [], set(), []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attrs):
            tags.append(tag)
            attributes.update(dict(attrs))

        def handle_data(self, data):
            texts.append(data)

    Reader().feed(report.read_text())
    assert tags.count("svg") == 3
    assert "script" not in tags
    assert not {"src", "href"} & attributes
    assert any(SCRIPT_TAG in text for text in texts)
    assert str(tmp_path) not in report.read_text()


def test_stability_without_clusters(command, tmp_path):
    path, report = tmp_path / "line.txt", tmp_path / "report.html"
    path.write_text("".join(f"{i}\n" for i in range(30)))
    output = command("stability", path, "--report", report).stdout
    assert "No clusters in 30 rows" in output
    assert "not rejected: p = 1" in output
    path.write_text("".join(f"{i**1.5 + 1000 * (i % 2)}\n" for i in range(30)))
    assert "needs at least 19" in command("stability", path, "--n-null=18").stdout
    assert "needs at least 19" not in command("stability", path, "--n-null=19").stdout
