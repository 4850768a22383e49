"""Names for options, cards and piles that stay the same from position to position."""

from collections.abc import Iterator
from typing import Any

from kibitz.engine.observation.knowledge import Knowledge
from kibitz.engine.observation.views.view import NAMELESS, SeatCopier, named_fields
from kibitz.rules.dice import Dice
from kibitz.rules.game import Game
from kibitz.rules.pile import Pile
from kibitz.rules.seen import Path, SeenPile, fields_of, home_of, is_frozen, is_plain, label


class _ObjectFinder(SeatCopier):
    """Notes the objects that it meets, which keeps their ids their own."""

    def __init__(self, game: Game) -> None:
        super().__init__(game, 0, None)
        self.objects: dict[int, Any] = {}
        for name, value in named_fields(game):
            self.copy(value, (name,))

    def copy(self, value: Any, path: Path, mask: Any = None) -> Any:
        seen = super().copy(value, path, mask)
        if id(value) in self.met:
            self.objects[id(value)] = value
        return seen


class _Namer(SeatCopier):
    def __init__(self, game: Game, seat: int, known: Knowledge | None, met: dict[int, Any]) -> None:
        super().__init__(game, seat, known)
        self._game = game
        self._now: _ObjectFinder | None = None
        self.met = dict(met)

    def copy(self, value: Any, path: Path, mask: Any = None) -> Any:
        if isinstance(value, (Pile, Dice)) and id(value) not in self.met:
            self._now = self._now or _ObjectFinder(self._game)
            if id(value) in self._now.met:
                return self._now.met[id(value)]
        return super().copy(value, path, mask)


class OptionLabels:
    """An object is named by where it was as the game began. One that play has made is written out."""

    def __init__(self, game: Game) -> None:
        """The game must be in its starting position."""
        self._game, survey = game, _ObjectFinder(game)
        self._met, self._objects = survey.met, survey.objects
        self.holders = [value for key, value in survey.objects.items() if type(survey.met[key]) is SeenPile]
        self.of_holders = {id(holder): label(survey.met[id(holder)]) for holder in self.holders}

    def of(self, values: Any, seat: int = 0, known: Knowledge | None = None) -> list[str]:
        if all(map(is_plain, values)):
            return list(map(label, values))
        namer = _Namer(self._game, seat, known, self._met)
        return [label(namer.copy(value, NAMELESS)) for value in values]

    def has_home(self, value: Any) -> bool:
        home = home_of(self._met.get(id(value)))
        return bool(home) and home is not None and home[0] is not None

    def inside(self, value: Any) -> Iterator[Any]:
        """What an option's name is made of."""
        if isinstance(value, (tuple, list, set, frozenset)):
            yield from value
        elif isinstance(value, dict):
            yield from (*value, *value.values())
        elif is_frozen(value):
            yield from (part for _, part in fields_of(value))
        elif not is_plain(value) and not isinstance(value, (Pile, Dice)) and home_of(self._met.get(id(value))) is None:
            yield from (part for _, part in named_fields(value))
