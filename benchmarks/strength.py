"""How well `expert` plays at its usual effort, on fresh games from every seat, for three seeds of learning.

All of it takes hours, so contests can be run one by one: python -m benchmarks.strength duel yahtzee --seeds 0
"""

import argparse
import random
import re
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import kibitz
from benchmarks.exploitability import best_reply_gain
from benchmarks.measuring import print_table
from kibitz.players.learned import files

ROOT = Path(__file__).parents[1]
SHARED, BLIND = ROOT.parent / "shared", ROOT / "benchmarks" / "blind"
SEEDS, GAMES, GAMES_TO_DRAW = (0, 1, 2), 6000, 200
FEWER_GAMES = {"mc": 2000, "mcts": 400}
POKERS = ["kuhn_poker", ROOT / "tests" / "games" / "leduc.py"]
SOLVED = {"pig": ["optimal"]}
CORPUS_GAMES = 20


def report(wanted: Sequence[str] = (), seeds: Sequence[int] = SEEDS, jobs: int | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for name, measure in _chosen(Path(folder), wanted, jobs):
            results = [measure(seed) for seed in seeds]
            rows = [[rival, *(each[rival] for each in results)] for rival in results[0]]
            print_table(name, ["Against", *(f"Seed {seed}" for seed in seeds)], rows)
            print(flush=True)


def _chosen(folder: Path, wanted: Sequence[str], jobs: int | None) -> Iterator[tuple[str, partial]]:
    """Each name, with a function from a seed of learning to its figure against each rival."""
    named = dict(_contests(folder, jobs))
    for name in wanted or [*named, "corpus"]:
        if name in named:
            yield name, named[name]
        elif name == "corpus" or Path(name).is_file():
            for file in _corpus_games(jobs) if name == "corpus" else [Path(name)]:
                yield f"{file.parent.name}/{file.stem}", partial(_contest, folder, jobs, file, ["mc"])
        else:
            raise SystemExit(f"{name} is no file, and none of: {', '.join(named)}, corpus")


def _contests(folder: Path, jobs: int | None) -> Iterator[tuple[str, partial]]:
    contest = partial(_contest, folder, jobs)
    for game in POKERS:
        yield f"{Path(game).stem}_for_chips", partial(_poker, folder, jobs, game)
    for name in ("duel", "outbreak", "yahtzee", "cant_stop_solo") if SHARED.exists() else ():
        yield name, partial(contest, SHARED / "games" / f"{name}.py", [])
    if SHARED.exists():
        rules = (SHARED / "games" / "outbreak.py").read_text(encoding="utf-8")
        (bare := folder / "outbreak_alone.py").write_text(rules.partition("@strategy")[0], encoding="utf-8")
        yield bare.stem, partial(contest, bare, [])
    for file in sorted(BLIND.glob("*.py")):
        yield file.stem, partial(contest, file, [])
    for game in kibitz.games().games:
        yield game.name, partial(contest, game.name, [*SOLVED.get(game.name, []), "mcts"])
    yield "connect_four_with_search", partial(contest, "connect_four", ["mcts"], flags=",search=200")


def _corpus_games(jobs):
    """Drawn by seed from those in which `mc` clearly beats random play."""
    corpus, found = sorted(path for path in (SHARED / "recycle" / "corpus").rglob("*.*") if path.is_file()), 0
    for file in random.Random(0).sample(corpus, len(corpus)):
        try:
            ours, theirs = _wins(file, "mc", "random", GAMES_TO_DRAW, jobs)
        except kibitz.KibitzError:
            continue
        if ours > theirs + 0.15:
            yield file
            if (found := found + 1) == CORPUS_GAMES:
                return


def _learn(folder, jobs, game, seed, **flags):
    player = folder / re.sub(r"\W", "_", f"{Path(game).stem} {seed} {flags}")
    return kibitz.learn(game, seed=seed, out=player, jobs=jobs, **flags), player


def _contest(folder, jobs, game, others, seed, flags=""):
    learned, player = _learn(folder, jobs, game, seed)
    agent, figures = f"expert:file={player}{flags}", {"(seconds)": f"{learned.seconds:.0f}"}
    strategies = [each.agent for each in learned.against if each.agent != "random"]
    if learned.even_share is None:
        for each in [agent, *strategies, *others]:
            seat = kibitz.simulate(game, each, games=FEWER_GAMES.get(each, 20 * GAMES), seed=1, jobs=jobs).seats[0]
            figure = f"{seat.win.mean:.1%}" if learned.played_for == "win" else f"{seat.score.mean:.2f}"
            figures["nobody" if each == agent else f"({each} by itself)"] = figure
        return figures
    for rival in [*strategies, *others]:
        ours, theirs = _wins(game, agent, rival, FEWER_GAMES.get(rival, GAMES), jobs)
        figures[rival] = f"{ours:.1%} to {theirs:.1%}"
    return figures


def _wins(game, agent, rival, games, jobs):
    """Of the agent, with each side in turn, and of one of the sides that the rival plays."""
    first = kibitz.simulate(game, games=1, seed=0)
    seats = range(len(first.seats))
    sides, ours, theirs = [team.seats for team in first.teams or ()] or [[seat] for seat in seats], 0.0, 0.0
    for turn, side in enumerate(sides):
        lineup = [agent if seat in side else rival for seat in seats]
        result = kibitz.simulate(game, lineup, games=-(-games // len(sides)), seed=turn, jobs=jobs)
        wins = [each.win.mean for each in result.teams or result.seats]
        ours, theirs = ours + wins[turn], theirs + (sum(wins) - wins[turn]) / max(len(sides) - 1, 1)
    return ours / len(sides), theirs / len(sides)


def _poker(folder, jobs, game, seed):
    _, player = _learn(folder, jobs, game, seed, for_="score")
    return {"a best reply": f"{best_reply_gain(game, files.load(player)):.3f}"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.strength", description=__doc__)
    parser.add_argument("contests", nargs="*", help="a contest's name, `corpus`, or a file to play against mc")
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    report(arguments.contests, arguments.seeds, arguments.jobs)
