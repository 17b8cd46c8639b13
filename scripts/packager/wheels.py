"""Adds notices, LGPL source code, an SBOM and the exact licence expression to a built wheel.

All follow from the wheel's contents: the list that cmake/Wheel.cmake wrote, and its shared
libraries. A library that components.toml lacks is an error.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from email.parser import HeaderParser
from pathlib import Path

from .components import (
    COMPONENTS,
    NOTICES_FILE_NAME,
    ROOT,
    PackagingError,
    build_license_expression,
    format_notices,
)
from .sbom import IncludedComponent, format_sbom

MAX_WHEEL_BYTES = 12_000_000
SHARED_LIBRARY_NAME = re.compile(r".*\.(so(\.\d+)*|dylib|dll|pyd)")


def find_bundled_libraries(wheel_root: Path) -> dict[str, Path]:
    """Map the key of each component that is a shared library to its relative path."""
    libraries = {}
    for path in sorted(wheel_root.rglob("*")):
        if not SHARED_LIBRARY_NAME.fullmatch(path.name) or path.name.startswith("_native."):
            continue
        keys = [key for key, c in COMPONENTS.items() if c.library and path.match(c.library)]
        if not keys:
            raise PackagingError(f"the wheel bundles {path.name}, which components.toml lacks")
        libraries[keys[0]] = path.relative_to(wheel_root)
    return libraries


def list_included_components(dist_info: Path) -> list[IncludedComponent]:
    versions = json.loads((dist_info / "compiled_components.json").read_text(encoding="utf-8"))
    libraries = find_bundled_libraries(dist_info.parent)
    return [
        IncludedComponent(
            COMPONENTS[key],
            versions[key] if key in versions else COMPONENTS[key].read_source_version(),
            libraries.get(key),
        )
        for key in sorted(versions.keys() | libraries.keys())
    ]


def format_remark(included: IncludedComponent, dist_info: Path) -> str:
    remark = f"Version {included.version}. " if included.version else ""
    if included.library_path is None:
        return remark + "It is compiled in."
    remark += f"It is the shared library {included.library_path.as_posix()}."
    if included.component.source_package is not None:
        remark += (
            " You may replace that file with your own build, and reverse-engineer this package to"
            " debug the change. The library's complete source code, with Debian's patches and build"
            f" scripts, is in {dist_info.name}/sources/{included.component.key}/. Packaging may"
            " have changed the library names and search path in the file's dynamic section."
        )
    return remark


def replace_license_fields(metadata: str, expression: str) -> str:
    headers, separator, description = metadata.partition("\n\n")
    lines = [line for line in headers.splitlines() if not line.startswith("License")]
    lines += [
        f"License-Expression: {expression}",
        "License-File: LICENSE",
        f"License-File: {NOTICES_FILE_NAME}",
    ]
    return "\n".join(lines) + separator + description


def annotate_dist_info(dist_info: Path) -> None:
    components = list_included_components(dist_info)
    (dist_info / "compiled_components.json").unlink()

    (dist_info / "licenses").mkdir(exist_ok=True)
    shutil.copy(ROOT / "LICENSE", dist_info / "licenses")
    remarks = {c.component.key: format_remark(c, dist_info) for c in components}
    notices = format_notices("This wheel also contains the following software.", remarks)
    (dist_info / "licenses" / NOTICES_FILE_NAME).write_bytes(notices)
    for component in (included.component for included in components):
        if component.source_package is not None:
            shutil.copytree(component.directory / "source", dist_info / "sources" / component.key)

    metadata = (dist_info / "METADATA").read_text(encoding="utf-8")
    expression = build_license_expression(included.component for included in components)
    (dist_info / "METADATA").write_bytes(replace_license_fields(metadata, expression).encode())

    fields = HeaderParser().parsestr(metadata)
    sbom = format_sbom(fields["Name"], fields["Version"], components, dist_info.parent)
    (dist_info / "sboms").mkdir(exist_ok=True)
    (dist_info / "sboms/verikern.cdx.json").write_bytes(sbom)


def annotate_wheel(wheel_path: Path, output_directory: Path) -> Path:
    """Write the annotated wheel to `output_directory`, and return its path."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        wheel_tool = [sys.executable, "-m", "wheel"]
        subprocess.check_output([*wheel_tool, "unpack", "--dest", directory, wheel_path])
        (dist_info,) = directory.glob("*/*.dist-info")
        annotate_dist_info(dist_info)
        subprocess.check_output([*wheel_tool, "pack", "--dest-dir", directory, dist_info.parent])
        (packed,) = directory.glob("*.whl")
        if (size := packed.stat().st_size) >= MAX_WHEEL_BYTES:
            raise PackagingError(f"{packed.name} has {size} bytes; the limit is {MAX_WHEEL_BYTES}")
        return Path(shutil.copy(packed, output_directory))
