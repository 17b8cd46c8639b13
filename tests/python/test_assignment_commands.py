import copy
import json
from fractions import Fraction

import numpy as np
import pytest

NAMED = ",x,y,z\nann,1,4,\nbob,2,0.5,7\n"
JOBS = ",north,south\nann,1,5\nbob,2,9\ncy,4,4\n"
# Written by the first release. Every later one must accept it.
CERTIFICATE_V1 = {
    "format": "verikern-assignment-certificate",
    "version": 1,
    "shape": [2, 3],
    "maximize": False,
    "assignments": [
        {
            "rows": [0, 1],
            "cols": [0, 1],
            "total": "1.5",
            "row_duals": ["1", "0.5"],
            "col_duals": ["0", "0", "0"],
        }
    ],
}


@pytest.fixture
def answer(command):
    return lambda *arguments: json.loads(command(*arguments, "--json").stdout, parse_float=Fraction)


@pytest.mark.parametrize(
    "text",
    [
        NAMED,
        "\ufeffwho;x;y;z\r\n\r\nann;1;4;inf\r\nbob;2;0,5;7\r\n",
        "\tx\ty\tz\nann\t1\t4\t\nbob\t2\t.5\t7",
    ],
)
def test_assign_uses_the_files_names(command, answer, file, text):
    result = answer("assign", file(text))
    assert (result["col_names"], result["total"]) == (["x", "y"], 1.5)
    assert command("assign", "-", input=text).stdout.split()[3:6] == ["ann", "x", "1"]


def test_an_empty_cell_is_forbidden_when_maximising_too(answer, file):
    assert answer("assign", file("-1,\n,-2\n"), "--maximize")["total"] == -3


def test_numbers_stay_exact(answer, file):
    assert answer("assign", file("0.6,0.1\n0.9,0.4\n"))["total"] == Fraction(0.6) + Fraction(0.4)
    big = 2**53
    for third in ("", "inf", big * 2):
        costs = file(f"{big + 1},{big},{third}\n{big},{big + 1},{big * 2}\n")
        assert answer("assign", costs)["cols"] == [1, 0]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1,2\n3,x\n4,5\n", [], "line 2, column 2"),
        ("1,2\n3\n", [], "line 2"),
        ("1,2\n3,inf\n", ["--maximize"], "line 2, column 2: inf is not a cost"),
        (",x,y\nann,3,\nbob,5,\n", [], "rows ann, bob can take only column x"),
        (
            "a,x,1\nb,x,2\na,x,3\n",
            ["--edges"],
            "line 3: this pair of row and column is also on line 1",
        ),
        ("1,nan\n3,4\n", [], "line 1, column 2"),
        ("1\n", ["--unmatched-cost", "1,2"], "2 numbers for 1 file"),
        ("1\n", ["--max-total", "1"], "needs --best"),
        ("1\n", ["--bottleneck", "--unmatched-cost", "1"], "neither unmatched costs"),
        (JOBS, ["--col-capacities", "3,-1"], "index 1: the capacity -1"),
        (JOBS, ["--col-capacities", "3,1.5"], "index 1: the capacity 1.5"),
        (JOBS, ["--col-capacities", "1,1,1"], "needs 1 or 2"),
        (JOBS, ["--col-capacities", "1"], "only columns north, south (total capacity 2)"),
        (JOBS, ["--unmatched-row-cost", "inf"], "rows ann, bob, cy can take only"),
    ],
)
def test_bad_input_names_its_cause(command, file, text, options, message):
    assert message in command("assign", file(text), *options, status=2).stderr


def test_edge_list(answer, file):
    result = answer("assign", "--edges", file("row,column,cost\nann,x,0\nbob,x,1\nann,y,3\n"))
    assert (result["row_names"], result["col_names"]) == (["ann", "bob"], ["y", "x"])


def test_batch_and_k_best(answer, file):
    assert [r["total"] for r in answer("assign", file(NAMED), file("7\n", "b.csv"))] == [1.5, 7]
    assert [r["total"] for r in answer("assign", file("1,4\n4,9\n"), "--best", 3)] == [8, 10]


def test_check_evaluates_pairs(command, command_json, file):
    costs = file(NAMED.replace("ann", "=ann"))
    for form in ("--csv", "--json"):
        pairs = file(command("assign", costs, form).stdout, "pairs")
        assert command_json("check", costs, pairs) == {"optimal": True, "excess": 0}
    assert "by 4.5" in command("check", costs, file("bob,x\n=ann,y\n", "p"), status=1).stdout
    assert "may not" in command("check", costs, file("bob,x\n=ann,z\n", "p"), status=1).stdout
    assert "line 2" in command("check", costs, file("bob,x\ncy,y\n", "p"), status=2).stderr


