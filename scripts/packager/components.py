"""The third-party components, their licence expression and their notices."""

import textwrap
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
#: What third_party.py collects. It serves any host, so CI copies it to those without Debian.
THIRD_PARTY_DIRECTORY = ROOT / "build/third_party"
NOTICES_FILE_NAME = "THIRD_PARTY_NOTICES.txt"
OWN_LICENSE = "MIT"


class PackagingError(Exception):
    """An artefact cannot be made as specified."""


@dataclass(frozen=True)
class Component:
    """One table of components.toml, which describes the fields."""

    key: str
    name: str
    license: str
    url: str
    purl: str
    texts: list[str | list[str]]
    library: str | None = None
    source_package: str | None = None

    @property
    def directory(self) -> Path:
        return THIRD_PARTY_DIRECTORY / self.key

    def read_notice(self) -> str:
        return (self.directory / "notice.txt").read_text(encoding="utf-8")

    def read_source_version(self) -> str:
        return (self.directory / "source_version.txt").read_text(encoding="utf-8")


with (Path(__file__).parent / "components.toml").open("rb") as file:
    COMPONENTS = {key: Component(key, **fields) for key, fields in tomllib.load(file).items()}


def build_license_expression(components: Iterable[Component]) -> str:
    terms = {term for component in components for term in component.license.split(" AND ")}
    return " AND ".join([OWN_LICENSE, *sorted(terms - {OWN_LICENSE})])


def format_notices(introduction: str, remarks: dict[str, str]) -> bytes:
    """The notices file. `remarks` has a paragraph, possibly empty, for each component's key."""
    components = [component for key, component in COMPONENTS.items() if key in remarks]
    parts = [
        textwrap.fill(f"verikern is under the MIT licence: see LICENSE. {introduction}", 80),
        "\n".join(f"- {component.name}: {component.license}" for component in components),
    ]
    for component in components:
        parts += [
            "\n".join(["=" * 80, component.name, component.url, component.license]),
            textwrap.fill(remarks[component.key], 80, break_on_hyphens=False),
            component.read_notice(),
        ]
    return ("\n\n".join(filter(None, parts)) + "\n").encode()
