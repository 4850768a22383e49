"""Reads `--target`, and says how far a run is from one."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from kibitz.analysis.runs.roles import roles_of
from kibitz.analysis.stats.estimates import Estimate
from kibitz.analysis.variants.figures import DECISIONS, OPTIONS, SCORE, TALLY, TIED, WIN, Figure, role_figure
from kibitz.engine.core.totals import Totals
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.parameters import split_at_commas
from kibitz.rules.phrases import brief, counted, listed, nearest

# Texts such as "win=0.75", or by name a number, a pair of bounds, a range or such a text.
Targets: TypeAlias = Mapping[str, Any] | str | Iterable[str] | None

FAIR = "fair"
MET, UNCLEAR, MISSED = "met", "unclear", "missed"

# How near to a single value is near enough.
SHARE_TOLERANCE, LEAST_SHARE_TOLERANCE, MEAN_TOLERANCE = 0.025, 0.005, 0.05

_HOW = "A target is written as win=0.75, fair, decisions=20..30 or rounds<=12."
_HOW_ROLES = 'Tell kibitz of them once in each game, as in tally("faction", at="ember", seat=seat).'
_WRITTEN = re.compile(r"(.*[^<>=\s])\s*(<=|>=|==|<|>|=)\s*([^<>=]*)", re.DOTALL)
_BUILT_IN = re.compile(r"(win|score)s?\s*(?:\[\s*(seats?|team)?\s*(\d{1,5}(?:\+\d{1,5})*)\s*\])?")
_OF_A_ROLE = re.compile(r"wins?\s*\[(.+)]", re.DOTALL)
# Weights of a distance in half-widths of the band: beyond the band, and from the middle of a range.
_OUTSIDE, _OFF_CENTRE = 100.0, 0.01


@dataclass(frozen=True, slots=True)
class Target:
    text: str
    name: str
    low: float  # the band that counts as reaching it; either end may be infinite
    high: float
    aim: float | None  # the single value, if it was given as one

    @property
    def is_share(self) -> bool:
        return _is_share(self.name)

    @property
    def is_fairness(self) -> bool:
        return _is_fairness(self.name)

    @property
    def half_width(self) -> float:
        if math.isinf(self.high - self.low):
            return _tolerance(self.high if math.isinf(self.low) else self.low, self.is_share)
        return (self.high - self.low) / 2

    def figure(self, totals: Totals) -> Figure:
        """`win` is that of seat 0, or of its team."""
        if self.is_fairness:
            return Figure(FAIR)
        if not (found := _BUILT_IN.fullmatch(self.name)):
            if (role := _OF_A_ROLE.fullmatch(self.name)) and self.name not in totals.tallies:
                return _role_named(role[1].strip(), totals)
            is_built_in = self.name in (TIED, DECISIONS, OPTIONS)
            return Figure(self.name) if is_built_in else Figure(TALLY, label=self.name.removeprefix("tally:"))
        kind, is_together = found[1], totals.cooperative == totals.finished
        if kind == WIN and totals.players == 1 and not totals.cooperative and totals.wins([0]) == totals.finished:
            raise KibitzError("this game is played alone for a score, and is always won\nAim at that: --target score=N")
        if found[3] is None:
            if is_together or totals.players == 1:
                return Figure(kind)
            return Figure(kind, next((team for team in totals.teams if 0 in team and kind == WIN), (0,)))
        seats = tuple(map(int, found[3].split("+")))
        unit, count = ("team", len(totals.teams)) if found[2] == "team" else ("seat", totals.players)
        if max(seats) >= count:
            raise KibitzError(
                f"the target {self.text} names {unit} {max(seats)}, but the game has {counted(count, unit)}"
            )
        seats = totals.teams[seats[0]] if unit == "team" else seats
        if kind == SCORE and len(seats) > 1:
            raise KibitzError(f"the target {self.text} names several seats, but a score is one seat's")
        return Figure(kind, seats)

    def words(self, totals: Totals) -> str:
        if not self.is_fairness:
            return self.figure(totals).words
        return "the widest gap from a fair share" + f" by {self.name[len(FAIR) + 1 : -1]}" * (self.name != FAIR)

    def estimate(self, totals: Totals, tail: float) -> Estimate:
        if not self.is_fairness:
            return self.figure(totals).estimate(totals, tail)
        return _unfairness(totals, tail) if self.name == FAIR else _unfairness_of_roles(self.name, totals, tail)

    def status(self, estimate: Estimate) -> str:
        if estimate.high < self.low or estimate.low > self.high:
            return MISSED
        return MET if self.low <= estimate.low and estimate.high <= self.high else UNCLEAR

    def loss(self, estimate: Estimate) -> Estimate:
        """Being inside every band counts for most. Then comes being near the single values, and last being central."""
        if math.isinf(self.high - self.low):
            centre = self.high - self.half_width if math.isinf(self.low) else self.low + self.half_width
        else:
            centre = self.low + self.half_width

        def at(value: float) -> float:
            is_beyond = self.high == math.inf if value > centre else self.low == -math.inf
            distance = 0.0 if is_beyond else abs(value - centre) / self.half_width
            return _OUTSIDE * max(distance - 1, 0) + distance * (_OFF_CENTRE if self.aim is None else 1)

        nearest = min(max(centre, estimate.low), estimate.high)
        return Estimate(at(estimate.mean), at(nearest), max(at(estimate.low), at(estimate.high)))


def overall(statuses: Sequence[str]) -> str:
    return MISSED if MISSED in statuses else UNCLEAR if UNCLEAR in statuses else MET


def read_targets(targets: Targets) -> list[Target]:
    if isinstance(targets, Mapping):
        texts = [_as_text(str(name), value) for name, value in targets.items()]
    else:
        is_several = isinstance(targets, Iterable) and not isinstance(targets, str)
        texts = [] if targets is None else list(targets) if is_several else [str(targets)]
    if not all(isinstance(text, str) for text in texts):
        raise UsageError(f"{brief(targets)} is no target\n{_HOW}")
    pieces = [piece.strip() for text in texts for piece in _pieces(text)]
    if not pieces:
        raise UsageError(f"there is no target to aim at\n{_HOW}")
    return list(map(_read, dict.fromkeys(pieces)))


def _pieces(text: str) -> list[str]:
    """A comma parts two targets, unless it is in a tally's name."""
    pieces = split_at_commas(text)
    return pieces if all(_WRITTEN.fullmatch(piece) or _is_fairness(piece.strip()) for piece in pieces) else [text]


