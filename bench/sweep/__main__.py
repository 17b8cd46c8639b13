"""Times every public function through every interface: python -m bench.sweep [--cliffs]."""

import argparse
import importlib
import secrets

from bench.timing import use_one_thread

INTERFACES = ["Python", "C++", "C", "JavaScript", "command"]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time every function beside its fastest peer.")
    parser.add_argument("--cliffs", action="store_true", help="time small changes of each input")
    parser.add_argument("--via", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--seed", type=int, default=secrets.randbits(32), help="default: fresh")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--only", default="", help="only cells whose 'function: input' has this")
    mode.add_argument("--write", action="store_true", help="replace the manual's tables")
    arguments = parser.parse_args()
    use_one_thread()
    print(f"Seed {arguments.seed}.", flush=True)
    if arguments.cliffs:
        cliffs = importlib.import_module("bench.sweep.cliffs")
        cliffs.report_cliffs(arguments.only, arguments.seed, arguments.write)
    else:
        run = importlib.import_module("bench.sweep.run")
        run.report_sweep(arguments.only, arguments.via, arguments.seed, arguments.write)


if __name__ == "__main__":
    main()
