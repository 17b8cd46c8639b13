"""Checks that verikern-check and `verikern check` give the same verdicts on matrix certificates.

Both must accept what the library writes, reject corruptions that are invalid by construction, and
agree on random mutations, which may or may not be valid.
"""

import ctypes
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from .agreement import (
    Matrix,
    Outcome,
    Status,
    check_problems,
    format_npy,
    require_agreement,
    require_malformed,
    write_certificate,
)
from .coq import Project
from .library import Library, RankOptions, make_matrix, make_output, make_vector

MUTATIONS_PER_PROBLEM = 16
MAX_MUTATED_ENTRIES = 150
MAX_CORRUPTED_ENTRIES = 2500
SYMMETRIC_KINDS = ("inertia", "gram_rank", "decrement")
# Only functions without a certificate use these.
UNCERTIFIED_TIERS = [
    f"decision.{name}"
    for name in (
        *("gram_eigenvalues", "preconditioned_jacobi"),  # singular_value_bounds
        *("lu", "preconditioned_lu", "fixed_point_lu", "plain_residual"),  # enclose_solution
        *("exact_preconditioning", "exact_refinement", "matching_scaling"),
    )
]
FIRST_PRIME = 4194301  # of exact_rank


class Problem(NamedTuple):
    kind: str
    name: str
    matrix: Matrix
    tol: float | None = None
    gap: float = 1
    column_scales: Sequence[float] = ()
    gradient: Sequence[float] = ()
    dtype: str = "<f8"


class Case(NamedTuple):
    description: str
    matrix: Matrix
    tokens: list[str]
    expected: Status | None  # None requires only agreement


def transpose(matrix: Matrix) -> Matrix:
    return list(zip(*matrix, strict=True))


def multiply(left: Matrix, right: Matrix) -> Matrix:
    columns = transpose(right)
    return [[math.fsum(map(math.prod, zip(a, b, strict=True))) for b in columns] for a in left]


def tabulate(row_count: int, col_count: int, get_entry: Callable[[int, int], float]) -> Matrix:
    return [[get_entry(i, j) for j in range(col_count)] for i in range(row_count)]


def mirror_lower(matrix: Matrix) -> Matrix:
    return tabulate(len(matrix), len(matrix), lambda i, j: matrix[max(i, j)][min(i, j)])


def scale_symmetrically(matrix: Matrix, exponents: Sequence[int]) -> Matrix:
    order = len(matrix)
    return tabulate(
        order, order, lambda i, j: math.ldexp(matrix[i][j], exponents[i] + exponents[j])
    )


def make_hilbert(order: int) -> Matrix:
    return tabulate(order, order, lambda i, j: 1 / (i + j + 1))


class MatrixSource:
    def __init__(self) -> None:
        self.generator = random.Random(0)

    def draw_normal(self, row_count: int, col_count: int) -> Matrix:
        return tabulate(row_count, col_count, lambda _i, _j: self.generator.gauss(0, 1))

    def draw_integers(self, row_count: int, col_count: int, limit: int) -> Matrix:
        return tabulate(row_count, col_count, lambda _i, _j: self.generator.randint(-limit, limit))

    def draw_graded(self, row_count: int, values: Sequence[float]) -> Matrix:
        """Its singular values are within modest factors of `values`."""
        order = len(values)
        rows = self.draw_normal(order, order)
        scaled = [[value * x for x in row] for value, row in zip(values, rows, strict=True)]
        return multiply(self.draw_normal(row_count, order), scaled)

    def draw_congruent(self, order: int, values: Sequence[float], limit: int = 0) -> Matrix:
        """Returns B diag(values) B', rounded, for a normal B or one of integers up to `limit`."""
        rank = len(values)
        factor = self.draw_integers(order, rank, limit) if limit else self.draw_normal(order, rank)
        scaled = [[value * x for value, x in zip(values, row, strict=True)] for row in factor]
        return mirror_lower(multiply(scaled, transpose(factor)))


