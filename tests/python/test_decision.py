import pickle
import threading

import numpy as np
import pytest
import verikern as vk

EPS = 2.0**-52


def draw_normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape)


def make_symmetric(values):
    q = np.linalg.qr(draw_normal(len(values), len(values)))[0]
    return q * values @ q.T


def test_a_large_column_does_not_reduce_the_rank():
    x = np.eye(50, 12)
    x[0, 0] = 2.4e6
    g = x.T @ x
    assert np.linalg.matrix_rank(g, rtol=64 * 50 * EPS) == 1
    c, s = vk.equilibrate_gram(g)
    assert (c == np.eye(12)).all() and (s == x.diagonal()).all()
    tol = 64 * 50 * EPS
    for decision in (
        vk.certified_rank(np.linalg.eigvalsh(c), tol, 1.0),
        vk.gram_rank(g, tol=tol),
        vk.matrix_rank(x, tol=tol),
    ):
        assert decision.certified and decision.rank == 12 and decision.margin_high > 1e10


def test_a_value_inside_the_band_is_ambiguous():
    decision = vk.certified_rank([10, 3, 1, 0.2], 1, 1)
    assert (decision.certified, decision.rank) == (False, None)
    assert (decision.rank_floor, decision.rank_ceil, decision.sigma_in_band) == (2, 3, 1.0)
    assert (decision.margin_high, decision.tol, decision.gap) == (1.5, 1, 1)


def test_polynomial_designs_keep_the_rank_that_numpy_loses():
    x = np.vander(np.linspace(-8.8, -3.1, 82), 11, increasing=True)
    assert np.linalg.matrix_rank(x) == 10
    decision = vk.matrix_rank(x)
    smallest = np.linalg.svd(x / np.linalg.norm(x, axis=0), compute_uv=False)[-1]
    assert decision.rank == 11 and smallest / 4 < decision.sigma_r < smallest
    lower, upper = vk.singular_value_bounds(x)
    assert (upper < lower * (1 + 1e-5)).all()


@pytest.mark.parametrize("convert", [np.asarray, np.asfortranarray, np.float32, np.int8, list])
def test_the_last_dummy_is_droppable(convert):
    x = convert(np.column_stack([np.ones(30), np.eye(3)[np.arange(30) % 3], np.arange(30)]))
    decision = vk.matrix_rank(x)
    assert (decision.rank, decision.droppable.tolist()) == (4, [3])
    assert vk.exact_rank(x) == 4
    assert pickle.loads(pickle.dumps(decision)).rank == 4


def test_droppable_columns_leave_a_well_conditioned_design():
    wide = draw_normal(20, 60)
    wide[:, 1:10] = wide[:, :1] + 1e-13 * wide[:, 1:10]
    graded = make_symmetric(np.r_[np.geomspace(1, 1e-9, 30), np.zeros(10)])
    for x, rank in ((wide, 20), (graded, 30)):
        decision = vk.matrix_rank(x)
        kept = vk.matrix_rank(np.delete(x, decision.droppable, axis=1))
        assert decision.rank == kept.rank == rank and kept.sigma_r > 1e-11


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (2, 3)])
def test_empty_and_zero_matrices(shape):
    x = np.zeros(shape)
    decision = vk.matrix_rank(x)
    assert (decision.rank, decision.sigma_r, decision.sigma_next) == (0, np.inf, 0)
    assert decision.droppable.tolist() == list(range(shape[1]))
    assert vk.exact_rank(x) == 0
    assert [b.tolist() for b in vk.singular_value_bounds(x)] == [[0] * min(shape)] * 2
    assert vk.inertia(x.T @ x) == (0, shape[1], 0)


def test_gram_rank_requires_n_rows_or_tol():
    x = draw_normal(100_000, 3)
    x[:, 2] = x[:, 0] + x[:, 1]
    assert vk.gram_rank(x.T @ x, n_rows=len(x)).rank == 2
    with pytest.raises(vk.InvalidArgumentError, match="n_rows"):
        vk.gram_rank(x.T @ x)


