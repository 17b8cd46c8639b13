"""The npm package, crates and archive of fast/ that scripts/package writes, and the CI workflow."""

import json
import tarfile
from pathlib import Path

import pytest
import verikern
from embedding_tools import ROOT, build, run

pytestmark = pytest.mark.route


def make_artefact(name, directory):
    return Path(run(ROOT / "scripts/package", "--output", directory, name).strip())


def test_npm_package(tmp_path):
    (tmp_path / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--offline", "--no-audit", make_artefact("npm", tmp_path), cwd=tmp_path)
    script = "import {exactSum} from 'verikern'; console.log(exactSum([1e100, 5, -1e100]))"
    assert run("node", "--input-type=module", "--eval", script, cwd=tmp_path) == "5\n"

    package = tmp_path / "node_modules/verikern"
    manifest = json.loads((package / "package.json").read_text())
    assert manifest["version"] == verikern.__version__
    summary = (package / "THIRD_PARTY_NOTICES.txt").read_text().split("\n\n")[1].splitlines()
    terms = {term for line in summary for term in line.rpartition(": ")[2].split(" AND ")}
    assert set(manifest["license"].split(" AND ")) == terms


def test_source_archive_has_fast_and_notices(tmp_path):
    with tarfile.open(make_artefact("source", tmp_path)) as archive:
        prefix = f"verikern-fast-{verikern.__version__}/"
        names = {name.removeprefix(prefix) for name in archive.getnames()}
    sources = {str(path.relative_to(ROOT / "fast")) for path in ROOT.glob("fast/**/*.[ch]pp")}
    assert names >= sources | {"CMakeLists.txt", "LICENSE", "THIRD_PARTY_NOTICES.txt"}


def test_crates_have_the_librarys_version_and_notices(tmp_path):
    run(ROOT / "scripts/package", "--output", tmp_path, "crates")
    for name in ("verikern", "verikern-sys"):
        stem = f"{name}-{verikern.__version__}"
        with tarfile.open(tmp_path / f"{stem}.crate") as archive:
            assert {f"{stem}/Cargo.toml", f"{stem}/THIRD_PARTY_NOTICES.txt"} <= {
                *archive.getnames()
            }


@pytest.mark.slow
def test_source_archive_builds_with_fetch_content(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 4.4)
        project(host C CXX)
        include(FetchContent)
        FetchContent_Declare(verikern URL {make_artefact("source", tmp_path)})
        FetchContent_MakeAvailable(verikern)
        add_executable(host host.c)
        target_link_libraries(host PRIVATE verikern::verikern)
    """)
    (tmp_path / "host.c").write_text("""
        #include <verikern/verikern.h>
        int main(void) { return verikern_self_test(NULL); }
    """)
    options = ["-DCMAKE_BUILD_TYPE=Release", "-DVERIKERN_FAMILIES=sums"]
    run(build(tmp_path, tmp_path / "build", *options) / "host")


def test_workflow_passes_actionlint():
    run(ROOT / "scripts/setup", "package")
    run(ROOT / "build/manylinux/bin/actionlint", *ROOT.glob(".github/workflows/*.yml"), cwd=ROOT)
