"""`cmake --install`, and programs built against what it installs."""

import re
import shutil
import tomllib

import pytest
from embedding_tools import RELEASE, ROOT, build, read_digests, run


def find_library(prefix, name):
    return next(prefix.glob(f"lib*/{name}"))


def list_defined_symbols(*arguments):
    lines = run("nm", "--defined-only", "--extern-only", *arguments).splitlines()
    return [line.split()[2] for line in lines if len(line.split()) == 3]


@pytest.mark.parametrize(("language", "program"), [("c", "assign"), ("cpp", "sum")])
def test_example_finds_the_package(prefix, tmp_path, language, program):
    source = shutil.copytree(ROOT / "examples" / language, tmp_path / "source")
    directory = build(source, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert run(directory / program) == "total 5\n"


@pytest.mark.parametrize("static", [False, True])
def test_strict_c99_links_by_pkg_config(prefix, tmp_path, static):
    query = ["pkg-config", "--cflags", "--libs", *["--static"] * static, "verikern"]
    flags = run(*query, PKG_CONFIG_PATH=find_library(prefix, "pkgconfig"))
    if static:
        flags = flags.replace("-lverikern", "-l:libverikern.a")
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    run("cc", *strict, ROOT / "examples/c/assign.c", *flags.split(), "-o", tmp_path / "assign")
    search = "" if static else find_library(prefix, "libverikern.so").parent
    assert run(tmp_path / "assign", LD_LIBRARY_PATH=search) == "total 5\n"


def test_shared_library_exports_the_listed_symbols_only(prefix):
    """Removing or changing a listed function needs a new minor version."""
    listed = (ROOT / "tests/embedding/c_symbols.txt").read_text().split()
    assert (
        sorted(list_defined_symbols("--dynamic", find_library(prefix, "libverikern.so"))) == listed
    )


def test_archive_shares_no_inline_function_with_a_host(prefix):
    symbols = list_defined_symbols(find_library(prefix, "libverikern.a"))
    assert "verikern_exact_sum" in symbols
    assert [name for name in symbols if "verikern" not in name] == []


def test_every_function_that_can_fail_has_a_probe(prefix):
    headers = "".join(path.read_text() for path in prefix.glob("include/verikern/c/*.h"))
    declared = re.findall(r"VERIKERN_API verikern_status\s+verikern_(\w+)\(", headers)
    assert sorted(read_digests(RELEASE / "bin/print_digests")) == sorted(declared)


def test_everything_has_one_version(prefix):
    version = run(prefix / "bin/verikern", "--version").strip()
    workspace = tomllib.loads((ROOT / "bindings/rust/Cargo.toml").read_text())["workspace"]
    assert workspace["package"]["version"] == version
    assert workspace["dependencies"]["verikern-sys"]["version"] == f"={version}"
    dynamic = run("readelf", "--dynamic", find_library(prefix, f"libverikern.so.{version}"))
    assert f"[libverikern.so.{version.rpartition('.')[0]}]" in dynamic
