"""Checks that verikern-check and `verikern check` give the same verdicts on assignments.

Both must accept what `verikern assign` writes, reject corruptions that are invalid by construction,
and agree on random mutations, which may or may not be valid.
"""

import copy
import ctypes
import json
import math
import random
from collections.abc import Callable, Iterator, Sequence
from decimal import Context, Decimal
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from . import library
from .agreement import (
    NPY_HEADER_SIZE,
    STRUCT_CODES,
    Outcome,
    Status,
    check_problems,
    format_npy,
    require_agreement,
    require_malformed,
    write_certificate,
)
from .coq import Project

# None forbids a pair.
Costs = Sequence[Sequence[float | None]]
Json = dict[str, Any]

EXACT = Context(prec=2000)
MIN_SUBNORMAL = math.ulp(0.0)
MUTATIONS_PER_PROBLEM = 20
MAX_MUTATED_ENTRIES = 200
# This tier runs only if no duals are requested.
UNCERTIFIED_TIERS = ["assignment.row_minima"]
MUTATED_FIELDS = ("assignments", "witness", "bottleneck", "col_capacities")


class Problem(NamedTuple):
    name: str
    costs: Costs
    options: str = ""
    dtype: str = "<f8"
    is_column_major: bool = False


class Case(NamedTuple):
    description: str
    costs: Costs
    certificate: Json
    expected: Status | None  # None requires only agreement


