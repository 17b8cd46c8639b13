"""The console script chooses an executable and its arguments. Shell scripts stand in for both."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

LAUNCHER = Path(__file__).parents[2] / "bindings/python/_verikern_launcher.py"


@pytest.fixture
def site(tmp_path):
    for package in ("verikern", "verikern_certify"):
        executable = tmp_path / package / "bin/verikern"
        executable.parent.mkdir(parents=True)
        executable.write_text(f'#!/bin/sh\necho {package} "$@"\nexit 3\n')
        executable.chmod(0o755)
        (tmp_path / package / "__init__.py").write_text("raise AssertionError('imported')")
    (tmp_path / "verikern/_native").mkdir()  # the type stubs
    (tmp_path / "verikern/_native.abi3.so").touch()
    shutil.copy(LAUNCHER, tmp_path)
    return tmp_path


def launch(site, arguments):
    script = "import _verikern_launcher; _verikern_launcher.run_command()"
    command = [sys.executable, "-S", "-c", script, *arguments.split()]
    return subprocess.run(command, cwd=site, env={}, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("assign certify", "verikern assign certify"),
        ("certify --seed 2", "verikern_certify certify --library {extension} --seed 2"),
        ("replay -- a.json", "verikern_certify replay --library {extension} -- a.json"),
        ("certify --library a.so", "verikern_certify certify --library a.so"),
        ("certify --library=a.so", "verikern_certify certify --library=a.so"),
        ("certify --merge a b", "verikern_certify certify --merge a b"),
        ("--help", "verikern_certify --help"),
    ],
)
def test_command_line(site, arguments, expected):
    process = launch(site, arguments)
    assert process.stdout.strip() == expected.format(extension=site / "verikern/_native.abi3.so")
    assert process.returncode == 3


@pytest.mark.parametrize(
    ("removed", "arguments", "cause"),
    [
        (["verikern_certify/bin/verikern"], "certify", 'pip install "verikern[certify]"'),
        (["verikern/_native.abi3.so"], "certify", "no extension for this Python"),
        (["verikern/bin/verikern", "verikern_certify/bin/verikern"], "assign", "VERIKERN_CLI=OFF"),
    ],
)
def test_a_missing_part_is_named(site, removed, arguments, cause):
    for name in removed:
        (site / name).unlink()
    process = launch(site, arguments)
    assert (process.returncode, process.stdout) == (2, "")
    assert cause in process.stderr


def test_sigpipe_has_its_default_action(site):
    (site / "verikern/bin/verikern").write_text("#!/bin/sh\nkill -PIPE $$\n")
    assert launch(site, "draw").returncode == -signal.SIGPIPE
