"""Droppable columns, their dependencies, column scales and negligible columns."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import verikern as vk

DUMMIES = {
    "one": [1, 1, 1, 1, 1],
    "north": [1, 0, 1, 0, 1],
    "south": [0, 1, 0, 1, 0],
    "age": [31, 45, 27, 52, 38],
    "residue": [0, 0, 1e-17, 0, 0],
}
RAW = np.array([[1, 0.1], [2, 0.1], [4, 0.1]])


def test_the_highest_power_is_dropped():
    decision = vk.matrix_rank(np.vander(np.arange(1959.0, 2010), 8, increasing=True))
    assert decision.dependencies == {7: [0, 1, 2, 3, 4, 5, 6]}


@pytest.mark.parametrize("has_powers", [False, True])
def test_magnified_rounding_errors_do_not_displace_a_later_column(has_powers):
    rng = np.random.default_rng(0)
    start, duration = 1e9 + 1e6 * rng.random(51), 100 * rng.random(51)
    powers = np.vander(np.arange(1959.0, 2010), 6 if has_powers else 1, increasing=True)
    x = np.column_stack([start, start + duration, duration, powers, rng.random(51)])
    decision = vk.matrix_rank(x)
    assert decision.dependencies in ({1: [0, 2]}, {2: [0, 1]})
    assert vk.matrix_rank(np.delete(x, decision.droppable, axis=1)) == decision


@pytest.mark.parametrize("frame_type", [pd.DataFrame, pl.DataFrame])
def test_a_data_frame_gives_names(frame_type):
    decision = vk.matrix_rank(frame_type({name: np.array(x) for name, x in DUMMIES.items()}))
    for copy in (decision, pickle.loads(pickle.dumps(decision))):
        assert copy.dependencies == {"south": ["one", "north"]}
        assert (copy.droppable.tolist(), copy.droppable_names) == ([2], ["south"])
        assert (copy.negligible_columns.tolist(), copy.negligible_names) == ([4], ["residue"])


def test_a_gram_matrix_gives_the_same_dependencies():
    x = pd.DataFrame(DUMMIES)
    assert vk.gram_rank(x.T @ x, n_rows=5).dependencies == {"south": ["one", "north"]}


def test_repeated_names_give_indices():
    assert vk.matrix_rank(pd.DataFrame([[1, 2], [2, 4]], columns=["a", "a"])).dependencies == {
        1: [0]
    }


def test_a_decision_has_the_fields_of_release_0_1_0():
    assert len(vk.matrix_rank(np.ones((2, 2)))) == len(vk.RankDecision._fields) == 13
    assert repr(vk.matrix_rank([[1]])).startswith("RankDecision(certified=True")


def test_dependencies_are_optional():
    assert vk.matrix_rank(np.eye(2)).dependencies == {}
    assert vk.matrix_rank(np.zeros((0, 2))).dependencies == {0: [], 1: []}
    assert vk.matrix_rank(np.ones((2, 2)), dependencies=False).dependencies is None
    assert vk.matrix_rank(np.ones((1, 256))).dependencies[255] == [0]
    assert vk.matrix_rank(np.ones((1, 257))).dependencies is None
    assert vk.matrix_rank(np.ones((1, 257)), dependencies=True).dependencies[256] == [0]


def test_column_scales_show_the_residue_of_demeaning():
    demeaned, norms = RAW - RAW.mean(axis=0), np.linalg.norm(RAW, axis=0)
    decision = vk.matrix_rank(demeaned)
    assert (decision.rank, decision.negligible_columns.tolist()) == (2, [1])
    for scaled in (
        vk.matrix_rank(demeaned, column_scales=norms),
        vk.gram_rank(demeaned.T @ demeaned, n_rows=3, column_scales=norms),
    ):
        assert (scaled.rank, scaled.dependencies) == (1, {1: []})


def test_column_scales_are_matched_by_name():
    x = pd.DataFrame({"a": [1, 0], "b": [0, 1e-20]})
    assert vk.matrix_rank(x, column_scales=pd.Series({"b": 1e-20, "a": 1})) == 2
    assert vk.matrix_rank(x, column_scales=pd.Series([1, 1])) == 1
    for scales, message in (pd.Series({"a": 1, "c": 1}), "column 'b'"), ([], "is empty"):
        with pytest.raises(vk.InvalidArgumentError, match=message):
            vk.matrix_rank(x, column_scales=scales)


@pytest.mark.parametrize("sparse_format", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
def test_sparse_input_is_read_as_dense(sparse_format):
    x = np.column_stack(list(DUMMIES.values()))
    for sparse_type in (scipy.sparse.coo_array, scipy.sparse.coo_matrix):
        sparse = sparse_type(x).asformat(sparse_format)
        assert vk.matrix_rank(sparse).dependencies == {2: [0, 1]}
        assert vk.gram_rank(sparse.T @ sparse, n_rows=5) == vk.exact_rank(sparse) == 4


def test_sparse_input_keeps_its_type_and_counts_against_the_budget():
    assert vk.matrix_rank(scipy.sparse.csr_array(np.float32([[1, 0.1], [3, 0.3], [7, 0.7]]))) == 1
    with pytest.raises(vk.OverBudgetError, match=r"converting x needs 8e\+12 bytes"):
        vk.matrix_rank(scipy.sparse.coo_array((10**6, 10**6)))
    invalid = scipy.sparse.csc_array(np.ones((2, 2)))
    invalid.indices[0] = 10**6
    with pytest.raises(ValueError, match="ind"):
        vk.matrix_rank(invalid)


def test_the_command_prints_names(command, command_json, file):
    table = file(pd.DataFrame(DUMMIES).to_csv(index=False))
    text = command("rank", table).stdout
    assert "south depends on one, north" in text and "largest column: residue" in text
    answer = command_json("rank", table)
    assert (answer["dependencies"], answer["dependency_names"]) == ([[0, 1]], [["one", "north"]])
    assert (answer["negligible_columns"], answer["negligible_names"]) == ([4], ["residue"])
    scales = "residue,one,north,south,age\n1,1,1,1,1e20\n"
    text = command("rank", table, "--column-scales", "-", input=scales).stdout
    assert "Rank 2 of 5" in text and "age is zero to within the tolerance" in text
    error = command("rank", table, "--column-scales", "-", input="1 2\n", status=2).stderr
    assert "one row or column of 5 numbers" in error
    wide = " ".join(["1"] * 300) + "\n"
    assert command_json("rank", "-", input=wide)["dependencies"] is None
    assert command_json("rank", "-", "--dependencies", input=wide)["dependencies"] == [[0]] * 299
