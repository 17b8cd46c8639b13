"""What the tests of the embedding routes share."""

import os
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = ROOT / "build/release"
COMMAND = RELEASE / "bin/verikern"

# These promise valid answers, whose bits may depend on the SIMD target or on the C library.
ONLY_VALID = {
    "enclose_log_determinant",
    "enclose_solution",
    "gaussian_lcd_samples",
    "lcd_distance",
    "lcd_distance_between",
    "lcd_objective",
    "newton_decrement",
    "reduce_samples",
    "singular_value_bounds",
}


def run(*command, cwd=None, **environment):
    """The command's standard output. A failure shows all that it printed."""
    variables = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    done = subprocess.run(
        [str(word) for word in command], cwd=cwd, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{command}\n{done.stdout[-6000:]}\n{done.stderr[-6000:]}"
    return done.stdout


def build(source, directory, *options, targets=("all",)):
    """Configure and build a project. ccache is told to ignore where its temporary directory is."""
    launcher = "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"
    run("cmake", "-G", "Ninja", "-S", source, "-B", directory, launcher, *options)
    run("ninja", "-C", directory, *targets, CCACHE_BASEDIR=directory.parent, CCACHE_NOHASHDIR=1)
    return directory


def build_like_release(source, name, *options):
    """Build in build/NAME with the release build's flags and depth, so that ccache has fast/."""
    cache = (RELEASE / "CMakeCache.txt").read_text()
    pattern = r"^VERIKERN_(?:WARNINGS|UNITY_BUILD|HOST_TARGETS_ONLY):.*"
    shared_options = [f"-D{entry}" for entry in re.findall(pattern, cache, re.MULTILINE)]
    directory = ROOT / "build" / name
    run("cmake", "-G", "Ninja", "-S", source, "-B", directory, *shared_options, *options)
    run("ninja", "-C", directory)
    return directory


def build_preset(name, *targets):
    run("cmake", "--preset", name, cwd=ROOT)
    run("ninja", "-C", ROOT / "build" / name, *targets)
    return ROOT / "build" / name


def create_git_snapshot(directory):
    """The URL of a new repository with the checkout's files, uncommitted changes included."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, directory / name)
    run("git", "init", "--initial-branch=main", cwd=directory)
    run("git", "add", ".", cwd=directory)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    run("git", *author, "commit", "--no-gpg-sign", "--message=Snapshot", cwd=directory)
    return directory.as_uri()


def read_digests(*command):
    return dict(line.split() for line in run(*command).splitlines())


def assert_same_answers_as_release(*command):
    """Every discrete or correctly rounded result of a print_digests program is the release's."""
    run("ninja", "-C", RELEASE, "print_digests")
    expected, found = read_digests(RELEASE / "bin/print_digests"), read_digests(*command)
    assert found.keys() == expected.keys()
    assert {name for name in expected if found[name] != expected[name]} <= ONLY_VALID
