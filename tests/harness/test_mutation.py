"""The logic of scripts/mutate and scripts/coverage, without their builds."""

import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from scripts.branch_coverage import find_taken_branches  # noqa: E402
from scripts.mutation import campaign  # noqa: E402
from scripts.mutation.group_testing import Baseline, find_kills  # noqa: E402
from scripts.mutation.mutants import find_all_mutants, find_mutants, sample_mutants  # noqa: E402
from scripts.mutation.schemata import insert_switches  # noqa: E402


@pytest.fixture(scope="module")
def all_mutants():
    return find_all_mutants(ROOT)


def mutated(text, kind):
    return {m.apply(text) for m in find_mutants("fast/a/a.cpp", text) if m.kind == kind}


def test_each_kind_of_mutant():
    assert mutated("f<T>(a < b)", "comparison") == {"f<T>(a <= b)", "f<T>(a >= b)"}
    assert mutated("g(-a + b)", "sign") == {"g(a + b)", "g(-a - b)"}
    assert mutated("x2 * 0x1p-53", "constant") == {"x2 * (0x1p-53 * 2)", "x2 * (0x1p-53 / 2)"}
    assert mutated("n[0x1e]", "constant") == {"n[(0x1e + 1)]", "n[(0x1e - 1)]"}
    assert mutated("= arith::next_up(a);", "rounding") == {"= (a);"}
    assert mutated("if (f(x)) c.record_tier(t);", "tier") == {
        "if (f(x) && false) c.record_tier(t);",
        "if (f(x) || true) c.record_tier(t);",
    }
    assert mutated("if (!f(x)) return std::nullopt;\n  require_finite(x);", "check") == {
        "if (false) if (!f(x)) return std::nullopt;\n  require_finite(x);",
        "if (!f(x)) return std::nullopt;\n  if (false) require_finite(x);",
    }
    assert mutated("double radius = a + b;", "bound") == {"double radius = (a + b) / 1000;"}
    assert mutated("for (i = 0; i < x.rows; ++i)", "large") == {
        "for (i = 0; i < x.rows - (x.rows > 2000); ++i)"
    }


def test_comments_text_and_directives_are_left_alone():
    text = "// a < 1\n/* b + 2 */\n#if A > 3\nf(\"c - 4\", '5');\nstatic_assert(d == 6);\n"
    assert not list(find_mutants("fast/a/a.cpp", text))


def test_a_key_survives_other_lines_and_distinguishes_equal_lines():
    keys = [m.key for m in find_mutants("fast/a/a.cpp", "a == b;\na == b;\n")]
    assert len(set(keys)) == 2
    assert [m.key for m in find_mutants("fast/a/a.cpp", "f();\na == b;\na == b;\n")] == keys


def test_a_draw_depends_on_its_seed_and_spans_every_family_and_kind(all_mutants):
    mutants = all_mutants
    drawn = sample_mutants(mutants, 1)[:200]
    assert drawn == sample_mutants(mutants, 1)[:200] != sample_mutants(mutants, 2)[:200]
    assert len({m.kind for m in drawn}) == 8
    families = Counter(m.family for m in drawn)
    for family, count in Counter(m.family for m in mutants).items():
        assert families[family] >= max(1, 200 * count / len(mutants) - 2)


def test_a_draw_survives_a_change_to_one_file(all_mutants):
    mutants = all_mutants
    before = sample_mutants(mutants, 1)[:200]
    after = sample_mutants([m for m in mutants if m.path != before[0].path], 1)[:200]
    assert len(set(before) & set(after)) >= 185


def test_a_recount_follows_the_recorded_equivalents(tmp_path, all_mutants):
    recorded = campaign.load_equivalents()
    mutants = all_mutants
    listed = next(m for m in mutants if m.key in recorded)
    unlisted = next(m for m in mutants if m.key not in recorded)
    saved = [(listed, "survived"), (unlisted, "equivalent"), (listed, "killed")]
    output = tmp_path / "mutants.json"
    campaign.save_outcomes(
        [campaign.Outcome(mutant, result, "") for mutant, result in saved],
        SimpleNamespace(seed="1", output=output),
    )
    assert [o.result for o in campaign.recount_outcomes(output)] == [
        "equivalent",
        "survived",
        "killed",
    ]


