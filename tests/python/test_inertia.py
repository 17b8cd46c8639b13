from fractions import Fraction

import numpy as np
import pytest
import verikern as vk


def draw_normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape)


def make_symmetric(values):
    q = np.linalg.qr(draw_normal(len(values), len(values)))[0]
    return q * values @ q.T


def test_a_redundant_constraint_is_counted_within_a_modest_budget():
    h, b = draw_normal(75, 75), draw_normal(25, 75)
    b[-1] = b[0] + b[1]  # rounded, which leaves an eigenvalue near -1e-32
    kkt = np.block([[h @ h.T, b.T], [b, np.zeros((25, 25))]])
    assert vk.inertia(kkt, budget=vk.Budget(max_work=4e6)) == (75, 0, 25)
    with pytest.raises(vk.NotPositiveDefiniteError):
        vk.newton_decrement(kkt, draw_normal(100), budget=vk.Budget(max_work=1e7))


def test_the_enclosure_from_an_inexact_solve():
    h, g = np.array([[4, 1, 0], [1, 3, 1], [0, 1, 2]]), np.array([1, -2, 0.5])
    truth = Fraction(227, 72)
    solution = np.linalg.solve(h, g)
    assert float(truth) == pytest.approx(g @ solution)
    widths = []
    for z in (solution, solution + np.array([0.05, -0.03, 0.02])):
        r = g - h @ z
        lower, upper = vk.newton_decrement_enclosure(g @ z, r @ z, r @ r, 1.26)
        assert lower - 1e-14 <= truth <= upper + 1e-14
        widths.append(upper - lower)
        proved = vk.newton_decrement(h, g, z)
        assert proved.lower <= truth <= proved.upper
    assert widths[0] < 1e-14 and widths[1] > 1e-3
    assert vk.newton_decrement_enclosure(1, 0, 0, 0.0) is None


@pytest.mark.parametrize(
    "values", [np.geomspace(1, 1e-10, 500), np.r_[np.ones(480), np.linspace(1e-10, 2e-10, 20)]]
)
def test_the_decrement_is_tight_at_condition_1e10(values):
    h, g = make_symmetric(values), draw_normal(500)
    lower, upper = vk.newton_decrement(h, g)
    assert 0 < upper - lower <= 1e-14 * lower
    assert lower == pytest.approx(g @ np.linalg.solve(h, g), rel=1e-4)


def test_the_inertia_command(command, command_json):
    assert "positive semidefinite" in command("inertia", "-", input="2 6\n6 18\n").stdout
    answer = command_json("inertia", "-", input="0\n1 0\n")
    assert answer == {"positive": 1, "zero": 0, "negative": 1, "definiteness": "indefinite"}
    command("inertia", "-", input="1 2\n3 4\n", status=2)


def test_the_decrement_command(command, command_json, tmp_path):
    g = tmp_path / "g.csv"
    g.write_text("gradient\n1\n0\n")
    answer = command_json("decrement", "-", g, "--guess", g, input="3,0\n0,1\n")
    assert answer["lower"] <= Fraction(1, 3) <= answer["upper"] < answer["lower"] + 1e-15
    assert (
        "not positive definite" in command("decrement", "-", g, input="2 2\n2 2\n", status=2).stderr
    )
    assert "g.csv is 2 x 1" in command("decrement", "-", g, input="2\n", status=2).stderr


def make_gaussian_kernel(order):
    points = draw_normal(order)
    return np.exp(-((points[:, None] - points) ** 2) / 2)


def make_overdetermined_kkt(order):
    b = draw_normal(order - 80, 80)
    return np.block([[np.eye(80), b.T], [b, np.zeros((order - 80, order - 80))]])


@pytest.mark.parametrize(
    ("make_matrix", "zero_count"),
    [
        (make_gaussian_kernel, 0),
        (make_overdetermined_kkt, 40),
        (lambda order: 0.1 * np.arange(order)[:, None] + 0.1 * np.arange(order), 44),
    ],
)
def test_nearly_singular_matrices_take_cubic_work(make_matrix, zero_count):
    a = make_matrix(200)
    budget = vk.Budget(max_work=30 * 200**3)
    signs = vk.inertia(a, budget=budget)
    assert signs.zero == zero_count
    assert vk.inertia(-a[::-1, ::-1], budget=budget) == signs[::-1]


def test_tol_reveals_a_redundant_constraint():
    h, b = draw_normal(30, 30), draw_normal(10, 30)
    b[-1] = 0.3 * b[0] + 0.7 * b[1]
    kkt = np.block([[h @ h.T, b.T], [b, np.zeros((10, 10))]])
    assert vk.inertia(kkt) == (30, 0, 10)
    assert vk.inertia(kkt, tol=1e-12) == (30, 1, 9)


def test_tol_is_inclusive_and_validated():
    a = [[1, 2], [2, 1]]
    assert vk.inertia(a, tol=np.nextafter(1, 0)) == (1, 0, 1)
    assert vk.inertia(a, tol=1) == (1, 1, 0)
    assert vk.inertia(a, tol=3) == (0, 2, 0)
    for invalid in (-1, np.nan, np.inf):
        with pytest.raises(vk.InvalidArgumentError, match="tol"):
            vk.inertia(a, tol=invalid)


@pytest.mark.parametrize("weight", [1, 2**20, 2**40, 2**47])
def test_the_step_solves_the_system(weight):
    v = np.resize([1.0, -2.0, 3.0], 30)
    g = draw_normal(30)
    (lower, upper), step = vk.newton_decrement(
        np.eye(30) + weight * np.outer(v, v), g, return_step=True
    )
    exact_g, exact_v = np.array([Fraction(x) for x in g]), v.astype(int).astype(object)
    expected = exact_g - exact_v * weight * (exact_v @ exact_g) / (1 + weight * (exact_v @ exact_v))
    assert lower <= exact_g @ expected <= upper
    assert np.abs(step - expected.astype(float)).max() <= 1e-14 * np.abs(step).max()


def test_the_commands_take_tol_and_print_the_step(command, command_json, tmp_path):
    assert "1 within 1 of zero" in command("inertia", "-", "--tol", 1, input="1 2\n2 1\n").stdout
    assert command_json("inertia", "-", "--tol", 3, input="1 2\n2 1\n")["zero"] == 2
    command("inertia", "-", "--tol", -1, input="1\n", status=2)
    g = tmp_path / "g.txt"
    g.write_text("6 7\n")
    answer = command_json("decrement", "-", g, "--step", input="4 1\n1 3\n")
    assert answer["step"] == pytest.approx([1, 2], rel=1e-15)
    assert len(command("decrement", "-", g, "--step", input="4 1\n1 3\n").stdout.splitlines()) == 4
