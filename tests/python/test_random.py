import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import verikern
from concurrent_writes import assert_survives_writes
from numpy.random import default_rng
from verikern import Generator, covariance_factor, random_multivariate_normal, random_permutations

SEEDS = [0, 2**63 + 11, 2**64 - 1, 2**64 + 5, 3**200]


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_ten_million_values_of_each_kind_match_numpy(seed):
    generator, numpy_generator = Generator(seed), default_rng(seed)
    assert np.array_equal(
        generator.random_raw(10**7), numpy_generator.bit_generator.random_raw(10**7)
    )
    assert np.array_equal(generator.standard_normal(10**7), numpy_generator.standard_normal(10**7))
    assert np.array_equal(generator.permutation(10**7), numpy_generator.permutation(10**7))


@pytest.mark.parametrize("seed", SEEDS)
def test_interleaved_calls_and_children_match_numpy(seed):
    generator, numpy_generator = Generator(seed), default_rng(seed)
    for kind, n in default_rng(1).integers(0, (4, 300), (400, 2)):
        if kind == 0:
            assert np.array_equal(
                generator.random_raw(n), numpy_generator.bit_generator.random_raw(n)
            )
        elif kind == 1:
            assert np.array_equal(generator.standard_normal(n), numpy_generator.standard_normal(n))
        elif kind == 2:
            assert np.array_equal(generator.permutation(n), numpy_generator.permutation(n))
        elif n % 8:
            assert (
                generator.spawn(2)[1].random_raw()
                == numpy_generator.spawn(2)[1].bit_generator.random_raw()
            )
        else:
            generator, numpy_generator = generator.spawn(1)[0], numpy_generator.spawn(1)[0]


@pytest.mark.parametrize("size", [None, (), (2, 3), [4], np.array([0, 2])])
def test_sizes_follow_numpy(size):
    actual, expected = Generator(1).standard_normal(size), default_rng(1).standard_normal(size)
    assert type(actual) is type(expected)
    assert np.array_equal(actual, expected)


def test_permutations_of_arrays_and_in_rows():
    rows, numpy_generator = np.arange(12.0).reshape(6, 2), default_rng(3)
    assert np.array_equal(Generator(3).permutation(rows), default_rng(3).permutation(rows))
    expected = [numpy_generator.permutation(40) for _ in range(50)]
    assert np.array_equal(random_permutations(40, 50, 3), expected)
    generator = Generator(3)
    assert np.array_equal([random_permutations(40, 1, generator)[0] for _ in range(50)], expected)
    assert random_permutations(0, 3, 0).shape == (3, 0)


def test_copies_repeat_the_stream_with_its_spare_half():
    generator = Generator(4)
    generator.permutation(2)
    copies = copy.copy(generator), pickle.loads(pickle.dumps(generator))
    expected = generator.permutation(50)
    assert all(np.array_equal(duplicate.permutation(50), expected) for duplicate in copies)


def test_threads_that_share_a_generator_draw_each_word_once():
    with ThreadPoolExecutor(4) as pool:
        words = np.concatenate(list(pool.map(Generator(0).random_raw, [20_000] * 32)))
    assert np.array_equal(np.sort(words), np.sort(Generator(0).random_raw(len(words))))


@pytest.mark.parametrize("d", [1, 7, 200])
def test_multivariate_draws_match_numpy_to_rounding(d):
    rng = default_rng(d)
    mean, cov = rng.standard_normal(d), np.atleast_2d(np.cov(rng.standard_normal((d, 3 * d + 1))))
    expected = default_rng(5).multivariate_normal(mean, cov, 300, method="cholesky")
    actual = random_multivariate_normal(mean, np.tril(cov), 300, 5, threads=2)
    scale = abs(mean) + abs(Generator(5).standard_normal((300, d))) @ abs(covariance_factor(cov)).T
    assert (abs(actual - expected) <= 1e-12 * scale).all()


def test_a_huge_overlapping_covariance_is_rejected_even_for_no_draws():
    cov = np.lib.stride_tricks.as_strided(np.ones(2 * 65536), (65536, 65536), (8, 8))
    with pytest.raises(verikern.OverBudgetError):
        random_multivariate_normal(np.zeros(65536), cov, 0, 0)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: Generator(-1), verikern.InvalidArgumentError),
        (lambda: Generator(None), TypeError),
        (lambda: Generator(1.0), TypeError),
        (lambda: Generator(0).standard_normal(-1), verikern.InvalidArgumentError),
        (lambda: Generator(0).standard_normal(2.0), TypeError),
        (lambda: Generator(0).standard_normal(10**12), verikern.OverBudgetError),
        (lambda: Generator(0).permutation(99, budget=verikern.Budget(9)), verikern.OverBudgetError),
        (lambda: random_permutations(3, -1, 0), verikern.InvalidArgumentError),
        (lambda: covariance_factor([[2, 2], [2, 2]]), verikern.NotPositiveDefiniteError),
        (lambda: random_multivariate_normal([0], [["1"]], 1, 0), TypeError),
    ],
)
def test_invalid_arguments_are_rejected(call, error):
    with pytest.raises(error):
        call()


