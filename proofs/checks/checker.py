"""Compiles verikern-check from the extracted code and the OCaml files in proofs/checker/."""

import shutil
import tempfile

from .coq import Project, run_checked
from .sources import PROOFS, ROOT

CHECKER = ROOT / "build/proofs/verikern-check"
EXTRACTED_FILES = ["verified.mli", "verified.ml"]
SOURCE_FILES = [  # in link order
    "npy.ml",
    "assignment_certificate.ml",
    "matrix_certificate.ml",
    "candidate_duals.ml",
    "main.ml",
]


def build_checker(project: Project) -> str:
    CHECKER.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as directory:
        for name in EXTRACTED_FILES:
            shutil.copy(project.coq_directory / name, directory)
        for name in SOURCE_FILES:
            shutil.copy(PROOFS / "checker" / name, directory)
        compiler = ["ocamlfind", "ocamlopt", "-package", "zarith,yojson", "-linkpkg"]
        run_checked(*compiler, *EXTRACTED_FILES, *SOURCE_FILES, "-o", CHECKER, cwd=directory)
    return f"built {CHECKER.relative_to(ROOT)}"
