"""The library, the command and the Python package, built with Zig and run under wine."""

import io
import re
import shutil
import sys

import numpy as np
import pytest
from fixture_replay import assert_fixtures_replay, load_cases
from platform_tools import ROOT, WINDOWS, build_for_linux, build_with_zig, install_python, run

sys.path.append(str(ROOT / "tests/embedding"))
from embedding_tools import assert_same_answers_as_release

pytestmark = [pytest.mark.route, pytest.mark.slow]

POINTS = "".join(f"{k % 3 * 10 + k * 37 % 11 / 7},{k * 53 % 17 / 9}\n" for k in range(60))
MATRIX = "4,1,0.1\n1,3,1e-3\n0.1,1e-3,2\n"

#: The files of tests/python that run under wine. Others need POSIX or Polars, or are slow there.
PYTHON_TEST_NAMES = [
    "assignment",
    "cluster_comparison",
    "decision",
    "exact",
    "linear_system",
    "platform_types",
    "random",
    "released",
    "sums",
]


def build_program(target, name=None):
    return build_with_zig(WINDOWS, target) / "bin" / f"{name or target}.exe"


@pytest.fixture(scope="module")
def command(wine):
    return [*wine, build_program("verikern_command", "verikern")]


def test_every_fixture_replays(wine):
    program = build_program("replay_fixtures")
    assert_fixtures_replay(load_cases(), [*wine, program], [build_for_linux("replay_fixtures")])


def test_answers_are_those_of_linux(wine):
    assert_same_answers_as_release(*wine, build_program("print_digests"))


def test_dll_exports_the_c_interface_and_needs_only_the_system():
    library = build_with_zig(WINDOWS, "verikern_shared") / "bin/libverikern.dll"
    headers = run("x86_64-w64-mingw32-objdump", "--private-headers", library)
    exports = re.findall(r"^\s*\[ *\d+\] (\w+)$", headers, re.MULTILINE)
    assert sorted(exports) == sorted((ROOT / "tests/embedding/c_symbols.txt").read_text().split())
    for name in re.findall(r"DLL Name: (\S+)", headers):
        assert re.match("api-ms-win-|kernel32", name, re.IGNORECASE)


def test_archive_shares_no_inline_function_of_libcxx_with_its_host():
    symbols = run(
        "x86_64-w64-mingw32-nm", build_with_zig(WINDOWS, "verikern") / "fast/libverikern.a"
    )
    assert "_ZNSt3__1" in symbols
    assert not re.search(r"B\d+[a-z]+\d{6}", symbols)  # the ABI tag in the host's copies


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("assign -", "courier,Zürich,東京\nRené,1.5,2\nZoë,0.25,7\n"),
        ("assign - --json", MATRIX),
        ("sum -", "0.1\r\n+0x1.8p-1070\r\n1e308\r\n-1e308\r\n"),
        ("inertia -", MATRIX),
        ("hdbscan - --json", POINTS),
        ("stability - --seed 1 --n-null 3 --json", POINTS),
        ("permute 20 --seed 18446744073709551615", ""),
    ],
)
def test_command_prints_what_it_does_on_linux(command, arguments, text):
    expected = run(build_for_linux("verikern_command", "verikern"), *arguments.split(), input=text)
    assert run(*command, *arguments.split(), input=text) == expected


def test_command_reads_binary_standard_input(command):
    # In text mode, CR LF would become LF, and the byte 0x1A would end the input.
    values = np.frombuffer(b"\r\n\x1a\x00\x00\x00\xf0\x3f")
    np.save(stream := io.BytesIO(), values)
    assert repr(float(values[0])) in run(*command, "sum", "-", input=stream.getvalue())


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "UTF-16BE", "windows-1252", "ISO-8859-15"])
def test_command_decodes_text(command, encoding):
    data = "name,Köln,€\nRené,1,2\nZoë,3,1\n".encode(encoding)
    output = run(*command, "assign", "-", "--encoding", encoding, input=data)
    assert re.search("René +Köln", output)
    assert re.search("Zoë +€", output)


def test_command_rejects_bad_text(command):
    assert "line 3" in run(*command, "sum", "-", input=b"1\n2\n\xe9\n", status=2)
    assert "'none' is unknown" in run(*command, "sum", "-", "--encoding=none", input="1", status=2)


@pytest.mark.parametrize("name", ["grosse cafe lodz", "GROSSE cafe\u0301 łódź"])
def test_command_matches_names_without_accents(command, name):
    text = "other,Große Café Łódź\n1,20\n2,22\n"
    assert "42" in run(*command, "sum", "-", "--columns", name, input=text)


def test_command_replaces_files_with_unicode_names(command, tmp_path):
    source, output = tmp_path / "données 東京.csv", tmp_path / "結果.csv"
    source.write_text(POINTS)
    linux_command = build_for_linux("verikern_command", "verikern")
    run(linux_command, "hdbscan", source, "--output", output)
    expected = output.read_bytes()
    output.unlink()
    for _ in ("created", "replaced"):
        run(*command, "hdbscan", source.name, "--output", output.name, cwd=tmp_path)
        assert output.read_bytes() == expected
        output.write_text("old")
    assert set(tmp_path.iterdir()) == {source, output}


def test_command_does_not_overwrite_its_input(command, tmp_path):
    (tmp_path / "points.csv").write_text(POINTS)
    (tmp_path / "link.csv").hardlink_to(tmp_path / "points.csv")
    for name in ("POINTS.CSV", "link.csv"):
        error = run(*command, "hdbscan", "points.csv", "--output", name, cwd=tmp_path, status=2)
        assert "the same file as the input" in error


def test_python_package_passes_its_tests(wine, tmp_path):
    python = install_python(WINDOWS)
    shutil.copytree(build_with_zig(WINDOWS, "_native") / "python/verikern", tmp_path / "verikern")
    # Microsoft's C library, from Python's prefix: wine 8's lacks functions that NumPy needs.
    # WMI is off, because the query of Python's platform module can crash in wine 8.
    settings = ["WINEDLLOVERRIDES=ucrtbase=n,b;wbemprox,winedbg.exe="]
    settings += [f"WINEPATH={python / 'Library/bin'}"]
    settings += [f"PYTHONPATH={tmp_path};{python / 'packages'}"]
    settings += [f"VERIKERN_COMMAND={build_program('verikern_command', 'verikern')}"]
    files = [ROOT / "tests/python" / f"test_{name}.py" for name in PYTHON_TEST_NAMES]
    arguments = ["-m", "pytest", "-q", "-p", "no:cacheprovider", *files]
    # These two need the checker, which runs on Linux alone.
    arguments += ["-k", "not report_can_be_merged and not cases_can_be_replayed"]
    run(*wine[:-1], *settings, wine[-1], python / "python.exe", *arguments)