def test_every_recorded_equivalent_is_still_a_mutant(all_mutants):
    assert set(campaign.load_equivalents()) <= {m.key for m in all_mutants}


def test_every_survivor_counts():
    mutant = next(find_mutants("fast/a/a.cpp", "a == b"))
    killed, survived = campaign.Outcome(mutant, "killed", ""), campaign.make_survivor(mutant, "")
    assert campaign.summarise([killed] * 33 + [survived])[0]
    assert not campaign.summarise([killed] * 32 + [survived])[0]
    assert not campaign.summarise([])[0]


SWITCHED_FUNCTION = """
  long total = 0;
  if (n < 3 && x != 2) return false;
  require_positive(x);
  for (long i = 0; i < n; ++i) total += count(i) == 5 ? std::max<long>(x, 4) : -x;
  double error = std::fabs(x - 7.5) +  // a comment
                 next_up(x);
  if (x > 4 || n == 9) c.record_tier(total);
  if (x == 2) c.record_tier(7);
  return total + inflate_upper_bound(error) * c.tier;
"""
SWITCHED_PROGRAM = """
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iterator>
#include <utility>
struct { double tier; void record_tier(double value) { tier = value; } } c;
double next_up(double x) { return x + 0.5; }
double inflate_upper_bound(double x) { return 3 * x; }
void require_positive(long x) { c.tier = x > 0 ? 2 : 3; }
// Ends a loop whose condition is reversed.
long count(long& i) { return i > 5000 ? std::exchange(i, -2) : i; }
int active;
bool is_mutant_active(int index) { return index == active; }
double (*functions[])(long, long) = {%s};
int main() {
  for (; active + 1 < std::ssize(functions); ++active)
    for (long n : {0, 2, 3, 9, 2001})
      for (long x : {-1, 2, 4, 8}) {
        c.tier = 1;
        const double expected = functions[active + 1](n, x);
        c.tier = 1;
        if (functions[0](n, x) != expected) std::printf("%%d ", active);
      }
}
"""


def test_a_switch_behaves_as_its_mutant_built_alone(tmp_path):
    mutants = list(find_mutants("fast/a/a.cpp", SWITCHED_FUNCTION))
    assert len({m.kind for m in mutants}) == 8
    bodies = [insert_switches(SWITCHED_FUNCTION, list(enumerate(mutants))[::-1])]
    bodies += [m.apply(SWITCHED_FUNCTION) for m in mutants]
    functions = ",".join(f"[](long n, long x) -> double {{{body}}}" for body in bodies)
    (tmp_path / "a.cpp").write_text(SWITCHED_PROGRAM % functions)
    subprocess.run(["c++", "-std=c++23", "-w", "a.cpp"], cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "a.out"], timeout=60) == b""


def test_group_testing_credits_each_kill_to_its_own_mutant():
    mutants = list(find_mutants("fast/a/a.cpp", "a == b;\n" * 40))
    faulty, masking, masked = set(mutants[3::7]), mutants[0], mutants[10]

    def certify(prefixes, active, effort, timeout):
        reached = set(active) - ({masked} if masking in active else set())
        # Two mutants fail only together.
        is_failing = bool(reached & faulty) or {mutants[1], mutants[2]} <= reached
        return SimpleNamespace(reached=reached, get_failure=lambda: "a.b" if is_failing else None)

    baselines = [Baseline("a.b", 1, frozenset(mutants))]
    kills = find_kills(SimpleNamespace(certify=certify), baselines, mutants)
    assert Counter(mutant for mutant, _ in kills) == Counter(faulty)


def test_a_branch_is_covered_if_any_instance_took_it():
    def instance(path, *branches):
        return {"filenames": [str(path)], "branches": [[*branch, 0, 0, 4] for branch in branches]}

    header = ROOT / "fast/arith/outward.hpp"
    functions = [
        instance(header, [1, 1, 1, 2, 5, 0], [1, 3, 1, 4, 1, 0]),
        instance(header, [1, 1, 1, 2, 0, 5]),
        instance("/usr/include/vector", [1, 1, 1, 2, 0, 0]),
    ]
    taken = find_taken_branches({"data": [{"functions": functions}]})
    assert list(taken.values()) == [True, True, True, False]
