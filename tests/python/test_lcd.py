import json
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
import verikern
from concurrent_writes import assert_survives_writes
from scipy.spatial.distance import cdist
from scipy.special import expn
from verikern import (
    gaussian_lcd_samples,
    lcd_distance,
    lcd_distance_between,
    lcd_objective,
    reduce_samples,
)


def test_the_result_is_a_pair_with_attributes():
    result = gaussian_lcd_samples(3, 15, rng=0, restarts=20)
    points, weights = result
    assert points.shape == (15, 3) and weights.tolist() == [1 / 15] * 15
    assert not points[0].any() and np.array_equal(points[1:8], -points[8:])
    np.testing.assert_allclose(points.T @ points / 15, np.eye(3), rtol=0, atol=1e-14)
    assert result.distance == pytest.approx(lcd_distance(points), abs=1e-15)
    assert result.distance_before_whitening == pytest.approx(0.007844351161376788, rel=1e-6)
    assert result.iterations > 0 and 0 < result.gradient_norm <= 1e-8 / 15
    copy = pickle.loads(pickle.dumps(result))
    assert np.array_equal(copy.points, points) and copy.distance == result.distance


@pytest.mark.parametrize("seed", [0, 7, 2**64 - 1, 2**100])
def test_a_seed_matches_numpy(seed):
    points, _ = gaussian_lcd_samples(2, 11, rng=seed)
    for rng in np.random.default_rng(seed), verikern.Generator(seed), np.random.SeedSequence(seed):
        assert np.array_equal(gaussian_lcd_samples(2, 11, rng=rng).points, points)


def test_the_start_is_one_draw_of_dimension_by_half():
    ours, same_seed_rng = (np.random.Generator(np.random.MT19937(3)) for _ in range(2))
    # With too few points to whiten and no need to descend, the start itself comes back.
    points, _ = gaussian_lcd_samples(5, 7, rng=ours, force_cov_match=False, tolerance=1e9)
    assert np.array_equal(points[1:4], same_seed_rng.standard_normal((5, 3)).T)
    assert ours.random() == same_seed_rng.random()


def test_no_seed_gives_a_fresh_start():
    assert not np.array_equal(gaussian_lcd_samples(2, 10)[0], gaussian_lcd_samples(2, 10)[0])


def test_mean_and_cov_are_matched():
    mean, cov = [1, -2], [[4, 1], [1, 0.5]]
    for symmetric in True, False:
        points, _ = gaussian_lcd_samples(2, 9, rng=1, mean=mean, cov=cov, symmetric=symmetric)
        np.testing.assert_allclose(points.mean(axis=0), mean, rtol=0, atol=1e-14)
        np.testing.assert_allclose(np.cov(points.T, bias=True), cov, rtol=0, atol=1e-14)


def test_a_result_can_be_the_next_start():
    first = gaussian_lcd_samples(2, 21, rng=0)
    again = gaussian_lcd_samples(2, 21, start=first.points)
    assert again.distance == pytest.approx(first.distance, rel=1e-5)
    assert again.iterations < first.iterations


def test_the_objective_is_the_distance_of_the_mirrored_set():
    distance, gradient = lcd_objective(np.float32([[0.5], [1.375]]), 5)
    assert distance == pytest.approx(3.51125590969935833e-3, abs=1e-15)
    assert gradient.ravel() == pytest.approx([-5.178765376914189e-3, -3.743468413570845e-3])
    assert lcd_distance([[0], [1]]) == pytest.approx(0.58167565288017, abs=1e-14)
    assert lcd_distance([[0], [1], [9]], weights=[2, 2, 0]) == lcd_distance([[0], [1]])


@pytest.mark.parametrize("dim", [2, 7, 50])
def test_large_sets_agree_with_scipys_exponential_integral(dim):
    rng = np.random.default_rng(dim)
    x, y = rng.standard_normal((300, dim)), rng.standard_normal((450, dim)) + 0.1
    u, v = rng.random(300), rng.random(450)
    both, signed = np.vstack([x, y]), np.concatenate([u / u.sum(), -v / v.sum()])
    for b_max in 1.0, 12.0:
        pairs = b_max**2 / 2 * expn(2, cdist(both, both, "sqeuclidean") / (4 * b_max**2))
        distance = lcd_distance_between(x, y, weights=u, target_weights=v, b_max=b_max)
        assert distance == pytest.approx(signed @ pairs @ signed, abs=1e-13)


