"""The steps of scripts/package that follow a build. cibuildwheel runs `wheel` too."""

import argparse
import subprocess
import sys
from pathlib import Path

from . import tarballs
from .components import COMPONENTS, PackagingError
from .third_party import collect_third_party_files
from .wheels import annotate_wheel

ANNOTATORS = {
    "wheel": annotate_wheel,
    "sdist": tarballs.annotate_sdist,
    "crate": tarballs.annotate_crate,
    "npm": tarballs.annotate_npm_package,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m scripts.packager", description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    collect = steps.add_parser("collect", help="fill build/third_party, which the other steps read")
    collect.add_argument("components", nargs="+", choices=COMPONENTS)
    for name in ANNOTATORS:
        step = steps.add_parser(name, help="copy this artefact, and add its third-party notices")
        step.add_argument("input_path", type=Path)
        step.add_argument("output_directory", type=Path)
    steps.add_parser("source", help="archive fast/").add_argument("output_directory", type=Path)
    return parser.parse_args()


def run_step(arguments: argparse.Namespace) -> None:
    if arguments.step == "collect":
        collect_third_party_files([COMPONENTS[key] for key in arguments.components])
    elif arguments.step == "source":
        print(tarballs.write_source_archive(arguments.output_directory))
    else:
        print(ANNOTATORS[arguments.step](arguments.input_path, arguments.output_directory))


if __name__ == "__main__":
    try:
        run_step(parse_arguments())
    except (PackagingError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"scripts/packager: {error}")
