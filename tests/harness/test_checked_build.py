"""The claims, run against the library that has assertions and fault injection compiled in."""

import json
import os
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.checked

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build/release/bin/verikern"
CHECKED_LIBRARY = ROOT / "build/checked/fast/libverikern.so"

# These require that a heuristic succeeds: a particular tier, budget or term of an error bound.
CLAIMS_ABOUT_METHODS = {
    "assignment.integer_widths",
    "assignment.methods",
    "cluster.hdbscan_methods",
    "decision.allowances",
    "decision.allowances_in_proofs",
    "decision.exact_rank_short",
    "decision.singular_value_sweeps",
}
# The LCD optimiser has no exact fallback, and these require it to converge. When it is corrupted,
# lcd.verified_samples and lcd.verified_reduction require a stationary result or not_converged.
CLAIMS_ABOUT_CONVERGENCE = {
    "core.long_jobs",
    "lcd.coincident_target",
    "lcd.convergence",
    "lcd.given_factor",
    "lcd.limits",
    "lcd.lowest_known",
    "lcd.options",
    "lcd.reduction",
    "lcd.refusals",
    "lcd.samples",
    "lcd.starts",
}


def certify(directory, *options, **environment):
    """Returns the report of each claim by name."""
    command = [PROGRAM, "certify", "--json", "--shrink=0", "--library", CHECKED_LIBRARY, *options]
    process = subprocess.run(
        command, cwd=directory, env=os.environ | environment, capture_output=True, text=True
    )
    assert process.returncode in (0, 1), process.stderr
    return {claim["name"]: claim for claim in json.loads(process.stdout)["claims"]}


def list_failures(claims):
    return {name: c["objection"] for name, c in claims.items() if c["verdict"] != "passed"}


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    return certify(tmp_path_factory.mktemp("checked"), "--seed=2")


def test_every_claim_holds_with_assertions(claims):
    assert list_failures(claims) == {}


def test_no_answer_depends_on_a_heuristic(claims, tmp_path):
    excluded = CLAIMS_ABOUT_METHODS | CLAIMS_ABOUT_CONVERGENCE
    assert excluded <= claims.keys()
    corrupted = certify(tmp_path, "--effort=0.25", VERIKERN_CORRUPTION_SEED="1")
    failures = list_failures(corrupted)
    assert failures.keys() & CLAIMS_ABOUT_METHODS, "the corruption had no effect"
    assert {name: failures[name] for name in failures.keys() - excluded} == {}
