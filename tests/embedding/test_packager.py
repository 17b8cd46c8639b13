"""The guards of scripts/packager, on wheels that the tests make up."""

import random
import subprocess
import sys
import zipfile

from embedding_tools import ROOT, run


def annotate_wheel_with_file(directory, name, contents):
    dist_info = directory / "unpacked/example-1.dist-info"
    dist_info.mkdir(parents=True)
    (dist_info / "METADATA").write_text("Metadata-Version: 2.4\nName: example\nVersion: 1\n\nText")
    (dist_info / "WHEEL").write_text("Wheel-Version: 1.0\nTag: py3-none-any\n")
    (dist_info / "compiled_components.json").write_text("{}")
    (dist_info.parent / name).write_bytes(contents)
    run(sys.executable, "-m", "wheel", "pack", "--dest-dir", directory, dist_info.parent)
    (wheel,) = directory.glob("*.whl")
    command = [sys.executable, "-m", "scripts.packager", "wheel", wheel, directory]
    return wheel, subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_a_wheel_without_third_party_code_is_mit(tmp_path):
    wheel, process = annotate_wheel_with_file(tmp_path, "_native.abi3.so", b"")
    assert process.returncode == 0, process.stderr
    metadata = zipfile.Path(wheel, "example-1.dist-info/METADATA").read_text()
    assert "\nLicense-Expression: MIT\n" in metadata
    assert metadata.endswith("\n\nText")


def test_an_undeclared_library_is_rejected(tmp_path):
    _, process = annotate_wheel_with_file(tmp_path, "libgmpxx-0123abcd.so.4.6", b"")
    assert process.returncode == 1
    assert "libgmpxx-0123abcd.so.4.6, which components.toml lacks" in process.stderr


def test_a_wheel_of_12_megabytes_is_rejected(tmp_path):
    _, process = annotate_wheel_with_file(tmp_path, "data", random.Random(0).randbytes(12_000_000))
    assert process.returncode == 1
    assert "the limit is 12000000" in process.stderr
