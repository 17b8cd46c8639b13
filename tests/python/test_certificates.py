"""Matrix certificates from Python and from the command. The claims cover their mathematics."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
import verikern as vk

SAMPLES = Path(__file__).parents[1] / "certificates/version1"
DESIGN = np.array([[1, 1, 0, 31], [1, 0, 1, 45], [1, 1, 0, 27], [1, 0, 1, 52], [1, 1, 0, 8.5]])
SYMMETRIC = np.array([[2, 6, 0], [6, 18, 0], [0, 0, -0.1]])
HESSIAN, GRADIENT = np.array([[4.0, 1], [1, 3]]), np.array([1.0, 2])
HEADER = "verikern-matrix-certificate version 1 "


def write_inertia_text(order, signs, above="0", equal="0", below="0"):
    positive, zero, negative = signs
    return (
        f"{HEADER} kind inertia shape {order} {order} tol 0x0p0 positive {positive} zero {zero} "
        f"negative {negative} shifts 1 shift 0 1 above {above} equal {equal} below {below} end"
    )


def test_inertia_certificate_states_the_answer():
    text = vk.make_inertia_certificate(SYMMETRIC, vk.inertia(SYMMETRIC))
    verdict = vk.check_matrix_certificate(text, SYMMETRIC)
    assert verdict and verdict.reason == "the eigenvalues are 1 positive, 1 zero and 1 negative"
    assert verdict.statement.kind == "inertia"
    assert vk.check_matrix_certificate(text.encode(), np.tril(SYMMETRIC))
    assert vk.check_matrix_certificate(text, np.triu(SYMMETRIC), triangle="upper")


def test_inertia_certificate_with_an_eigenvalue_equal_to_tol():
    text = vk.make_inertia_certificate(SYMMETRIC, (0, 3, 0), tol=20)
    assert "0 above tol, 3 within tol" in vk.check_matrix_certificate(text, SYMMETRIC).reason
    with pytest.raises(vk.InvalidArgumentError, match="not true of this input"):
        vk.make_inertia_certificate(SYMMETRIC, (0, 3, 0), tol=np.nextafter(20, 0))


@pytest.mark.parametrize("x", [DESIGN, DESIGN.T, np.empty((0, 3)), np.empty((3, 0))])
def test_rank_certificates_state_the_answer(x):
    decision = vk.matrix_rank(x)
    text = vk.make_matrix_rank_certificate(x, decision)
    statement = vk.check_matrix_certificate(text, x).statement
    for name in set(statement._fields) & set(decision._fields):
        assert np.array_equal(getattr(statement, name), getattr(decision, name)), name
    text = vk.make_exact_rank_certificate(x, vk.exact_rank(x))
    assert vk.check_matrix_certificate(text, x).statement.rank_floor == decision.rank


def test_column_scales_are_matched_by_name():
    frame = pd.DataFrame({"x": [1, 2, 4], "residue": [1e-17, 0, 0]})
    scales = pd.Series({"residue": 0.25, "x": 5})
    decision = vk.matrix_rank(frame, column_scales=scales)
    text = vk.make_matrix_rank_certificate(frame, decision, column_scales=scales)
    statement = vk.check_matrix_certificate(text, frame).statement
    assert statement.rank_ceil == 1 and statement.column_scales.tolist() == [5, 0.25]
    with pytest.raises(vk.InvalidArgumentError, match="not true of this input"):
        vk.make_matrix_rank_certificate(frame, decision)


def test_sparse_input():
    a = scipy.sparse.csr_array(SYMMETRIC)
    assert vk.check_matrix_certificate(vk.make_inertia_certificate(a, vk.inertia(a)), a)
    assert vk.check_matrix_certificate(vk.make_gram_rank_certificate(a, vk.gram_rank(a, tol=0)), a)


def test_wide_design_with_a_singular_value_exactly_on_the_edge():
    """Its weights, 1 / 25, are not dyadic. The singular values are 2 and 0."""
    x = np.array([[3, 3, 3, 3], [4, 4, 4, 4]])
    decision = vk.matrix_rank(x, tol=1, gap=1)
    assert decision.rank == 1
    assert vk.check_matrix_certificate(vk.make_matrix_rank_certificate(x, decision), x)


def test_unlucky_prime_is_replaced():
    """The determinant is 2**56 - 5, the first prime of the generator."""
    a = np.array([[2**28 + 1, 2], [2, 2**28 - 1]])
    assert vk.check_matrix_certificate(vk.make_inertia_certificate(a, (2, 0, 0)), a)


def test_decrement_certificate_may_be_exactly_tight():
    h, g = [[2, 1], [1, 2]], [3, 3]  # the decrement is 6
    text = vk.make_decrement_certificate(h, g, (6, 6))
    assert vk.check_matrix_certificate(text, h, g).reason.endswith("is from 6 to 6")
    assert not vk.check_matrix_certificate(text, h, [3, np.nextafter(3, 4)])
    assert "gradient of 2 entries" in vk.check_matrix_certificate(text, h, [3]).reason
    with pytest.raises(vk.InvalidArgumentError, match="needs the gradient"):
        vk.check_matrix_certificate(text, h)
    for enclosure in [(np.nextafter(6, 7), 7), (5, np.nextafter(6, 5))]:
        with pytest.raises(vk.InvalidArgumentError, match="bound is not proved"):
            vk.make_decrement_certificate(h, g, enclosure)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sigma_r": 1.0}, "not true"),
        ({"sigma_r": np.inf}, "not true"),
        ({"margin_high": 1e20}, "margin_high does not follow"),
        ({"droppable": [3]}, "are dependent"),
        ({"droppable": [4]}, "ascending list"),
        ({"droppable": [-1]}, "ascending list"),
        ({"droppable": [1, 2], "rank_floor": 2, "rank_ceil": 2}, "not true"),
        ({"rank_ceil": 5}, "rank_ceil exceeds"),
        ({"tol": np.nan}, "tol must not be negative or NaN"),
        ({"unfinished": "max_work"}, "unfinished decision"),
    ],
)
def test_false_rank_decision_has_no_certificate(change, message):
    with pytest.raises(vk.InvalidArgumentError, match=message):
        vk.make_matrix_rank_certificate(DESIGN, vk.matrix_rank(DESIGN)._replace(**change))


@pytest.mark.parametrize(
    ("a", "text", "reason"),
    [
        ([[1, 1], [1, 1]], write_inertia_text(2, (2, 0, 0), above="2 1 0 0 1"), "'above' is not"),
        ([[-1, 1], [1, -1]], write_inertia_text(2, (0, 0, 2), below="2 1 0 0 1"), "'below' is not"),
        ([[1, 0], [0, 0]], write_inertia_text(2, (0, 2, 0), equal="2 0 1 0 2"), "echelon"),
        ([[1]], write_inertia_text(1, (0, 1, 0), equal="1 0"), "echelon"),
        ([[5e-324]], write_inertia_text(1, (0, 1, 0), equal="1 1"), "not in the kernel"),
        ([[1]], write_inertia_text(1, (0, 1, 0), above="1 1"), "positive eigenvalues"),
        ([[1]], write_inertia_text(1, (1, 1, 0), above="1 1"), "do not add up"),
        ([[1, 0], [0, 1]], write_inertia_text(1, (1, 0, 0), above="1 1"), "is for a 1 x 1"),
    ],
)
def test_forged_certificate_is_invalid(a, text, reason):
    verdict = vk.check_matrix_certificate(text, a)
    assert not verdict and verdict.statement is None and reason in verdict.reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found the end of the text"),
        ("verikern-matrix-certificate\nversion 2", "line 2, at 'version'.*later release"),
        (HEADER + "kind \x1b[2J\u00e9", r"found '\?\[2J\?'"),
        (write_inertia_text(10**14, (0, 0, 0), above=10**14), "ends too early"),
        (write_inertia_text(1, (1, 0, 0), above="2 1 1"), "at most 1"),
        (write_inertia_text(1, (1, 0, 0), above="1 " + "f" * 16385), "too many digits"),
        (write_inertia_text(1, (1, 0, 0), above="1 0x1"), "at 'above'.*hexadecimal"),
        (write_inertia_text(1, (1, 0, 0), above="1 1") + " 1", "nothing more"),
        (write_inertia_text(1, (1, 0, 0)).replace("shift 0 1", "shift 0 0"), "not positive"),
        (write_inertia_text(1, (1, 0, 0)).replace("shifts 1", "shifts 9"), "at most 8"),
    ],
    ids=range(10),
)
def test_malformed_certificate_is_an_error(text, message):
    with pytest.raises(vk.InvalidArgumentError, match=message):
        vk.check_matrix_certificate(text, [[1]], budget=vk.Budget(max_bytes=1e6))


@pytest.mark.parametrize("long_vector_count", [1, 100])
def test_long_integer_is_rejected_before_it_is_multiplied(long_vector_count):
    """With one vector the work is over budget, and with all of them the memory."""
    entries = "f" * 800_000 + " 1" * (100 * long_vector_count - 1)
    negative = 100 - long_vector_count
    above, below = f"{long_vector_count} {entries}", f"{negative}" + " 1" * (100 * negative)
    text = write_inertia_text(100, (long_vector_count, 0, negative), above=above, below=below)
    with pytest.raises(vk.OverBudgetError, match="the certificate needs"):
        vk.check_matrix_certificate(text, np.eye(100), budget=vk.Budget(max_work=1e9))


@pytest.mark.parametrize(("error", "is_valid"), [(0, True), (1, False)])
def test_long_integers_are_multiplied_exactly(error, is_valid):
    k = 3**30000
    above, equal = f"1 {3 * k + 1:x} {-k:x}", f"1 {3 * k + error:x} {-k:x}"
    text = write_inertia_text(2, (1, 1, 0), above=above, equal=equal)
    assert vk.check_matrix_certificate(text, [[2, 6], [6, 18]]).valid == is_valid


def test_invalid_input_is_named():
    with pytest.raises(vk.InvalidArgumentError, match="x is NaN at row 1, column 0"):
        vk.make_exact_rank_certificate([[1], [np.nan]], 1)
    with pytest.raises(vk.InvalidArgumentError, match=r"column_scales\[1\]"):
        vk.make_matrix_rank_certificate(HESSIAN, vk.matrix_rank(HESSIAN), column_scales=[1, -1])


def test_tall_design_needs_no_memory_for_rows_squared():
    x = np.random.default_rng(0).standard_normal((100_000, 3))
    budget = vk.Budget(max_bytes=8 * x.nbytes, max_work=200 * x.size)
    text = vk.make_matrix_rank_certificate(x, vk.matrix_rank(x), budget=budget)
    assert len(text) < 2000 and vk.check_matrix_certificate(text, x, budget=budget)


@pytest.mark.parametrize("suffix", [".csv", ".npy", ".mtx"])
@pytest.mark.parametrize(
    ("arguments", "matrix", "statement"),
    [
        (["inertia"], SYMMETRIC, "1 positive, 1 zero and 1 negative"),
        (["inertia", "--tol=0.5"], SYMMETRIC, "1 above tol, 2 within tol of zero and 0 below"),
        (["rank"], DESIGN, "the rank is 3; each kept singular value is at least"),
        (["rank", "--exact"], DESIGN, "the other 3 are independent"),
        (["rank", "--gram", "--n-rows=5"], DESIGN.T @ DESIGN, "rank of the Gram matrix is 3"),
    ],
)
def test_command_writes_what_check_verifies(
    command, tmp_path, suffix, arguments, matrix, statement
):
    def save(values):
        path = tmp_path / f"matrix{suffix}"
        if suffix == ".csv":
            np.savetxt(path, values, delimiter=",")
        elif suffix == ".npy":
            np.save(path, values)
        else:
            scipy.io.mmwrite(path, scipy.sparse.coo_array(values))
        return path

    certificate = tmp_path / "certificate"
    command(*arguments, save(matrix), "--certificate", certificate)
    assert statement in command("check", save(matrix), certificate).stdout
    changed = matrix + np.eye(*matrix.shape)
    assert "NOT valid" in command("check", save(changed), certificate, status=1).stdout


def test_certificate_with_column_scales_can_be_piped(command, command_json, file):
    design, scales = file("1,1e-17\n2,0\n4,0\n"), file("5,0.25\n", "scales.csv")
    text = command("rank", design, "--column-scales", scales, "--certificate", "-").stdout
    statement = command_json("check", design, "-", input=text)["statement"]
    assert (statement["droppable"], statement["column_scales"]) == ([1], [5, 0.25])


def test_decrement_command_and_json(command, command_json, file, tmp_path):
    hessian, gradient = file("4,1\n1,3\n", "h.csv"), file("1,2\n", "g.csv")
    certificate = tmp_path / "certificate"
    answer = command_json("decrement", hessian, gradient, "--certificate", certificate)
    verdict = command_json("check", hessian, gradient, "--certificate", certificate)
    assert (verdict["valid"], verdict["kind"], verdict["statement"]) == (True, "decrement", answer)
    assert "HESSIAN GRADIENT" in command("check", hessian, certificate, status=2).stderr
    process = command("check", hessian, gradient, certificate, "--maximize", status=2)
    assert "do not apply" in process.stderr
    command("decrement", hessian, gradient, "--certificate", hessian, status=2)
    certificate.write_text(certificate.read_text()[:-20])
    assert "malformed" in command("check", hessian, gradient, certificate, status=2).stderr


@pytest.mark.parametrize(
    ("name", "inputs", "statement"),
    [
        ("inertia", ["symmetric"], "1 positive, 1 zero and 1 negative"),
        ("inertia_tol", ["symmetric"], "1 above tol, 2 within tol of zero and 0 below -tol"),
        ("exact_rank", ["design"], "the exact rank is 3"),
        ("matrix_rank", ["design"], "the rank is 3;"),
        ("matrix_rank_wide", ["wide"], "the rank is from 2 to 3;"),
        ("gram_rank", ["symmetric"], "the rank of the Gram matrix is 2;"),
        ("decrement", ["hessian", "gradient"], "decrement is from 1.36363636363636"),
    ],
)
def test_version_1_sample_is_valid(command, name, inputs, statement):
    paths = [SAMPLES / f"{stem}.csv" for stem in inputs]
    assert statement in command("check", *paths, SAMPLES / f"{name}.txt").stdout