@pytest.mark.parametrize("shape", [(4, 4), (3, 5), (5, 3)])
@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--maximize"],
        ["--unmatched-cost", "0.1"],
        ["--max-cardinality", "--maximize"],
        ["--col-capacities", "2"],
        ["--col-capacities", "2", "--unmatched-cost", "0.1", "--maximize"],
        ["--col-capacities", "1", "--max-cardinality"],
        ["--unmatched-row-cost", "0.2", "--nan-policy", "forbid"],
        ["--bottleneck", "--maximize"],
        ["--bottleneck", "--col-capacities", "2"],
        ["--best", "7"],
        ["--best", "7", "--unmatched-cost", "0.3", "--maximize"],
    ],
)
def test_certificates_verify_and_corrupt_ones_do_not(command, file, shape, options):
    cost = np.random.default_rng(1).random(shape)
    cost[0, 0], cost[1, 1] = 1e-300, 1e300
    costs = file("\n".join(",".join(map(repr, row)) for row in cost.tolist()))
    path = costs.with_name("certificate.json")
    command("assign", costs, *options, "--certificate", path)
    command("check", costs, path)
    valid = json.loads(path.read_text())
    corruptions = [
        lambda c: c["assignments"][0].update(total="0"),
        lambda c: c["assignments"][0]["row_duals"].__setitem__(0, "1024"),
        lambda c: c["assignments"][0]["col_duals"].__setitem__(0, "-1024"),
        lambda c: c["assignments"][0].update(fixed=9),
        lambda c: c["assignments"].append(c["assignments"][-1]),
        lambda c: c.update(maximize=not c["maximize"]),
    ]
    if "--best" in options:
        corruptions += [lambda c: c["assignments"].pop(3), lambda c: c["assignments"].reverse()]
    if "--col-capacities" in options:
        corruptions += [lambda c: c.update(col_capacities=[0])]
    if "--bottleneck" in options:
        corruptions += [
            lambda c: c["bottleneck"].update(rows=[], cols=[]),
            lambda c: c["bottleneck"].update(value=c["assignments"][0]["total"]),
        ]
    for corrupt in corruptions:
        corrupted = copy.deepcopy(valid)
        corrupt(corrupted)
        assert (
            "NOT valid"
            in command("check", costs, file(json.dumps(corrupted), "corrupted"), status=1).stdout
        )


@pytest.mark.parametrize("text", ["3,inf,inf\n5,inf,inf\n", "3,5\ninf,inf\ninf,inf\n"])
def test_a_witness_verifies_only_for_its_own_costs(command, file, tmp_path, text):
    path = tmp_path / "witness.json"
    command("assign", file(text), "--certificate", path, status=2)
    assert "no assignment" in command("check", file(text), path).stdout
    command("check", file(text.replace("inf", "1")), path, status=1)


def test_reads_version_1_and_rejects_malformed_certificates(command, file):
    def check(certificate, *options, status):
        path = file(json.dumps(certificate), "c.json")
        return command("check", file(NAMED), "--certificate", path, *options, status=status)

    check(CERTIFICATE_V1, status=0)
    assert "other options" in check(CERTIFICATE_V1, "--maximize", status=1).stdout
    assert "version" in check({**CERTIFICATE_V1, "version": 3}, status=2).stderr
    assert "too low" in check({**CERTIFICATE_V1, "col_capacities": [1]}, status=2).stderr
    rounded = {**CERTIFICATE_V1["assignments"][0], "total": "0.1"}
    assert "total" in check({**CERTIFICATE_V1, "assignments": [rounded]}, status=2).stderr


@pytest.mark.parametrize(
    ("options", "version"),
    [([], 1), (["--unmatched-cost", "1"], 1), (["--unmatched-col-cost", "inf"], 2)],
)
def test_a_certificate_has_the_lowest_version_that_holds_it(command, file, options, version):
    path = file("", "c.json")
    command("assign", file(JOBS), *options, "--certificate", path)
    assert json.loads(path.read_text())["version"] == version
    command("check", file(JOBS), path, *options)


def test_reads_version_2(command, file):
    certificate = {
        "format": "verikern-assignment-certificate",
        "version": 2,
        "shape": [3, 2],
        "maximize": False,
        "col_capacities": [1, 2],
        "bottleneck": {"value": "5", "rows": [0, 1], "cols": [0]},
        "assignments": [
            {
                "rows": [0, 1, 2],
                "cols": [1, 0, 1],
                "total": "11",
                "row_duals": ["5", "6", "4"],
                "col_duals": ["-4", "0"],
            }
        ],
    }
    path = file(json.dumps(certificate), "c.json")
    assert "least largest cost" in command("check", file(JOBS), path).stdout
    assert "other options" in command("check", file(JOBS), path, "--bottleneck", status=1).stdout
    # The duals still hold, but row ann now avoids the bottleneck if bob may take south.
    assert "NOT valid" in command("check", file(JOBS.replace("9", "4")), path, status=1).stdout


