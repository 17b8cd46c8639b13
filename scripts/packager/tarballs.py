"""The sdist, the npm package, the crates and the archive of fast/, each with its notices."""

import io
import re
import subprocess
import tarfile
from pathlib import Path

from .components import NOTICES_FILE_NAME, ROOT, format_notices

SOURCE_INTRODUCTION = (
    "This archive contains no third-party code. A build of it includes the following software, "
    "whose terms apply if you distribute that build."
)
LIBRARY_KEYS = ("highway", "boost")
SDIST_KEYS = (*LIBRARY_KEYS, "cli11", "nlohmann-json", "libcsv", "nanobind", "robin-map", "numpy")
NPM_KEYS = (*LIBRARY_KEYS, "emscripten-runtime")


def add_file(archive: tarfile.TarFile, name: str, contents: bytes, mtime: float) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mtime = len(contents), mtime
    archive.addfile(member, io.BytesIO(contents))


def copy_with_notices(input_path: Path, output_directory: Path, notices: bytes) -> Path:
    """Copy a tarball of one directory, and add the notices file to that directory."""
    output_path = output_directory / input_path.name
    with tarfile.open(input_path) as source, tarfile.open(output_path, "w:gz") as output:
        members = source.getmembers()
        for member in members:
            output.addfile(member, source.extractfile(member) if member.isfile() else None)
        directory = members[0].name.partition("/")[0]
        add_file(output, f"{directory}/{NOTICES_FILE_NAME}", notices, members[0].mtime)
    return output_path


def annotate_sdist(input_path: Path, output_directory: Path) -> Path:
    remarks = dict.fromkeys(SDIST_KEYS, "") | {"libcsv": "Only the command links it, dynamically."}
    notices = format_notices(SOURCE_INTRODUCTION, remarks)
    return copy_with_notices(input_path, output_directory, notices)


def annotate_npm_package(input_path: Path, output_directory: Path) -> Path:
    introduction = "The WebAssembly module in this package also contains the following software."
    notices = format_notices(introduction, dict.fromkeys(NPM_KEYS, ""))
    return copy_with_notices(input_path, output_directory, notices)


def format_library_notices() -> bytes:
    return format_notices(SOURCE_INTRODUCTION, dict.fromkeys(LIBRARY_KEYS, ""))


def annotate_crate(input_path: Path, output_directory: Path) -> Path:
    return copy_with_notices(input_path, output_directory, format_library_notices())


def read_version() -> str:
    text = (ROOT / "fast/CMakeLists.txt").read_text(encoding="utf-8")
    (version,) = re.findall(r"(?m)^project\(verikern VERSION ([0-9.]+)", text)
    return str(version)


def run_git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=ROOT / "fast", text=True)


def write_source_archive(output_directory: Path) -> Path:
    """Archive fast/, with its CMakeLists.txt at the top, as FetchContent expects."""
    names = run_git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    paths = {name: ROOT / "fast" / name for name in sorted(names)} | {"LICENSE": ROOT / "LICENSE"}
    files = {name: path.read_bytes() for name, path in paths.items() if path.is_file()}
    files[NOTICES_FILE_NAME] = format_library_notices()
    commit_time = int(run_git("log", "-1", "--format=%ct"))
    directory = f"verikern-fast-{read_version()}"
    output_path = output_directory / f"{directory}.tar.gz"
    with tarfile.open(output_path, "w:gz") as archive:
        for name, contents in files.items():
            add_file(archive, f"{directory}/{name}", contents, commit_time)
    return output_path
