"""Words for the values that one seat sees, and for what it has seen happen."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from itertools import groupby
from typing import Any

from kibitz.cards.card_game import CardGame
from kibitz.engine.trace.names import TraceNames, is_record
from kibitz.rules.game import Game
from kibitz.rules.phrases import counted
from kibitz.rules.pile import Pile
from kibitz.rules.seen import HIDDEN, is_plain, label
from kibitz.rules.value_text import attributes_of, container_text

_MOST_NEWS = 200
_IDLE = re.compile(
    r"d1 rolls 1|(?!seat |announced: )\S+ has .* next"
)  # the second tells only that a pile was looked at
_QUOTED = re.compile(r"(?<![^ (])'([^']+)'(?![^,)])")


class Tabletop:
    """It is given only views and logs, so it has no secret to let slip."""

    def __init__(self, game: Game) -> None:
        """The game must be in its starting position."""
        self._names, self.has_numbered_cards = TraceNames(game), isinstance(game, CardGame)
        self.cards = [card for pile in self._names.holders if isinstance(pile, Pile) for card in pile._cards]
        self._short: dict[str, str] = {}  # by their labels in a view, the cards and other values that have better words
        self._labels = re.compile("(?!)")
        self.learn(self.cards)

    def learn(self, values: Iterable[Any]) -> None:
        """Note the words that the rules' author has for these values, and for those inside them."""
        known, waiting = len(self._short), [value for value in values if is_plain(value)]
        while waiting:
            value = waiting.pop()
            if isinstance(value, Enum) and value is not HIDDEN:
                self._short |= {label(member): self._names.say(member) for member in type(value)}
            elif type(value) is tuple:
                waiting += value
            elif is_record(value) and (text := label(value)) not in self._short:
                self._short[text] = min(text, self._names.say(value), key=len)
        if len(self._short) > known:
            longest_first = sorted(self._short, key=len, reverse=True)
            self._labels = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")

    def shortened(self, text: str) -> str:
        return self._labels.sub(lambda match: self._short[match[0]], text)

    def name(self, value: Any) -> str:
        if isinstance(value, Enum) and value is not HIDDEN:
            return value.name or label(value)
        if type(value) is tuple:
            return container_text(value, lambda part, _: self.name(part))
        return value if type(value) is str and value.strip() else self.shortened(label(value))

    def detail(self, option: Any) -> str:
        """What is printed on a card that goes by its name alone."""
        fields = attributes_of(option) if is_plain(option) and not isinstance(option, Enum) else {}
        if fields.get("name") != self.name(option):
            return ""
        return ", ".join(f"{key} {self.name(part)}" for key, part in fields.items() if key != "name" and part)

    def legend(self, options: Sequence[Any]) -> list[str]:
        """The names of the fields of options that are written without them."""
        samples = {type(each): each for each in options if is_plain(each) and not isinstance(each, Enum)}
        shapes = {cls.__name__: (attributes_of(each), self.name(each)) for cls, each in samples.items()}
        return [f"{cls}({', '.join(fields)})" for cls, (fields, name) in shapes.items() if name.startswith(f"{cls}(")]

    def news(self, log: Sequence[str]) -> list[str]:
        """Cards that go the same way share a line. A hidden pick is left out if the card's move follows."""
        entries = _without_transit([as_move(self.shortened(line)) for line in log if not _IDLE.fullmatch(line)])
        groups = [(way, [text for text, _ in group]) for way, group in groupby(entries, lambda entry: entry[1])]
        lines: list[str] = []
        for number, (way, texts) in enumerate(groups, 1):
            if not way:
                while (
                    texts
                    and re.search(r"[ (]\?[,)]|: \?$", texts[-1])
                    and number < len(groups)
                    and "?" not in groups[number][1]
                ):
                    texts.pop()
                following = groups[number][1][0] if number < len(groups) else None
                if texts and (said := re.fullmatch(r"seat \d+ chooses(?: play| card| choice_\d+)?: (.*)", texts[-1])):
                    # The card's move says it all.
                    texts = texts[: -1 if said[1] == following and "hand" in groups[number][0] else None]
                lines += map(_reworded, _subsets_joined(texts))
                continue
            faces = ", ".join(texts).split(", ")
            lines.append(f"{counted(len(faces), 'card') if set(faces) == {'?'} else ', '.join(texts)}{way}")
        return [f"… {len(lines) - _MOST_NEWS:,} more …", *lines[-_MOST_NEWS:]] if len(lines) > _MOST_NEWS else lines


def as_move(line: str) -> tuple[str, str]:
    """The cards and their way, or else the whole line and nothing."""
    cards, found, way = line.rpartition(" from ")
    is_move = found and re.search(" (to|under) ", way) and not line.startswith(("seat ", "chance picks "))
    return (cards, found + way) if is_move else (line, "")


def _without_transit(entries: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Hands that are passed round rest in a pile with no name on their way."""
    kept: list[tuple[str, str]] = []
    resting: dict[str, int] = {}
    for cards, way in entries:
        source, _, target = way.removeprefix(" from ").partition(" to ")
        if source in resting and (earlier := kept[index := resting.pop(source)])[0].count(",") == cards.count(","):
            kept[index] = earlier[0] if "?" in cards else cards, earlier[1].removesuffix(source) + target
            continue
        if target.startswith("new pile "):
            resting[target] = len(kept)
        elif not source.startswith("new pile "):
            resting.clear()
        kept.append((cards, way))
    return kept


def _subsets_joined(lines: list[str]) -> Iterator[str]:
    """A `choose_some` is one choice, though its items are asked about one by one."""
    items = [
        (line, re.fullmatch(r"(seat \d+ chooses(?: \w+| '[^']*')?) about (.*): (True|False)", line)) for line in lines
    ]
    for head, group in groupby(items, lambda item: item[1] and item[1][1]):
        if head is None:
            yield from (line for line, _ in group)
        else:
            yield f"{head}: {', '.join(item[2] for _, item in group if item and item[3] == 'True') or 'none'}"


def _reworded(line: str) -> str:
    if not (match := re.fullmatch(r"(seat \d+ chooses)(?: (\w+|'[^']*'))?: (.*)", line)):
        return line
    chosen = "in secret" if match[3] == "?" else match[3]
    return f"{match[1]} {_QUOTED.sub(lambda text: text[1], chosen)}" + _asked(match[2])


def _asked(ask: str | None) -> str:
    return f" ({ask.strip(chr(39))})" if ask and not is_nameless(ask) else ""


def is_nameless(ask: str) -> bool:
    """RECYCLE only numbers its questions."""
    return re.fullmatch(r"choice_\d+", ask) is not None
