"""Drives replay_fixtures, and checks its answers against the frozen ones and against Linux's."""

import json
import struct
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from platform_tools import ROOT, run

#: These answers promise validity, and their bits may depend on the SIMD target or the C library.
ONLY_VALID = {"lower", "upper", "distance", "gradient", "lowest"}


class Case(NamedTuple):
    name: str
    claim: str
    fields: dict


def parse_field(field):
    if "text" in field:
        return field["text"]
    if "reals" in field:
        return np.array([float.fromhex(text) for text in field["reals"]]).reshape(field["shape"])
    return np.array([int(text) for text in field["integers"]], np.int64).reshape(field["shape"])


def load_cases(family="*"):
    cases = [
        Case(case["name"], case["claim"], {k: parse_field(v) for k, v in case["fields"].items()})
        for path in sorted(ROOT.glob(f"fixtures/{family}/*.json"))
        for case in json.loads(path.read_text(encoding="utf-8"))["cases"]
    ]
    assert cases
    return cases


def format_case(case):
    inputs = {k: v for k, v in case.fields.items() if not k.startswith("expected_")}
    lines = [f"{case.claim} {len(inputs):x}"]
    for name, value in inputs.items():
        matrix = np.atleast_2d(value)
        words = [*matrix.shape, *matrix.view(np.uint64).flat]
        kind = "r" if matrix.dtype.kind == "f" else "i"
        lines.append(f"{name} {kind} " + " ".join(f"{word:x}" for word in words))
    return "\n".join(lines) + "\n"


def replay_cases(cases, *command):
    """Return the answers by case index and SIMD target: lists of numbers, by name."""
    results = {}
    for line in run(*command, input="".join(map(format_case, cases))).splitlines():
        name, kind, *words = line.split()
        if name == "case":
            answers = results[int(kind), words[0]] = {}
        elif kind == "t":
            answers.update(status=words[0], message=words[1:])
        else:
            code = "<d" if kind == "r" else "<q"
            values = [struct.unpack(code, struct.pack("<Q", int(word, 16)))[0] for word in words]
            answers.setdefault(name, []).extend(values)
    assert {index for index, _ in results} == set(range(len(cases)))
    return results


def get_tolerance(case, name, expected):
    """The error that the claim allows against a frozen answer; None if it must be identical."""
    if name in ("distance", "gradient"):
        return case.fields["allowed_error"]
    if name == "lowest":
        return 0.02 * expected
    # The peers that froze the rest round more than once.
    if name == "score":
        return 1e-14 * abs(expected)
    if name in ("statistic", "null_statistics"):
        return 1e-14
    if name == "draws":
        scales = abs(case.fields["mean"]) + np.sqrt(np.diag(case.fields["cov"]))
        return 1e-12 * np.tile(scales, case.fields["n"])
    return None


def solve_exactly(a, b):
    """Gauss-Jordan elimination in rationals. Returns the solution's entries by rows."""
    rows = [[Fraction(entry) for entry in row] for row in np.hstack([a, b])]
    for k in range(len(a)):
        pivot_index = next(i for i in range(k, len(a)) if rows[i][k] != 0)
        pivot_row = [entry / rows[pivot_index][k] for entry in rows[pivot_index]]
        rows[pivot_index] = rows[k]
        rows = [[x - row[k] * y for x, y in zip(row, pivot_row, strict=True)] for row in rows]
        rows[k] = pivot_row
    return [entry for row in rows for entry in row[len(a) :]]


def get_expected_status(case):
    fields = case.fields
    if case.claim == "decision.linear_system" and fields["expected_sign"] == 0:
        return "singular"
    if case.claim == "decision.decrement" and "expected_lower" not in fields:
        return "not_positive_definite"
    if case.claim == "random.multivariate" and not is_positive_definite(fields["cov"]):
        return "not_positive_definite"
    return fields.get("expected_status")


def is_positive_definite(matrix):
    """Whether the pivots of the lower triangle's exact elimination are all positive."""
    rows = [[Fraction(entry) for entry in row[: i + 1]] for i, row in enumerate(matrix)]
    for k in range(len(rows)):
        if rows[k][k] <= 0:
            return False
        for i in range(k + 1, len(rows)):
            for j in range(k + 1, i + 1):
                rows[i][j] -= rows[i][k] * rows[j][k] / rows[k][k]
    return True


def check_frozen_answers(case, answers):
    assert answers.get("status") == get_expected_status(case)
    frozen = {k.removeprefix("expected_"): v for k, v in case.fields.items() if "expected_" in k}
    frozen.pop("status", None)
    frozen.pop("varying_part", None)  # a value inside the reference
    if case.claim == "decision.decrement" and frozen:
        [lower], [upper] = answers["lower"], answers["upper"]
        assert lower <= frozen.pop("lower") <= frozen.pop("upper") <= upper
        assert upper == np.inf or upper - lower <= 1e-14 * upper + 1e-322
    if case.claim == "decision.linear_system" and "status" not in answers:
        solution = solve_exactly(case.fields["a"], case.fields["b"])
        for lower, exact, upper in zip(answers["lower"], solution, answers["upper"], strict=True):
            assert lower <= exact <= upper
    for name, value in frozen.items():
        # A frozen distance is a sum of two doubles, of which the first is the nearest.
        expected = value.ravel()[:1] if name == "distance" else value.ravel()
        actual = np.array(answers.get(name, []), expected.dtype)
        tolerance = get_tolerance(case, name, expected)
        if tolerance is None:
            assert repr(actual.tolist()) == repr(expected.tolist()), name
        else:
            assert actual.shape == expected.shape, name
            assert np.all(abs(actual - expected) <= tolerance), name


def format_promised_answers(answers):
    """As text, in which NaN equals NaN and the zeros differ."""
    return {name: repr(value) for name, value in answers.items() if name not in ONLY_VALID}


def assert_fixtures_replay(cases, command, linux_command):
    """On each SIMD target, `command` gives the frozen answers, and Linux's bits where promised."""
    actual, expected = replay_cases(cases, *command), replay_cases(cases, *linux_command)
    assert actual.keys() == expected.keys()
    for (index, target), answers in actual.items():
        try:
            check_frozen_answers(cases[index], answers)
            assert format_promised_answers(answers) == format_promised_answers(
                expected[index, target]
            )
        except AssertionError as error:
            error.add_note(f"{cases[index].claim}, case '{cases[index].name}', target {target}")
            raise
