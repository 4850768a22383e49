"""A version's figures, and how they differ from another version's on the same dice and deals."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from kibitz.analysis.diff import Diff, diff_of
from kibitz.analysis.plan import DEFAULT_GAMES, make_plan
from kibitz.analysis.runs.study import Seconds, open_study
from kibitz.analysis.variants.figures import Figure
from kibitz.analysis.variants.grid import Variant
from kibitz.analysis.variants.rows import readings, row_of
from kibitz.analysis.variants.runner import VariantRun, VariantRunner
from kibitz.compiler.slots import NUMBERS, Places
from kibitz.engine.core.disk_cache import cached
from kibitz.engine.core.interface import Setup
from kibitz.engine.core.shared_programs import constants_of
from kibitz.players.factory import AgentBuilder
from kibitz.report.formats.as_json import as_data
from kibitz.report.formats.numbers import cells, interval_header
from kibitz.rules.card_edits.catalogue import catalogue_of
from kibitz.rules.errors import KibitzError
from kibitz.rules.loading.open_rules import open_rules
from kibitz.version import __version__
from kibitz.workbench.processes import Channel
from kibitz.workbench.snapshots import Snapshot, Subject
from kibitz.workbench.work.notes import notes_taken

INTERIM = "interim"
# A run has the usual number of games, unless they would take more steps than this.
_NATIVE_STEPS, _LEARNED_STEPS, _PYTHON_STEPS = 50_000_000, 3_000_000, 500_000
_LEAST_GAMES, _INTERIM_SHARE = 20, 10
_LOOK_SECONDS, _LEAST_LOOK_GAMES, _MOST_LOOK_GAMES = 0.15, 4, 1000
_MOST_SHARED_PARAMETERS, _MOST_SHARED_CARDS = 8, 300


def first_look(channel: Channel, new: Subject, old: Subject | None, agent: str) -> dict[str, Any]:
    """As many games as CPython can play while the rules are being compiled. These figures are never stored."""
    games = min(max(int(_LOOK_SECONDS / max(new.about["seconds"], 1e-6)), _LEAST_LOOK_GAMES), _MOST_LOOK_GAMES)
    return _compared(channel, new, old, agent, games, 1, "python", warns=False)[0]


def measure(
    channel: Channel, new: Subject, old: Subject | None, agent: str, is_learned: bool, jobs: int | None
) -> tuple[Any, Any]:
    """What the page shows, and the result of `diff`, or with no old version one of its rows."""
    channel.progress("compiling")
    for subject in filter(None, [] if is_learned else [new, old]):
        with suppress(KibitzError):
            subject.slots = _slots(subject, agent)

    def games_for(steps: int) -> int:
        return min(max(int(float(f"{steps / max(new.about['steps'], 1):.1g}")), _LEAST_GAMES), DEFAULT_GAMES)

    games = games_for(_LEARNED_STEPS if is_learned else _NATIVE_STEPS)
    try:
        few = max(games // _INTERIM_SHARE, _LEAST_GAMES)
        shown, _ = _compared(channel, new, old, agent, few, jobs, "native", warns=False)
        if old is None or shown["is_compared"]:
            channel.send(INTERIM, shown)
        else:
            games = games_for(_PYTHON_STEPS)
    except KibitzError:
        # The rules do not compile. If they have a fault, the run itself finds it again.
        games = games_for(_PYTHON_STEPS // (_INTERIM_SHARE if is_learned else 1))
    return _compared(channel, new, old, agent, games, jobs)


def learn(channel: Channel, snapshot: Snapshot, agent: str, jobs: int | None) -> None:
    """Leaves the player in the cache."""
    channel.progress("trial games")
    with snapshot.in_force() as game, open_study(game, snapshot.settings, (), make_plan(jobs=jobs), None) as study:
        study.seat([agent])


def _slots(subject: Subject, agent: str) -> Places:
    """The numbers that the page's controls can change. A program that leaves them open serves the next change too."""

    def find() -> Places:
        with subject.snapshot.in_force() as game:
            return _find_slots(game, subject, agent)

    names = [each["name"] for each in subject.about["parameters"]]
    return cached(subject.about["shape"], ("slots", agent, names, __version__), find)