@pytest.mark.parametrize(
    "options",
    [
        ["--col-capacities", "1"],
        ["--col-capacities", "1", "--bottleneck"],
        ["--col-capacities", "2", "--unmatched-col-cost", "inf"],
        ["--unmatched-row-cost", "inf"],
    ],
)
def test_a_witness_of_too_little_capacity_or_too_few_rows_verifies(command, file, options):
    path = file("", "c.json")
    command("assign", file(JOBS), *options, "--certificate", path, status=2)
    assert "no assignment" in command("check", file(JOBS), path, *options).stdout
    relaxed = {**json.loads(path.read_text()), "unmatched_row_cost": ["0"]}
    relaxed["unmatched_col_cost"] = ["0"]
    command("check", file(JOBS), file(json.dumps(relaxed), "relaxed.json"), status=1)


@pytest.mark.parametrize(
    "capacities",
    [
        "1\n2\n",
        "1,2\n",
        "capacity\n1\n2\n",
        "south,2\nnorth,1\n",
        "depot;capacity\r\nSouth;2,0\r\nNorth;1\r\n",
        "south,north\n2,1\n",
    ],
)
def test_capacities_from_a_file(answer, file, capacities):
    result = answer("assign", file(JOBS), "--col-capacities-file", file(capacities, "k.csv"))
    assert (result["col_names"], result["total"]) == (["south", "north", "south"], 11)


def test_numbered_capacities_select_unnamed_columns(command, answer, file):
    def get_arguments(text):
        return "assign", file("1,5\n2,9\n4,4\n"), "--col-capacities-file", file(text, "k.csv")

    assert answer(*get_arguments("column,capacity\n1,2\n0,1\n"))["cols"] == [1, 0, 1]
    assert "from 0 to 1" in command(*get_arguments("id,capacity\n2,2\n1,1\n"), status=2).stderr


def test_capacities_of_an_edge_list_go_by_name(answer, file):
    edges = file("job,depot,cost\na,7,1\nb,7,2\nb,5,9\na,5,5\n")
    capacities = file("5,2\n6,9\n7,1\n", "k.csv")
    result = answer("assign", "--edges", edges, "--col-capacities-file", capacities)
    assert result["col_names"] == ["5", "7"]


@pytest.mark.parametrize(
    ("capacities", "message"),
    [
        ("north,1\nsuoth,2\n", "one capacity for the column 'south'"),
        ("north,1\nsouth,2.5\n", "line 2, column 2: the capacity 2.5"),
        ("1\n2\n3\n", "has 3 capacities, but the costs have 2 columns"),
        ("1,2\n3,4\n", "needs one row or column"),
    ],
)
def test_a_bad_capacity_file_names_its_cause(command, file, capacities, message):
    options = ["--col-capacities-file", file(capacities, "k.csv")]
    assert message in command("assign", file(JOBS), *options, status=2).stderr


def test_check_evaluates_pairs_with_capacities_and_a_bottleneck(command, file):
    def check(pairs, *options):
        options = ["--col-capacities", "1,2", *options]
        return command("check", file(JOBS), file(pairs, "p"), *options, status=1).stdout

    pairs = "ann,north\nbob,south\ncy,south\n"
    assert "by 3" in check(pairs)
    assert "all below 9" in check(pairs, "--bottleneck")


def test_the_bottleneck_of_large_integers_is_exact(command, answer, file):
    big = 2**60
    costs, path = file(f"0,{big},\n{big},{big + 1},\n,,1\n"), file("", "c.json")
    result = answer("assign", costs, "--bottleneck", "--certificate", path)
    assert (result["bottleneck"], result["cols"]) == (big, [1, 0, 2])
    command("check", costs, path)


def test_nan_forbids_a_pair_on_request(command, answer, file, tmp_path):
    np.save(tmp_path / "costs.npy", [[np.nan, 2], [3, 1]])
    path = tmp_path / "c.json"
    for costs in (file("NaN,2\n3,1\n"), file(",x,y\na,NA,2\nb,3,1\n", "b"), tmp_path / "costs.npy"):
        assert (
            answer("assign", costs, "--nan-policy", "forbid", "--certificate", path)["total"] == 5
        )
        command("check", costs, path)


def test_gates_and_the_derived_fields(answer, file):
    result = answer("assign", file(JOBS), "--unmatched-row-cost", "0,inf,0")
    assert (result["col_of_row"], result["total_float"]) == ([-1, 0, -1], 2)
    assert (result["unmatched_rows"], result["unmatched_cols"]) == ([0, 2], [1])
    results = answer("assign", file("4\n"), file("4\n", "b.csv"), "--unmatched-cost", "1,2")
    assert [r["rows"] for r in results] == [[], [0]]


@pytest.mark.parametrize(("max_total", "totals"), [(7, []), (8, [8]), (10, [8, 10])])
def test_max_total_ends_the_ranking(command, answer, file, max_total, totals):
    costs, path = file("1,4\n4,9\n"), file("", "c.json")
    results = answer("assign", costs, "--best", 3, "--max-total", max_total, "--certificate", path)
    assert [r["total"] for r in results] == totals
    assert len(json.loads(path.read_text())["assignments"]) == min(len(totals) + 1, 2)
    command("check", costs, path)
