"""How the installed extension was built."""

from dataclasses import dataclass

from . import _native

__all__ = ["BuildInfo", "get_build_info"]


@dataclass(frozen=True)
class BuildInfo:
    """The build of the extension. A report of `verikern certify` has the same values."""

    #: The library's version.
    version: str
    #: The compiler's name and version, such as "GNU 16.2.0".
    compiler: str
    #: The flags that the kernels were compiled with.
    flags: str
    #: The target system and processor, such as "Linux x86_64".
    platform: str
    #: The versions of the libraries that the kernels use.
    dependencies: str
    #: The kernel families, separated by spaces.
    families: str
    #: The SIMD targets that both this build and this processor have. Calls use the first.
    simd_targets: tuple[str, ...]
    #: The extension's file, which `verikern certify` loads.
    path: str


def get_build_info() -> BuildInfo:
    """Return the compiler, flags, dependencies and SIMD targets of the installed extension."""
    return BuildInfo(**_native.get_build_info(), path=_native.__file__)
