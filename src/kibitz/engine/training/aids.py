"""For a game that random play hardly ever wins: which strategies and tallies might show the way."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kibitz.engine.core.totals import Series, Totals
from kibitz.engine.training.practice import FIRST_GUEST, Practice
from kibitz.rules.errors import KibitzError
from kibitz.rules.phrases import listed, nearest

FEW_WINS = 0.01
MOST_TALLIES_TRIED = 6


class Aid(NamedTuple):
    teacher: int | None = None  # the agent to copy at first
    tallies: tuple[str, ...] = ()  # to climb


def share_one_fate(totals: Totals) -> bool:
    """Whether seats that are in no team play together all the same. A contest that is always drawn at 0 does not."""
    won, (least, most) = totals.wins(range(totals.players)), totals.scores[0].bounds()
    is_level = all(each.sums() == totals.scores[0].sums() for each in totals.scores)
    return (
        not totals.cooperative and is_level and won == totals.shared_by_all and (least < most or won < totals.finished)
    )


def lacks_wins(totals: Totals) -> bool:
    """And lacks a lead over others to go by."""
    if totals.cooperative or share_one_fate(totals):
        return totals.wins(range(totals.players)) <= FEW_WINS * totals.finished
    return totals.shared_by_all == totals.finished and all(len(set(each.bounds())) == 1 for each in totals.scores)


def strategies_at(practice: Practice) -> list[int]:
    agents = practice.setup.agents
    return [agent for agent in range(FIRST_GUEST, len(agents)) if agents[agent].answer is not None]


def aids_to_try(practice: Practice, totals: Totals) -> list[Aid]:
    """The last has the most to climb."""
    names = [name for name, series in _tallies(practice, totals).items() if not _only_sorts(series, totals)]
    aids = [Aid(teacher=agent) for agent in strategies_at(practice)]
    aids += [Aid(tallies=(name,)) for name in names[:MOST_TALLIES_TRIED]]
    return aids + [Aid(tallies=tuple(names))] * (len(names) > 1)


def check_tally(practice: Practice, totals: Totals, name: str) -> None:
    known, labels = _tallies(practice, totals), [*totals.tallies, *practice.tally_labels()]
    # Each seat climbs its own part of a tally, so no label with a seat is one to climb.
    if name not in known and name not in [re.sub(r"\[seat \d+]$", "", label) for label in labels]:
        hints = [nearest(name, known), f"Its tallies are: {listed(known)}." if known else "Add one with tally()."]
        raise KibitzError("\n".join([f"trial games met no tally named {name!r}", *filter(None, hints)]))


def _tallies(practice: Practice, totals: Totals) -> dict[str, list[Series]]:
    """By name. One that no game has reached yet has no series."""
    names = sorted({label.partition("[")[0] for label in [*totals.tallies, *practice.tally_labels()]})
    return {name: [each for label, each in totals.tallies.items() if label.partition("[")[0] == name] for name in names}


def _only_sorts(series: Sequence[Series], totals: Totals) -> bool:
    """As that of a role or of an ending does: each label is 0 or 1, and every game has as many."""
    counted = sum(each.sums()[0] for each in series)
    return bool(counted) and all(each.bounds()[1] == 1 for each in series) and counted % max(totals.finished, 1) == 0
