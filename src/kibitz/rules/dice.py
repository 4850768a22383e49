"""Dice that stay on the table, perhaps under a cup. Both engines run this source."""

from collections.abc import Iterator
from typing import overload

from kibitz.rules import actions
from kibitz.rules.dialect import note_secrets, report_secrets, secrets_matter
from kibitz.rules.errors import RulesError
from kibitz.rules.events import Reading
from kibitz.rules.numpy_values import plain
from kibitz.rules.seats import EVERYONE, Viewers, check_viewers, viewer_mask
from kibitz.rules.table import observer, report_read


class Dice:
    """The faces of the last throw. Reads like a list, which is empty until the first `roll`."""

    _number = 0  # by which a `Tracker` knows it

    def __init__(self, sides: int = 6, seen_by: Viewers = EVERYONE) -> None:
        self._faces: list[int] = []
        self._viewers = viewer_mask(seen_by)
        self._unknown = 0  # a bit for each seat that has not seen these faces
        self._missed = 0  # and for each that never saw some earlier throw; only the solver tracks it
        self._is_enlisted = False
        self.sides = sides
        self.seen_by = seen_by

    def roll(self, count: int) -> list[int]:
        """Throw `count` dice in place of those that lay here, and return their faces."""
        count = count if isinstance(count, int) else plain(count)
        if not isinstance(count, int) or count < 0:
            raise RulesError(f"cannot roll {count!r} dice")
        if (watcher := observer()) is not None:
            watcher.on_throw(self)
        self._faces.clear()
        if secrets_matter() or watcher is not None:
            if secrets_matter():
                self._missed |= self._unknown
            self._hide_from(~self._viewers if count else 0)
        for _ in range(count):
            self._faces.append(actions.roll(self.sides))
        if watcher is not None:
            watcher.on_show_dice(self, self._viewers)
        return list(self._faces)

    def show(self, to: Viewers = EVERYONE) -> None:
        """Those seats see what is here now."""
        check_viewers(to)
        if (watcher := observer()) is not None:
            watcher.on_show_dice(self, viewer_mask(to))
        if secrets_matter() or watcher is not None:
            self._hide_from(self._unknown & ~viewer_mask(to))

    def count(self, face: int) -> int:
        report_read(self, Reading.ALL)
        return self._faces.count(face)

    def index(self, face: int) -> int:
        report_read(self, Reading.ALL)
        return self._faces.index(face)

    def __len__(self) -> int:
        return len(self._faces)

    def __contains__(self, face: object) -> bool:
        report_read(self, Reading.ALL)
        return face in self._faces

    def __iter__(self) -> Iterator[int]:
        report_read(self, Reading.ALL)
        return iter(self._faces)

    def __reversed__(self) -> Iterator[int]:
        report_read(self, Reading.ALL)
        return reversed(self._faces)

    @overload
    def __getitem__(self, index: int) -> int: ...
    @overload
    def __getitem__(self, index: slice) -> list[int]: ...
    def __getitem__(self, index: int | slice) -> int | list[int]:
        report_read(self, Reading.ALL)
        return self._faces[index]

    def __eq__(self, other: object) -> bool:
        report_read(self, Reading.ALL)
        return self._faces == other if isinstance(other, list) else self is other

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        report_read(self, Reading.ALL)
        return f"Dice({self._faces!r})"

    def _hide_from(self, seats: int) -> None:
        self._unknown = note_secrets(self._unknown, seats | self._missed)

    def _kibitz_tidy(self) -> None:
        if secrets_matter():
            report_secrets(0, self._unknown, False, self._missed)
