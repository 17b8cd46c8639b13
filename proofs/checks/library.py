"""Calls the built shared library, and formats doubles as Coq terms."""

import ctypes
import math
from collections.abc import Sequence

from .coq import CheckError, Project

# Zeros for the fields of a C struct that these checks do not use.
RemainingFields = ctypes.c_byte * 1024
TierCallback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p)


class Vector(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.POINTER(ctypes.c_double)),
        ("size", ctypes.c_size_t),
        ("stride", ctypes.c_ssize_t),
    )


class MatrixView(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.POINTER(ctypes.c_double)),
        ("rows", ctypes.c_size_t),
        ("cols", ctypes.c_size_t),
        ("row_stride", ctypes.c_ssize_t),
        ("col_stride", ctypes.c_ssize_t),
    )


class IntegerVector(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.POINTER(ctypes.c_int64)),
        ("size", ctypes.c_size_t),
        ("stride", ctypes.c_ssize_t),
    )


class Context(ctypes.Structure):
    _fields_ = (
        ("max_bytes", ctypes.c_double),
        ("max_work", ctypes.c_double),
        ("threads", ctypes.c_int32),
        ("simd_target", ctypes.c_int64),
        ("progress", ctypes.c_void_p),
        ("on_tier", TierCallback),
        ("remaining_fields", RemainingFields),
    )


class Costs(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_char_p),
        ("type", ctypes.c_int32),
        ("rows", ctypes.c_size_t),
        ("cols", ctypes.c_size_t),
        ("row_stride", ctypes.c_ssize_t),
        ("col_stride", ctypes.c_ssize_t),
        ("row_starts", ctypes.POINTER(ctypes.c_int64)),
        ("columns", ctypes.POINTER(ctypes.c_int64)),
        ("entries", ctypes.c_size_t),
        ("remaining_fields", RemainingFields),
    )


class AssignmentOptions(ctypes.Structure):
    _fields_ = (
        ("maximize", ctypes.c_int32),
        ("ties", ctypes.c_int32),
        ("unmatched_row_cost", Vector),
        ("unmatched_col_cost", Vector),
        ("max_cardinality", ctypes.c_int32),
        ("pairs_only", ctypes.c_int32),
        ("verify", ctypes.c_int32),
        ("nan_policy", ctypes.c_int32),
        ("col_capacities", IntegerVector),
        ("remaining_fields", RemainingFields),
    )


class RankOptions(ctypes.Structure):
    _fields_ = (
        ("has_tol", ctypes.c_int32),
        ("tol", ctypes.c_double),
        ("gap", ctypes.c_double),
        ("n_rows", ctypes.c_int64),
        ("input_epsilon", ctypes.c_double),
        ("column_scales", Vector),
        ("remaining_fields", RemainingFields),
    )


class Certificate(ctypes.Structure):
    _fields_ = (("text", ctypes.c_void_p), ("size", ctypes.c_size_t))


class Shadow(ctypes.Structure):
    _fields_ = (
        ("sum", ctypes.c_double),
        ("abs_sum", ctypes.c_double),
        ("count", ctypes.c_uint64),
        ("depth", ctypes.c_uint64),
    )


class Rank(ctypes.Structure):
    _fields_ = (
        ("certified", ctypes.c_int32),
        ("floor", ctypes.c_size_t),
        ("ceil", ctypes.c_size_t),
        ("remaining_fields", RemainingFields),
    )


def make_vector(values: Sequence[float]) -> Vector:
    return Vector((ctypes.c_double * len(values))(*values), len(values), 1)


def make_integer_vector(values: Sequence[int]) -> IntegerVector:
    return IntegerVector((ctypes.c_int64 * len(values))(*values), len(values), 1)


def make_matrix(rows: Sequence[Sequence[float]]) -> MatrixView:
    values = make_vector([value for row in rows for value in row])
    return MatrixView(values.data, len(rows), len(rows[0]), len(rows[0]), 1)


def make_output() -> object:
    """Returns a buffer for a result that is not read."""
    return ctypes.create_string_buffer(4096)


def format_double(x: float) -> str:
    if not math.isfinite(x):
        return {"inf": "infinity", "-inf": "minus_infinity", "nan": "nan"}[str(x)]
    if x == 0:
        return "zero" if math.copysign(1, x) > 0 else "(fneg zero)"
    fraction, exponent = math.frexp(x)
    return f"(dyadic ({int(math.ldexp(fraction, 53)):#x}) ({exponent - 53}))"


class Library:
    def __init__(self, project: Project) -> None:
        self.functions = ctypes.CDLL(str(project.build_directory / "fast" / "libverikern.so"))

    def call(self, name: str, *arguments: object) -> None:
        if self.functions[f"verikern_{name}"](*arguments, None) != 0:
            raise CheckError(f"verikern_{name} rejected {arguments}")

    def record_tiers(self, name: str, *arguments: object) -> set[str]:
        """Returns the tiers that the call reports. It may fail, as an infeasible problem does."""
        tiers: set[str] = set()
        context = Context(on_tier=TierCallback(lambda _, tier: tiers.add(tier.decode())))
        self.functions[f"verikern_{name}"](ctypes.byref(context), *arguments, None)
        return tiers

    def make_exact_rank_certificate(self, rows: Sequence[Sequence[float]]) -> str:
        matrix, rank, certificate = make_matrix(rows), ctypes.c_size_t(), Certificate()
        self.call("exact_rank", None, matrix, ctypes.byref(rank))
        self.call("make_exact_rank_certificate", None, matrix, rank, ctypes.byref(certificate))
        return ctypes.string_at(certificate.text, certificate.size).decode()

    def call_for_double(self, name: str, *arguments: object) -> str:
        result = ctypes.c_double()
        self.call(name, *arguments, ctypes.byref(result))
        return format_double(result.value)