def generate_problems() -> Iterator[Problem]:
    generator = random.Random(0)
    uniform = generator.random

    def draw_matrix(rows: int, cols: int, draw: Callable[[], float], density: float = 1) -> Costs:
        """The diagonal is always allowed, so the problem is feasible."""
        return [
            [draw() if density == 1 or i == j or uniform() < density else None for j in range(cols)]
            for i in range(rows)
        ]

    def log_uniform(bits: int) -> Callable[[], float]:
        return lambda: math.ldexp(2 * uniform() - 1, generator.randint(-bits, min(bits, 1024)))

    def draw_tied() -> float:
        return generator.randrange(3)

    def draw_float32() -> float:
        return math.ldexp(generator.randint(-(2**23), 2**23), generator.choice([-149, -20, 104]))

    def draw_int64() -> float:
        return generator.choice([2**63 - 1 - generator.randrange(99), -(2**63), -1])

    yield Problem("uniform", draw_matrix(12, 12, uniform))
    yield Problem("tied", draw_matrix(9, 9, draw_tied))
    yield Problem("wide", draw_matrix(4, 7, uniform, 0.6), is_column_major=True)
    yield Problem("tall, maximized", draw_matrix(7, 4, log_uniform(3), 0.6), "--maximize")
    yield Problem("two doubles", draw_matrix(6, 6, log_uniform(15)))
    yield Problem("every exponent", draw_matrix(5, 6, log_uniform(1074)))
    yield Problem("subnormal", draw_matrix(4, 4, lambda: generator.randrange(99) * MIN_SUBNORMAL))
    yield Problem("big M", draw_matrix(6, 6, lambda: 1.7e308 if uniform() < 0.7 else uniform()))
    yield Problem("float32", draw_matrix(6, 7, draw_float32, 0.8), dtype="<f4")
    yield Problem("int64", draw_matrix(5, 5, draw_int64), dtype="<i8")
    yield Problem("sparse", draw_matrix(10, 12, uniform, 0.3), "--edges")
    yield Problem("gated", draw_matrix(7, 5, uniform), "--unmatched-cost 0.125")
    per_row = "--unmatched-row-cost 0.1,0.5,0.3 --unmatched-col-cost 0.2"
    yield Problem("gated per row", draw_matrix(3, 4, uniform), per_row)
    yield Problem("gated, maximized", draw_matrix(3, 2, uniform), f"{per_row} --maximize")

    infeasible: Costs = [[2, None, None, None], [1, None, None, None], [None, 5, 4, 7]]
    yield Problem("infeasible, wide", infeasible)
    yield Problem("infeasible, tall", list(zip(*infeasible, strict=True)))
    yield Problem("cardinality", infeasible, "--max-cardinality")
    tall = draw_matrix(6, 4, log_uniform(3), 0.3)
    yield Problem("cardinality, tall", tall, "--max-cardinality --maximize")

    yield Problem("k best", draw_matrix(4, 4, uniform), "--best 8")
    yield Problem("k best, all", draw_matrix(3, 3, uniform), "--best 10")
    yield Problem("k best, tied", draw_matrix(5, 6, draw_tied), "--best 20")
    yield Problem("k best, tall", draw_matrix(5, 3, uniform, 0.8), "--best 8 --maximize")
    yield Problem("k best, gated", draw_matrix(3, 4, uniform), "--best 12 --unmatched-cost 0.25")
    yield Problem(
        "k best, gated, tall", draw_matrix(6, 3, uniform), "--best 20 --unmatched-cost 0.2"
    )
    yield Problem("k best, sparse", draw_matrix(8, 8, log_uniform(200), 0.5), "--best 9 --edges")
    yield Problem("k best, large", draw_matrix(60, 70, uniform), "--best 20")
    yield Problem("k best, bounded", draw_matrix(4, 4, uniform), "--best 20 --max-total 1.75")

    # Version 2.
    yield Problem("NaN", draw_matrix(5, 6, uniform, 0.5), "--nan-policy forbid")
    required = "--unmatched-row-cost inf,0.1,0.2 --unmatched-col-cost 0.1,inf,0,0.05"
    yield Problem("required", draw_matrix(3, 4, uniform), required)
    yield Problem("required, k best", draw_matrix(3, 4, uniform), f"{required} --best 9")
    required = "--unmatched-row-cost 0.7 --unmatched-col-cost=-inf,0.5 --maximize"
    yield Problem("required, maximized", draw_matrix(4, 2, uniform), required)
    required = "--unmatched-row-cost 1 --unmatched-col-cost 1,inf,inf,1"
    yield Problem("required, infeasible", infeasible, required)
    yield Problem("capacities", draw_matrix(9, 4, uniform), "--col-capacities 3,0,2,5")
    yield Problem("capacities, tied", draw_matrix(8, 2, draw_tied), "--col-capacities 4 --maximize")
    yield Problem(
        "capacities, wide range", draw_matrix(6, 3, log_uniform(90)), "--col-capacities 2"
    )
    yield Problem(
        "capacities, full range", draw_matrix(6, 3, log_uniform(1074)), "--col-capacities 2"
    )
    gated = "--col-capacities 2,3,1 --unmatched-row-cost 0.3 --unmatched-col-cost 0.125,inf,0"
    yield Problem("capacities, gated", draw_matrix(7, 3, uniform), gated)
    cardinality = "--col-capacities 2 --max-cardinality"
    yield Problem("capacities, cardinality", draw_matrix(9, 3, uniform, 0.4), cardinality)
    yield Problem("too little capacity", draw_matrix(5, 2, uniform), "--col-capacities 2")
    yield Problem("capacities, many rows", draw_matrix(20000, 5, uniform), "--col-capacities 4000")
    yield Problem("bottleneck", draw_matrix(6, 6, uniform), "--bottleneck")
    yield Problem("bottleneck, tall", draw_matrix(7, 4, draw_tied, 0.7), "--bottleneck --maximize")
    yield Problem(
        "bottleneck, capacities", draw_matrix(7, 3, uniform), "--bottleneck --col-capacities 3"
    )
    yield Problem("bottleneck, infeasible", infeasible, "--bottleneck")

    # Sizes and structures that select the solver's other tiers.
    points = [uniform() for _ in range(600)]
    yield Problem("products", [[a * b for a in points[:300]] for b in points[300:]])
    yield Problem("distances", [[abs(a - b) ** 0.5 for a in points[:300]] for b in points[300:]])
    yield Problem(
        "likelihoods", draw_matrix(64, 64, lambda: math.exp(-200 * uniform())), "--maximize"
    )
    near, far = points[:60], points[60:120]
    yield Problem("near ties", [[abs(a - b) for a in near] for b in far], "--ties any")
    one_tie = [[-1.0 if max(i, j) < 2 else uniform() for j in range(40)] for i in range(40)]
    yield Problem("one tie", one_tie)
    plane = [complex(a, b) for a, b in zip(points[:300], points[300:], strict=True)]
    yield Problem("shifted clouds", [[abs(a - b + 3) for a in plane[:150]] for b in plane[150:]])
    band = [
        [a * b if abs(i - j) < 40 else None for j, a in enumerate(points[:200])]
        for i, b in enumerate(points[200:400])
    ]
    yield Problem("sparse products", band, "--edges")
    yield Problem("loose gate", [[a * b for a in near] for b in far], "--unmatched-cost 9")
    yield Problem("cardinality, dense", [[a * b for a in near] for b in far], "--max-cardinality")
    triangular = [[99 * (i > j) + (i != j) * uniform() for j in range(30)] for i in range(30)]
    yield Problem("k best, triangular", triangular, "--best 12")
    yield Problem("large", draw_matrix(2000, 2000, uniform))