def test_reduction_beats_resampling():
    rng = np.random.default_rng(0)
    cloud = rng.standard_normal((2000, 2)) * [3, 1] + np.where(rng.random((2000, 1)) < 0.3, 9, 0)
    weights = rng.random(2000)
    reduced = reduce_samples(cloud, 25, weights=weights, rng=1)
    cov = np.cov(cloud.T, aweights=weights, bias=True)
    assert reduced.b_max == pytest.approx(70 * np.linalg.eigvalsh(cov)[-1] ** 0.5)
    assert reduced.points.mean(axis=0) == pytest.approx(np.average(cloud, 0, weights), abs=0.01)
    drawn = rng.choice(cloud, 25, p=weights / weights.sum())
    ours, random = (
        lcd_distance_between(points, cloud, target_weights=weights)
        for points in (reduced.points, drawn)
    )
    assert ours < random / 20
    threaded = reduce_samples(cloud, 25, weights=weights, rng=1, threads=2)
    assert np.array_equal(threaded.points, reduced.points)


@pytest.mark.parametrize("copy_counts", [[1] * 100, [2] * 100, [0, 1, 3, 2] * 25])
def test_a_target_that_equal_weights_can_represent_is_reproduced(copy_counts):
    cloud = np.random.default_rng(0).standard_normal((100, 4))
    reduced = reduce_samples(cloud, sum(copy_counts), weights=copy_counts, rng=0)
    assert reduced.iterations == 0
    assert reduced.points == pytest.approx(np.repeat(cloud, copy_counts, axis=0), abs=1e-14)


def test_one_point_reduces_to_itself():
    assert reduce_samples([[1e300, 0.1]] * 3, 2).points.tolist() == [[1e300, 0.1]] * 2


