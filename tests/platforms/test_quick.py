"""The checks that are cheap enough for every change."""

import ctypes
import math
import random

import pytest
from fixture_replay import assert_fixtures_replay, load_cases
from platform_tools import (
    PLATFORMS,
    PORTABLE,
    ROOT,
    WINDOWS,
    ZIG,
    build_for_linux,
    build_project,
    run,
)

pytestmark = pytest.mark.route

HEADERS = ROOT / "fast/include"
VISUAL_C = ["clang-22", "--target=x86_64-pc-windows-msvc", "-ffreestanding", f"-I{HEADERS}"]
STRICT = ["-pedantic", "-Wall", "-Wextra", "-Werror"]


@pytest.mark.parametrize("language", [["c", "-std=c99"], ["c++", "-std=c++14"]])
def test_c_header_has_no_gnu_syntax_for_visual_c(language):
    arguments = [*VISUAL_C, *STRICT, "-x", *language, HEADERS / "verikern/verikern.h"]
    run(*arguments, "-fsyntax-only")
    # Clang accepts GNU attributes in this mode too, and Visual C++ does not.
    declarations = run(*arguments, "-E", "-P").partition("verikern_status {")[2]
    assert "verikern_exact_sum" in declarations
    assert "__" not in declarations


@pytest.mark.parametrize(
    ("macro", "expected"),
    [("VERIKERN_DLL_IMPORT", "declare dllimport"), ("VERIKERN_DLL_EXPORT", "dllexport void")],
)
def test_c_header_imports_and_exports(macro, expected):
    source = """#include "verikern/verikern.h"
        void verikern_lcd_samples_free(verikern_lcd_samples* s) { verikern_free(s->points); }"""
    options = [f"-D{macro}", "-S", "-emit-llvm", "-o-", "-xc", "-"]
    assert expected in run(*VISUAL_C, *options, input=source)


def test_sums_replay_under_wine(wine):
    options = [
        f"--toolchain={ROOT}/tests/platforms/mingw.cmake",
        f"-DVERIKERN_PORTABLE_DIRECTORY={PORTABLE}",
        "-DVERIKERN_FAMILIES=sums",
        "-DVERIKERN_CLI=OFF",
    ]
    program = build_project(PLATFORMS / "sums", options, ["replay_fixtures"])
    command = [*wine, program / "bin/replay_fixtures.exe"]
    assert_fixtures_replay(load_cases("sums"), command, [build_for_linux("replay_fixtures")])


@pytest.mark.parametrize(
    ("target", "source"),
    [
        (WINDOWS, "cli/core/platform_windows.cpp"),
        (WINDOWS, "cli/core/encoding_windows.cpp"),
        ("aarch64-macos.13.0", "cli/core/platform_posix.cpp"),
        ("aarch64-macos.13.0", "fast/core/float_environment.cpp"),
        ("aarch64-macos.13.0", "fast/sums/lane_sums.cpp"),
    ],
)
def test_platform_source_compiles_with_zig(target, source, tmp_path):
    options = ["-std=c++23", "-O2", "-g0", "-Wall", "-Werror", "-DHWY_COMPILE_ONLY_STATIC"]
    options += [f"-I{path}" for path in (ROOT, ROOT / "fast", HEADERS)]
    options += ["-isystem", PORTABLE / "highway"]
    run(*ZIG, "c++", "-target", target, *options, "-c", ROOT / source, "-o", tmp_path / "source.o")


def draw_double(rng, exponent):
    """Often with few bits, so that exact results and ties are common."""
    if rng.random() < 0.01:
        return rng.choice([0.0, -0.0, math.inf, -math.inf, math.nan])
    significand = rng.choice([-1, 1]) * (rng.getrandbits(rng.randint(1, 53)) | 1)
    return math.ldexp(math.frexp(significand)[0], min(exponent, 1024))


def test_replacements_of_fma_and_ldexp_equal_those_of_glibc(tmp_path):
    sources = [ROOT / "fast/arith" / name for name in ("math_replacements.cpp", "rounding.cpp")]
    options = ["-std=c++23", "-O2", "-ffp-contract=off", "-shared", "-fPIC", f"-I{ROOT}/fast"]
    options += [f"-I{HEADERS}", "-DVERIKERN_REPLACE_MATH_FUNCTIONS"]
    run("c++", *options, *sources, "-o", tmp_path / "math.so")
    libraries = ctypes.CDLL(tmp_path / "math.so"), ctypes.CDLL("libm.so.6")
    for library in libraries:
        library.fma.argtypes = [ctypes.c_double] * 3
        library.ldexp.argtypes = [ctypes.c_double, ctypes.c_int]
        library.fma.restype = library.ldexp.restype = ctypes.c_double

    def assert_same_result(name, *arguments):
        actual, expected = (getattr(library, name)(*arguments).hex() for library in libraries)
        assert actual == expected, (name, arguments)

    rng = random.Random(0)
    for _ in range(20_000):
        product_exponent = rng.choice([-1074, -1022, 0, 1023]) + rng.randint(-60, 60)
        exponent = rng.randint(-1074, 1024)
        a, b = draw_double(rng, exponent), draw_double(rng, product_exponent - exponent)
        addend = draw_double(rng, product_exponent + rng.randint(-130, 130))
        for c in (addend, -a * b, -math.nextafter(a * b, 0)):
            assert_same_result("fma", a, b, c)
        for shift in (product_exponent - exponent, rng.choice([-(2**31), 2**31 - 1])):
            assert_same_result("ldexp", a, shift)
