"""Finds which switched mutants a claim kills, with many active at once.

Survivors are what costs time, and one passing run clears all that it reached. A kill is only ever
taken from a run with one mutant active.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from scripts.mutation.build_tree import DEFAULT_TIMEOUT, MutantBuildTree
from scripts.mutation.mutants import Mutant

# A case hangs if it takes this many times as long as its whole claim does unmutated.
TIMEOUT_FACTOR = 10
MIN_TIMEOUT = 10.0
# A timeout of several mutants only splits their group, so it may come early.
GROUP_TIMEOUT_FRACTION = 0.2
# A greater effort includes the cases of a smaller one, and most kills come in the first few.
EFFORTS = (0.1, 1.0)


@dataclass(frozen=True)
class Baseline:
    """The run of the claims with one prefix, with no mutant active."""

    prefix: str
    cpu_seconds: float
    reached: frozenset[Mutant]


def get_disjoint_prefixes(names: Collection[str]) -> list[str]:
    """The names that extend no other, since `--claim` selects by prefix."""
    return [n for n in names if not any(n != other and n.startswith(other) for other in names)]


def run_baseline(build_tree: MutantBuildTree, prefix: str) -> Baseline:
    run = build_tree.certify([prefix])
    if failure := run.get_failure():
        raise SystemExit(f"a kill would mean nothing: the unchanged library fails {failure}")
    return Baseline(prefix, sum(run.report["cpu_seconds"].values()), run.reached)


def find_kills_by_claim(
    build_tree: MutantBuildTree, baseline: Baseline, mutants: list[Mutant], effort: float
) -> Iterator[tuple[Mutant, str]]:
    timeout = min(DEFAULT_TIMEOUT, max(MIN_TIMEOUT, TIMEOUT_FACTOR * baseline.cpu_seconds))
    groups = [[mutant for mutant in mutants if mutant in baseline.reached]]
    while groups:
        if not (group := groups.pop()):
            continue
        fraction = 1 if len(group) == 1 else GROUP_TIMEOUT_FRACTION
        run = build_tree.certify([baseline.prefix], group, effort, timeout * fraction)
        reached = [mutant for mutant in group if mutant in run.reached]
        # Another mutant, or the failure, may have kept the run from these.
        unreached = [mutant for mutant in group if mutant not in run.reached]
        failure = run.get_failure()
        if failure is None:
            groups += [unreached] if reached else []
        elif len(group) > 1:
            # If none was reached, the early timeout ended the run.
            suspects = reached or unreached
            middle = len(suspects) // 2
            groups += [unreached if reached else [], suspects[:middle], suspects[middle:]]
        elif reached:
            yield group[0], failure


def find_kills(
    build_tree: MutantBuildTree, baselines: list[Baseline], mutants: list[Mutant]
) -> Iterator[tuple[Mutant, str]]:
    """Each mutant that the default certification kills, with the failure."""
    alive = list(mutants)
    for effort in EFFORTS:
        for baseline in sorted(baselines, key=lambda baseline: baseline.cpu_seconds):
            for mutant, failure in find_kills_by_claim(build_tree, baseline, alive, effort):
                alive.remove(mutant)
                yield mutant, failure
