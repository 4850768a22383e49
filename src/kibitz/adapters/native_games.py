"""Games that native code steps, numbers and observes. Where it cannot, one of them is followed as a `Turn`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kibitz.adapters.actions import Action
from kibitz.adapters.numbered_game import FEATURES, Numbered, Turn
from kibitz.adapters.released_columns import released_column
from kibitz.adapters.rewards import SCORE, rewards
from kibitz.engine.observation.account.records import NO_SEAT
from kibitz.engine.observation.features import nodes
from kibitz.engine.observation.features.hosts import MOST_MOVES, NativeFeatures
from kibitz.engine.observation.features.kernel import CUT_SHORT, FAILED, WAITING
from kibitz.engine.observation.features.shapes import Shapes
from kibitz.engine.observation.features.table import LOOK_AGAIN
from kibitz.rules.errors import KibitzError
from kibitz.rules.records import bytes_of
from kibitz.rules.seen import Opaque, fields_of, is_frozen, is_plain


class NativeGames:
    def __init__(self, game: Numbered, host: NativeFeatures, count: int) -> None:
        self.game, self.host, self._walk = game, host, game.first.walk
        is_released = game.observation != FEATURES
        self._names = host.name_by(Shapes() if is_released else self._walk.shapes(), is_released=is_released)
        self._names.set_columns(self._column)
        host.make_room(count, actions := len(game.choices.actions))
        host.registers.row_size, host.look.wants_options = len(game.features), False
        self.episodes = host.episodes
        for episode in self.episodes:
            episode.viewer = NO_SEAT
        self._shapes = (count, len(game.features)), (count, actions)
        self._endings = np.frombuffer(bytes_of(host.registers.endings), np.float64).reshape(count, -1)
        self._paid: dict[tuple[int, int], list[float]] = {}  # by the winners and the terms
        self._may_cut_short = game.first.max_steps <= MOST_MOVES
        self._turns: dict[int, tuple[Turn, int]] = {}  # with the moves that it has followed

    def step(self) -> None:
        """Each game does as its `choice` says. The arrays are new, so that they are the caller's to keep."""
        self.rows, self.masks = np.empty(self._shapes[0], np.float32), np.zeros(self._shapes[1], np.int8)
        registers = self.host.registers
        registers.rows, registers.masks = (each.__array_interface__["data"][0] for each in (self.rows, self.masks))
        self.host.step()
        for episode in () if self._may_cut_short else self.episodes:
            episode.status = FAILED if episode.status == CUT_SHORT else episode.status

    def forget(self, begins: Callable[[int], Any]) -> None:
        """Before some of them begin another game."""
        self._turns = {number: each for number, each in self._turns.items() if not begins(number)}

    def needs_turn(self, number: int) -> bool:
        """To tell which actions are legal."""
        episode = self.episodes[number]
        return episode.status == FAILED or (episode.status == WAITING and episode.lacks_actions)

    def turn(self, number: int) -> Turn:
        """Raises `GameFault` if the rules fail on the way, and then stays before that move."""
        episode, registers = self.episodes[number], self.host.registers
        turn, followed = self._turns.get(number) or (self.game.begin(episode.seed), 0)
        if followed < episode.move_count:
            turn = Turn(self.game, turn.position.copy())
        try:
            for at in range(followed, episode.move_count):
                turn.position.apply_index(registers.moves[number * registers.most_moves + at])
                followed += 1
        except KibitzError:
            episode.move_count = followed
            raise
        finally:
            self._turns[number] = turn, followed
        return turn

    def choose_by_turn(self, number: int, action: int) -> None:
        episode, before = self.episodes[number], self.turn(number)
        turn = before.after(action)
        has_moved = turn.position is not before.position and episode.status != FAILED
        self._turns[number] = turn, episode.move_count + has_moved
        episode.choice = before.legal[action].indexes[0] if has_moved else LOOK_AGAIN

    def rewards(self, number: int) -> list[float]:
        """Of a game that native code has played to its end."""
        winners, terms = self._endings[number, :2].view(np.int64).tolist()
        if self.game.reward == SCORE or (winners, terms) not in self._paid:
            scores = self._endings[number, 2:].tolist()
            self._paid[winners, terms] = rewards(self.game.reward, scores, winners, terms, self.game.seating)
        return self._paid[winners, terms]

    def _column(self, node: int) -> int:
        named = self._names.named[node]
        if named.how == nodes.ACTION:
            return self._action(self._names.named[named.parent].step, named.step)
        if self.game.observation != FEATURES:
            return released_column(self._names, node, self.game.encoder)
        return self.game.named_encoder.column(named.feature) if named.feature else nodes.LEFT_OUT

    def _action(self, ask: str | None, option: object) -> int:
        # Objects that look alike are told apart by where they stand among the options.
        is_named = _is_whole(option) or self._names.cards.has_home(option)
        if not is_named or ask in self.game.survey.blind_questions:
            return nodes.NEEDS_CPYTHON
        number = self.game.choices.number(Action(ask, self._names.cards.full(option)))
        return nodes.NEEDS_CPYTHON if number is None else number


def _is_whole(value: object) -> bool:
    """Whether it is a plain value, of which native code has told every part."""
    if isinstance(value, Opaque):
        return False
    if isinstance(value, (tuple, list)):
        return all(map(_is_whole, value))
    if is_frozen(value):
        return all(hasattr(value, name) and _is_whole(part) for name, part in fields_of(value))
    return is_plain(value)
