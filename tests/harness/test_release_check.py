"""The resumption and the verdict of scripts/release-check, with stub steps in a new repository."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# Logs its command line, and runs $ACTION if that line contains $TRIGGER.
STUB = """#!/usr/bin/env bash
line="${0##*/} $*"
if [[ $line == "lint --list" ]]; then exec echo format tidy; fi
echo "$line" >>build/calls
if [[ -n $TRIGGER && $line == *"$TRIGGER"* ]]; then eval "$ACTION"; fi
"""
STUB_SCRIPTS = ["test", "lint", "prove", "check-embedding", "run", "coverage", "mutate", "fuzz"]
STUB_SCRIPTS += ["check-platforms"]


class Repository:
    def __init__(self, root):
        self.root = root
        stubs = [f"scripts/{name}" for name in STUB_SCRIPTS]
        stubs += [f"build/venv/bin/{name}" for name in ("cmake", "ninja", "python")]
        for name in stubs:
            self.write_file(name, STUB).chmod(0o755)
        self.write_file("build/venv/bin/nproc", "#!/bin/sh\necho 2\n").chmod(0o755)
        for name in ("release-check", "common.sh"):
            shutil.copy(ROOT / "scripts" / name, root / "scripts")
        self.write_file(".gitignore", "build/\n")
        self.write_file("build/fuzz/fuzzers.txt", "sums\nnpy\ntable\n")
        self.write_file("tests/embedding/test_wheel.py", "pytestmark = pytest.mark.route\n")
        self.write_file("tests/embedding/test_vendored.py", "pytestmark = pytest.mark.route\n")
        self.write_file("tests/platforms/test_windows.py", "pytestmark = pytest.mark.route\n")
        self.write_file("tests/embedding/test_installed.py", "")
        self.run_git("init")
        self.create_commit()

    def write_file(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run_git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
        return subprocess.check_output(command, cwd=self.root, text=True).strip()

    def create_commit(self):
        self.run_git("add", ".")
        self.run_git("commit", "--no-gpg-sign", "--allow-empty", "--message=Change")
        self.ready_verdict = f"READY TO RELEASE: {self.run_git('rev-parse', 'HEAD')}"

    def run_check(self, *arguments, trigger="", action="exit 1"):
        """Returns the last line of the output, and the command lines of the stubs that ran."""
        calls = self.write_file("build/calls", "")
        variables = {"TRIGGER": trigger, "ACTION": action}
        variables["VERIKERN_VENV"] = str(self.root / "build/venv")
        process = subprocess.run(
            [self.root / "scripts/release-check", *arguments],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            start_new_session=True,
            timeout=120,
        )
        verdict = process.stdout.splitlines()[-1]
        assert (process.returncode == 0) == verdict.startswith("READY")
        return verdict, calls.read_text().splitlines()


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


def test_a_second_run_repeats_nothing_unless_it_restarts(repository):
    verdict, calls = repository.run_check()
    assert verdict == repository.ready_verdict
    assert {call.split()[0] for call in calls} >= set(STUB_SCRIPTS)
    assert repository.run_check() == (verdict, [])
    assert repository.run_check("--restart") == (verdict, calls)


def test_the_verdict_counts_steps_that_passed_in_separate_runs(repository):
    verdict, _ = repository.run_check(
        "tests", "corruption", "lint", "proofs", "embedding", "platforms"
    )
    assert verdict == "NOT READY TO RELEASE: certification coverage mutants fuzzing did not run"
    verdict, _ = repository.run_check("certification", "coverage", "mutants", "fuzzing")
    assert verdict == repository.ready_verdict


@pytest.mark.parametrize(
    ("trigger", "step", "expected_calls"),
    [
        ("prove", "proofs", ["prove --all-mutations"]),
        ("lint format", "lint", ["lint format"]),
        ("test_vendored", "embedding", ["check-embedding -k test_vendored.py"]),
        ("--shard 3/8", "certification", ["--shard 3/8", "--merge"]),
        ("--merge", "certification", ["--merge"]),
        ("npy", "fuzzing", ["fuzz --build", "fuzz 600 sums npy"]),
    ],
)
def test_only_the_failed_part_runs_again(repository, trigger, step, expected_calls):
    verdict, _ = repository.run_check(trigger=trigger)
    assert verdict == f"NOT READY TO RELEASE: {step} failed"
    verdict, calls = repository.run_check()
    assert verdict == repository.ready_verdict
    assert all(expected in call for expected, call in zip(expected_calls, calls, strict=True))


def test_an_interrupted_run_resumes_at_the_interrupted_part(repository):
    # The check has a process group of its own, which is what `kill 0` signals.
    verdict, _ = repository.run_check(trigger="test_wheel", action="kill -TERM 0")
    assert verdict == "RELEASE CHECK INTERRUPTED"
    verdict, calls = repository.run_check()
    assert verdict == repository.ready_verdict
    assert calls[0] == "check-embedding -k test_wheel.py"


def test_another_commit_inherits_no_pass(repository):
    _, first_calls = repository.run_check()
    repository.create_commit()
    verdict, calls = repository.run_check()
    assert verdict == repository.ready_verdict
    assert len(calls) == len(first_calls)


def test_uncommitted_changes_neither_use_nor_record_passes(repository):
    repository.run_check("tests")
    change = repository.write_file("change.txt", "")
    verdict, calls = repository.run_check()
    assert "not one commit" in verdict
    assert calls[0] == "test "
    change.unlink()
    assert repository.run_check("tests", "coverage")[1] == ["coverage "]


def test_a_change_that_is_reverted_during_the_run_is_not_a_pass(repository):
    toggle_file = "if [[ -f change.txt ]]; then rm change.txt; else touch change.txt; fi"
    verdict, _ = repository.run_check(trigger="lint ", action=toggle_file)
    assert "not one commit" in verdict
    verdict, calls = repository.run_check()
    assert verdict == repository.ready_verdict
    assert calls[:2] == ["lint format", "lint tidy"]
