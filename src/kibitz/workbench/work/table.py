"""Holds one game while people play it."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from kibitz.analysis.playtest.results import Outcome
from kibitz.analysis.playtest.sitting import Sitting, live_game, open_table
from kibitz.engine.trace.live_game import LiveGame, Made, Turn
from kibitz.engine.trace.telling_turns import telling_turns
from kibitz.rules.errors import KibitzError
from kibitz.rules.loading.open_rules import open_rules
from kibitz.rules.phrases import counted
from kibitz.rules.source.places import located
from kibitz.rules.source.watchdog import watchdogs_asleep
from kibitz.workbench.history import Move, TableRecord
from kibitz.workbench.processes import Channel
from kibitz.workbench.snapshots import Snapshot
from kibitz.workbench.work.frames import FrameMaker

_MOST_FRAMES = 200  # of agents' moves, between two of people's
_SECONDS_BETWEEN_UPDATES = 0.15
_MOST_WARNINGS = 3


def sitting_of(record: TableRecord, moves: Sequence[Move]) -> Sitting:
    return Sitting([seat.agent for seat in record.seats], record.seed, {move.step: move.pick for move in moves})


def giveaways(channel: Channel, snapshot: Snapshot) -> list[str]:
    """Warnings of what a table cannot keep from its seats."""
    cause = "who is asked here depends on a secret, and every seat is told who chooses, even with seen_by"
    advice = "If that gives a hidden role away, ask every seat the same question, and use only the answer that counts."
    with snapshot.in_force() as source, open_rules(source) as rules:
        places = telling_turns(rules.build(snapshot.settings))
        return [located(place, cause, advice) for place in places[:_MOST_WARNINGS]]


def host(
    channel: Channel, snapshot: Snapshot, pictures: Mapping[str, str], record: TableRecord, moves: Sequence[Move]
) -> None:
    """Sends "update" with new moves, frames, who is awaited and the outcome. Receives people's picks."""
    sitting = sitting_of(record, moves)
    with snapshot.in_force() as source, open_table(source, snapshot.settings, sitting) as study:
        game = live_game(study, sitting)
        table = _Host(channel, game, pictures, moves, [list(team) for team in study.seating.teams])
        try:
            if game.play_through() is None:
                raise KibitzError(f"the game was stopped after {counted(study.plan.max_steps, 'step')}")
        finally:
            table.update()


class _Host:
    def __init__(
        self,
        channel: Channel,
        game: LiveGame,
        pictures: Mapping[str, str],
        moves: Sequence[Move],
        teams: list[list[int]],
    ) -> None:
        self._channel, self._game, self._teams = channel, game, teams
        self._makers = {seat: FrameMaker(game, seat, pictures) for seat in game.people}
        # A turn goes by the seat's own count, since the number of another seat's choices can be a secret.
        self._turns = Counter(move.seat for move in moves)
        self._latest = {move.seat: move.step for move in moves}
        self._stored = max(self._latest.values(), default=0)
        self._moves: list[Move] = []
        self._frames: list[tuple[int, str]] = []
        self._updated, self._unasked = 0.0, 0
        game.at_question, game.after_choice, game.at_end = self._at_question, self._after_choice, self._at_end

    def update(self, awaited: Mapping[int, int] | None = None, outcome: Any = None) -> None:
        """`awaited` has each seat's turn, if the game waits."""
        self._channel.send("update", self._moves, self._frames, awaited, outcome)
        self._moves, self._frames, self._updated = [], [], time.monotonic()

    def _at_question(self) -> None:
        game = self._game
        if game.is_amid_subset:
            return
        while turns := game.turns():
            self._show(turns, list(turns))
            self.update({seat: self._turns[seat] for seat in turns})
            with watchdogs_asleep():
                self._take(turns, *self._channel.receive())
            self._updated, self._unasked = 0.0, 0
        assert game.question is not None
        seat = game.question.seat
        if seat in game.people and game.step == self._latest.get(seat):
            self._makers[seat].note_choice()
        elif game.step > self._stored and not game.question.sealed and self._unasked < _MOST_FRAMES:
            self._unasked += 1
            self._show({}, [seat])
            if time.monotonic() - self._updated > _SECONDS_BETWEEN_UPDATES:
                self.update()

    def _show(self, turns: Mapping[int, Turn], waiting: list[int]) -> None:
        for seat, maker in self._makers.items():
            self._frames.append((seat, maker.frame(turns.get(seat), turn=self._turns[seat], waiting=waiting)))

    def _take(self, turns: Mapping[int, Turn], seat: int, number: int, pick: Any, seconds: float) -> None:
        if (turn := turns.get(seat)) is None or number != self._turns[seat]:
            return
        if not turn.allows(pick):
            self._channel.send("refusal", seat, "That is not one of your options.")
            return
        name, indexes = self._makers[seat].layout.tabletop.name, pick if isinstance(pick, list) else [pick]
        words = ", ".join(name(turn.view.options[index]) for index in indexes) or "none"
        self._note(Move(turn.step, seat, pick, _with_ask(turn.view.ask, words), seconds, time.time()))
        self._turns[seat] += 1
        self._latest[seat] = turn.step

    def _after_choice(self, made: Made) -> None:
        if made.seat not in self._game.people and made.options > 1 and made.step not in self._game.picks:
            words = next(iter(self._makers.values())).layout.tabletop.shortened(made.chosen)
            words = words if made.item is None else f"{words}: {('yes', 'no')[made.index]}"
            self._note(Move(made.step, made.seat, made.index, _with_ask(made.ask, words), None, time.time()))

    def _note(self, move: Move) -> None:
        self._game.picks[move.step] = move.pick
        self._moves.append(move._replace(words=move.words.encode(errors="replace").decode()))

    def _at_end(self) -> None:
        assert self._game.verdict is not None
        scores, winners, terms = self._game.verdict
        self._show({}, [])
        self.update({}, asdict(Outcome(list(map(float, scores)), winners, terms, self._teams, self._game.step)))


def _with_ask(ask: str | None, words: str) -> str:
    return words if ask is None else f"{ask}: {words}"
