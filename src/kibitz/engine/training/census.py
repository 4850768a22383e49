"""Finds out by trial games which questions a game asks, and in which of them a seat takes a card."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from kibitz.engine.learned.subjects import MOST_SUBJECTS, Subject, Subjects, card_in, option_name, question_of
from kibitz.engine.observation.features import nodes
from kibitz.engine.observation.features.hosts import FeatureHost
from kibitz.engine.observation.features.names import Named
from kibitz.engine.observation.features.shapes import Shapes
from kibitz.engine.observation.features.survey import play_views
from kibitz.rules.errors import KibitzError
from kibitz.rules.phrases import listed, natural_order, nearest

_VALUES = (nodes.IS, nodes.EQUALS)
_NEARLY_ALWAYS = 0.9
_MOST_OPTIONS = 60  # of a question that is judged without being asked for
OWN, COMMON, OTHERS = "own", "common", "others"
# Cards are likelier to be taken from a market than from a hand, and least likely from an opponent.
_WEIGHTS = {COMMON: 1.5, OWN: 1.0, OTHERS: 0.25}
_GIVING_UP = re.compile("discard|trash|scrap|sacrific|remove|destroy|pass|give|return|target|attack", re.IGNORECASE)


class NothingToJudge(KibitzError):
    pass


class Asked(NamedTuple):
    """One question, as trial games have shown it."""

    ask: str | None
    times: int
    cards: tuple[str, ...]
    options: tuple[str, ...]
    are_words: bool  # whether all its options are
    sources: frozenset[tuple[str, str]]  # where the cards on offer nearly always lie, and whose place that is

    @property
    def owner(self) -> str:
        owners = {owner for _, owner in self.sources}
        return OWN if OWN in owners else OTHERS if OTHERS in owners else COMMON


@dataclass(slots=True)
class _Counts:
    times: int = 0
    cards: Counter[str] = field(default_factory=Counter)
    options: set[str] = field(default_factory=set)
    are_words: bool = True
    sources: Counter[tuple[str, str]] = field(default_factory=Counter)


class Census:
    def __init__(self, host: FeatureHost, shapes: Shapes, cards: Collection[str]) -> None:
        self._host, self._named, self._cards = host, host.name_by(shapes).named, cards
        self._counts: dict[str | None, _Counts] = defaultdict(_Counts)
        self._card_at: dict[int, str | None] = {}

    def questions(self) -> list[Asked]:
        play_views(self._host, 3, 0.5, self._note)
        return [
            Asked(
                ask,
                each.times,
                tuple(sorted(each.cards, key=natural_order)),
                tuple(sorted(each.options, key=natural_order)),
                each.are_words,
                frozenset(at for at, times in each.sources.items() if times >= _NEARLY_ALWAYS * each.cards.total()),
            )
            for ask, each in sorted(self._counts.items(), key=lambda item: str(item[0]))
        ]

    def _card(self, node: int) -> str | None:
        if node not in self._card_at:
            named = self._named[node]
            self._card_at[node] = card_in(named.step, self._cards) if named.how in (*_VALUES, nodes.HAS) else None
        return self._card_at[node]

    def _note(self) -> None:
        named, options = self._named, self._host.option_entries()
        question = next((question_of(named, listed[0]) for listed, _ in options if listed), None)
        if len(options) < 2 or question is None or not isinstance(question.step, (str, type(None))):
            return
        counts, view = self._counts[question.step], self._host.entries()[0]
        counts.times += 1
        offered = [
            next((card for node in listed if named[node].how in _VALUES and (card := self._card(node))), None)
            for listed, _ in options
        ]
        wholes = [_whole_option(named, question, *each) for each in options]
        if sorted(map(repr, wholes)) == ["0", "1"]:
            # Its features do not tell a truth from a number.
            wholes += [False, True]
            offered += [self._card(node) for node in view if named[node].name.startswith("about")]
        counts.options.update(option_name(each) for each in wholes if each is not _NO_VALUE)
        counts.are_words &= all(isinstance(each, (str, Enum)) for each in wholes)
        cards = set(filter(None, offered))
        counts.cards.update(cards)
        places = {(card, _source(named, node)) for node in view if (card := self._card(node)) in cards}
        counts.sources.update(source for _, source in places if source is not None)


_NO_VALUE = object()


def _whole_option(named: Sequence[Named], question: Named, listed: list[int], values: list[float]) -> object:
    for node, value in zip(listed, values, strict=True):
        if named[node] is question:
            return int(value) if value.is_integer() else value
        if named[node].how in _VALUES and named[named[node].parent] is question:
            return named[node].step
    return _NO_VALUE


def _source(named: Sequence[Named], node: int) -> tuple[str, str] | None:
    """Only the game's own fields count. A function's variables differ from one question to the next."""
    place = named[named[node].parent]
    while named[node].parent >= nodes.TOP_NODES:
        node = named[node].parent
    if named[node].parent != nodes.OWNERS and (named[node].parent != nodes.POSITION or named[node].name):
        return None
    return place.generic, OWN if "[me]" in place.name else OTHERS if "[+" in place.name else COMMON


def subjects_of(questions: Sequence[Asked], cards: Sequence[str], ask: str | None) -> Subjects:
    """An `ask` of "" is the question that has no name."""
    taking = _taking(questions)
    if ask is not None and (ask or None) not in [each.ask for each in taking]:
        wanted = _named(questions, ask)
        taking, plain = ([wanted], []) if len(wanted.cards) > 1 else ([], [wanted])
    elif taking:
        plain = [each for each in questions if each.are_words and not each.cards and len(each.options) <= _MOST_OPTIONS]
    else:
        plain = [each for each in questions if len(each.options) <= _MOST_OPTIONS] or [*questions[:1]]
    asks = tuple(each.ask for each in taking)
    found = [Subject(name, asks, True) for name in (cards if taking else ())]
    found += [Subject(name, (each.ask,), False) for each in plain for name in each.options]
    if len(found) > MOST_SUBJECTS:
        raise NothingToJudge(f"up to {MOST_SUBJECTS} cards or options can be judged, and this game has {len(found):,}")
    if len(found) < 2:
        raise NothingToJudge("trial games met no choice among cards, or among options that stay the same")
    return Subjects(tuple(found), tuple(cards), tuple(each.ask for each in questions if each not in (taking or plain)))


def _taking(questions: Sequence[Asked]) -> list[Asked]:
    """The question with the most cards, and any other that offers them from the same market."""

    def merit(each: Asked) -> tuple[float, int]:
        return len(each.cards) * _WEIGHTS[each.owner] / (3 if _GIVING_UP.search(each.ask or "") else 1), each.times

    main = max((each for each in questions if len(each.cards) > 1), key=merit, default=None)
    if main is None:
        return []

    def is_alike(each: Asked) -> bool:
        is_market = each.owner == main.owner == COMMON and not _GIVING_UP.search(each.ask or "")
        return is_market and bool(each.cards and (each.sources & main.sources or each.sources == main.sources))

    return [main, *(each for each in questions if each is not main and is_alike(each))]


def _named(questions: Sequence[Asked], ask: str) -> Asked:
    names = {each.ask or "": each for each in questions}
    if ask not in names:
        known = f"Its questions are: {listed(map(repr, names))}." if names else "It never gives a seat a choice."
        raise KibitzError(
            "\n".join(filter(None, [f"trial games met no question named {ask!r}", nearest(ask, names), known]))
        )
    return names[ask]
