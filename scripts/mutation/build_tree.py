"""A copy of the source in which mutants are built and certified."""

import json
import os
import re
import resource
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scripts.mutation.mutants import Mutant
from scripts.mutation.schemata import SWITCH_HEADER, insert_switches

# A mutant may allocate without end.
MAX_BYTES = 8 << 30
DEFAULT_TIMEOUT = 60.0
# An expression that a compiler's message names may start this many lines before or after a mutant.
MAX_LINE_DISTANCE = 12


@dataclass(frozen=True)
class Run:
    report: dict[str, Any]
    reached: frozenset[Mutant]

    def get_failure(self) -> str | None:
        failed = (claim for claim in self.report["claims"] if claim["verdict"] == "failed")
        return next((f"{claim['name']}: {claim['objection'][:80]}" for claim in failed), None)


def _limit_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MAX_BYTES, MAX_BYTES))


def _write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def find_rejected_mutants(log: str, mutants: Collection[Mutant]) -> set[Mutant]:
    """The mutants nearest to each error in a compiler's output."""
    rejected = set()
    for path, line in re.findall(r"\b(fast/[\w/.-]+):(\d+):\d+: error", log):
        in_file = (mutant for mutant in mutants if mutant.path == os.path.normpath(path))
        distances = {mutant: abs(mutant.line - int(line)) for mutant in in_file}
        limit = min([MAX_LINE_DISTANCE, *distances.values()])
        rejected |= {mutant for mutant, distance in distances.items() if distance == limit}
    return rejected


class MutantBuildTree:
    """Holds its own copies of the source and of the checker, so the checkout may change."""

    def __init__(
        self, root: Path, checker: Path, directory: Path, excluded_targets: list[str]
    ) -> None:
        self.tree = directory / "tree"
        ignored = shutil.ignore_patterns("build", ".*", "corpus", "__pycache__")
        shutil.copytree(root, self.tree, ignore=ignored)
        self._checker = shutil.copy(checker, directory)
        self._library = self.tree / "build/release/fast/libverikern.so"
        self._switch_file = directory / "switches"
        self._sources: dict[str, str] = {}
        self._indices: dict[Mutant, int] = {}
        self._switched: set[Mutant] = set()
        self._switched_library = b""
        (self.tree / "fast/switches.h").write_text(SWITCH_HEADER, encoding="utf-8")
        flags = "-O1 -DNDEBUG -w"
        if excluded_targets:
            flags += " -DHWY_BROKEN_TARGETS=" + "+".join(f"HWY_{t}" for t in excluded_targets)
        command = ["cmake", "--preset", "release", "-DVERIKERN_CHECKING=OFF"]
        command += ["-DVERIKERN_UNITY_BUILD=OFF"]
        command += ["-DCMAKE_BUILD_TYPE=Mutant", f"-DCMAKE_CXX_FLAGS_MUTANT={flags}"]
        subprocess.run(command, cwd=self.tree, check=True, stdout=subprocess.DEVNULL)

    def _build(self, *options: str) -> subprocess.CompletedProcess[str]:
        command = ["ninja", "-C", "build/release", *options, "verikern_shared"]
        return subprocess.run(command, cwd=self.tree, capture_output=True, text=True, check=False)

    def _write_sources(self, always_active: Mutant | None = None) -> None:
        mutants_by_path = defaultdict(list)
        for mutant, index in self._indices.items():
            if mutant in self._switched:
                mutants_by_path[mutant.path].append((index, mutant))
        for path, text in self._sources.items():
            fixed = always_active if always_active and always_active.path == path else None
            switched = insert_switches(text, mutants_by_path[path], fixed)
            _write_if_changed(self.tree / path, f'#include "switches.h"\n#line 1\n{switched}')

    def build_switched(self, mutants: list[Mutant]) -> set[Mutant]:
        """Build one library with a switch for each mutant that admits one. Returns those."""
        paths = {mutant.path for mutant in mutants}
        self._sources = {path: (self.tree / path).read_text(encoding="utf-8") for path in paths}
        self._indices = {mutant: index for index, mutant in enumerate(mutants)}
        self._switched = {mutant for mutant in mutants if "constexpr" not in mutant.before}
        while True:
            self._write_sources()
            # An error in a header would recur in every file, so the build stops early.
            built = self._build("-k", "3")
            if built.returncode == 0:
                self._switched_library = self._library.read_bytes()
                return set(self._switched)
            rejected = find_rejected_mutants(built.stdout, self._switched)
            if not rejected:
                raise SystemExit(f"{built.stdout[-5000:]}\nthe library does not build")
            self._switched -= rejected

    def build_unswitched(self, mutant: Mutant) -> str | None:
        """Build the library with `mutant` always active. Returns why it is no mutant, if so."""
        self._write_sources(mutant)
        if self._build().returncode != 0:
            return "does not compile"
        is_same = self._library.read_bytes() == self._switched_library
        return "same machine code" if is_same else None

    def restore_switched(self) -> None:
        self._library.write_bytes(self._switched_library)

    def list_claims(self) -> list[str]:
        # The time is up before the first case.
        command = [str(self._checker), "certify", "--json", "--time=1e-9"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return [claim["name"] for claim in json.loads(done.stdout)["claims"]]

    def certify(
        self,
        prefixes: list[str],
        active: Collection[Mutant] = (),
        effort: float = 1,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> Run:
        """Certify the last library built, up to its first failure."""
        switches = bytearray(2 * len(self._indices))
        for mutant in active:
            switches[2 * self._indices[mutant]] = 1
        self._switch_file.write_bytes(switches)
        command = [str(self._checker), "certify", "--json", "--library", str(self._library)]
        command += ["--fail-fast", "--shrink=0", f"--effort={effort}", f"--timeout={timeout}"]
        command += [f"--claim={prefix}" for prefix in prefixes]
        done = subprocess.run(
            command,
            cwd=self.tree,
            env=os.environ | {"VERIKERN_SWITCHES": str(self._switch_file)},
            capture_output=True,
            text=True,
            check=False,
            preexec_fn=_limit_memory,
        )
        if done.returncode not in (0, 1):
            raise SystemExit(f"certify did not run: {done.stderr}")
        flags = self._switch_file.read_bytes()[1::2]
        reached = frozenset(mutant for mutant, index in self._indices.items() if flags[index])
        return Run(json.loads(done.stdout), reached)
