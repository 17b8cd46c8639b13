"""Runs verikern-check and `verikern check` on the same files, and compares their verdicts."""

import struct
import tempfile
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, TypeVar

from .checker import CHECKER
from .coq import CheckError, Project, map_in_parallel, run_command
from .sources import ROOT

Matrix = Sequence[Sequence[float]]
Problem = TypeVar("Problem")

STRUCT_CODES = {"<f8": "d", "<f4": "f", "<i8": "q"}
NPY_HEADER_SIZE = 128


class Status(IntEnum):
    VALID = 0
    INVALID = 1
    MALFORMED = 2


class Outcome(NamedTuple):
    """The common status of each case of a problem, and the tiers that solve the problem."""

    statuses: list[Status]
    tiers: set[str]


def format_npy(rows: Matrix, dtype: str = "<f8", *, is_column_major: bool = False) -> bytes:
    fields = f"'descr': '{dtype}', 'fortran_order': {is_column_major}"
    header = f"{{{fields}, 'shape': {(len(rows), len(rows[0]))}, }}".encode()
    lines = zip(*rows, strict=True) if is_column_major else rows
    values = [value for line in lines for value in line]
    prefix = b"\x93NUMPY\x01\x00" + struct.pack("<H", NPY_HEADER_SIZE - 10)
    data = struct.pack(f"<{len(values)}{STRUCT_CODES[dtype]}", *values)
    return (prefix + header).ljust(NPY_HEADER_SIZE - 1) + b"\n" + data


def write_certificate(project: Project, path: Path, *arguments: str | Path) -> str:
    """Returns the certificate that `verikern ARGUMENTS` writes to `path`."""
    result = run_command(project.command, *arguments, "--certificate", path)
    if not path.exists():
        raise CheckError(f"expected a certificate from\n{result}")
    return path.read_text()


def require_agreement(
    project: Project,
    description: str,
    expected: Status | None,
    paths: Sequence[Path],
    native_arguments: Sequence[str | Path] | None = None,
) -> Status:
    """Returns both checkers' status on `paths`, which must be `expected` unless that is None."""
    extracted = run_command(CHECKER, *paths)
    native = run_command(project.command, "check", *(native_arguments or paths))
    if extracted.returncode != native.returncode or expected not in (None, native.returncode):
        raise CheckError(f"{description}: expected {expected!r} from both\n{extracted}\n{native}")
    return Status(native.returncode)


def require_malformed(cases: Iterable[tuple[bytes, str, str]]) -> None:
    """For each (input, certificate, message), verikern-check must exit with 2 and `message`."""
    with tempfile.TemporaryDirectory() as directory:
        input_path, certificate_path = Path(directory, "input.npy"), Path(directory, "certificate")
        for npy_contents, certificate_text, message in cases:
            input_path.write_bytes(npy_contents)
            certificate_path.write_text(certificate_text)
            result = run_command(CHECKER, input_path, certificate_path)
            if result.returncode != Status.MALFORMED or message not in result.stderr:
                raise CheckError(f"expected status 2 and '{message}' from\n{result}")


def check_problems(
    check_problem: Callable[[Problem, Path], Outcome],
    problems: Iterable[Problem],
    family: str,
    uncertified_tiers: Collection[str] = (),
) -> str:
    """Requires that `problems` reach each tier of `family` that is not in `uncertified_tiers`."""

    def check_in_new_directory(problem: Problem) -> Outcome:
        with tempfile.TemporaryDirectory() as directory:
            return check_problem(problem, Path(directory))

    outcomes = map_in_parallel(check_in_new_directory, problems)
    registry = (ROOT / "fast/core/tiers.txt").read_text().splitlines()
    tiers = {tier for tier in registry if tier.startswith(f"{family}.")} - set(uncertified_tiers)
    if missed := tiers.difference(*(outcome.tiers for outcome in outcomes)):
        raise CheckError(f"generate_problems needs a problem for {', '.join(sorted(missed))}")
    statuses = [status for outcome in outcomes for status in outcome.statuses]
    valid_count = statuses.count(Status.VALID)
    return (
        f"on problems that reach {len(tiers)} tiers, both checkers accept {valid_count} "
        f"certificates and reject {len(statuses) - valid_count}"
    )