def generate_inertia_problems(source: MatrixSource) -> Iterator[Problem]:
    make = partial(Problem, "inertia")
    indefinite = mirror_lower(source.draw_normal(6, 6))
    singular = source.draw_congruent(6, [1, -1, 2, -3], limit=9)
    yield make("indefinite", indefinite)
    yield make("with a tolerance", indefinite, tol=1)
    yield make("eigenvalues at the tolerance", [[0, 3, 0], [3, 0, 0], [0, 0, 4]], tol=3)
    yield make("singular", [[*map(int, row)] for row in singular], dtype="<i8")
    yield make("subnormal", scale_symmetrically(singular, [-537] * 6))
    yield make("every exponent", scale_symmetrically(singular, [500, -537, 0, 200, -300, 499]))
    yield make("zero", [[0, 0], [0, 0]], dtype="<f4")
    dense = mirror_lower(source.draw_normal(40, 40))
    yield make("leading zero block", tabulate(40, 40, lambda i, j: dense[i][j] * (max(i, j) >= 20)))
    yield make("duplicate rows", tabulate(30, 30, lambda i, j: dense[i % 27][j % 27]))
    yield make("Hilbert", make_hilbert(11))
    yield make("Hilbert, beyond double precision", make_hilbert(20))
    yield make("graded", source.draw_congruent(20, [(-0.2) ** k for k in range(20)]))
    yield make("rank 2 but for rounding", tabulate(30, 30, lambda i, j: 0.1 * i + 0.1 * j))
    yield make("singular, with long entries", source.draw_congruent(20, [1, -1] * 9, limit=2**22))
    entries = source.draw_integers(24, 24, 30000)
    factor = tabulate(24, 24, lambda i, j: entries[i][j] if j < i else i == j)
    yield make("unimodular", multiply(factor, transpose(factor)))
    yield make("large", mirror_lower(source.draw_normal(300, 300)))


def generate_exact_rank_problems(source: MatrixSource) -> Iterator[Problem]:
    make = partial(Problem, "exact_rank")
    product = multiply(source.draw_integers(7, 3, 2**20), source.draw_integers(3, 5, 2**20))
    yield make("full", source.draw_normal(5, 3))
    yield make("product", product)
    yield make("wide", transpose(product))
    sparse = tabulate(10, 10, lambda i, j: (i == 0 or j == 0) * (1 + i + 0.1 * j))
    yield make("structurally singular", sparse)
    yield make("repeated columns", [[*row, *row[:2]] for row in source.draw_normal(14, 10)])
    yield make(
        "multiple of the prime", tabulate(10, 10, lambda i, j: (i == j) * (FIRST_PRIME if i else 1))
    )


def generate_rank_problems(source: MatrixSource) -> Iterator[Problem]:
    make = partial(Problem, "matrix_rank")
    design = [[1, k % 2, 1 - k % 2, 0, x] for k, (x,) in enumerate(source.draw_normal(8, 1))]
    yield make("full", source.draw_normal(7, 4))
    yield make("dependent and zero columns", design)
    yield make("wide", transpose(design))
    yield make("exact", design, tol=0)
    yield make("uncertified", source.draw_graded(8, [1, 1e-3, 1e-6, 1e-12]), tol=1e-6, gap=99)
    yield make("on the high edge", [[3, 3, 3, 3], [4, 4, 4, 4]], tol=1)
    yield make("on the low edge", [[1, 0], [0, 1]], tol=2)
    yield make("on an edge without a gap", [[1, 0], [0, 1]], tol=1, gap=0)
    yield make("extreme", [[1e308, 5e-324, 1], [-1e308, 1e-323, 2], [1, 0, 0]])
    yield make("float32", [[1, 2], [3, 6], [0.5, 1]], dtype="<f4")
    yield make("column scales", [[1, 1e-17], [2, -1e-17], [4, 0]], column_scales=[4.5, 0.1])
    yield make("column scales, wide", source.draw_normal(2, 4), 0.5, 0.5, [3, 1e9, 0.7, 1])
    yield make("tall, dependent", [[*row, row[0] + row[1]] for row in source.draw_normal(60, 20)])
    yield make("ill-conditioned", source.draw_graded(60, [1] * 19 + [1e-9]))
    yield make("graded", source.draw_graded(40, [0.1**k for k in range(20)]))
    yield make("many on an edge", tabulate(14, 14, lambda i, j: 1 - 7 * (i == j)), tol=0.5)

    make = partial(Problem, "gram_rank")
    yield make("semidefinite", source.draw_congruent(5, [1, 1, 1]), tol=1e-12)
    yield make("indefinite", [[0, 1, 0], [1, -2, 0], [0, 0, 0]], tol=0.25)
    yield make("exact", source.draw_congruent(5, [1, -1, 1], limit=9), tol=0)
    yield make("column scales", [[4, 0], [0, -1e-20]], tol=1e-9, column_scales=[2, 0.3])
    yield make("graded", source.draw_congruent(40, [0.4**k for k in range(40)]), tol=1e-11)


