import argparse
import itertools
import os
import random
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.fuzz.running import PATIENCE, READERS, Hang, attempt, kind_of, make

MOST_BYTES = 2 << 30


def fuzz(name, first, seconds, folder):
    """Prints the first input for each kind of fault, and returns the number of faults."""
    outcomes, end = Counter(), time.process_time() + seconds
    for number in itertools.count(first):
        given = make(name, number)
        try:
            outcomes["taken" if attempt(name, given, folder, PATIENCE) else "refused"] += 1
        except (Exception, Hang) as fault:
            outcomes[kind := kind_of(fault)] += 1
            if outcomes[kind] == 1:
                print(f"{kind}: {str(fault)[:400]}\n    {given!r:.300}\n    --only {number} {name}", flush=True)
        if time.process_time() > end:
            break
    print(f"{name}: {', '.join(f'{count:,} {kind}' for kind, count in outcomes.most_common())}", flush=True)
    return outcomes.total() - outcomes["taken"] - outcomes["refused"]


def main():
    parser = argparse.ArgumentParser("python -m tests.fuzz")
    parser.add_argument("readers", nargs="*", metavar="READER", help=f"of {', '.join(READERS)}; the default is all")
    parser.add_argument("--seconds", type=float, default=60, help="of processor time, shared among the readers")
    parser.add_argument("--first", type=int, default=random.randrange(10**9), help="the number of the first input")
    parser.add_argument("--only", type=int, help="show this input, and let its fault through")
    asked = parser.parse_args()
    if unknown := set(asked.readers) - set(READERS):
        parser.error(f"there is no reader {min(unknown)}")
    names = asked.readers or list(READERS)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    os.environ.setdefault("KIBITZ_LOOP_SECONDS", "0.3")
    with tempfile.TemporaryDirectory() as folder:
        if asked.only is not None:
            print(given := make(names[0], asked.only))
            return print("taken" if attempt(names[0], given, Path(folder), PATIENCE) else "refused")
        return min(sum(fuzz(name, asked.first, asked.seconds / len(names), Path(folder)) for name in names), 1)


if __name__ == "__main__":
    sys.exit(main())
