"""The solver beside a plain memoised recursion, and beside OpenSpiel's CFR+."""

import sys
import time
from functools import cache, partial
from pathlib import Path

import kibitz
from benchmarks.exploitability import exploitability_of_table
from benchmarks.measuring import best_rates, print_table, whole_process

SHARED = Path(__file__).resolve().parents[2] / "shared" / "games"
ORCHARD_POSITIONS = 3_945_512  # with 90 ravens, and none merged


def orchard_by_recursion(fruit: int, ravens: int) -> tuple[float, float, float]:
    """The best chance of winning, with the rolls and useful rolls that go with it: what `solve orchard` gives."""

    def less(trees: tuple[int, ...], tree: int) -> tuple[int, ...]:
        return (*trees[:tree], trees[tree] - 1, *trees[tree + 1 :])

    @cache
    def before_roll(trees: tuple[int, ...], ravens: int) -> tuple[float, float, float]:
        if not any(trees) or not ravens:
            return float(ravens > 0), 0, 0
        after = [before_roll(less(trees, tree), ravens) for tree in range(4) if trees[tree]]
        after += [before_roll(trees, ravens - 1), with_basket(trees, ravens, 2)]
        win, rolls, useful = (sum(column) / len(after) for column in zip(*after, strict=True))
        return win, rolls + 6 / len(after), useful + 1

    @cache
    def with_basket(trees: tuple[int, ...], ravens: int, picks: int) -> tuple[float, float, float]:
        if not picks or not any(trees):
            return before_roll(trees, ravens)
        return max(with_basket(less(trees, tree), ravens, picks - 1) for tree in range(4) if trees[tree])

    sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))
    return before_roll((fruit,) * 4, ravens)


def report() -> None:
    _orchard()
    whole_process("solve", "pig")
    pig = whole_process("solve", "pig")
    cost = f"{pig.seconds:.1f} s and {pig.megabytes:.0f} MB"
    print(f"\nsolve pig: {pig.result['states']:,} states, in {cost} as a whole process\n")
    if not SHARED.exists():
        print("Leduc and Yahtzee are left out: ../shared is not beside the checkout.")
        return
    _leduc()
    yahtzee = whole_process("solve", str(SHARED / "yahtzee.py"), "--set", "bonus=0")
    found = f"{yahtzee.result['seats'][0]['score']:.6f} from {yahtzee.result['states']:,} states"
    print(f"\nYahtzee with no bonus: {found}, in {yahtzee.seconds:.0f} s and {yahtzee.megabytes:.0f} MB")


def _orchard(ravens: int = 90) -> None:
    solved = kibitz.solve("orchard", set={"ravens": ravens})
    began = time.perf_counter()
    assert abs(orchard_by_recursion(10, ravens)[0] - solved.seats[0].win) < 1e-12
    recursion = time.perf_counter() - began
    rates = best_rates([partial(_solves_per_second, ravens, jobs) for jobs in (1, 2)])
    rows = [["Python recursion", f"{recursion:.1f} s", "", ""]]
    for name, rate in zip(("solve, one thread", "solve, two threads"), rates, strict=True):
        rows.append([name, f"{1 / rate:.2f} s", f"{recursion * rate:.0f}×", f"{solved.bytes / ORCHARD_POSITIONS:.0f}"])
    print_table(f"Orchard with {ravens} ravens", ["Solver", "Time", "Gain", "Bytes for each position"], rows)


def _solves_per_second(ravens: int, jobs: int) -> float:
    return 1 / kibitz.solve("orchard", set={"ravens": ravens}, jobs=jobs).seconds.run


def _leduc() -> None:
    """Only OpenSpiel's iterations are timed, and not its checks. Ours include the walk and the table."""
    try:
        import pyspiel
    except ImportError:
        print("Leduc is left out: OpenSpiel is not installed.")
        return
    game, theirs = pyspiel.load_game("leduc_poker"), 0.0
    solver = pyspiel.CFRPlusSolver(game)
    while True:
        began = time.perf_counter()
        for _ in range(10):
            solver.evaluate_and_update_policy()
        theirs += time.perf_counter() - began
        if (exploitability := pyspiel.exploitability(game, solver.average_policy())) < 1e-3:
            break
    solved = min(
        (kibitz.solve(SHARED / "leduc.py", "equilibrium") for _ in range(3)), key=lambda each: each.seconds.run
    )
    ours, measured = solved.seconds.run, exploitability_of_table(SHARED / "leduc.py", solved.strategy)
    rows = [
        ["OpenSpiel's CFR+, in C++", f"{theirs:.2f} s", f"{exploitability:.1e}", ""],
        ["equilibrium", f"{ours:.2f} s", f"{measured:.1e}", f"{theirs / ours:.0f}×"],
    ]
    print_table("Leduc poker, on one thread", ["Solver", "Time", "Exploitability", "Gain"], rows)