def generate_decrement_problems(source: MatrixSource) -> Iterator[Problem]:
    make = partial(Problem, "decrement")
    hessian, (gradient,) = source.draw_congruent(5, [1] * 9), source.draw_normal(1, 5)
    yield make("definite", hessian, gradient=gradient)
    yield make("exact", [[2, 1], [1, 2]], gradient=[3, 3])
    yield make("zero gradient", hessian, gradient=[0] * 5)
    yield make("overflow", [[5e-324]], gradient=[1e300])
    yield make("underflow", [[1e300]], gradient=[5e-324])
    yield make("graded", scale_symmetrically(hessian, [400, -400, 0, 9, 0]), gradient=gradient)
    yield make("Hilbert", make_hilbert(12), gradient=[1] * 12)
    pascal = tabulate(24, 24, lambda i, j: math.comb(i + j, i))
    yield make("Pascal", pascal, gradient=source.draw_normal(1, 24)[0])


def generate_problems() -> Iterator[Problem]:
    yield from generate_inertia_problems(MatrixSource())
    yield from generate_exact_rank_problems(MatrixSource())
    yield from generate_rank_problems(MatrixSource())
    yield from generate_decrement_problems(MatrixSource())


def record_tiers(library: Library, problem: Problem) -> set[str]:
    matrix, tol, output = make_matrix(problem.matrix), problem.tol, make_output()
    match problem.kind:
        case "inertia":
            return library.record_tiers(
                "inertia_with_tolerance", matrix, ctypes.c_double(tol or 0), output
            )
        case "exact_rank":
            return library.record_tiers("exact_rank", matrix, output)
        case "decrement":
            gradient = make_vector(problem.gradient)
            return library.record_tiers("newton_decrement", matrix, gradient, None, output)
    scales = make_vector(problem.column_scales)
    options = RankOptions(tol is not None, tol or 0, problem.gap, column_scales=scales)
    return library.record_tiers(problem.kind, matrix, ctypes.byref(options), output)


def make_certificate(project: Project, problem: Problem, paths: Sequence[Path]) -> str:
    """`paths` are the input files, and then the certificate's."""
    *inputs, certificate_path = paths
    if problem.kind == "exact_rank":  # The command's --exact is a rank decision with tol 0.
        return Library(project).make_exact_rank_certificate(problem.matrix)
    subcommands = {"matrix_rank": ["rank"], "gram_rank": ["rank", "--gram"]}
    arguments: list[str | Path] = [*subcommands.get(problem.kind, [problem.kind]), *inputs]
    if problem.tol is not None:
        arguments += ["--tol", repr(problem.tol)]
    if problem.kind in subcommands:
        arguments += ["--gap", repr(problem.gap)]
    if problem.column_scales:
        scales_path = certificate_path.with_name("scales.npy")
        scales_path.write_bytes(format_npy([problem.column_scales]))
        arguments += ["--column-scales", scales_path]
    return write_certificate(project, certificate_path, *arguments)