def fill_forbidden(problem: Problem, costs: Costs) -> list[list[float]]:
    forbidden = -math.inf if "--maximize" in problem.options else math.inf
    if "--nan-policy" in problem.options:
        forbidden = math.nan
    return [[forbidden if cost is None else cost for cost in row] for row in costs]


def format_edge_list(problem: Problem, costs: Costs) -> str:
    """Lists forbidden pairs too, so that the names appear in the order of their indices."""
    rows = fill_forbidden(problem, costs)
    return "".join(f"r{i},c{j},{c!r}\n" for i, row in enumerate(rows) for j, c in enumerate(row))


def format_costs(problem: Problem, costs: Costs) -> bytes:
    rows = fill_forbidden(problem, costs)
    return format_npy(rows, problem.dtype, is_column_major=problem.is_column_major)


def make_costs_view(problem: Problem, npy: bytes) -> library.Costs:
    """Returns compressed sparse rows for an edge list, and otherwise the data of `npy`."""
    row_count, col_count = len(problem.costs), len(problem.costs[0])
    strides = (1, row_count) if problem.is_column_major else (col_count, 1)
    element_type = list(STRUCT_CODES).index(problem.dtype)
    view = library.Costs(npy[NPY_HEADER_SIZE:], element_type, row_count, col_count, *strides)
    if "--edges" in problem.options:
        rows = [[j for j, cost in enumerate(row) if cost is not None] for row in problem.costs]
        values = [cost for row in problem.costs for cost in row if cost is not None]
        view.data, view.entries = format_npy([values])[NPY_HEADER_SIZE:], len(values)
        view.row_starts = library.make_integer_vector([0, *accumulate(map(len, rows))]).data
        view.columns = library.make_integer_vector([j for row in rows for j in row]).data
    return view


def record_tiers(project: Project, problem: Problem, npy: bytes) -> set[str]:
    """Solves the problem as the command does, through the C interface, which reports tiers."""
    words = problem.options.replace("=", " ").split()
    values = dict(pairwise(words))

    def parse_list(option: str) -> list[float]:
        return [float(item) for item in values[option].split(",")] if option in values else []

    def get_unmatched_costs(side: str) -> library.Vector:
        costs = parse_list(f"--unmatched-{side}-cost") or parse_list("--unmatched-cost")
        return library.make_vector(costs)

    options = library.AssignmentOptions(
        maximize="--maximize" in words,
        ties=values.get("--ties") == "any",
        unmatched_row_cost=get_unmatched_costs("row"),
        unmatched_col_cost=get_unmatched_costs("col"),
        max_cardinality="--max-cardinality" in words,
        verify=True,
        nan_policy="--nan-policy" in words,
        col_capacities=library.make_integer_vector([*map(int, parse_list("--col-capacities"))]),
    )
    costs = make_costs_view(problem, npy)
    arguments = [ctypes.byref(costs), ctypes.byref(options), library.make_output()]
    if "--best" in words:
        name = "best_assignments"
        arguments.insert(1, ctypes.c_size_t(int(values["--best"])))
    else:
        name = "solve_bottleneck_assignment" if "--bottleneck" in words else "solve_assignment"
        arguments.append(None)
    return library.Library(project).record_tiers(name, *arguments)


def add_to_decimal(number: str, increment: float) -> str:
    return f"{EXACT.add(Decimal(number), Decimal(increment)):f}"


def replace_entry(costs: Costs, row: int, col: int, value: float | None) -> Costs:
    new_row = [*costs[row][:col], value, *costs[row][col + 1 :]]
    return [*costs[:row], new_row, *costs[row + 1 :]]


