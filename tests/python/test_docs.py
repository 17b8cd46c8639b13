"""The manual's examples run, its links resolve, and its limits are those of the error messages.

The JavaScript examples run with that package.
"""

import os
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import verikern as vk
from sklearn.datasets import load_iris

ROOT = Path(__file__).resolve().parents[2]
RELEASE = ROOT / "build/release"
FAMILY_PAGES = [
    "assignment",
    "capacities",
    "sums",
    "decision",
    "inertia",
    "linear_system",
    "random",
    "cluster_comparison",
    "hdbscan",
    "stability",
    "lcd",
]
COMPILERS = {"c": ["cc", "-std=c99", "-pedantic"], "cpp": ["c++", "-std=c++23"]}


def list_examples(*languages):
    for path in sorted(
        [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("docs/certificates/*.md")]
    ):
        text = path.read_text(encoding="utf-8")
        for block in re.finditer(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            line = text.count("\n", 0, block.start()) + 1
            if block[1] in languages:
                yield pytest.param(block[1], block[2], id=f"{path.name}:{line}")


@pytest.fixture
def run(tmp_path):
    """Runs a command in a temporary directory that links to the examples' files."""
    for name in ("examples", "fixtures"):
        (tmp_path / name).symlink_to(ROOT / name)

    def run_command(*command):
        path = f"{RELEASE / 'bin'}:{os.environ['PATH']}"
        process = subprocess.run(
            command,
            cwd=tmp_path,
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert process.returncode == 0, process.stdout
        return process.stdout

    return run_command


@pytest.mark.parametrize(("language", "code"), list(list_examples("python")))
def test_python_example(language, code, run, tmp_path):
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    run(sys.executable, "example.py")


@pytest.mark.parametrize(("language", "code"), list(list_examples(*COMPILERS)))
def test_compiled_example(language, code, run, tmp_path):
    (tmp_path / f"example.{language}").write_text(code, encoding="utf-8")
    library = [f"-L{RELEASE}/fast", f"-Wl,-rpath,{RELEASE}/fast", "-lverikern", "-lm"]
    compiler_flags = ["-Wall", "-Werror", f"-I{ROOT}/fast/include"]
    run(*COMPILERS[language], *compiler_flags, f"example.{language}", *library)
    run("./a.out")


def is_kernel_example(example):
    """Other shell blocks build, install or certify, which the scripts' own checks cover."""
    code = example.values[1]
    return re.search(r"(^|\| )verikern (?!certify|replay)", code, re.MULTILINE) is not None


@pytest.mark.parametrize(("language", "code"), list(filter(is_kernel_example, list_examples("sh"))))
def test_command_example(language, code, run):
    run("bash", "-euo", "pipefail", "-c", code)


@pytest.fixture
def example_inputs(file):
    """The input files that the console examples assume."""
    iris = load_iris()
    rows = [",".join(map(str, x)) for x in iris.data]
    species = iris.target_names[iris.target]
    file("a,b,c,d,species\n" + "".join(map("{},{}\n".format, rows, species)), "iris.csv")
    file("x,y,z,mass\n" + "\n".join(rows), "particles.csv")
    file("2,1\n1,2\n", "cov.csv")


@pytest.mark.usefixtures("example_inputs")
@pytest.mark.parametrize(("language", "session"), list(list_examples("console")))
def test_session(language, session, run):
    """Long decimals are not compared, as a bound may depend on the processor."""
    long_decimal = re.compile(r"\d\.\d{9,}(e-?\d+)?")
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
        actual = run("bash", "-euo", "pipefail", "-c", command)
        assert not expected or long_decimal.sub("", actual) == long_decimal.sub("", expected)


@pytest.mark.parametrize("page", FAMILY_PAGES)
def test_a_family_has_an_example_in_each_language(page):
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8").replace("```sh", "```console")
    assert set(re.findall(r"^```(\w+)", text, re.M)) >= {"python", "cpp", "c", "js", "console"}


def read_prose(path):
    return re.sub(r"(?ms)^```.*?^```", "", path.read_text(encoding="utf-8"))


def list_anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", read_prose(path))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_resolves():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", read_prose(page)):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in list_anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {file}#{anchor}")
    assert not broken


def test_every_benchmark_has_one_section():
    manual = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/**/*.md"))
    sections = re.findall(r"(?s)<!-- scripts/bench (\S+) -->\n(?:(?!<!--).)*<!-- end -->", manual)
    parts = [path.stem for path in ROOT.glob("bench/peers/*.txt")]
    assert sorted(sections) == sorted([*parts, "--sweep", "--cliffs", "--calibration"])


def parse_numbers(text):
    """The exact values of numbers such as 10,000, 1e+12, 2^32 - 1 and 2⁻²⁰."""
    digits = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", lambda match: "^" + match[0].translate(digits), text)
    pattern = r"2\^(-?\d+)(?: - (1)\b)?|(\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?)"
    return {
        Fraction(decimal.replace(",", "")) if decimal else Fraction(2) ** int(power) - int(one or 0)
        for power, one, decimal in re.findall(pattern, text)
    }


def make_view(*shape):
    return np.broadcast_to(1.0, shape)


def fit_hdbscan(x, **parameters):
    return vk.HDBSCAN(2, 1, **parameters).fit(x)


NO_BUDGET = vk.Budget(1e18, 1e30)
POINTS = [[0.0], [1.0], [3.0]]
#: A page, a phrase in the paragraph or row that states a limit, a call past that limit, and a
#: pattern whose group is the limit in the error message.
LIMITS = [
    (
        "assignment",
        "Rows and columns together",
        lambda: vk.solve_assignment(make_view(1, 2**31), budget=NO_BUDGET),
        "below (.*)",
    ),
    (
        "random",
        "A permutation has",
        lambda: vk.Generator(0).permutation(2**32, budget=NO_BUDGET),
        "limit of (.*)",
    ),
    ("python", "`n_jobs` for", lambda: vk.exact_rank(POINTS, threads=10**6), "from (.*), not"),
    ("hdbscan", "| Size |", lambda: fit_hdbscan(make_view(2**31, 1)), "limit of (.*)"),
    ("hdbscan", "| Size |", lambda: fit_hdbscan(make_view(3, 2**25)), "limit of (.*)"),
    ("hdbscan", "| `alpha` |", lambda: fit_hdbscan(POINTS, alpha=1e9), "from (.*), not"),
    ("hdbscan", "Range of points", lambda: fit_hdbscan([[1e308], [5e-324], [1]]), "than (.*)"),
    (
        "hdbscan",
        "Range of points",
        lambda: fit_hdbscan([[1e300, 0], [1e300, 1], [0, 0]]),
        "under (.*) of",
    ),
    ("hdbscan", "Range of new", lambda: fit_hdbscan(POINTS).predict([[1e-300]]), "than (.*) of"),
    (
        "hdbscan",
        "Range of new",
        lambda: fit_hdbscan([[1e308, 5e-324], [1, 1], [1, 2]], metric="cosine"),
        "than (.*)",
    ),
    (
        "hdbscan",
        "Range of distances",
        lambda: fit_hdbscan([[0, 0, 0], [1e-320, 0, 0], [1e308, 1e308, 0]], metric="precomputed"),
        "than (.*)",
    ),
    ("lcd", "| dimension |", lambda: vk.lcd_distance(make_view(2, 10**5)), "from (.*), not"),
    ("lcd", "| coordinates |", lambda: vk.lcd_distance([[1e305]]), "limit is (.*)"),
    ("lcd", "for the Gaussian;", lambda: vk.lcd_distance(POINTS, b_max=1e13), "from (.*), not"),
    (
        "lcd",
        "for the Gaussian;",
        lambda: vk.reduce_samples(POINTS, 1, rng=0, b_max=1e-9),
        "from (.*) times",
    ),
]


@pytest.mark.parametrize(("page", "phrase", "call", "pattern"), LIMITS)
def test_an_error_message_gives_the_documented_limit(page, phrase, call, pattern):
    with pytest.raises(vk.VerikernError) as error:
        call()
    limits = parse_numbers(re.search(pattern, str(error.value))[1])
    items = re.split(r"\n(?=\||- |\n)", read_prose(ROOT / f"docs/{page}.md"))
    (statement,) = (item for item in items if phrase in item)
    assert limits and limits <= parse_numbers(statement)
