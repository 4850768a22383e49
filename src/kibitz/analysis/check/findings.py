"""What `check` can find, each in a message that stands by itself."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kibitz.engine.checks.fault_search import Crash, Hunt
from kibitz.engine.checks.module_changes import ModuleChange
from kibitz.engine.checks.peeks import Peek
from kibitz.engine.checks.unrun_statements import Stretch
from kibitz.engine.observation.leaks.findings import OFFERS
from kibitz.engine.observation.leaks.origins import Leak
from kibitz.rules.errors import KibitzError
from kibitz.rules.phrases import counted, players_in_words
from kibitz.rules.source.places import Place, located
from kibitz.rules.state.outside_changes import emptied_cache

FAULTS = ("crash", "endless", "leak", "peek", "unusable", "unrepeatable")
CRASH, ENDLESS, LEAK, PEEK, UNUSABLE, UNREPEATABLE = FAULTS
UNRUN, LONG, UNTRIED, OPEN_SECRET, DOUBT = "unrun", "long", "untried", "open secret", "doubt"


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    message: str
    file: str | None
    line: int | None
    last_line: int | None = None
    agents: list[str] | None = None  # by seat, where it was first met; or the one strategy that it concerns
    games: int | None = None  # in which it was met, with any agents
    command: str | None = None  # replays one of them


def _finding(kind: str, message: str, agents: Sequence[str] | None = None, command: str | None = None) -> Finding:
    place = re.match(r"(.+?):(\d+): ", message)
    file, line = (place[1], int(place[2])) if place else (None, None)
    return Finding(kind, message, file, line, line, None if agents is None else list(agents), None, command)


def _how_often(verb: str, games: int, played: int, agents: Sequence[str]) -> str:
    return f"{games:,} of {counted(played, 'game')} {verb}, with {players_in_words(agents)}."


def crash(found: Crash, agents: Sequence[str], played: int, command: str) -> Finding:
    message = str(found.first)
    if not found.is_runaway:
        message += "\n" + _how_often("failed here", found.games, played, agents)
    return dataclasses.replace(
        _finding(ENDLESS if found.is_runaway else CRASH, message, agents, command), games=found.games
    )


def endless(error: KibitzError, hunt: Hunt, agents: Sequence[str], command: str) -> Finding:
    message = f"{error}\n{_how_often('did not end', hunt.unfinished, hunt.played, agents)}"
    return dataclasses.replace(_finding(ENDLESS, message, agents, command), games=hunt.unfinished)


def long(hunt: Hunt, agents: Sequence[str], max_steps: int, command: str) -> Finding:
    message = _how_often(f"passed {counted(max_steps, 'step')}", hunt.unfinished, hunt.played, agents)
    message += "\nThose that were given longer did end. To count such games, raise --max-steps."
    return Finding(LONG, message, None, None, None, list(agents), hunt.unfinished, command)


def merged(found: Iterable[tuple[object, Finding]]) -> list[Finding]:
    """One finding for each key: the first, with the games of all."""
    firsts: dict[object, Finding] = {}
    for key, each in found:
        if (first := firsts.setdefault(key, each)) is not each:
            firsts[key] = dataclasses.replace(first, games=(first.games or 0) + (each.games or 0))
    return list(firsts.values())


def leak(found: Leak) -> Finding:
    """Where the rules may well mean everybody to know, it is only a note."""
    if found.place.original() != found.place and found.name.startswith("self."):
        cause = f"a hidden card shows in {found.name.removeprefix('self.').upper()}, which every player can read"
        hint = "That is as it should be if it is announced, as trumps are. If not, it is a leak."
        return _finding(OPEN_SECRET, located(found.place, cause, hint))
    cost = "A search player cannot deal that afresh, so it replays the game to find other deals, which is slow."
    if found.example.root.role == OFFERS:
        return _finding(OPEN_SECRET, found.message("", cost))
    if not found.example.is_of_sealed_picks:
        advice = "Leave the secret in its Pile or Dice, and read it after the choice. If it is seen, call show()."
        return _finding(LEAK, found.message("", cost, advice))
    message = located(
        found.place,
        f"{found.name} holds the cards that were picked together, when seat {found.seat} chooses at {found.choice}",
        "That is as it should be if the picks have been revealed by then. If not, it is a leak: "
        "move each card to a face-down pile first, and read it from there.",
    )
    return _finding(OPEN_SECRET, message)


def peek(found: Peek, command: str) -> Finding:
    deed = f"reads {found.holder}, which" if found.holder else "answers by cards that"
    message = located(
        found.place,
        f"the strategy {found.agent} {deed} seat {found.seat} cannot see",
        "" if found.called_from is None else f"The strategy gets there from {found.called_from}.",
        "It plays better than a person could. A hidden pile's len() is open to all; if more is, call show().",
    )
    return _finding(PEEK, message, [found.agent], command)


def unrepeatable(error: KibitzError) -> Finding:
    return _finding(UNREPEATABLE, str(error))


def module_change(found: ModuleChange) -> Finding:
    if found.is_cache:
        return _finding(DOUBT, emptied_cache(found.name, found.place))
    if found.strategy is not None:
        cause = f"with the strategy {found.strategy}, play changes {found.name}, which lies outside the game"
        shared = "All seats share it, and kibitz puts it back before each game."
        advice = "For a memory that is one seat's own, make the strategy a class, and set a field in its __init__."
        return _finding(DOUBT, located(found.place, cause, shared, advice))
    message = located(
        found.place,
        f"play changes {found.name}, which lies outside the game",
        "kibitz puts it back before each game, which only the slow Python engine can do.",
        "Make it in __init__, as a field of the game. For a cache that is to last, use functools.cache.",
    )
    return _finding(DOUBT, message)


def doubt(message: str) -> Finding:
    return _finding(DOUBT, message)


def unusable(name: str, error: KibitzError) -> Finding:
    return _finding(UNUSABLE, str(error), [name])


def untried(name: str, parameter: str, place: Place | None) -> Finding:
    cause = f"the strategy {name} was not tried, because it needs a value for {parameter}"
    return _finding(UNTRIED, located(place, cause, f"To try it: -a {name}:{parameter}=VALUE"), [name])


def unrun(stretch: Stretch) -> Finding:
    first, last = stretch.place.line, stretch.last_line
    what = "this line" if last == first else f"lines {first} to {last}"
    cause = f"{stretch.function} was never called" if stretch.function else f"{what} never ran"
    return dataclasses.replace(_finding(UNRUN, located(stretch.place, cause)), last_line=last)
