"""Injects faults in a copy of fast/ and counts how many `verikern certify` catches."""

import argparse
import json
import math
import re
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from scripts.mutation.build_tree import MutantBuildTree
from scripts.mutation.group_testing import find_kills, get_disjoint_prefixes, run_baseline
from scripts.mutation.mutants import Mutant, find_all_mutants, sample_mutants
from scripts.mutation.schemata import is_deleted_condition

ROOT = Path(__file__).resolve().parents[2]
CHECKER = "build/release/bin/verikern"
REQUIRED_FRACTION = 0.97
# Some do not compile, and are replaced.
CANDIDATES_PER_MUTANT = 1.2
# A mutant that has no switch runs only the claims with its directory's prefixes, and those of
# `core`. The first matching entry applies.
CLAIM_PREFIXES_BY_DIRECTORY = {
    "fast/assignment/": ["assignment."],
    "fast/cluster/comparison/": ["cluster.adjusted", "cluster.jaccard", "cluster.comparison"],
    "fast/cluster/stability/": ["cluster.stability"],
    "fast/cluster/": ["cluster.hdbscan", "cluster.stability"],
    "fast/sums/": [
        *(f"decision.exact_{name}" for name in ("accumulator", "dot", "row_sums", "sum")),
        "decision.shadow",
        "decision.sum",
    ],
    "fast/exact/": ["decision.", "random."],
    "fast/decision/": ["decision."],
    "fast/lcd/": ["lcd."],
    "fast/random/": ["random."],
}


@dataclass(frozen=True)
class Outcome:
    mutant: Mutant
    # killed, survived, equivalent or discarded
    result: str
    detail: str

    def __str__(self) -> str:
        m = self.mutant
        head = f"{self.result:<10} {m.key} {m.path}:{m.line} {m.kind}: {self.detail}"
        return f"{head}\n    - {m.before}\n    + {m.after}" if self.result == "survived" else head


def get_claim_prefixes(mutant: Mutant) -> list[str]:
    """Empty for code that all kernels share, which runs every claim."""
    for directory, prefixes in CLAIM_PREFIXES_BY_DIRECTORY.items():
        if mutant.path.startswith(directory):
            return ["core.", *prefixes]
    return []


def make_survivor(mutant: Mutant, detail: str) -> Outcome:
    reason = load_equivalents().get(mutant.key)
    return Outcome(mutant, "equivalent", reason) if reason else Outcome(mutant, "survived", detail)


def load_equivalents() -> dict[str, str]:
    text = Path(__file__).with_name("equivalent.toml").read_text(encoding="utf-8")
    reasons: dict[str, str] = tomllib.loads(text)["equivalent"]
    return reasons


def run_unswitched(build_tree: MutantBuildTree, mutant: Mutant) -> Outcome:
    if (reason := build_tree.build_unswitched(mutant)) is not None:
        return Outcome(mutant, "discarded", reason)
    if (failure := build_tree.certify(get_claim_prefixes(mutant)).get_failure()) is not None:
        return Outcome(mutant, "killed", failure)
    return make_survivor(mutant, "no claim failed")


def classify_unreached(build_tree: MutantBuildTree, mutant: Mutant) -> Outcome:
    if mutant.kind == "large" or is_deleted_condition(mutant):
        return make_survivor(mutant, "its condition never held")
    # It may be in the code of a SIMD target that is not built.
    if (reason := build_tree.build_unswitched(mutant)) is not None:
        return Outcome(mutant, "discarded", reason)
    return make_survivor(mutant, "no case reached it")


def run_mutants(build_tree: MutantBuildTree, draw: list[Mutant], count: int) -> Iterator[Outcome]:
    """The outcomes of the first `count` mutants that are not discarded, and of the discarded."""
    candidates = draw[: math.ceil(count * CANDIDATES_PER_MUTANT)]
    switched = build_tree.build_switched(candidates)
    prefixes = get_disjoint_prefixes(build_tree.list_claims())
    baselines = [run_baseline(build_tree, prefix) for prefix in prefixes]
    reached = frozenset[Mutant]().union(*(baseline.reached for baseline in baselines))
    alive = []
    for mutant in candidates:
        if count == 0:
            break
        if mutant in reached:
            alive.append(mutant)
            count -= 1
            continue
        outcome = (classify_unreached if mutant in switched else run_unswitched)(build_tree, mutant)
        count -= outcome.result != "discarded"
        yield outcome
    build_tree.restore_switched()
    for mutant, failure in find_kills(build_tree, baselines, alive):
        alive.remove(mutant)
        yield Outcome(mutant, "killed", failure)
    yield from (make_survivor(mutant, "no claim failed") for mutant in alive)