def generate_corruptions(problem: Problem, certificate: Json) -> Iterator[Case]:
    """Each case is invalid by construction, several of them by only 2^-1074."""
    costs = problem.costs

    def replace_fields(description: str, status: Status = Status.INVALID, **fields: object) -> Case:
        return Case(description, costs, certificate | fields, status)

    yield Case("another shape", [[*row, 1] for row in costs], certificate, Status.INVALID)
    yield replace_fields("a later version", Status.MALFORMED, version=3)
    if certificate["version"] == 2:
        yield replace_fields("an earlier version", Status.MALFORMED, version=1)
    if "witness" in certificate:
        if any(None in row for row in costs):
            feasible = [[1] * len(row) for row in costs]
            yield Case("a feasible matrix", feasible, certificate, Status.INVALID)
        yield replace_fields("an empty witness", witness={"rows": [], "cols": []})
        return
    *earlier, last = certificate["assignments"]

    def replace_last(description: str, status: Status = Status.INVALID, **fields: object) -> Case:
        return replace_fields(description, status, assignments=[*earlier, last | fields])

    yield replace_last("another total", total=add_to_decimal(last["total"], MIN_SUBNORMAL))
    yield replace_last("an inexact total", Status.MALFORMED, total="0.1")
    yield replace_last("a missing dual", row_duals=last["row_duals"][1:])
    if bottleneck := certificate.get("bottleneck"):
        for increment in (MIN_SUBNORMAL, -MIN_SUBNORMAL):
            changed = bottleneck | {"value": add_to_decimal(bottleneck["value"], increment)}
            yield replace_fields("another bottleneck", bottleneck=changed)
        yield replace_fields("an empty witness", bottleneck=bottleneck | {"rows": [], "cols": []})
    if "nan_policy" in certificate:
        strict = {key: value for key, value in certificate.items() if key != "nan_policy"}
        yield Case("no nan_policy", costs, strict, Status.MALFORMED)
    if "col_capacities" in certificate:
        yield replace_fields("no capacity", col_capacities=[0])
        yield replace_fields("a negative capacity", Status.MALFORMED, col_capacities=[-1])
        yield replace_fields("no capacities", Status.MALFORMED, col_capacities=[])
        yield replace_fields("a second assignment", assignments=[last, last])
    if "penalty_exponent" in last:
        yield replace_last("a small penalty", penalty_exponent=-20)
    if earlier:
        yield replace_fields("a repetition", assignments=[*earlier, last, last])
    if earlier and last["total"] != earlier[0]["total"]:
        yield replace_last("an unrestricted subproblem", fixed=0, barred=[])
    for index in range(1, len(earlier)):
        if earlier[index]["total"] != last["total"]:
            kept = [*earlier[:index], *earlier[index + 1 :], last]
            yield replace_fields(f"assignment {index} omitted", assignments=kept)
    if earlier or len(last["cols"]) < 2:
        return
    yield replace_last("a row used twice", rows=[last["rows"][1], *last["rows"][1:]])
    if "col_capacities" not in certificate:
        yield replace_last("a column used twice", cols=[last["cols"][1], *last["cols"][1:]])
    duals = list(last["row_duals"])
    for row, sign in zip(last["rows"], (1, -1), strict=False):
        duals[row] = add_to_decimal(duals[row], sign * MIN_SUBNORMAL)
    yield replace_last("infeasible duals with the same sum", row_duals=duals)
    if problem.dtype == "<f8" and "col_capacities" not in certificate:
        extreme = 1.79e308 if certificate["maximize"] else -1.79e308
        improved = replace_entry(costs, last["rows"][-1], last["cols"][-2], extreme)
        yield Case("an improved cost", improved, certificate, Status.INVALID)
        unbounded = replace_entry(costs, 0, 0, extreme * math.inf)
        yield Case("an unbounded cost", unbounded, certificate, Status.MALFORMED)


def list_leaves(container: Any) -> Iterator[tuple[Any, Any]]:
    """Yields (container, key) for each number or string below a JSON list or object."""
    for key, value in container.items() if isinstance(container, dict) else enumerate(container):
        if isinstance(value, dict | list):
            yield from list_leaves(value)
        else:
            yield container, key


