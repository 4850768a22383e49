"""Tells what has happened with the names that seats and places have on the table, and with cards and dice as such."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from kibitz.report.play.scene import Face, Word
from kibitz.report.play.tabletop import as_move
from kibitz.rules.parameters import split_at_commas

_ROLL = re.compile(r"d(\d+) rolls (\d+)")
_THROW = re.compile(r"(.* (?:rolls|shows)) \[([\d, ]+)]")
_CHOICE = re.compile(r"(seat \d+ chooses )(.*?)( \([^()]*\))?")
_PICK, _USUAL_SIDES = "chance picks ", 6


class NewsWriter:
    def __init__(self, places: Mapping[str, tuple[int | None, str]], cards: Mapping[str, Face]) -> None:
        self._places, self._cards = places, cards
        names = "|".join(map(re.escape, sorted(places, key=len, reverse=True))) or "(?!)"
        self._names = re.compile(rf"(?<![\w.\[])(seat \d+|{names})(?![\w\[.])")

    def lines(self, news: Sequence[str]) -> list[list[Word]]:
        lines: list[list[Word]] = []
        for are_rolls, group in groupby(news, lambda line: _ROLL.fullmatch(line) is not None):
            if are_rolls:
                rolls = [match for line in group if (match := _ROLL.fullmatch(line))]
                for sides, same in groupby(rolls, lambda match: int(match[1])):
                    lines.append([Word(f"d{sides} rolls"), *(Word(each[2], die=sides) for each in same)])
            else:
                lines += [list(self._line(line)) for line in _picks_joined(group)]
        return lines

    def players_of(self, news: Sequence[str], pile: str) -> dict[str, int | None]:
        """By card, the seat from whose pile it last came to this one."""
        found: dict[str, int | None] = {}
        for cards, way in map(as_move, news):
            source, _, target = way.removeprefix(" from ").partition(" to ")
            if target == pile:
                found |= dict.fromkeys(cards.split(", "), self._places.get(source, (None,))[0])
        return found

    def _line(self, line: str) -> Iterator[Word]:
        cards, way = as_move(line)
        if way:
            names = [cards] if cards in self._cards else [each.strip() for each in split_at_commas(cards)]
            are_known = all(name in self._cards for name in names)
            yield from (Word(name, face=self._cards[name]) for name in names) if are_known else [Word(cards)]
            yield from self._words(way)
        elif throw := _THROW.fullmatch(line):
            yield from self._words(throw[1])
            yield from (Word(face, die=_USUAL_SIDES) for face in throw[2].split(", "))
        elif choice := _CHOICE.fullmatch(line):
            yield from self._words(choice[1])
            yield Word(choice[2], face=None if choice[2].isdigit() else self._cards.get(choice[2]))
            yield from [Word(choice[3].strip())] if choice[3] else []
        else:
            yield from self._words(line)

    def _words(self, text: str) -> Iterator[Word]:
        for number, piece in enumerate(self._names.split(text)):
            if number % 2 and piece in self._places:
                seat, title = self._places[piece]
                yield from [Word(f"seat {seat}'s", seat)] * (seat is not None)
                yield Word(title)
            elif number % 2:
                yield Word(piece, int(piece.removeprefix("seat ")))
            elif piece.strip():
                yield Word(piece.strip())


def _picks_joined(lines: Iterable[str]) -> Iterator[str]:
    for are_picks, group in groupby(lines, lambda line: line.startswith(_PICK)):
        if are_picks:
            yield _PICK + ", ".join(line.removeprefix(_PICK).strip("'") for line in group)
        else:
            yield from group