def parse_real(token: str) -> float:
    return math.inf if token == "inf" else float.fromhex(token)


def format_real(value: float) -> str:
    if value in (0, math.inf):
        return "inf" if value else "0x0p0"
    exponent = max(math.frexp(value)[1] - 53, -1074)
    return f"{int(math.ldexp(value, -exponent)):#x}p{exponent}"


def replace_entry(problem: Problem, row: int, col: int, value: float) -> Matrix:
    rows = [list(entries) for entries in problem.matrix]
    rows[row][col] = value
    if problem.kind in SYMMETRIC_KINDS:
        rows[col][row] = value
    return rows


def generate_false_answers(kind: str, fields: dict[str, str]) -> Iterator[Mapping[str, object]]:
    """Yields replacements that make the answer false, given that `fields` is true."""
    if kind == "inertia":
        signs = {name: int(fields[name]) for name in ("positive", "zero", "negative")}
        for source in (name for name, count in signs.items() if count > 0):
            yield {source: signs[source] - 1}
            for target in sorted(signs.keys() - {source}):
                yield {source: signs[source] - 1, target: signs[target] + 1}
    elif kind == "exact_rank":
        yield from ({"rank": int(fields["rank"]) + step} for step in (-1, 1))
    elif kind == "decrement":
        lower, upper = parse_real(fields["lower"]), parse_real(fields["upper"])
        if upper < math.inf:
            yield {"lower": format_real(math.nextafter(upper, math.inf))}
        if lower > 0:
            yield {"upper": format_real(math.nextafter(lower, 0))}
    else:
        rank_floor = int(fields["rank_floor"])
        yield {"rank_floor": rank_floor + 1}
        if rank_floor > 0:
            yield {"rank_floor": rank_floor - 1}
            yield from ({"sigma_r": format_real(bound)} for bound in (1e9, math.inf))
        for name in ("margin_high", "margin_low"):
            if (margin := parse_real(fields[name])) < 1e300:
                yield {name: format_real(margin * 4)}


def generate_corruptions(problem: Problem, tokens: list[str]) -> Iterator[Case]:
    def replace_fields(fields: Mapping[str, object], status: Status = Status.INVALID) -> Case:
        changed = list(tokens)
        for name, value in fields.items():
            changed[tokens.index(name) + 1] = str(value)
        return Case(f"the fields {fields}", problem.matrix, changed, status)

    fields = dict(pairwise(tokens))
    yield from map(replace_fields, generate_false_answers(problem.kind, fields))
    yield replace_fields({"version": 2}, Status.MALFORMED)
    yield Case("no end", problem.matrix, tokens[:-1], Status.MALFORMED)
    no_blocks = [*tokens[: tokens.index("shifts") + 1], "0", "end"]
    yield Case("no blocks", problem.matrix, no_blocks, Status.INVALID)
    larger = [[*row, 0] for row in (*problem.matrix, [0] * len(problem.matrix[0]))]
    if not problem.gradient:
        yield Case("another shape", larger, tokens, Status.INVALID)
    if problem.dtype != "<i8":
        yield Case("infinity", replace_entry(problem, 0, 0, math.inf), tokens, Status.MALFORMED)
    if problem.kind in ("inertia", "decrement") and fields.get("positive", 1) != fields.get(
        "negative"
    ):
        negated = [[-x for x in row] for row in problem.matrix]
        yield Case("the negated matrix", negated, tokens, Status.INVALID)


def mutate_token(token: str, generator: random.Random) -> str:
    """Returns a nearby value, of the same syntax in most cases."""
    if token == "inf" or token.startswith("0x"):
        value = parse_real(token)
        neighbors = [math.nextafter(value, limit) for limit in (0, math.inf)]
        return format_real(generator.choice([*neighbors, value / 2, value * 2, 0, 1]))
    number = int(token, 16)
    return f"{generator.choice([number + 1, number - 1, -number, number * 2, 0]):x}"


