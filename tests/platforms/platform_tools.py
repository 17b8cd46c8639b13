"""Cross builds, and the programs that they need."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = ROOT / "build/release"
PORTABLE = ROOT / "build/portable"
PLATFORMS = ROOT / "build/platforms"

WINDOWS = "x86_64-windows-gnu"
PYTHON_VERSION = "3.14"
#: For each of Zig's targets, its names in conda-forge and in PyPI.
PYTHON_PLATFORMS = {
    WINDOWS: ("win-64", "win_amd64"),
    "aarch64-macos.13.0": ("osx-arm64", "macosx_14_0_arm64"),
    "x86_64-macos.13.0": ("osx-64", "macosx_14_0_x86_64"),
}
MACOS_TARGETS = [target for target in PYTHON_PLATFORMS if target != WINDOWS]
ZIG = [sys.executable, "-m", "ziglang"]


def run(*command, status=0, input="", cwd=None, **environment):
    """The command's standard output, with its line ends unchanged."""
    variables = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    process = subprocess.run(
        [str(word) for word in command],
        input=input.encode() if isinstance(input, str) else input,
        cwd=cwd,
        env=variables,
        capture_output=True,
    )
    output, errors = (data.decode(errors="replace") for data in (process.stdout, process.stderr))
    assert process.returncode == status, f"{command}\n{output[-6000:]}\n{errors[-6000:]}"
    return output if status == 0 else errors


def build_project(directory, options, targets):
    if not (directory / "build.ninja").exists():
        run("cmake", "-G", "Ninja", "-S", ROOT, "-B", directory, *options)
    run("cmake", "--build", directory, "--target", *targets)
    return directory


def build_for_linux(target, name=None):
    """The path of a program of the release preset."""
    build_project(RELEASE, ["--preset", "release"], [target])
    return RELEASE / "bin" / (name or target)


def install_python(target):
    """The prefix of the target's own Python, with the packages that the tests need there."""
    prefix = PLATFORMS / target / "python"
    if (prefix / "complete").exists():
        return prefix
    shutil.rmtree(prefix, ignore_errors=True)
    conda_platform, wheel_platform = PYTHON_PLATFORMS[target]
    # For macOS only the headers are used.
    conda_options, packages = ["--no-deps"], ["numpy"]
    if target == WINDOWS:
        conda_options = []
        packages += [
            "colorama",
            "ml_dtypes",
            "mpmath",
            "pandas",
            "pytest",
            "scikit-learn",
            "tzdata",
        ]
    conda_options += ["--prefix", prefix, "--platform", conda_platform, "--channel", "conda-forge"]
    conda_options += ["--quiet", "--yes", f"python={PYTHON_VERSION}"]
    run("micromamba", "create", *conda_options, CONDA_OVERRIDE_OSX="13.0")
    pip_options = ["--target", prefix / "packages", "--no-compile", "--only-binary=:all:"]
    pip_options += ["--platform", wheel_platform, "--python-version", PYTHON_VERSION]
    run(sys.executable, "-m", "pip", "install", "--quiet", *pip_options, *packages)
    (prefix / "complete").touch()
    return prefix


def build_with_zig(target, *targets):
    """Build with the toolchain and the dependencies of the wheels. Returns the build directory."""
    options = [
        f"--toolchain={ROOT}/cmake/zig.cmake",
        f"-DZIG_TARGET={target}",
        f"-DVERIKERN_PORTABLE_DIRECTORY={PORTABLE}",
        "-DVERIKERN_UNITY_BUILD=ON",
        "-DVERIKERN_WARNINGS=ON",
        "-DVERIKERN_PYTHON=ON",
        f"-DPython_EXECUTABLE={sys.executable}",
        f"-DTARGET_PYTHON_PREFIX={install_python(target)}",
        f"-DCMAKE_PROJECT_verikern_project_INCLUDE={ROOT}/tests/platforms/cross_python.cmake",
    ]
    return build_project(PLATFORMS / target / "build", options, targets)
