"""fast/ inside someone else's project, built with the worst flags that a host may have."""

import json
import shutil
import subprocess

import pytest
from embedding_tools import (
    COMMAND,
    ROOT,
    assert_same_answers_as_release,
    build,
    build_like_release,
    create_git_snapshot,
    run,
)

pytestmark = pytest.mark.route

# Every hazard at once: reordering, contraction, link-time optimisation, and flush-to-zero, which
# a program linked with fast math turns on as it starts.
FAST_MATH = "-Ofast -march=native -ffp-contract=fast -flto"
CLANG = ["-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_CXX_COMPILER=clang++-22"]
SELF_TEST_ALONE = """
#include <cstdio>

#include "core/failure.hpp"
#include "arith/self_test.hpp"

int main() {
  try {
    verikern::fast::arith::self_test();
    std::puts("passed");
  } catch (const verikern::fast::Failure& failure) {
    std::puts(failure.error.message);
  }
}
"""


def build_host(tmp_path, flags, *options, copy_fast=True, targets=("all",)):
    source = shutil.copytree(ROOT / "tests/embedding/host", tmp_path / "host")
    if copy_fast:
        shutil.copytree(ROOT / "fast", source / "fast")
    given = [f"-DCHECKOUT={ROOT}", f"-DCMAKE_CXX_FLAGS={flags}", f"-DCMAKE_C_FLAGS={flags}"]
    given.append("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    return build(source, tmp_path / "build", *given, *options, targets=targets)


def assert_correct(directory):
    assert run(directory / "bin/assign") == "total 5\n"
    run(directory / "bin/test_embedding")
    assert_same_answers_as_release(directory / "bin/print_digests")


def certify(library, *options):
    run(COMMAND, "certify", "--library", library, "--effort", "0.2", *options)


def fetch_with_a_prefix(tmp_path, prefix, *targets):
    options = [
        f"-DGIT_URL={create_git_snapshot(tmp_path / 'repository')}",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        "-DVERIKERN_PREFIX=acme_",
        "-DVERIKERN_SHARED=ON",
    ]
    return build_host(tmp_path, FAST_MATH, *options, copy_fast=False, targets=targets)


def test_a_fetched_copy_leaks_no_flag_or_target(tmp_path, prefix):
    directory = fetch_with_a_prefix(tmp_path, prefix, "build.ninja")
    assert (directory / "vendored_targets.txt").read_text() == "acme_verikern;acme_verikern_shared"
    commands = json.loads((directory / "compile_commands.json").read_text())
    (own,) = (
        entry["command"] for entry in commands if entry["file"].endswith("conflicting_inlines.cpp")
    )
    assert not any(word in own for word in ("-fno-", "-ffp-contract=off", "HWY", "-W"))


def test_added_to_a_host_whose_own_files_use_fast_math():
    options = [
        f"-DCHECKOUT={ROOT}",
        f"-DFAST={ROOT}/fast",
        f"-DOWN_FLAGS={FAST_MATH}",
        f"-DCMAKE_PROJECT_host_INCLUDE={ROOT}/cmake/Toolchain.cmake",
    ]
    assert_correct(build_like_release(ROOT / "tests/embedding/host", "host", *options))


@pytest.mark.slow
def test_fetched_with_a_prefix_under_fast_math(tmp_path, prefix):
    directory = fetch_with_a_prefix(tmp_path, prefix)
    assert_correct(directory)
    certify(next(directory.rglob("libacme_verikern.so")), "--prefix", "acme_")
    reports = run(directory / "bin/two_copies").splitlines()
    assert sorted("-Ofast" in flags for flags in reports) == [False, True]


@pytest.mark.slow
def test_copied_and_unoptimised_under_fast_math(tmp_path):
    """Nothing is inlined, so the host's copies of std::isnan and the like are there to be taken."""
    directory = build_host(tmp_path, "-O0 -ffast-math -march=native")
    assert_correct(directory)
    assert (directory / "vendored_targets.txt").read_text() == "verikern"


@pytest.mark.slow
def test_clang_under_unsafe_math(tmp_path):
    flags = "-O2 -march=native -ffast-math -funsafe-math-optimizations -ffp-contract=fast -flto"
    directory = build_host(tmp_path, flags, *CLANG, "-DVERIKERN_SHARED=ON")
    assert_correct(directory)
    certify(directory / "fast/libverikern.so")


@pytest.mark.slow
def test_many_threads_under_thread_sanitizer(tmp_path):
    directory = build_host(tmp_path, "-O1 -march=native -fsanitize=thread")
    # ThreadSanitizer's shadow memory needs addresses that are not randomised too widely.
    run("setarch", "-R", directory / "bin/test_embedding", "--gtest_filter=Threads.*")


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++-22", marks=pytest.mark.slow)])
@pytest.mark.parametrize("flag", ["-ffast-math", "-Ofast", "-ffinite-math-only"])
def test_a_flag_forced_after_ours_is_named(compiler, flag):
    source = ROOT / "fast/core/call.cpp"
    command = [
        compiler,
        "-std=c++23",
        flag,
        "-E",
        f"-I{ROOT}/fast",
        f"-I{ROOT}/fast/include",
        source,
    ]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert done.returncode != 0
    assert any(flag in line for line in done.stderr.splitlines() if "verikern cannot" in line)


@pytest.mark.parametrize(
    ("flags", "verdict"),
    [
        ("-ffp-contract=off", "passed"),
        ("-ffp-contract=fast", "self-test failed: products are fused into sums"),
    ],
)
def test_the_self_test_sees_contraction_forced_after_our_flags(tmp_path, flags, verdict):
    if "__FP_FAST_FMA " not in run("g++", "-march=native", "-dM", "-E", "-xc", "/dev/null"):
        pytest.skip("this processor has no fused multiply-add")
    (tmp_path / "main.cpp").write_text(SELF_TEST_ALONE)
    sources = [
        tmp_path / "main.cpp",
        "fast/arith/self_test.cpp",
        "fast/core/failure.cpp",
    ]
    options = ["-std=c++23", "-O2", "-march=native", flags, "-Ifast", "-Ifast/include"]
    run("g++", *options, *sources, "-o", tmp_path / "self_test", cwd=ROOT)
    assert run(tmp_path / "self_test").startswith(verdict)
