"""A wheel's software bill of materials, in CycloneDX 1.6 JSON, stored as PEP 770 specifies."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from .components import OWN_LICENSE, Component


@dataclass(frozen=True)
class IncludedComponent:
    component: Component
    #: Empty if the build cannot tell.
    version: str
    #: Its shared library, relative to the wheel's root. None if it is only compiled in.
    library_path: Path | None


def describe_component(included: IncludedComponent, wheel_root: Path) -> dict[str, object]:
    component = included.component
    description: dict[str, object] = {
        "type": "library",
        "bom-ref": component.key,
        "name": component.key,
        "description": component.name,
        "licenses": [{"expression": component.license}],
        "purl": component.purl,
        "externalReferences": [{"type": "website", "url": component.url}],
    }
    if included.version:
        description["version"] = included.version
        description["purl"] = f"{component.purl}@{quote(included.version, safe=':')}"
    if included.library_path is not None:
        digest = hashlib.sha256((wheel_root / included.library_path).read_bytes()).hexdigest()
        description["hashes"] = [{"alg": "SHA-256", "content": digest}]
        description["evidence"] = {"occurrences": [{"location": included.library_path.as_posix()}]}
    return description


def format_sbom(
    name: str, version: str, components: list[IncludedComponent], wheel_root: Path
) -> bytes:
    """It has no timestamp or serial number, so equal wheels have equal SBOMs."""
    purl = f"pkg:pypi/{name}@{version}"
    document = {
        "$schema": "http://cyclonedx.org/schema/bom-1.6.schema.json",
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": {
            "component": {
                "type": "library",
                "bom-ref": purl,
                "name": name,
                "version": version,
                "licenses": [{"expression": OWN_LICENSE}],
                "purl": purl,
            }
        },
        "components": [describe_component(included, wheel_root) for included in components],
        "dependencies": [
            {"ref": purl, "dependsOn": [included.component.key for included in components]}
        ],
    }
    return (json.dumps(document, indent=2) + "\n").encode()