def _as_text(name: str, value: Any) -> str:
    if _is_fairness(name) and value in (True, None):
        return name
    if isinstance(value, range) and value:
        value = min(value[0], value[-1]), max(value[0], value[-1])
    if isinstance(value, (list, tuple)) and len(value) == 2:
        return f"{name}={'..'.join('' if end is None else str(end) for end in value)}"
    return f"{name}{value}" if str(value).startswith(("<", ">")) else f"{name}={value}"


def _read(text: str) -> Target:
    if _is_fairness(name := FAIR if text.lower() == FAIR else text):
        return Target(name, name, -SHARE_TOLERANCE, SHARE_TOLERANCE, 0.0)
    if not (written := _WRITTEN.fullmatch(text)):
        raise UsageError(f"{brief(text)} is no target\n{_HOW}")
    name, sign, value = written.groups()
    is_share = _is_share(name)

    def number(word: str, otherwise: float | None = None) -> float:
        return otherwise if not word.strip() and otherwise is not None else _number(text, word.strip(), is_share)

    if _is_fairness(name):
        if sign[0] == ">" or not (gap := number(value)):
            raise UsageError(
                f"{text} is no target\nWrite fair, or fair=0.01 to allow each side that gap from its share."
            )
        return Target(text, name, -gap, gap, 0.0)
    if sign[0] != "=":
        return Target(text, name, *((-math.inf, number(value)) if sign[0] == "<" else (number(value), math.inf)), None)
    start, dots, end = value.partition("..")
    low, high = sorted(
        (number(start, -math.inf if end else None), number(end, math.inf)) if dots else [number(value)] * 2
    )
    if low < high:
        return Target(text, name, low, high, None)
    return Target(text, name, low - _tolerance(low, is_share), low + _tolerance(low, is_share), low)


