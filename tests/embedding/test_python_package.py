"""The wheels, the sdist and a git URL, each in a clean environment outside the checkout."""

import dataclasses
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from email.parser import HeaderParser
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from embedding_tools import ROOT, create_git_snapshot, run

pytestmark = pytest.mark.route

MANYLINUX = ROOT / "build/manylinux"
# The release preset's flags and depth of directory, so that ccache already has fast/.
SETTINGS = ["-Cbuild-dir=build/wheel", "-Ccmake.define.VERIKERN_WARNINGS=ON"]
QUICK_CLAIMS = ["--claim=decision.exact_sum,core.costs", "--effort=0.05", "--threads=1"]


@dataclasses.dataclass
class Environment:
    directory: Path

    def run(self, program, *arguments, status=0):
        """Runs one of its programs, with no other on PATH: no compiler, linker or shell."""
        programs = self.directory / "bin"
        process = subprocess.run(
            [programs / program, *arguments],
            cwd=self.directory,
            env={"PATH": str(programs), "LD_BIND_NOW": "1"},
            capture_output=True,
            text=True,
        )
        assert process.returncode == status, process.stdout + process.stderr
        return process

    def install(self, *arguments):
        pip = [sys.executable, "-m", "pip", "--python", self.directory / "bin/python"]
        run(*pip, "install", "--no-compile", *arguments, PYTHONPATH="")

    def find_file(self, pattern):
        (path,) = self.directory.glob(f"lib/*/site-packages/{pattern}")
        return path

    def use_package(self):
        self.run("python", ROOT / "tests/embedding/use_installed_package.py")


def create_environment(directory, python=sys.executable):
    run(python, "-m", "venv", "--without-pip", directory / "environment")
    return Environment(directory / "environment")


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    directory = tmp_path_factory.mktemp("dist")
    run(ROOT / "scripts/package", "--output", directory, "cp311", "certify", "sdist")
    return directory


@pytest.fixture(scope="module")
def abi3_wheel(dist):
    return Path(run(ROOT / "scripts/package", "--output", dist, "abi3").strip())


def find_artefact(dist, pattern):
    (path,) = dist.glob(pattern)
    return path


@pytest.fixture(scope="module")
def installed(dist, tmp_path_factory):
    environment = create_environment(tmp_path_factory.mktemp("wheel"))
    environment.install(find_artefact(dist, "verikern-*-cp311-manylinux_2_28_*.whl"))
    environment.use_package()
    assert "verikern[certify]" in environment.run("verikern", "certify", status=2).stderr
    environment.install("--no-index", "--find-links", dist, "verikern[certify]")
    return environment


def test_certify_reports_the_build_of_the_extension(installed):
    report = json.loads(installed.run("verikern", "certify", *QUICK_CLAIMS, "--json").stdout)
    script = "import json, verikern; print(json.dumps(vars(verikern.get_build_info())))"
    build = json.loads(installed.run("python", "-c", script).stdout)
    assert report["verdict"] == "passed"
    assert report["library"]["file"] == Path(build.pop("path")).name
    assert report["machines"][0]["simd_targets"].split(", ") == build.pop("simd_targets")
    assert build.items() <= report["library"].items()

    # The extension's private C++ run-time library must not hide its allocations from the checker.
    (costs,) = (claim for claim in report["claims"] if claim["name"] == "core.costs")
    assert costs["tightness"]["tightest"] > 0.5


def find_function_offset(path, name):
    with path.open("rb") as file:
        elf = ELFFile(file)
        (symbol,) = elf.get_section_by_name(".dynsym").get_symbol_by_name(name)
        return next(elf.address_offsets(symbol["st_value"]))


def test_certify_fails_if_the_extension_is_damaged(installed):
    extension = installed.find_file("verikern/_native*.so")
    original = extension.read_bytes()
    offset = find_function_offset(extension, "verikern_exact_sum")
    return_ok = {"x86_64": "31c0 c3", "aarch64": "00008052 c0035fd6"}[os.uname().machine]
    try:
        with extension.open("r+b") as file:
            file.seek(offset)
            file.write(bytes.fromhex(return_ok))
        options = ["--fail-fast", "--shrink=0"]
        installed.run("verikern", "certify", *QUICK_CLAIMS, *options, status=1)
        installed.run("verikern", "replay", "verikern-failures.json", status=1)
    finally:
        extension.write_bytes(original)
    installed.run("verikern", "replay", "verikern-failures.json")


def get_old_glibc_loader():
    """The words that run a program on glibc 2.28."""
    (libraries,) = MANYLINUX.glob("*/sysroot/lib64")
    return [libraries / "ld-2.28.so", "--library-path", f"{libraries}:{MANYLINUX / 'lib'}"]


def test_binaries_run_on_glibc_2_28(installed):
    loader = get_old_glibc_loader()
    run(*loader, installed.find_file("verikern/bin/verikern"), "--version", LD_BIND_NOW=1)
    checker = installed.find_file("verikern_certify/bin/verikern")
    extension = installed.find_file("verikern/_native*.so")
    run(*loader, checker, "certify", "--library", extension, *QUICK_CLAIMS, LD_BIND_NOW=1)