def test_misleading_pivots_leave_independent_columns():
    rng = np.random.default_rng(0)
    q, p, w, s = (rng.integers(0, bound + 1, 40) for bound in (50, 50, 50, 3))
    t = rng.integers(-1, 2, 40)
    others = [rng.integers(0, 51, 40) for _ in range(10)]
    x = np.column_stack([q, 256 * q + p, 256 * p + w, w, *others, s, 2**20 * s + t])
    decision = vk.gram_rank(x.T @ x, tol=1e-14)
    assert decision.rank == vk.exact_rank(np.delete(x, decision.droppable, axis=1)) == 15


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_the_default_tolerance_follows_the_dtype(dtype):
    x = np.array([[1, 0.1], [3, 0.3], [7, 0.7]], dtype=dtype)
    assert vk.matrix_rank(x).rank == vk.gram_rank(x.T @ x, n_rows=3).rank == 1


def test_the_default_tolerance_covers_text_with_15_digits():
    assert vk.matrix_rank([[3, 1.18110236220472], [2, 0.78740157480315]]).rank == 1
    for centimetres in np.random.default_rng(0).uniform(1, 300, (300, 2)):
        x = [[float(f"{value:.15g}") for value in (c, c / 2.54)] for c in centimetres]
        assert vk.matrix_rank(x).rank == 1


def test_the_float32_tolerance_keeps_the_columns_of_a_tall_design():
    rng = np.random.default_rng(0)
    x = rng.random((810_000, 9), dtype=np.float32) + 1
    assert np.linalg.matrix_rank(x) < 9
    assert vk.matrix_rank(x).rank == vk.gram_rank(x.T @ x, n_rows=len(x)).rank == 9
    x[:, 8] = np.float32(0.3) * x[:, 0] + np.float32(0.7) * x[:, 1]
    assert vk.matrix_rank(x).rank == vk.gram_rank(x.T @ x, n_rows=len(x)).rank == 8


def test_exact_rank_finds_one_independent_row_among_many():
    x = np.round(9 * draw_normal(9000, 17)) @ np.round(9 * draw_normal(17, 20))
    assert vk.exact_rank(x) == vk.exact_rank(x.T) == 17
    x[-1, 3] += 4194301  # zero modulo the first prime
    assert vk.exact_rank(x) == 18


def test_large_ill_conditioned_matrices_need_no_exact_elimination():
    budget = vk.Budget(max_work=3e9)
    hilbert = 1 / (np.arange(200)[:, None] + np.arange(200) + 1.0)
    assert vk.matrix_rank(hilbert, budget=budget).unfinished is None
    assert vk.matrix_rank(hilbert, tol=1e-300, budget=budget).rank == 200
    assert sum(vk.inertia(hilbert, budget=budget)) == 200
    signs = np.where(np.arange(200) < 70, -1, 1)
    assert vk.inertia(make_symmetric(signs * np.geomspace(1, 1e-13, 200)), budget=budget) == (
        130,
        0,
        70,
    )


def test_an_unfinished_decision_gives_the_reason_and_true_bounds():
    x = make_symmetric(np.geomspace(1, 1e-17, 40))
    decision = vk.matrix_rank(x, budget=vk.Budget(max_work=40**3))
    assert not decision.certified and "max_work" in decision.unfinished
    finished = vk.matrix_rank(x)
    assert decision.rank_floor <= finished.rank_floor and finished.rank_ceil <= decision.rank_ceil
    values = np.linalg.svd(x / np.linalg.norm(x, axis=0), compute_uv=False)
    assert decision.sigma_r <= values[finished.rank_floor - 1] and decision.sigma_next > 0
    assert np.isfinite([decision.margin_high, decision.margin_low]).all()
    with pytest.raises(vk.OverBudgetError):
        vk.matrix_rank(np.broadcast_to(1.0, (10**6, 10**6)))