def test_the_factor_survives_concurrent_writes():
    # The first variant needs the fixed-point factor, which would not terminate on the second.
    setup = """
        definite = np.eye(40)
        definite[0, 1] = definite[1, 0] = 1 + 3 * 2.0**-28
        definite[1, 1] = definite[1, 0] ** 2
        variants = [definite, np.ones((40, 40)), definite * 2.0**900, definite]
        target = definite.copy()
    """
    assert_survives_writes(
        setup, 'verikern.covariance_factor(target, triangle="lower")', duration=0.5
    )


def test_the_permute_command_takes_seeds_of_any_size(command, command_json):
    expected = random_permutations(6, 2, SEEDS[-1]).tolist()
    arguments = "permute", 6, "--count", 2, "--seed", SEEDS[-1]
    assert command_json(*arguments) == {"permutations": expected}
    assert command(*arguments).stdout.split() == [",".join(map(str, row)) for row in expected]
    assert "--seed" in command("permute", 6, "--seed", "1.5", status=2).stderr


def test_the_normal_command_loses_no_digits(command, command_json, tmp_path):
    assert command_json("normal", 3)["draws"] == default_rng(0).standard_normal((3, 1)).tolist()
    output = tmp_path / "draws.csv"
    command("normal", 4, "--cov", "-", "--mean=-1,2", "-o", output, input="x,y\n4,1\n1,2\n")
    expected = random_multivariate_normal([-1, 2], [[4, 1], [1, 2]], 4, 0)
    assert output.read_text().startswith("x,y\n")
    assert np.array_equal(np.loadtxt(output, delimiter=",", skiprows=1), expected)
    rejected = command("normal", 1, "--cov", "-", input="2,2\n2,2\n", status=2)
    assert "not positive definite" in rejected.stderr


def test_a_factor_replaces_the_covariance():
    mean, cov = [1, 2, 3], [[4, 1, 0], [1, 2, 1], [0, 1, 3]]
    expected = verikern.random_multivariate_normal(mean, cov, 9, 5)
    factor = verikern.covariance_factor(cov)
    actual = verikern.random_multivariate_normal(mean, n=9, seed=5, factor=factor)
    assert np.array_equal(actual, expected)
    points, _ = verikern.gaussian_lcd_samples(3, 8, mean=mean, factor=factor, rng=1)
    assert np.array_equal(points, verikern.gaussian_lcd_samples(3, 8, mean=mean, cov=cov, rng=1)[0])
    with pytest.raises(verikern.InvalidArgumentError, match="factor cannot be given with cov"):
        verikern.random_multivariate_normal(mean, cov, 9, 5, factor=factor)
    with pytest.raises(TypeError, match="cov or factor"):
        verikern.random_multivariate_normal(mean, None, 9, 5)


@pytest.mark.parametrize("col_count", [1, 5])
def test_a_factor_may_be_rectangular(col_count, command, tmp_path):
    factor = np.random.default_rng(0).standard_normal((3, col_count))
    draws = verikern.random_multivariate_normal([0, 0, 0], None, 4, 7, factor=factor)
    normals = np.random.default_rng(7).standard_normal((4, col_count))
    np.testing.assert_allclose(draws, normals @ factor.T, atol=1e-14)
    path = tmp_path / "factor.csv"
    np.savetxt(path, factor, delimiter=",")
    printed = command("normal", "4", "--seed=7", "--factor", path).stdout
    assert np.array_equal(np.loadtxt(printed.splitlines(), delimiter=","), draws)
    points = np.array(
        json.loads(command("lcd", "-m12", "--json", "--factor", path).stdout)["points"]
    )
    np.testing.assert_allclose(points.T @ points / 12, factor @ factor.T, atol=1e-12)


def test_spawn_rejects_too_many_children_before_creating_any():
    with pytest.raises(verikern.UnsupportedError, match="k is 4294967296"):
        Generator(0).spawn(2**32, budget=verikern.Budget(1e18))
