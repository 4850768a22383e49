"""All that a seat's browser is told of a game. It is made from that seat's view and log, and from nothing else."""

import dataclasses
import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from kibitz.analysis.playtest.results import Outcome
from kibitz.engine.trace.live_game import LiveGame, Turn
from kibitz.report.play.layout import Layout
from kibitz.workbench.pictures import mark_of


class FrameMaker:
    def __init__(self, game: LiveGame, seat: int, pictures: Mapping[str, str]) -> None:
        """The game must be in its starting position."""
        self._game, self._seat, self._told = game, seat, 0
        self.layout = Layout(game.game, seat, game.secrets, {card: mark_of(name) for card, name in pictures.items()})

    def note_choice(self) -> None:
        """The seat is about to choose. What changes from here on is marked."""
        self.layout.remember(self._game.view(self._seat))
        self._told = len(self._game.log(self._seat))

    def frame(self, turn: Turn | None = None, /, **more: Any) -> str:
        game, seat = self._game, self._seat
        # A seat that is not being asked is not shown its options, even if it is about to take the only one.
        view = turn.view if turn else dataclasses.replace(game.view(seat), options=[], about=None)
        scene = self.layout.scene(view, game.log(seat), self._told, game.named[seat], turn.limits if turn else None)
        if game.verdict is not None:
            more["ending"] = Outcome(*game.verdict, [], game.step).ending
        return json.dumps({"type": "frame", **_plain(scene), **more}, default=_plain, separators=(",", ":"))


def _plain(part: Any) -> dict[str, Any]:
    """Less the fields that have their defaults."""
    return {name: value for name, usual in _defaults(part.__class__) if (value := getattr(part, name)) != usual}


@cache
def _defaults(cls: Any) -> list[tuple[str, Any]]:
    return [(each.name, each.default) for each in dataclasses.fields(cls) if not each.metadata.get("private")]
