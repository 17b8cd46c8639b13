"""Usage: python3 -m proofs.checks BUILD_DIR [ARGUMENT...], with the arguments of scripts/prove."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from . import assignment_certificates, axioms, matrix_certificates, mutations, replay
from .checker import build_checker
from .coq import CheckError, Project

CHECKS = {
    "axioms": axioms.check_axioms,
    "mutations": mutations.check_sampled_mutations,
    "replay": replay.check_replay,
    "assignments": assignment_certificates.check_certificates,
    "matrices": matrix_certificates.check_certificates,
}
ALL_MUTATIONS = "--all-mutations"


def run_step(name: str, step: Callable[[Project], str], project: Project) -> bool:
    """Prints the outcome of `step`, and returns whether it passed."""
    start = time.monotonic()
    try:
        outcome, passed = step(project), True
    except CheckError as error:
        outcome, passed = f"FAILED\n{error}\n", False
    print(f"prove: {name}: {outcome} ({time.monotonic() - start:.0f} s)", flush=True)
    return passed


def main(build_directory: str, *arguments: str) -> int:
    checks = CHECKS | (
        {"mutations": mutations.check_all_mutations} if ALL_MUTATIONS in arguments else {}
    )
    names = [argument for argument in arguments if argument != ALL_MUTATIONS]
    project = Project(Path(build_directory).resolve())
    if not run_step("proofs", Project.compile, project):
        return 1
    if not run_step("checker", build_checker, project):
        return 1
    results = [run_step(name, checks[name], project) for name in names or checks]
    return 0 if all(results) else 1


sys.exit(main(*sys.argv[1:]))