def _find_slots(game: str, subject: Subject, agent: str) -> Places:
    def scan(changes: dict[str, Any]) -> tuple[str, list[Any], dict[str, Any]]:
        with open_rules(game) as rules:
            built = rules.build(subject.snapshot.settings | changes, warns=False)
            constants = constants_of(Setup(built, (AgentBuilder(rules, built).build(agent),)))
            return constants.shape, constants.values, {} if changes else catalogue_of(built)

    shape, values, cards = scan({})
    slots: set[int] = set()
    for changes in _nudges(subject, cards):
        with suppress(KibitzError):
            if (nudged := scan(changes))[0] == shape:
                pairs = enumerate(zip(values, nudged[1], strict=True))
                slots.update(place for place, (was, now) in pairs if type(was) in NUMBERS and was != now)
    return tuple((place, ()) for place in sorted(slots))


def _nudges(subject: Subject, cards: dict[str, Any]) -> Iterator[dict[str, Any]]:
    names = {row["name"] for deck in subject.about["decks"] for row in deck["rows"]} & cards.keys()
    if 0 < len(names) <= _MOST_SHARED_CARDS:
        yield {f"{name}.{field}": str(value + 1) for name in names for field, value in cards[name].numbers.items()}
    for each in [each for each in subject.about["parameters"] if each["form"] == "number"][:_MOST_SHARED_PARAMETERS]:
        text = subject.snapshot.settings.get(each["name"], each["default"])
        with suppress(ValueError):
            yield {each["name"]: str(int(text) + 1 if text.isdigit() else float(text) * 0.99)}


def _compared(
    channel: Channel,
    new: Subject,
    old: Subject | None,
    agent: str,
    games: int,
    jobs: int | None,
    engine: str | None = None,
    *,
    warns: bool = True,
) -> tuple[dict[str, Any], Any]:
    plan = make_plan(games=games, seed=new.snapshot.seed, jobs=jobs, engine=engine)

    def play(subject: Subject, played_before: int, warns: bool) -> tuple[VariantRun, Seconds]:
        planned = games * (1 if old is None else 2)
        runner = VariantRunner(plan, lambda played, _: channel.progress("playing", played_before + played, planned))
        with subject.snapshot.in_force() as game:
            variant = Variant({}, subject.snapshot.settings, [agent])
            trial = VariantRun(game, variant, plan.seed, f"in {subject.name}", slots=subject.slots)
            runner.play([trial], games, paired=True, warns=warns)
        return trial, runner.seconds

    with notes_taken() as notes:
        after, seconds = play(new, 0, warns)
    row, diff = row_of(after), None
    if old is not None:
        try:
            diff = diff_of(play(old, games, False)[0], after, old.name, new.name, seconds)
        except KibitzError as error:
            notes.append(f"There is nothing to compare with, as {old.name} could not be played.\n{error}")
    figures = {figure: each.value for figure, [each] in readings([row]).items() if each}
    shown = {
        "games": games,
        "engine": after.engine,
        "interval": interval_header(plan.level),
        "is_compared": diff is not None,
        "findings": diff.findings if diff else [],
        "notes": notes,
        "rows": list(_rows(figures, diff)),
    }
    return shown, as_data(diff or row)


def _rows(figures: dict[Figure, Any], diff: Diff | None) -> Iterator[dict[str, Any]]:
    compared = {(each.kind, each.figure): each for each in diff.figures} if diff else {}
    # A tally's key that only the old version met is a change too.
    lost = compared.keys() - {(each.kind, each.name) for each in figures}
    figures |= {Figure(kind, label=name): each.new for (kind, name), each in compared.items() if (kind, name) in lost}
    for figure, value in figures.items():
        row = {"name": figure.name, "kind": figure.kind, "is_share": figure.is_share, "mean": value.mean}
        row |= {"low": value.low, "high": value.high, "now": cells([value], figure.is_share)[0]}
        if (each := compared.get((figure.kind, figure.name))) is not None:
            row["before"], row["now"] = cells([each.old, each.new], figure.is_share)
            row["change"] = cells([each.difference], figure.is_share, is_change=True)[0]
            row |= {"difference": as_data(each.difference), "changed": each.changed}
        yield row
