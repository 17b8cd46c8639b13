"""Compiles and links for macOS. Nothing here can run the result."""

import re
import struct

import pytest
from platform_tools import MACOS_TARGETS, ROOT, build_with_zig, run

pytestmark = [pytest.mark.route, pytest.mark.slow]

CPU_TYPES = {"aarch64": 0x0100000C, "x86_64": 0x01000007}


@pytest.mark.parametrize("target", MACOS_TARGETS)
def test_library_command_and_extension_link(target):
    directory = build_with_zig(target, "replay_fixtures", "verikern_command", "_native")
    library = directory / "fast/libverikern.dylib"
    for path in (library, directory / "bin/verikern", *directory.glob("python/verikern/*.so")):
        magic, cpu_type = struct.unpack_from("<II", path.read_bytes())
        assert (magic, cpu_type) == (0xFEEDFACF, CPU_TYPES[target.partition("-")[0]])
    exports = run("llvm-nm-22", "--extern-only", "--defined-only", "--just-symbol-name", library)
    expected = (ROOT / "tests/embedding/c_symbols.txt").read_text().split()
    # The linker adds two names, and libc++ its replaceable operators new and delete.
    names = [name for name in exports.split() if not re.match("__Z[nd][awl]|___dso_|__mh_", name)]
    assert sorted(names) == sorted(f"_{name}" for name in expected)
