"""VERIKERN_FAMILIES, and the size of a program that calls one function."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from embedding_tools import COMMAND, ROOT, build, build_like_release, run

pytestmark = pytest.mark.route

FAST = ROOT / "fast"
RESOLVED_FAMILIES = {
    "sums": "sums",
    "assignment": "assignment",
    "assignment,sums": "sums assignment",
    "decision": "sums assignment decision",
    "random": "sums assignment decision random",
    "cluster": "sums assignment decision random cluster",
    "lcd;sums": "sums assignment decision random lcd",
    "all": "sums assignment decision random cluster lcd",
}
NO_BOOST = ["-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON", "-DVERIKERN_BOOST_INCLUDE_DIR=/nonexistent"]
SUM_PROGRAM = """
#include <stdio.h>
#include <verikern/verikern.h>

int main(void) {
  const double terms[] = {1e100, 5, -1e100};
  double sum = 0;
  verikern_exact_sum(NULL, (verikern_vector){terms, 3, 1}, &sum, NULL);
  printf("%g\\n", sum);
}
"""


def read_error(*command):
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode != 0
    return " ".join(process.stderr.split())


@pytest.fixture(scope="module")
def configure_command(tmp_path_factory):
    """One directory, so that the compiler is detected once. -U resets what a test has set."""
    directory = tmp_path_factory.mktemp("configured")
    resets = ["-UVERIKERN_[BFH]*", "-UCMAKE_DISABLE_*", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    return ["cmake", "-GNinja", "-S", FAST, *resets, "-B", directory]


@pytest.mark.parametrize(("selection", "expected"), RESOLVED_FAMILIES.items())
def test_a_selection_has_every_directory_that_it_includes(configure_command, selection, expected):
    run(*configure_command, f"-DVERIKERN_FAMILIES={selection}")
    directory = configure_command[-1]
    assert f"families={expected}\n" in (directory / "package/verikern.pc").read_text()
    commands = json.loads((directory / "compile_commands.json").read_text())
    sources = {Path(command["file"]) for command in commands}
    built = {source.relative_to(FAST).parts[0] for source in sources} | {"simd"}
    headers = [path for name in built - {"c_api"} for path in (FAST / name).rglob("*.hpp")]
    text = "".join(path.read_text() for path in [*sources, *headers])
    assert set(re.findall(r'^#include "(\w+)/', text, re.MULTILINE)) <= built | {"verikern"}
    assert ("#include <boost/" in text) == ("decision" in expected)
    if selection == "all":
        assert sources == set(FAST.rglob("*.cpp"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-DVERIKERN_FAMILIES=sums;rank"], "unknown family 'rank'. The families are: sums, "),
        (["-DVERIKERN_FAMILIES=linalg"], "unknown family 'linalg'"),
        (["-DVERIKERN_FAMILIES="], "VERIKERN_FAMILIES is empty"),
        (["-DVERIKERN_FAMILIES=lcd", *NO_BOOST], "limit VERIKERN_FAMILIES to sums and assignment"),
        (["-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON", f"-DVERIKERN_HIGHWAY_URL={__file__}"], "SHA256"),
    ],
)
def test_an_invalid_configuration_is_rejected(configure_command, options, message):
    process = subprocess.run([*configure_command, *options], capture_output=True, text=True)
    assert process.returncode != 0
    assert message in " ".join((process.stdout + process.stderr).split())


def test_the_command_needs_every_family(tmp_path):
    error = read_error("cmake", "-GNinja", "-S", ROOT, "-B", tmp_path, "-DVERIKERN_FAMILIES=lcd")
    assert "VERIKERN_FAMILIES omits cluster. Configure fast/" in error


def test_a_program_that_only_sums_is_under_200_kilobytes(prefix, tmp_path):
    """It links the archive of all families, and is neither stripped nor garbage-collected."""
    (tmp_path / "sum.c").write_text(SUM_PROGRAM)
    (pkg_config_path,) = prefix.glob("lib*/pkgconfig")
    query = ["pkg-config", "--cflags", "--libs", "--static", "verikern"]
    flags = run(*query, PKG_CONFIG_PATH=pkg_config_path).replace("-lverikern", "-l:libverikern.a")
    run("cc", "-O2", tmp_path / "sum.c", *flags.split(), "-o", tmp_path / "sum")
    assert run(tmp_path / "sum") == "5\n"
    assert (tmp_path / "sum").stat().st_size < 200_000


@pytest.fixture(scope="module")
def assignment_prefix(tmp_path_factory):
    options = ["-DVERIKERN_CLI=OFF", "-DVERIKERN_FAMILIES=assignment", *NO_BOOST]
    directory = build_like_release(ROOT, "families", *options)
    assert "/boost/" not in run("ninja", "-C", directory, "-t", "deps")
    prefix = tmp_path_factory.mktemp("assignment")
    run("cmake", "--install", directory, "--prefix", prefix)
    return prefix


def test_assignment_alone_is_installed_as_a_component(assignment_prefix, tmp_path):
    option = f"-DCMAKE_PREFIX_PATH={assignment_prefix}"
    assert run(build(ROOT / "examples/c", tmp_path / "c", option) / "assign") == "total 5\n"
    error = read_error("cmake", "-GNinja", "-S", ROOT / "examples/cpp", "-B", tmp_path, option)
    assert "It has no family 'sums'. It was built with: assignment." in error


def test_assignment_alone_is_certified(assignment_prefix):
    (library,) = assignment_prefix.glob("lib*/libverikern.so")
    options = ["--library", library, "--threads=1"]
    report = json.loads(run(COMMAND, "certify", *options, "--effort=0.01", "--json"))
    assert report["library"]["families"] == "assignment"
    assert "Boost" not in report["library"]["dependencies"]
    names = {claim["name"] for claim in report["claims"]}
    assert {"assignment.verify", "core.self_test", "core.first_failure"} < names

    error = read_error(COMMAND, "certify", *options, "--kernel=assignment,sums")
    assert "needs the family sums" in error
    error = read_error(COMMAND, "replay", *options[:2], ROOT / "fixtures/lcd/lcd.json")
    assert "needs the family lcd" in error


@pytest.mark.slow
@pytest.mark.parametrize("family", ["sums", "decision", "random", "cluster", "lcd"])
def test_each_other_family_links_and_is_certified(family):
    options = ["-DVERIKERN_CLI=OFF", f"-DVERIKERN_FAMILIES={family}"]
    library = build_like_release(ROOT, f"families_{family}", *options) / "fast/libverikern.so"
    run(COMMAND, "certify", "--library", library, "--effort=0.02")