def mutate_case(problem: Problem, certificate: Json, generator: random.Random) -> Case:
    """Changes one cost, or changes or deletes one number of the certificate's body."""
    costs = problem.costs
    if generator.random() < 0.3:
        row, col = generator.randrange(len(costs)), generator.randrange(len(costs[0]))
        value = generator.choice(generator.choice(costs))
        description = f"cost[{row}][{col}] = {value}"
        return Case(description, replace_entry(costs, row, col, value), certificate, None)
    mutant = copy.deepcopy(certificate)
    parts = [mutant[key] for key in MUTATED_FIELDS if key in mutant]
    container, key = generator.choice(list(list_leaves(parts)))
    if isinstance(container, list) and generator.random() < 0.1:
        del container[key]
    elif isinstance(container[key], str):
        increment = generator.choice([1, -1]) * generator.choice([MIN_SUBNORMAL, 0.25])
        container[key] = add_to_decimal(container[key], increment)
    else:
        container[key] += generator.choice([1, -1])
    return Case(f"the certificate {json.dumps(mutant)}", costs, mutant, None)


def check_problem(project: Project, problem: Problem, directory: Path) -> Outcome:
    npy_path, certificate_path = directory / "costs.npy", directory / "certificate.json"
    edge_options = ["--edges"] if "--edges" in problem.options else []
    input_path = directory / "edges.csv" if edge_options else npy_path

    def write_costs(costs: Costs) -> None:
        npy_path.write_bytes(format_costs(problem, costs))
        if edge_options:
            input_path.write_text(format_edge_list(problem, costs))

    written_costs = problem.costs
    write_costs(written_costs)
    tiers = record_tiers(project, problem, npy_path.read_bytes())
    text = write_certificate(
        project, certificate_path, "assign", input_path, *problem.options.split()
    )
    certificate = json.loads(text)

    cases = [Case("no change", problem.costs, certificate, Status.VALID)]
    corruptions = list(generate_corruptions(problem, certificate))
    if len(problem.costs) * len(problem.costs[0]) <= MAX_MUTATED_ENTRIES:
        generator = random.Random(problem.name)
        cases += corruptions
        cases += [
            mutate_case(problem, certificate, generator) for _ in range(MUTATIONS_PER_PROBLEM)
        ]
    else:
        cases += [case for case in corruptions if case.expected == Status.INVALID][-1:]

    paths, statuses = [npy_path, certificate_path], []
    native_arguments = [str(input_path), str(certificate_path), *edge_options]
    for case in cases:
        if case.costs is not written_costs:
            written_costs = case.costs
            write_costs(written_costs)
        certificate_path.write_text(json.dumps(case.certificate))
        description = f"{problem.name}, with {case.description}"
        statuses.append(
            require_agreement(project, description, case.expected, paths, native_arguments)
        )
    return Outcome(statuses, tiers)


def list_malformed_files() -> list[tuple[bytes, str, str]]:
    npy = format_npy([[1.0]])
    assignment = {"rows": [0], "cols": [0], "total": "1", "row_duals": ["1"], "col_duals": ["0"]}
    header = {"format": "verikern-assignment-certificate", "version": 1, "shape": [1, 1]}
    text = json.dumps(header | {"maximize": False, "assignments": [assignment]})
    return [
        (b"1.0\n", text, "is not a .npy file"),
        (npy[:40], text, "truncated header"),
        (npy[:-1], text, "has 7 bytes of data"),
        (npy.replace(b"<f8", b">f8"), text, "has the dtype '>f8'"),
        (npy.replace(b"(1, 1)", b"(1,)  "), text, "two-dimensional"),
        (format_npy([[math.nan]]), text, "NaN"),
        (npy, text[:-1], "is not JSON"),
        (npy, text.replace('"total": "1"', '"total": "1e0"'), "total is not a decimal number"),
        (npy, text.replace('"total"', '"total": "2", "total"'), "'total' more than once"),
        (npy, text.replace('"maximize"', '"minimize"'), "has no field 'maximize'"),
    ]


def check_certificates(project: Project) -> str:
    require_malformed(list_malformed_files())
    return check_problems(
        partial(check_problem, project), generate_problems(), "assignment", UNCERTIFIED_TIERS
    )
