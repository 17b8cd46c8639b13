"""Checks that the theorems depend on the shipped source: a mutation of any traced step or constant
must break a proof. By default only a sample runs, because each mutant compiles C++ and Coq."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from .coq import (
    CheckError,
    Project,
    map_in_parallel,
    run_checked,
    run_command,
    split_trace,
    write_changed_files,
)
from .sources import PROOFS, ROOT, find_statements


class Mutation(NamedTuple):
    header: str
    proof: str
    original: str
    replacement: str


# (header in fast/, the Coq file that must fail): [(original text, replacement)]
REPLACEMENTS = {
    ("arith/error_free.hpp", "arith/ErrorFree"): [
        ("+ (b - b_part)", "- (b - b_part)"),
        ("b - (sum - a)", "a - (sum - b)"),
        ("fma(a, b, -product)", "a * b - product"),
    ],
    ("arith/product_error-inl.hpp", "arith/ErrorFree"): [("0x1p27 + 1", "0x1p20 + 1")],
    ("arith/error_bounds.hpp", "arith/DotProductError"): [
        ("k * T(0x1p-53)", "k * T(0x1p-54)"),
        ("+ k * T(0x1p-1022)", "- k * T(0x1p-1022)"),
    ],
    ("arith/error_bounds.hpp", "arith/ErrorBounds"): [
        ("1 + 0x1p-48", "1 + 0x1p-50"),
        ("0x1p-48) - kUnderflowBound", "0x1p-48) + kUnderflowBound"),
        ("(1 - gamma)", "(1 + gamma)"),
        ("(1 + bound_relative_error", "(1 - bound_relative_error"),
        ("sqrt(bound_sum<T>(sum_of_squares, term_count))", "sqrt(sum_of_squares)"),
    ],
    ("linalg/steps.hpp", "linalg/Cholesky"): [
        ("sign / root", "1 / root"),
        ("order * (arith::", "(arith::"),
        ("fraction * abs(entry)", "fraction * abs(entry) / 1000"),
    ],
    ("linalg/steps.hpp", "linalg/AccurateProduct"): [
        ("kOffsetFactor = 4", "kOffsetFactor = 2"),
        ("kFoldPeriod = 32", "kFoldPeriod = 64"),
        ("return 50 *", "return 25 *"),
    ],
    ("linalg/offset_sum-inl.hpp", "linalg/AccurateProduct"): [
        ("(a, b, previous - high)", "(a, b, high - previous)"),
        ("((previous - high) + product)", "(previous - (high - product))"),
        ("low - (high - previous)", "low + (high - previous)"),
        ("(high - offset) + low", "(high + low) - offset"),
    ],
    ("sums/steps.hpp", "sums/AnchoredSum"): [
        ("return sum.error", "return -sum.error"),
        ("kBlockSize = 1024", "kBlockSize = 4096"),
        ("kHeadroomBits = 12", "kHeadroomBits = 13"),
        ("kSliceBits = 41", "kSliceBits = 42"),
        ("kPlainBits = 43", "kPlainBits = 44"),
    ],
    ("sums/steps.hpp", "sums/ShadowSum"): [("abs_sum + other_abs_sum", "abs_sum + other_sum")],
    ("sums/steps.hpp", "sums/RoundingFloor"): [
        ("T(1.0) - ku", "T(1.0) + ku"),
        ("next_down(fma(", "next_up(fma("),
    ],
    ("assignment/width.hpp", "assignment/IntegerWidth"): [
        ("HeadroomBits = 4", "HeadroomBits = 3"),
        ("kWidestLimbs = 35", "kWidestLimbs = 33"),
    ],
    ("assignment/width.hpp", "assignment/OneDouble"): [
        ("kOneDoubleBits = 53", "kOneDoubleBits = 54"),
        ("kMaxUnitExponent = 800", "kMaxUnitExponent = 950"),
    ],
    ("assignment/width.hpp", "assignment/TwoDoubles"): [
        ("kLowLimbBits = 50", "kLowLimbBits = 52"),
        ("kTwoDoubleBits = 98", "kTwoDoubleBits = 101"),
    ],
    ("assignment/limbs.hpp", "assignment/TwoDoubles"): [
        ("a.low - b.low", "a.low + b.low"),
        ("x.high + carry", "x.high - carry"),
    ],
    ("assignment/steps.hpp", "assignment/BigM"): [("+ 5 +", "+ 4 +")],
    ("assignment/steps.hpp", "assignment/Uniqueness"): [("cost - price", "cost + price")],
    ("assignment/near_tight-inl.hpp", "assignment/Uniqueness"): [
        ("Le(cost - price, level)", "Le(cost, level + price)")
    ],
    ("decision/bounds.hpp", "decision/Signs"): [
        ("next_down(side * entry - shift)", "(side * entry - shift)"),
        ("* factor_norm *", "*"),
    ],
    ("decision/bounds.hpp", "decision/DecrementBound"): [
        ("<T>(margin - h_error)", "<T>(margin)"),
        ("product_error * scale", "product_error * scale / 1000"),
        ("(input_error + g_error) * z_norm", "input_error * z_norm"),
        ("solve_error * solution_norm + ", ""),
        ("remainder_root * remainder_root", "remainder_root"),
    ],
    ("decision/bounds.hpp", "decision/Enclosure"): [("next_down(sum)", "sum")],
    ("decision/bounds.hpp", "decision/BandTest"): [("T(0x1p400)", "T(0x1p40)")],
}
MUTATIONS = [Mutation(*target, *pair) for target, pairs in REPLACEMENTS.items() for pair in pairs]
# The default run has the first mutation of each of these proofs, which compile quickly.
SAMPLED_PROOFS = ["arith/ErrorFree", "assignment/IntegerWidth", "decision/Enclosure"]


def mutate_header(mutation: Mutation) -> str:
    text = (ROOT / "fast" / mutation.header).read_text()
    if text.count(mutation.original) != 1:
        raise CheckError(f"fast/{mutation.header} must contain `{mutation.original}` exactly once")
    return text.replace(mutation.original, mutation.replacement)


def trace_mutant(mutation: Mutation, directory: Path) -> str:
    write_changed_files(directory / "fast", {mutation.header: mutate_header(mutation)})
    include_paths = [directory / "fast", PROOFS / "trace", ROOT / "fast", ROOT / "fast/include"]
    include_options = [f"-I{path}" for path in include_paths]
    tracer = directory / "trace_steps"
    run_checked(
        "c++", "-std=c++23", *include_options, PROOFS / "trace/trace_steps.cpp", "-o", tracer
    )
    return run_checked(tracer)


def require_killed(project: Project, mutation: Mutation) -> set[str]:
    """Requires that the mutant breaks its proof, and returns the definitions that it changes."""
    with tempfile.TemporaryDirectory() as directory:
        trace = trace_mutant(mutation, Path(directory))
        coq_directory = Path(shutil.copytree(project.coq_directory, Path(directory, "coq")))
        write_changed_files(coq_directory, split_trace(trace))
        errors = run_command("make", f"{mutation.proof}.vo", cwd=coq_directory).stderr
    location = re.search(rf'File "./{mutation.proof}.v", line (\d+),.*\nError', errors)
    lines = (PROOFS / f"{mutation.proof}.v").read_text().splitlines()
    text_before_error = "\n".join(lines[: int(location[1])]) if location else ""
    keywords = re.findall(r"\b(Theorem|Lemma|Let|Example) ", text_before_error)
    if not keywords or keywords[-1] == "Example":
        raise CheckError(f"`{mutation.replacement}` broke no proof in {mutation.proof}.v\n{errors}")
    shipped = find_statements(project.trace, "Definition")
    return {name for name, _ in find_statements(trace, "Definition").items() - shipped.items()}


def check_sampled_mutations(project: Project) -> str:
    for mutation in MUTATIONS:
        mutate_header(mutation)
    sample = [next(m for m in MUTATIONS if m.proof == proof) for proof in SAMPLED_PROOFS]
    map_in_parallel(lambda mutation: require_killed(project, mutation), sample)
    return f"{len(MUTATIONS)} mutations match the source, and {len(sample)} sampled break a proof"


def check_all_mutations(project: Project) -> str:
    changed = map_in_parallel(lambda mutation: require_killed(project, mutation), MUTATIONS)
    traced = set(find_statements(project.trace, "Definition"))
    if unchanged := traced.difference(*changed):
        raise CheckError(f"no mutation changes {', '.join(sorted(unchanged))}")
    return f"{len(MUTATIONS)} mutants of the {len(traced)} traced definitions each break a proof"