def _number(text: str, word: str, is_share: bool) -> float:
    above, slash, below = word.removesuffix("%").partition("/")
    try:
        number = float(above) / (float(below) if slash else 1) / (100 if word.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        number = math.nan
    if not abs(number) < 1e150:
        raise UsageError(f"the target {text} needs a number, not {word!r}\n{_HOW}")
    if is_share and not 0 <= number <= 1:
        hint = f"\nDid you mean {word}%?" if 1 < number <= 100 else ""
        raise UsageError(f"the target {text} is for a share, which runs from 0 to 1{hint}")
    return number


def _is_share(name: str) -> bool:
    is_a_win = name.startswith(WIN) and bool(_BUILT_IN.fullmatch(name) or _OF_A_ROLE.fullmatch(name))
    return name == TIED or is_a_win or _is_fairness(name)


def _is_fairness(name: str) -> bool:
    return name == FAIR or (name.startswith(f"{FAIR}[") and name.endswith("]"))


def _role_named(name: str, totals: Totals) -> Figure:
    """As `ember`, or as `faction[ember]` where two tallies have that key."""
    figures = [role_figure(tally, key) for tally, each in roles_of(totals, 0.025).items() for key in each.wins]
    named = [each for each in figures if name in (each.label, each.role[1])]
    if len(named) == 1:
        return named[0]
    if named:
        raise KibitzError(f"several tallies have a key {name}\nSay which, as in win[{named[0].label}].")
    keys = [each.role[1] for each in figures]
    hints = [nearest(name, keys), f"The roles are: {listed(keys)}." if keys else _HOW_ROLES]
    raise KibitzError("\n".join([f"no seat had a role named {name!r}", *filter(None, hints)]))


def _unfairness_of_roles(name: str, totals: Totals, tail: float) -> Estimate:
    tally, known = name[len(FAIR) + 1 : -1].strip(), roles_of(totals, tail)
    if tally not in known:
        hints = [nearest(tally, known), f"These do: {listed(known)}." if known else _HOW_ROLES]
        raise KibitzError("\n".join([f"no tally named {tally!r} gives each seat one key", *filter(None, hints)]))
    roles = roles_of(totals, tail / len(known[tally].wins))[tally]
    return _widest_gap(list(roles.wins.values()), roles.mean)


def _tolerance(value: float, is_share: bool) -> float:
    if is_share:
        return max(min(SHARE_TOLERANCE, value / 4, (1 - value) / 4), LEAST_SHARE_TOLERANCE)
    return MEAN_TOLERANCE * (abs(value) or 1.0)


def _unfairness(totals: Totals, tail: float) -> Estimate:
    """The widest gap between a side's share of the wins and an even one. The sides' intervals hold all at once."""
    sides = totals.teams or [(seat,) for seat in range(totals.players)]
    if len(sides) < 2 or totals.cooperative == totals.finished:
        raise KibitzError(
            "the target fair needs sides that play against each other\nAim at a win share: --target win=0.5"
        )
    # Games that nobody wins are unfair to none.
    even = float(sum(map(totals.wins, sides))) / totals.finished / len(sides)
    wins = [Figure(WIN, side).estimate(totals, tail if len(sides) == 2 else tail / len(sides)) for side in sides]
    return _widest_gap(wins, even)


def _widest_gap(wins: Sequence[Estimate], even: float) -> Estimate:
    return Estimate(
        max(abs(win.mean - even) for win in wins),
        max(max(win.low - even, even - win.high, 0.0) for win in wins),
        max(max(win.high - even, even - win.low) for win in wins),
    )
