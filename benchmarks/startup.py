"""How long the commands that should feel instant take, beside an interpreter that does nothing."""

import argparse
import sys

from benchmarks.support import PROGRAM, scratch

COMMANDS = {
    "python -c pass": (sys.executable, "-c", "pass"),
    "--help": (PROGRAM, "--help"),
    "log": (PROGRAM, "log", "--task", "add a package", "--quality", "edit"),
    "status": (PROGRAM, "status"),
    "run-now --due, nothing owed": (PROGRAM, "run-now", "--due"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=11)
    runs = parser.parse_args().runs
    with scratch() as box:
        root = box.project()
        box.measure("env", "REFLECTORD_SEMANTIC=false", PROGRAM, "run-now", "--due")
        for name, command in COMMANDS.items():
            box.measure(*command, cwd=root)  # The first run compiles the modules.
            print(f"{name:28} {box.median(*command, cwd=root, runs=runs)}")


if __name__ == "__main__":
    main()