def test_lgpl_libraries_are_bundled_and_replaceable(installed):
    checker = installed.find_file("verikern_certify/bin/verikern")
    libraries = dict(re.findall(r"(lib[a-z]+)\S* => (\S+)", run("ldd", checker)))
    for name in ("libcsv", "libgmp", "libmpfr", "libhwy"):
        assert Path(libraries[name]).resolve().is_relative_to(installed.directory)
    shutil.copy(run("cc", "-print-file-name=libgmp.so").strip(), libraries["libgmp"])
    installed.run("verikern", "certify", *QUICK_CLAIMS)


def read_dist_info(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {
            name.partition("/")[2]: archive.read(name)
            for name in archive.namelist()
            if ".dist-info/" in name
        }


@pytest.mark.parametrize(
    ("pattern", "lgpl_components", "lgpl_terms"),
    [
        ("verikern-*-cp311-*.whl", {"libcsv"}, {"LGPL-2.1-or-later"}),
        (
            "verikern_certify-*.whl",
            {"libcsv", "gmp", "mpfr"},
            {"LGPL-2.1-or-later", "LGPL-3.0-or-later"},
        ),
    ],
)
def test_wheel_declares_what_it_bundles(dist, pattern, lgpl_components, lgpl_terms):
    wheel = find_artefact(dist, pattern)
    assert wheel.stat().st_size < 12e6
    files = read_dist_info(wheel)
    metadata = HeaderParser().parsestr(files["METADATA"].decode())
    terms = set(metadata["License-Expression"].split(" AND "))
    assert {term for term in terms if "LGPL" in term} == lgpl_terms
    assert all(f"licenses/{name}" in files for name in metadata.get_all("License-File"))
    notices = files["licenses/THIRD_PARTY_NOTICES.txt"].decode()
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in notices
    assert {name.split("/")[1] for name in files if ".orig.tar." in name} == lgpl_components

    components = json.loads(files["sboms/verikern.cdx.json"])["components"]
    assert terms == {component["licenses"][0]["expression"] for component in components}
    assert all(c["version"] and c["description"] in notices for c in components)
    declared_hashes = {c["hashes"][0]["content"] for c in components if "hashes" in c}
    with zipfile.ZipFile(wheel) as archive:
        libraries = [name for name in archive.namelist() if re.search(r"\.libs/.", name)]
        hashes = {hashlib.sha256(archive.read(name)).hexdigest() for name in libraries}
    assert declared_hashes == hashes


def test_sdist_has_notices_and_the_checkers_project(dist):
    with tarfile.open(find_artefact(dist, "verikern-[0-9]*.tar.gz")) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert {"THIRD_PARTY_NOTICES.txt", "LICENSE", "bindings/python/certify/pyproject.toml"} <= names


@pytest.mark.slow
def test_abi3_wheel_passes_the_python_tests_and_certification(dist, abi3_wheel, tmp_path):
    assert "-cp312-abi3-manylinux_2_28_" in abi3_wheel.name
    environment = create_environment(tmp_path, MANYLINUX / "bin/python")
    environment.install("--find-links", dist, f"{abi3_wheel}[certify]")
    environment.use_package()
    environment.run("verikern", "certify")

    python = environment.directory / "bin/python"
    run(*get_old_glibc_loader(), python, "-c", "import verikern; verikern.self_test()", cwd="/")
    environment.install("--requirement", ROOT / "scripts/requirements.txt")
    run(python, "-m", "pytest", "--quiet", "tests/python", cwd=ROOT, PYTHONPATH="")


@pytest.mark.slow
def test_validators_accept_the_artefacts(dist, abi3_wheel):
    programs = ROOT / "build/validators/bin"
    run(sys.executable, "-m", "venv", programs.parent)
    packages = ["abi3audit", "cibuildwheel", "cyclonedx-python-lib[json-validation]", "twine"]
    run(programs / "pip", "install", *packages, PYTHONPATH="")

    run(programs / "twine", "check", "--strict", *dist.iterdir())
    run(programs / "abi3audit", "--strict", abi3_wheel)
    script = (
        "import sys; from cyclonedx.schema import SchemaVersion;"
        "from cyclonedx.validation.json import JsonStrictValidator;"
        "sys.exit(JsonStrictValidator(SchemaVersion.V1_6).validate_str(sys.argv[1]))"
    )
    for wheel in dist.glob("*.whl"):
        sbom = read_dist_info(wheel)["sboms/verikern.cdx.json"].decode()
        run(programs / "python", "-c", script, sbom)
        policy = re.search(
            r'"manylinux_2_(\d+)_', run(sys.executable, "-mauditwheel", "show", wheel)
        )
        assert int(policy[1]) <= 28
    for platform in ("linux", "macos", "windows"):
        options = ["--print-build-identifiers", "--platform", platform, "--archs=all"]
        assert "cp312-" in run(programs / "cibuildwheel", *options, cwd=ROOT)


@pytest.mark.slow
def test_sdist(dist, tmp_path):
    environment = create_environment(tmp_path)
    environment.install(*SETTINGS, find_artefact(dist, "verikern-[0-9]*.tar.gz"))
    environment.use_package()


@pytest.mark.slow
def test_git_url(tmp_path):
    url = f"git+{create_git_snapshot(tmp_path / 'repository')}"
    environment = create_environment(tmp_path)
    checker_url = f"{url}#subdirectory=bindings/python/certify"
    environment.install(*SETTINGS, url)
    environment.use_package()
    environment.install("-Cbuild-dir=../../../build/wheel_certify", SETTINGS[1], checker_url)
    environment.run("verikern", "certify", *QUICK_CLAIMS)
