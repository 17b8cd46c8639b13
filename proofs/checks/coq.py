"""Runs Coq on a copy of proofs/ in the build directory, together with the traced definitions."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from .sources import PROOFS, list_coq_files

JOB_COUNT = len(os.sched_getaffinity(0))
Item = TypeVar("Item")
Result = TypeVar("Result")


class CheckError(Exception):
    """A check of scripts/prove failed."""


def run_command(
    *command: str | Path, cwd: str | Path | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def run_checked(*command: str | Path, cwd: str | Path | None = None) -> str:
    """Returns the standard output of `command`, which must exit with status 0."""
    result = run_command(*command, cwd=cwd)
    if result.returncode != 0:
        raise CheckError(f"{command[0]} failed:\n{result.stderr}")
    return result.stdout


def map_in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(JOB_COUNT) as pool:
        return list(pool.map(function, items))


def split_trace(trace: str) -> dict[str, str]:
    """Maps each file name in the output of trace_steps to its contents."""
    _, *parts = re.split(r"\(\*\* File (\S+) \*\)\n", trace)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def write_changed_files(directory: Path, files: Mapping[str, str]) -> None:
    """Leaves unchanged files untouched, so that make does not recompile them."""
    for name, text in files.items():
        path = directory / name
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


class Project:
    def __init__(self, build_directory: Path) -> None:
        self.build_directory = build_directory
        self.command = build_directory / "bin" / "verikern"
        self.coq_directory = build_directory / "proofs" / "coq"
        self.trace = (build_directory / "proofs" / "traced_steps.txt").read_text()

    def compile(self) -> str:
        sources = {str(path.relative_to(PROOFS)): path.read_text() for path in list_coq_files()}
        sources |= split_trace(self.trace)
        for compiled in list(self.coq_directory.rglob("*.vo")):
            if str(compiled.relative_to(self.coq_directory).with_suffix(".v")) not in sources:
                compiled.unlink()
        project_file = "\n".join(["-R . Verikern", *sources])
        write_changed_files(self.coq_directory, {**sources, "_CoqProject": project_file})
        run_checked("coq_makefile", "-f", "_CoqProject", "-o", "Makefile", cwd=self.coq_directory)
        run_checked("make", f"-j{JOB_COUNT}", cwd=self.coq_directory)
        return f"{len(sources)} files compile"

    def run_query(self, modules: Iterable[str], commands: str) -> str:
        """Returns what Coq prints for `commands`, after it imports `modules`."""
        with tempfile.TemporaryDirectory() as directory:
            script = Path(directory, "Query.v")
            script.write_text(f"From Verikern Require Import {' '.join(modules)}.\n{commands}\n")
            return run_checked(
                "coqc", "-q", "-noglob", "-R", self.coq_directory, "Verikern", script
            )

    def require_true(self, modules: Sequence[str], cases: Sequence[tuple[str, str]]) -> None:
        """Raises CheckError unless the term of each (description, term) evaluates to true."""

        def find_failures(batch: Sequence[tuple[str, str]]) -> list[str]:
            output = self.run_query(modules, "\n".join(f"Compute ({term})." for _, term in batch))
            values = re.findall(r"= (.*?)\s+: bool", output, re.DOTALL)
            return [name for (name, _), value in zip(batch, values, strict=True) if value != "true"]

        batches = map_in_parallel(find_failures, [cases[k::JOB_COUNT] for k in range(JOB_COUNT)])
        failures = [name for batch in batches for name in batch]
        if failures or not cases:
            raise CheckError("\n".join([f"{len(failures)} of {len(cases)} fail:", *failures[:10]]))
