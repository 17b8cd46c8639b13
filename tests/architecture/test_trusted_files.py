"""docs/architecture.md lists every trusted file of fast/, with its current line count."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from scripts.trusted_files import PAGE, TABLE_ROW, list_modules, update_counts  # noqa: E402

UNTRUSTED = {"approx", "policy", "assert", "corruption"}
CERTIFICATE_GENERATOR = "decision/certificate/generator/"


def test_every_trusted_file_is_listed_once():
    rows = TABLE_ROW.findall(PAGE.read_text())
    listed = [f"{directory}/{module}" for directory, cell in rows for module in list_modules(cell)]
    fast = ROOT / "fast"
    modules = {path.relative_to(fast).with_suffix("") for path in fast.rglob("*.[ch]pp")}
    trusted = [m.as_posix() for m in modules if not {*UNTRUSTED, "include"} & set(m.parts)]
    assert sorted(listed) == sorted(m for m in trusted if not m.startswith(CERTIFICATE_GENERATOR))


def test_the_line_counts_are_current():
    page = PAGE.read_text()
    assert update_counts(page) == page, "run python scripts/trusted_files.py"
