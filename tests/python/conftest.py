import json
import os
import subprocess
from pathlib import Path

import pytest

# scripts/check-platforms names the Windows program.
PROGRAM = os.environ.get(
    "VERIKERN_COMMAND", Path(__file__).parents[2] / "build/release/bin/verikern"
)


@pytest.fixture
def command():
    """Runs the program and asserts its exit status."""

    def run(*arguments, status=0, input=None):
        process = subprocess.run(
            [PROGRAM, *map(str, arguments)], capture_output=True, encoding="utf-8", input=input
        )
        assert process.returncode == status, process.stdout + process.stderr
        return process

    return run


@pytest.fixture
def file(tmp_path):
    """Writes text, and returns the path."""

    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def command_json(command):
    """Runs the program with --json and returns its answer, without the summaries of the inputs."""

    def run(*arguments, **options):
        answer = json.loads(command(*arguments, "--json", **options).stdout)
        return {k: v for k, v in answer.items() if k not in ("input", "additional_inputs")}

    return run