def test_invalid_input_is_rejected():
    with pytest.raises(vk.NotPositiveDefiniteError, match="at least 1 is zero or negative"):
        vk.newton_decrement([[2, 2], [2, 2]], [1, 0])
    with pytest.raises(vk.InvalidArgumentError, match="row 1, column 0"):
        vk.inertia([[1, 0], [np.nan, 1]])
    with pytest.raises(vk.InvalidArgumentError, match="index 0"):
        vk.certified_rank([np.nan], 1, 1)
    with pytest.raises(vk.InvalidArgumentError, match="gap"):
        vk.certified_rank([0.5], 1, -0.5)
    with pytest.raises(vk.UnsupportedError, match="row 1, column 0"):
        vk.equilibrate_gram([[4, 0], [5e-324, 1]], exact=True)
    with pytest.raises(vk.UnsupportedError, match="no exact"):
        vk.exact_rank([[2**53 + 1]])
    with pytest.raises(ValueError, match="2-D"):
        vk.matrix_rank([1, 2])
    with pytest.raises(TypeError):
        vk.matrix_rank([["a"]])


def test_calls_from_many_threads_agree():
    a, answers = make_symmetric(np.r_[-np.ones(10), np.geomspace(1, 1e-14, 50)]), []
    threads = [threading.Thread(target=lambda: answers.append(vk.inertia(a))) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert answers == [(50, 0, 10)] * 4


DESIGN = "town,one,north,south,age\nA,1,1,0,31\nB,1,0,1,45\nC,1,1,0,27\nD,1,0,1,52\n"


def test_the_rank_command_names_columns(command, command_json):
    text = command("rank", "-", input=DESIGN).stdout
    assert "Rank 3 of 4 columns, certified" in text and "Can be dropped: south" in text
    answer = command_json("rank", "-", input=DESIGN)
    assert (answer["rank"], answer["droppable"], answer["droppable_names"]) == (3, [2], ["south"])
    assert "Can be dropped: column 2" in command("rank", "-", input="1 3\n3 9\n").stdout


def test_the_rank_command_options(command, command_json):
    nearly_singular = "1 1\n1 1.0000000000000002\n"
    assert command_json("rank", "-", input=nearly_singular)["rank"] == 1
    assert command_json("rank", "-", "--exact", input=nearly_singular)["rank"] == 2
    assert command_json("rank", "-", "--gram", "--n-rows", 9, input=nearly_singular)["rank"] == 1
    assert "Not certified" in command("rank", "-", "--tol", 1e-16, input=nearly_singular).stdout
    for invalid in (["--gram"], ["--n-rows", 3], ["--exact", "--tol", 1], ["--gap", -1]):
        command("rank", "-", *invalid, input=nearly_singular, status=2)


def test_singular_values_stay_tight_where_lapacks_vectors_are_not_orthogonal():
    # fmt: off
    row = np.array([
        2455809652432160, 27920148092982, 87234965755410, -10832084166608,
        115798737385286, -8354359968396, -41928987207152, 14341234084118,
        204311518767272, -13383595242286, -54051162180162, 17675947379368,
        -54730137541658, 13690310814312, 44322352265436, -13193815662450,
        770901383473450, 17352612294036, 69979093885452, -13743405178802,
        80393868608008, -11339743076270, -44896438815422, 13207224182868,
        92197937612414, -12612949295356, -53243248894420, 20915507246050,
        -54136667854588, 13182982042762, 43743278891058, -9299444662312,
        1264247605129540, -4464050418418, -50291649663058, 14381574942680,
        -32281961104490, 16547384162600, 52504100211688, -16196411508758,
        -5882347501960, 12118212436142, 53584984625942, -13392970778396,
        60342519560058, -16530109373992, -48032445047800, 12978972020558,
        -420623846479698, -15006099055516, -67515766067560, 11495533039902,
        -67652194774352, 13585649991446, 49566453029842, -17306921676488,
        -117959153503506, 12914337415704, 54424623220580, -10128127985354,
        60970582193520, -17013797325590, -48581744130170, 16896846572024,
    ], dtype=float)
    # fmt: on
    index = np.arange(64)
    lower, upper = vk.singular_value_bounds(row[index[:, None] ^ index])
    assert (upper - lower <= 64 * (2.0**-42 * lower + 2.0**-46 * lower[0])).all()