def summarise(outcomes: list[Outcome]) -> tuple[bool, str]:
    """Whether enough were killed, and the counts. Every survivor is taken to change behaviour."""
    counts = Counter(outcome.result for outcome in outcomes)
    fault_count = counts["killed"] + counts["survived"]
    is_passing = fault_count > 0 and counts["killed"] >= REQUIRED_FRACTION * fault_count
    return is_passing, (
        f"{'PASSED' if is_passing else 'FAILED'}: killed {counts['killed']} of {fault_count} "
        f"({counts['killed'] / max(fault_count, 1):.1%}; {REQUIRED_FRACTION:.0%} required), "
        f"besides {counts['equivalent']} recorded as equivalent and {counts['discarded']} discarded"
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/mutate", description=__doc__)
    parser.add_argument("keys", nargs="*", help="try these mutants instead of a draw")
    project_text = (ROOT / "fast/CMakeLists.txt").read_text(encoding="utf-8")
    version = re.findall(r"project\(verikern VERSION (\S+)", project_text)[0]
    parser.add_argument("--seed", default=version, help="any text (default: the version)")
    parser.add_argument("--count", type=int, default=300, help="mutants to certify (default: 300)")
    parser.add_argument("--path", default="fast/", help="only files whose path starts with this")
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        choices=["AVX3", "AVX2", "SSE4"],
        help="build no code for this SIMD target: quicker, and kills no more",
    )
    parser.add_argument("--list", action="store_true", help="print the draw and build nothing")
    parser.add_argument(
        "--recount", action="store_true", help="count the saved outcomes by today's equivalent.toml"
    )
    parser.add_argument("--output", type=Path, default=ROOT / "build/mutants.json")
    return parser.parse_args()


def select_mutants(root: Path, arguments: argparse.Namespace) -> list[Mutant]:
    mutants = [
        mutant for mutant in find_all_mutants(root) if mutant.path.startswith(arguments.path)
    ]
    if unknown := set(arguments.keys) - {mutant.key for mutant in mutants}:
        raise SystemExit(f"no mutant has the key {', '.join(sorted(unknown))}")
    if not mutants:
        raise SystemExit(f"there is nothing to mutate under {arguments.path}")
    return [m for m in mutants if m.key in arguments.keys] or sample_mutants(
        mutants, arguments.seed
    )


def save_outcomes(outcomes: list[Outcome], arguments: argparse.Namespace) -> None:
    record = {"format": "verikern-mutants", "version": 1, "seed": arguments.seed}
    record["outcomes"] = [asdict(outcome) for outcome in outcomes]
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def recount_outcomes(path: Path) -> list[Outcome]:
    reasons, outcomes = load_equivalents(), []
    for saved in json.loads(path.read_text(encoding="utf-8"))["outcomes"]:
        outcome = Outcome(Mutant(**saved["mutant"]), saved["result"], saved["detail"])
        if outcome.result in ("survived", "equivalent"):
            result = "equivalent" if outcome.mutant.key in reasons else "survived"
            outcome = replace(outcome, result=result)
        outcomes.append(outcome)
    return outcomes


def run_campaign(arguments: argparse.Namespace) -> list[Outcome]:
    outcomes: list[Outcome] = []
    with tempfile.TemporaryDirectory(prefix="verikern-mutants-") as directory:
        excluded_targets = sorted(set(arguments.without))
        build_tree = MutantBuildTree(ROOT, ROOT / CHECKER, Path(directory), excluded_targets)
        # Chosen again from the copy, in case the checkout changed while it was being built.
        mutants = select_mutants(build_tree.tree, arguments)
        for outcome in run_mutants(build_tree, mutants, arguments.count):
            print(outcome, flush=True)
            outcomes.append(outcome)
            save_outcomes(outcomes, arguments)
    return outcomes


def main() -> int:
    arguments = parse_arguments()
    mutants = select_mutants(ROOT, arguments)
    if arguments.list:
        for m in mutants[: arguments.count]:
            print(f"{m.key} {m.path}:{m.line} {m.kind}\n    - {m.before}\n    + {m.after}")
        return 0
    if arguments.recount:
        outcomes = recount_outcomes(arguments.output)
        print(*(outcome for outcome in outcomes if outcome.result == "survived"), sep="\n")
    else:
        outcomes = run_campaign(arguments)
    is_passing, summary = summarise(outcomes)
    print(summary)
    return 0 if is_passing else 1


if __name__ == "__main__":
    raise SystemExit(main())
