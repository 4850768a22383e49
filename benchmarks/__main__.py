"""Run all the benchmarks, or those that are named: python -m benchmarks playouts solver"""

import importlib
import os
import sys
import tempfile

from benchmarks.measuring import machine

# Run only when it is named.
LONG_PARTS = ("strength",)
PARTS = (
    "playouts",
    "start",
    "edits",
    "styles",
    "solver",
    "recycle",
    "search",
    "environments",
    "scaling",
    "piles",
    "learning",
    "workbench",
    "coverage",
)


def main(*wanted: str) -> int:
    if not set(wanted) <= {*PARTS, *LONG_PARTS}:
        print(f"The benchmarks are: {', '.join(PARTS + LONG_PARTS)}", file=sys.stderr)
        return 2
    print(machine())
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(KIBITZ_CACHE=cache, KIBITZ_TUNE="1")
        for part in wanted or PARTS:
            print(flush=True)
            importlib.import_module(f"benchmarks.{part}").report()
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