@pytest.mark.parametrize(
    ("arguments", "error_type", "expected_text"),
    [
        ({"n": 0}, verikern.InvalidArgumentError, "dimension"),
        ({"n": 2.0}, TypeError, "integer"),
        ({"n": 6}, verikern.InvalidArgumentError, "at least 12"),
        ({"num_points": 1}, verikern.InvalidArgumentError, "num_points"),
        ({"num_points": 10**6}, verikern.OverBudgetError, "estimated iteration count"),
        ({"num_points": 10**12}, verikern.OverBudgetError, "budget"),
        ({"num_points": 10**30}, verikern.OverBudgetError, "budget"),
        ({"max_iter": 3}, verikern.NotConvergedError, "3 iterations"),
        ({"max_iter": 0}, verikern.InvalidArgumentError, "max_iter"),
        ({"restarts": 0}, verikern.InvalidArgumentError, "restarts"),
        ({"b_max": 0}, verikern.InvalidArgumentError, "b_max"),
        ({"rng": -1}, verikern.InvalidArgumentError, "seed"),
        ({"rng": "seed"}, TypeError, "seed"),
        ({"mean": []}, verikern.InvalidArgumentError, "mean"),
        ({"start": np.empty((0, 0))}, verikern.InvalidArgumentError, "start"),
        ({"start": [["a"]]}, TypeError, "start"),
        ({"cov": [[2, 2], [2, 2]]}, verikern.NotPositiveDefiniteError, "cov"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, error_type, expected_text):
    with pytest.raises(error_type, match=expected_text):
        gaussian_lcd_samples(**{"n": 2, "num_points": 10, **arguments})


def test_callback_errors_propagate():
    class FailingGenerator:
        def standard_normal(self, size):
            raise KeyError(size)

    def interrupt(fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyError, match="10"):
        gaussian_lcd_samples(2, 10, rng=FailingGenerator())
    with pytest.raises(KeyboardInterrupt):
        gaussian_lcd_samples(2, 4000, progress=interrupt)


# Rewriting the weights changes how many are positive, and so the size of the internal copy.
WEIGHT_WRITES = """
    points = rng.standard_normal((4000, 1))
    variants = [np.ones(4000), np.eye(1, 4000)[0], rng.random(4000) * 1e-300]
    target = np.ones(4000)
"""
POINT_WRITES = """
    normals = rng.standard_normal((40, 30))
    variants = [normals, normals * 1e299, normals * 1e-300, normals[::-1] * 20]
    target = normals.copy()
"""


@pytest.mark.parametrize(
    ("setup", "call"),
    [
        (WEIGHT_WRITES, "verikern.reduce_samples(points, 1, weights=target)"),
        (POINT_WRITES, "verikern.lcd_objective(target, 81), verikern.lcd_distance(target)"),
        (POINT_WRITES, "verikern.lcd_distance_between(target, target)"),
        (POINT_WRITES, "verikern.gaussian_lcd_samples(30, 80, start=target, max_iter=3)"),
    ],
    ids=["weights", "points", "target", "start"],
)
def test_concurrent_writes_cause_no_crash_or_hang(setup, call):
    assert_survives_writes(setup, call, duration=0.5)


def test_command_writes_csv_and_svg(command, tmp_path):
    csv, svg = tmp_path / "points.csv", tmp_path / "points.svg"
    process = command("lcd", "--dim", 3, "--count", 15, "--seed", 4, "--svg", svg, "--axes", "1,3")
    expected = gaussian_lcd_samples(3, 15, rng=4)
    assert process.stdout.startswith("x1,x2,x3,weight") and "converged" in process.stderr
    csv.write_text(process.stdout)
    assert np.array_equal(np.loadtxt(csv, delimiter=",", skiprows=1), np.column_stack(expected))
    assert "x3" in "".join(ElementTree.parse(svg).getroot().itertext())
    measured = json.loads(command("lcd", csv, "--json").stdout)
    assert measured["distance"] == pytest.approx(expected.distance, abs=1e-15)
    again = json.loads(command("lcd", "-n", 3, "-m", 15, "--start", csv, "--json").stdout)
    assert again["distance"] == pytest.approx(expected.distance, rel=1e-5)


def test_command_takes_every_option(command_json, tmp_path):
    cov = tmp_path / "cov.csv"
    cov.write_text("4,1\n1,0.5\n")
    options = "-m 7 --mean=-1,2 --asymmetric --no-cov-match --restarts 3 --b-max 9 --tolerance 1e-5"
    answer = command_json("lcd", "--cov", cov, *options.split())
    expected = gaussian_lcd_samples(
        2,
        7,
        rng=0,
        mean=[-1, 2],
        cov=[[4, 1], [1, 0.5]],
        symmetric=False,
        force_cov_match=False,
        restarts=3,
        b_max=9,
        tolerance=1e-5,
    )
    assert answer == {
        "points": expected.points.tolist(),
        "weights": expected.weights.tolist(),
        **vars(expected),
    }


def test_command_reduces_a_table(command):
    rng = np.random.default_rng(0)
    table = np.column_stack([rng.random(200), rng.standard_normal((200, 2))])
    text = "mass,east,=north\n" + "\n".join(",".join(map(repr, row)) for row in table.tolist())
    expected = reduce_samples(table[:, 1:], 6, weights=table[:, 0], rng=0)
    for column in "mass", 1:
        process = command("lcd", "-", "-m", 6, "--weights", column, "--json", input=text)
        answer = json.loads(process.stdout)
        assert answer["points"] == expected.points.tolist() and answer["distance"] > 0
    process = command("lcd", "-", "-m", 6, "--weights", "mass", input=text)
    assert process.stdout.startswith("east,'=north,weight")


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [
        ("-n 2", "--count"),
        ("-n 5 -m 6", "at least 10"),
        ("-n 999999999999 -m 6", "dimension"),
        ("--dim 2 --count 1000000", "max_work"),
        ("- -m 1000000", "max_work"),
        ("-n 2 -m 10 --max-iter 2", "max_iter"),
        ("-n 2 -m 10 --b-max 0", "--b-max"),
        ("-n 2 -m 10 --svg x.svg --axes 0,1", "--axes"),
        ("- -m 2 --asymmetric", "do not apply"),
        ("- -m 2 --weights w", "no column"),
        ("- -m 2 --weights b", "line 3, column 2"),
    ],
)
def test_command_rejects_invalid_options(command, options, expected_text):
    process = command("lcd", *options.split(), status=2, input="a,b\n1,2\n3,-4\n")
    assert expected_text in process.stderr and not process.stdout
