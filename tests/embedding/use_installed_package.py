"""Uses an installed wheel as a user would, on any system. Needs nothing but the wheel."""

import json
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import verikern

verikern.self_test()
assert verikern.exact_sum([1e100, 5, -1e100]) == 5
assert list(verikern.linear_sum_assignment([[1e15, 0.37], [1e15, 0.36]])[1]) == [0, 1]

build = verikern.get_build_info()
assert build.version == metadata.version("verikern")
assert Path(build.path).is_relative_to(sys.prefix)

for command in ([Path(sysconfig.get_path("scripts"), "verikern")], [sys.executable, "-mverikern"]):
    output = subprocess.check_output([*command, "assign", "-", "--json"], input=b"4,1\n2,9\n")
    assert json.loads(output)["cols"] == [1, 0]
