"""CPython does not show a value that is half-way through an expression, so a secret there is found by what it does.

A history is played on from its stop with a twin's cards and dice in place of its own. Unless a secret lies somewhere
else too, it must then go as the twin does.
"""

from typing import Any

from kibitz.compiler import outline
from kibitz.compiler.outline import Root
from kibitz.engine.core.streams import first_state
from kibitz.engine.observation.account.records import BY_SCRIPT, CHOICE, PASSING
from kibitz.engine.observation.account.twins import list_hidden, propose_change, replay_changed, replay_script
from kibitz.engine.observation.leaks.findings import Example
from kibitz.engine.observation.leaks.runners import PLAY_AT_RANDOM, PythonRunner
from kibitz.rules.dice import Dice
from kibitz.rules.pile import Pile
from kibitz.rules.seen import is_plain

_MOST_GAMES, _MOST_STEPS = 100, 8000


def find_unnamed_secret(runner: PythonRunner) -> list[Example]:
    """One at most."""
    trials = _Transplants(runner)
    runner.during(trials.play)
    return trials.found


class _Transplants:
    def __init__(self, runner: PythonRunner) -> None:
        self._runner, self._record = runner, runner.record
        self._holders: list[Pile[Any] | Dice] = [*runner.layout.piles, *runner.layout.cups]
        self._contents: list[Any] | None = None
        self.found: list[Example] = []

    def play(self) -> None:
        runner, record = self._runner, self._record
        last_step, look = runner.steps + _MOST_STEPS, runner.at_stop
        for number in range(_MOST_GAMES):
            record.seat, record.stream = number % runner.layout.players, first_state(2, number, 0)
            runner.at_stop, runner.number = look, number
            runner.run(PLAY_AT_RANDOM)
            choices = [fork for at in range(record.history.length) if (fork := record.history.forks[at]).kind == CHOICE]
            if own := [at for at, fork in enumerate(choices) if fork.seat == record.seat and not fork.is_sealed]:
                record.stop_at = own[record.below(len(own))]
                self._try_a_twin()
            if self.found or runner.steps > last_step:
                return

    def _try_a_twin(self) -> None:
        runner, record = self._runner, self._record
        if not replay_script(runner) or not list_hidden(record.history, False):
            return
        propose_change(True)
        record.change.must_differ, self._contents, runner.at_stop = True, None, self._go_on
        replay_changed(runner)
        if self._contents is None or not (causes := record.causes):
            return
        theirs, record.steps = (runner.verdict, runner.table.steps), record.steps + 2 * runner.table.steps
        scripts = tuple(
            tuple(each.forks[at].index for at in range(each.length)) for each in (record.history, record.twin)
        )
        replay_script(runner)
        if (runner.verdict, runner.table.steps) != theirs:
            self.found.append(Example(Root(outline.PENDING), (), record.seat, causes, scripts))

    def _go_on(self) -> None:
        """At random, and alike in both games."""
        known = self._runner.follower.witness
        if self._record.mode == BY_SCRIPT:
            for holder, contents in zip(self._holders, self._contents or (), strict=True):
                _held_by(holder)[:] = contents
        elif all(holder in self._holders for holder in [*filter(len, known.piles), *filter(len, known.cups)]):
            contents = [list(_held_by(holder)) for holder in self._holders]
            # Objects that play has made are not the same ones in the other game.
            self._contents = contents if all(is_plain(card) for cards in contents for card in cards) else None
        self._record.mode = PASSING


def _held_by(holder: Pile[Any] | Dice) -> list[Any]:
    return holder._cards if isinstance(holder, Pile) else holder._faces
