"""Collects licence texts and LGPL source code from the packages of a Debian system."""

import glob
import re
import shutil
import subprocess
import sysconfig

from .components import ROOT, Component, PackagingError


def read_license_text(specification: str | list[str]) -> str:
    pattern, excerpt = (specification, ".*") if isinstance(specification, str) else specification
    pattern = pattern.format(python=glob.escape(sysconfig.get_path("purelib")))
    paths = glob.glob(pattern, root_dir=ROOT)
    if len(paths) != 1:
        raise PackagingError(f"expected one licence file at {pattern}, found {len(paths)}")
    match = re.search(excerpt, (ROOT / paths[0]).read_text(encoding="utf-8"), re.DOTALL)
    if match is None:
        raise PackagingError(f"{paths[0]} has no match for {excerpt!r}")
    return match[0].strip("\n")


def collect_source_code(binary_package: str, component: Component) -> None:
    """Download the source of the installed version, unless the directory already has it."""
    query = ["dpkg-query", "-Wf", "${source:Package}=${source:Version}", binary_package]
    package = subprocess.check_output(query, text=True)
    version = package.partition("=")[2]
    version_path = component.directory / "source_version.txt"
    if version_path.exists() and component.read_source_version() == version:
        return
    version_path.unlink(missing_ok=True)
    source_directory = component.directory / "source"
    shutil.rmtree(source_directory, ignore_errors=True)
    subprocess.run([ROOT / "scripts/download-sources", source_directory, package], check=True)
    version_path.write_text(version, encoding="utf-8")


def collect_third_party_files(components: list[Component]) -> None:
    for component in components:
        component.directory.mkdir(parents=True, exist_ok=True)
        notice = "\n\n".join(map(read_license_text, component.texts))
        (component.directory / "notice.txt").write_text(notice, encoding="utf-8")
        if component.source_package is not None:
            collect_source_code(component.source_package, component)