def mutate_case(problem: Problem, tokens: list[str], generator: random.Random) -> Case:
    """Changes one entry of the input, or one number of the answer or of the blocks."""
    matrix = problem.matrix
    if generator.random() < 0.25:
        row, col = generator.randrange(len(matrix)), generator.randrange(len(matrix[0]))
        values = [generator.choice(generator.choice(matrix))]
        if problem.dtype == "<f8":
            values.append(math.nextafter(matrix[row][col], 1))
        value = generator.choice(values)
        description = f"entry [{row}][{col}] = {value!r}"
        return Case(description, replace_entry(problem, row, col, value), tokens, None)
    end = tokens.index("shifts") if generator.random() < 0.5 else len(tokens)
    numbers = [
        index
        for index in range(tokens.index("shape") + 3, end)
        if tokens[index] == "inf" or set(tokens[index]) <= set("-0123456789abcdefxp")
    ]
    index = generator.choice(numbers)
    mutant = [*tokens[:index], mutate_token(tokens[index], generator), *tokens[index + 1 :]]
    return Case(f"token {index} changed in {' '.join(mutant)}", matrix, mutant, None)


def check_problem(project: Project, problem: Problem, directory: Path) -> Outcome:
    paths = [directory / "matrix.npy", directory / "certificate.txt"]
    paths[0].write_bytes(format_npy(problem.matrix, problem.dtype))
    if problem.gradient:
        paths.insert(1, directory / "gradient.npy")
        paths[1].write_bytes(format_npy([problem.gradient]))
    tokens = make_certificate(project, problem, paths).split()

    cases = [Case("no change", problem.matrix, tokens, Status.VALID)]
    corruptions = generate_corruptions(problem, tokens)
    entry_count = len(problem.matrix) * len(problem.matrix[0])
    if entry_count <= MAX_MUTATED_ENTRIES:
        generator = random.Random(problem.kind + problem.name)
        cases += corruptions
        cases += [mutate_case(problem, tokens, generator) for _ in range(MUTATIONS_PER_PROBLEM)]
    elif entry_count <= MAX_CORRUPTED_ENTRIES:
        cases.append(next(corruptions))

    statuses = []
    for case in cases:
        paths[0].write_bytes(format_npy(case.matrix, problem.dtype))
        paths[-1].write_text(" ".join(case.tokens))
        description = f"{problem.kind}, {problem.name}, with {case.description}"
        statuses.append(require_agreement(project, description, case.expected, paths))
    return Outcome(statuses, record_tiers(Library(project), problem))


def generate_malformed_files() -> Iterator[tuple[bytes, str, str]]:
    text = (
        "verikern-matrix-certificate version 1 kind inertia shape 1 1 tol 0x0p0 "
        "positive 1 zero 0 negative 0 shifts 1 shift 0 1 above 1 1 equal 0 below 0 end"
    )
    for original, replacement, message in [
        ("kind inertia", "kind norm", 'token 5 is "norm"; expected a kind'),
        ("0x0p0", "0x1p972", "expected a nonnegative double"),
        ("0x0p0", "0x20000000000000p0", "expected a nonnegative double"),
        ("zero 0", "zero -1", "expected a count"),
        ("shift 0 1", "shift 0 0", "expected a positive integer"),
        ("shift 0 1", "shift 0 -1", "expected a positive integer"),
        ("above 1 1", "above 1 0x1", "expected an integer"),
        ("equal 0", "equal 1 1", "expected a count up to 0"),
        ("end", "end end", "expected the end of the file"),
    ]:
        yield format_npy([[1]]), text.replace(original, replacement), message


def check_certificates(project: Project) -> str:
    require_malformed(generate_malformed_files())
    check = partial(check_problem, project)
    return check_problems(check, generate_problems(), "decision", UNCERTIFIED_TIERS)
