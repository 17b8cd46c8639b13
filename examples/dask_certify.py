"""Spread the shards of a certification over Dask workers, and merge them into one report.

    scripts/run --version  # builds the program
    python examples/dask_certify.py --shards 8 --report out -- --effort 20

What follows `--` goes to `verikern certify`. The workers need the program but no shared directory.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from distributed import Client, LocalCluster

PROGRAM = Path(__file__).resolve().parents[1] / "build/release/bin/verikern"


def run_shard(shard: str, program: str, options: list[str]) -> str:
    """The shard's report. Status 1 is a failed claim, which the merged report will show."""
    command = [program, "certify", "--json", "--threads=1", f"--shard={shard}", *options]
    with tempfile.TemporaryDirectory() as directory:
        command += [f"--report={directory}"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"shard {shard}: {done.stderr}")
    return done.stdout


def certify(client: Client, program: str, options: list[str], shards: int, report: Path) -> int:
    """Write the merged report, and return the exit status that one run would have had."""
    names = [f"{index}/{shards}" for index in range(1, shards + 1)]
    texts = client.gather(client.map(run_shard, names, program=program, options=options))
    with tempfile.TemporaryDirectory() as directory:
        files = [Path(directory, f"{index}.json") for index in range(shards)]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text, encoding="utf-8")
        command = [program, "certify", f"--report={report}", "--merge", *map(str, files)]
        return subprocess.run(command, check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description="Certify verikern on a Dask cluster.")
    parser.add_argument("options", nargs="*", help="for verikern certify, after --")
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--report", type=Path, required=True, help="directory of the merged report")
    parser.add_argument("--program", default=str(PROGRAM), help="its path on every machine")
    parser.add_argument("--scheduler", help="address of a cluster (default: start a local one)")
    given = parser.parse_args()
    with Client(
        given.scheduler or LocalCluster(host="127.0.0.1", dashboard_address=None)
    ) as client:
        return certify(client, given.program, given.options, given.shards, given.report)


if __name__ == "__main__":
    raise SystemExit(main())
