"""A position as OpenSpiel sees it, and its observers."""

from typing import Any

import numpy as np
import pyspiel

from kibitz.adapters.numbered_game import Numbered, Turn
from kibitz.analysis.start import Position
from kibitz.engine.stepper.stops import Trail


class _Place:
    """OpenSpiel clones a state by copying its attributes, and saves it by pickling them. Only the actions are saved."""

    def __init__(self, trail: Trail, turn: Turn | None, choices: int) -> None:
        self.trail, self.turn, self.choices = trail, turn, choices

    def __deepcopy__(self, memo: Any) -> "_Place":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.trail.since(0)[1], self.choices)


def _unpickled(actions: list[int], choices: int) -> _Place:
    trail = Trail(None, 0, 0)
    for action in actions:
        trail = trail.then(action)
    return _Place(trail, None, choices)


class State(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: pyspiel.Game) -> None:
        super().__init__(game)
        self._place = _Place(Trail(None, 0, 0), game.first, 0)

    @property
    def turn(self) -> Turn:
        place = self._place
        if place.turn is None:
            turn: Turn = self.get_game().first
            for action in place.trail.since(0)[1]:
                turn = turn.after(action)
            place.turn = turn
        return place.turn

    @property
    def position(self) -> Position:
        """A copy of the kibitz position, with all its secrets."""
        return self.turn.position.copy()

    def current_player(self) -> int:
        if self.is_terminal():
            return int(pyspiel.PlayerId.TERMINAL)
        seat = self.turn.position.seat
        return int(pyspiel.PlayerId.CHANCE) if seat is None else seat

    def is_terminal(self) -> bool:
        """A game that is cut short is terminal too, and returns 0."""
        position, place = self.turn.position, self._place
        if position.over:
            return True
        # An option that takes several steps can make a game longer than its own count of them.
        taken = place.choices if position.seat is not None else place.trail.length - place.choices
        return taken >= position.max_steps

    def returns(self) -> list[float]:
        paid = self.turn.rewards()
        if self.turn.position.scores is not None:
            self.get_game().facts.check_returns(paid)
        return paid

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(self.turn.odds) if self.turn.position.chance else []

    def _legal_actions(self, player: int) -> list[int]:
        return list(self.turn.legal)

    def _apply_action(self, action: int) -> None:
        place, turn = self._place, self.turn
        choices = place.choices + (turn.position.seat is not None)
        self._place = _Place(place.trail.then(action), turn.after(action), choices)

    def _action_to_string(self, player: int, action: int) -> str:
        text: str = self.get_game().facts.action_text(player, action)
        return text

    def __str__(self) -> str:
        game = self.turn.game
        chances, choices = game.chances.actions, game.choices.actions
        return "\n".join(
            str(chances[step.action]) if step.player < 0 else f"seat {step.player}: {choices[step.action]}"
            for step in self.full_history()
        )


class Observer:
    def __init__(self, game: Numbered, perfect_recall: bool) -> None:
        self._history = game.history_encoder if perfect_recall else None
        sizes = {"observation": len(game.features), **(self._history.sizes if self._history else {})}
        self.tensor = np.zeros(sum(sizes.values()), np.float32)
        self.dict = dict(zip(sizes, np.split(self.tensor, np.cumsum(list(sizes.values()))[:-1]), strict=True))

    def set_from(self, state: State, player: int) -> None:
        observation = self.dict["observation"]
        observation[:] = state.turn.array(player)
        if self._history is not None:
            self.tensor[len(observation) :] = self._history.array(*state.turn.information(player))

    def string_from(self, state: State, player: int) -> str:
        return state.turn.text(player) if self._history is None else state.turn.information(player).text
