"""fast/core/tiers.txt lists exactly the tiers that the code records and the claims require."""

import json
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LINES = (ROOT / "fast/core/tiers.txt").read_text().splitlines()
REGISTRY = {line for line in LINES if not line.startswith("#")}


def test_the_source_records_exactly_the_registered_tiers():
    sources = "".join(path.read_text() for path in (ROOT / "fast").rglob("*.[ch]pp"))
    assert set(re.findall(r'"([a-z]+\.\w+)"', sources)) == REGISTRY


def test_the_claims_require_exactly_the_registered_tiers(tmp_path):
    # This shard has next to no cases.
    command = [ROOT / "build/release/bin/verikern", "certify", "--json", "--shard=1000000/1000000"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    claims = json.loads(process.stdout)["claims"]
    assert {tier for claim in claims for tier in claim["listed_tiers"]} == REGISTRY
