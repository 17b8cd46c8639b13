"""`verikern certify --library` on a static archive and on the Python extension."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import verikern

BUILD = Path(__file__).resolve().parents[2] / "build/release"
ARCHIVE = BUILD / "fast/libverikern.a"


def certify(directory, *options, **environment):
    command = [BUILD / "bin/verikern", "certify", "--claim=decision.exact_sum", "--effort=0.05"]
    return subprocess.run(
        [*command, "--json", "--shrink=0", *options],
        cwd=directory,
        env=os.environ | {"TMPDIR": str(directory)} | environment,
        capture_output=True,
        text=True,
    )


def test_an_archive_passes_the_same_cases_and_leaves_no_file(tmp_path):
    own = json.loads(certify(tmp_path).stdout)
    linked = json.loads(certify(tmp_path, "--library", ARCHIVE).stdout)
    assert (linked["verdict"], linked["claims"]) == ("passed", own["claims"])
    assert linked["library"]["file"] == "libverikern.a"
    assert not list(tmp_path.iterdir())


def test_an_archive_with_a_wrong_kernel_fails(tmp_path):
    archive, source = tmp_path / "lib wrong.a", tmp_path / "wrong.c"
    source.write_text("int verikern_exact_sum(void) { return 0; }")
    rename = "--redefine-sym=verikern_exact_sum=verikern_replaced"
    subprocess.run(["objcopy", rename, ARCHIVE, archive], check=True)
    subprocess.run(["cc", "-c", "-fPIC", source], cwd=tmp_path, check=True)
    subprocess.run(["ar", "rs", archive, tmp_path / "wrong.o"], check=True)
    process = certify(tmp_path, "--library", archive, "--fail-fast")
    assert (process.returncode, json.loads(process.stdout)["verdict"]) == (1, "failed")


@pytest.mark.parametrize(
    ("variable", "value"), [("CXX", "absent-c++"), ("LDLIBS", "-labsent"), ("LDFLAGS", "--absent")]
)
def test_a_link_error_names_its_cause(tmp_path, variable, value):
    process = certify(tmp_path, "--library", ARCHIVE, **{variable: value})
    assert (process.returncode, process.stdout) == (2, "")
    assert value in process.stderr
    assert f"cannot link the static archive {ARCHIVE}" in process.stderr
    assert not list(tmp_path.iterdir())


def test_the_extension_is_the_build_that_get_build_info_describes(tmp_path):
    build = dict(vars(verikern.get_build_info()))
    report = json.loads(certify(tmp_path, "--library", build.pop("path")).stdout)
    assert report["verdict"] == "passed"
    assert tuple(report["machines"][0]["simd_targets"].split(", ")) == build.pop("simd_targets")
    assert build.items() <= report["library"].items()
