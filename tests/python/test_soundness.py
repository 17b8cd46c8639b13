"""docs/soundness.md names exactly the theorems and claims that exist."""

import re
import runpy
from pathlib import Path

import pytest
import verikern

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/soundness.md").read_text()
HEADER = "| Function | Proved (Theorems) | Tested (Claims) | Assumed |\n|---|---|---|---|\n"
ROWS = [
    line.split("|")[1:-1]
    for table in PAGE.split(HEADER)[1:]
    for line in table.split("\n\n")[0].splitlines()
]
SOURCES = runpy.run_path(ROOT / "proofs/checks/sources.py")


def find_quoted_names(text):
    return set(re.findall(r"`([^`]+)`", text))


def find_names_in_column(column):
    return {name for row in ROWS for name in find_quoted_names(row[column])}


def test_every_row_has_four_cells_and_some_evidence():
    assert ROWS
    assert [row for row in ROWS if len(row) != 4 or not find_quoted_names(row[1] + row[2])] == []


def test_the_theorems_named_are_those_proved():
    assert sorted(find_names_in_column(1)) == sorted(SOURCES["list_theorems"]())


def test_the_claims_named_are_those_tested():
    text = "".join(path.read_text() for path in (ROOT / "oracle").rglob("*_claims.cpp"))
    assert find_names_in_column(2) == set(re.findall(r'\.name =\s+"(\w+\.\w+)"', text))


def test_the_functions_named_are_public():
    options = {"unmatched_cost", "max_cardinality", "nan_policy", "col_capacities"}
    assert find_names_in_column(0) - options - set(dir(verikern)) == set()


def test_the_files_named_exist():
    paths = [
        name
        for name in find_quoted_names(re.sub(r"```.*?```", "", PAGE, flags=re.DOTALL))
        if "/" in name
    ]
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Lemma a : False.\nAdmitted.", "uses Admitted"),
        ("Local Axiom a : False.", "uses Axiom"),
        ("Unset Guard Checking.", "uses Unset"),
        ("Theorem a : True.", "has no Example"),
        ("Theorem a : True.\n\nExample a_example := I. (* a *)", "has no Example"),
    ],
)
def test_incomplete_proof_is_reported(text, message):
    (violation,) = SOURCES["find_violations"](text)
    assert violation.startswith(message)


def test_all_proofs_are_complete():
    for path in SOURCES["list_coq_files"]():
        assert SOURCES["find_violations"](path.read_text()) == [], path
