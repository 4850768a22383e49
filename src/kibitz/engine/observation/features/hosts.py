"""Has games played, and their features written: natively if the rules compile, and otherwise in CPython."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from random import Random
from typing import Any

from kibitz.compiler import cache, machine, outline
from kibitz.compiler.block import Executable
from kibitz.engine.core.interface import Setup
from kibitz.engine.core.relay import Relay
from kibitz.engine.core.streams import first_state
from kibitz.engine.cpython.worker import PythonWorker
from kibitz.engine.native.host import NativeHost
from kibitz.engine.observation.account.host import AccountHost
from kibitz.engine.observation.account.records import MOST_FORKS, NO_SEAT
from kibitz.engine.observation.account.tracker import TableLayout
from kibitz.engine.observation.features import kernel, nodes
from kibitz.engine.observation.features.counting import Groups
from kibitz.engine.observation.features.kernel import BEGIN, FAILED, WAITING, Episode
from kibitz.engine.observation.features.names import CardNames, FeatureNames
from kibitz.engine.observation.features.nodes import Card, Entry, Features, Node, Slot, Trait
from kibitz.engine.observation.features.recall import MOST_SEATS, Recall
from kibitz.engine.observation.features.shapes import Shapes
from kibitz.engine.observation.features.table import FeatureTable, Look
from kibitz.engine.observation.features.viewer import MOST_OPTIONS, Viewer
from kibitz.engine.observation.secrets import Secrets
from kibitz.rules.errors import KibitzError
from kibitz.rules.judged_ending import JudgedEnding
from kibitz.rules.records import Array, Words, address, allocate, numbers_of
from kibitz.rules.seat_layout import seating_of
from kibitz.rules.table import playing_with

TRIAL_STEPS, MOST_MOVES = 3000, 1 << 20
_LEAST_PACKED, _PACKED_PER_GAME = 1 << 23, 1 << 16  # bytes


@dataclass(frozen=True, slots=True)
class SeatFeatures:
    """What one seat knows, as numbers with names. A feature that is not listed is 0."""

    view: dict[str, float]
    options: list[dict[str, float]]  # in their order. It is empty unless the seat is to move


class ViewHost(AccountHost):
    """Holds what views are written to, and names their features."""

    is_native: bool

    def __init__(self, setup: Setup, secrets: Secrets) -> None:
        """The game must be in its starting position."""
        if setup.game.players > MOST_SEATS:
            raise KibitzError(f"features are written for games of up to {MOST_SEATS} seats")
        super().__init__(secrets.choices)
        self.secrets, self.cards, self.layout = secrets, CardNames(setup.game), TableLayout(setup.game)
        self.groups = allocate(Groups)
        self.features = state = allocate(Features)
        state.players, state.option_starts = setup.game.players, allocate(Words, MOST_OPTIONS + 1)
        teams = seating_of(setup.game).teams
        state.teams, state.team_of = len(teams), allocate(Words, state.players)
        for number, team in enumerate(teams):
            for seat in team:
                state.team_of[seat] = number
        state.codes, state.cards = len(self.cards.codes) + 1, allocate(Array[Card], nodes.MOST_CARDS)
        state.homes, state.owners = (allocate(Words, 2 * outline.MOST_TOKENS) for _ in range(2))
        state.traits, state.entries = (
            allocate(Array[Trait], nodes.MOST_TRAITS),
            allocate(Array[Entry], nodes.MOST_ENTRIES),
        )

    def name_by(self, shapes: Shapes, *, is_released: bool = False) -> FeatureNames:
        """Begin again with no nodes."""
        state = self.features
        state.slots, state.nodes = (
            allocate(Array[Slot], 2 << nodes.MOST_SLOT_BITS, is_large=self.is_native),
            allocate(Array[Node], nodes.MOST_NODES),
        )
        state.slots_used, state.counts_owners, state.is_released = 0, shapes.counts_owners, is_released
        state.by_code, state.codes_used = allocate(Words, nodes.MOST_CODES), 0
        state.slot_bits, state.ages = nodes.FIRST_SLOT_BITS, nodes.REMEMBERED
        self.names = FeatureNames(state, self.reader, self.record.tokens, self.cards, self.secrets)
        self.names.shapes = shapes
        if self.names.named[nodes.UNSEEN].name in shapes.totalled:
            state.nodes[nodes.UNSEEN].totals = nodes.NOT_MET
        # RECYCLE lists all its piles once more. And CPython cannot tell, as the compiler can, what never changes.
        self.names.fields_left_out = {
            *["piles"] * self.layout.offers_unseen_cards,
            *(() if self.is_native else self.secrets.fixed),
        }
        self.go_by(self.choices)
        return self.names


class FeatureHost(ViewHost, ABC):
    most_trial_views: int

    def __init__(self, setup: Setup, secrets: Secrets) -> None:
        super().__init__(setup, secrets)
        self.look = allocate(Look)

    def entries(self, first: int = 0, end: int | None = None) -> tuple[list[int], list[float]]:
        """The nodes and the values that were last listed."""
        state = self.features
        count = (state.option_starts[0] if state.option_count else state.entry_count) if end is None else end
        listed, values = (numbers_of(state.entries, count, field)[first:].tolist() for field in ("node", "value"))
        return listed, values

    def option_entries(self) -> list[tuple[list[int], list[float]]]:
        starts = self.features.option_starts
        return [self.entries(starts[at], starts[at + 1]) for at in range(self.features.option_count)]

    def named(self) -> SeatFeatures:
        return SeatFeatures(self._by_name(*self.entries()), [self._by_name(*each) for each in self.option_entries()])

    def _by_name(self, listed: list[int], values: list[float]) -> dict[str, float]:
        found: dict[str, float] = {}
        for node, value in zip(listed, values, strict=True):
            if name := self.names.named[node].feature:
                found[name] = found.get(name, 0.0) + value
        # The order in which they were met may tell how hidden cards lie.
        return dict(sorted(found.items()))

    def features_after(self, path: Sequence[int], seat: int) -> SeatFeatures | None:
        """The path has the index of every outcome and option. None if this engine cannot follow it."""
        if len(path) > MOST_FORKS:
            raise KibitzError(f"features are written for games of up to {MOST_FORKS:,} steps")
        script, look = self.record.script, self.look
        for at, index in enumerate(path):
            script.steps[at].index = index
        script.length, look.stops_at_chance, look.wants_options = len(path), True, True
        try:
            return self.named() if self._follow_script(seat) else None
        finally:
            script.length, look.stops_at_chance = 0, False

    @abstractmethod
    def _follow_script(self, seat: int) -> bool: ...

    @abstractmethod
    def play_trials(self, first: int, on_view: Callable[[], bool]) -> None:
        """Play games at random, and write a view at each choice, until `on_view` gives False."""


class NativeFeatures(FeatureHost):
    is_native, most_trial_views = True, 12_000

    def __init__(self, setup: Setup, secrets: Secrets) -> None:
        """Raises `OutsideSubset` if the rules do not compile."""
        super().__init__(setup, secrets)
        program = cache.compiled(kernel.features_source(setup, self.layout))
        services = {**self.services(), nodes.new_node: self._new_node}
        self.host, self._max_steps = NativeHost(Executable(program), setup, services), setup.max_steps
        self.attach(self.host.block, program.legend)
        self.registers = registers = self.host.block.registers(kernel.EpisodeRegisters)
        views = self.host.block.registers(kernel.ViewRegisters)
        views.features, views.groups, registers.look = self.features, self.groups, self.look
        self.make_room(1, 0)

    def _new_node(self, parent: int, how: int, step: int) -> int:
        """The first view names hundreds, which on a busy machine must not pass for an endless loop."""
        self.host.table.pulse += 1
        return self.names.new_node(parent, how, step)

    def make_room(self, games: int, actions: int) -> None:
        registers, size = self.registers, max(_LEAST_PACKED, games * _PACKED_PER_GAME)
        registers.count, registers.episodes = games, allocate(Array[Episode], games)
        registers.endings = allocate(Array[JudgedEnding], games, self.features.players)
        registers.action_count, registers.options_of_actions = actions, allocate(Words, games * actions)
        registers.most_moves = min(self._max_steps, MOST_MOVES) + 1
        registers.moves, registers.rows, registers.masks = allocate(Words, games * registers.most_moves), 0, 0
        self.host.table.max_steps = registers.most_moves - 1
        # Each step packs the positions into one of these, from the other.
        self._rooms = [allocate(Words, (size + 2 * machine.LONGEST_PACKED) // 8) for _ in range(2)]
        self._spans = [(address(room), address(room) + size) for room in self._rooms]
        self.episodes: Array[Episode] = registers.episodes

    def step(self) -> None:
        """Each episode does as its `choice` says."""
        self._spans.reverse()
        self.registers.free, self.registers.last_free = self._spans[0]
        if self.host.run("step_all") is not None:
            # A loop that never ends, or a position too large to pack. CPython will tell which game it was.
            for episode in self.episodes:
                episode.status = FAILED

    def _follow_script(self, seat: int) -> bool:
        episode = self.episodes[0]
        episode.choice, episode.viewer = BEGIN, seat
        self.step()
        return episode.status != FAILED

    def play_trials(self, first: int, on_view: Callable[[], bool]) -> None:
        episode, random, players = self.episodes[0], Random(first), self.features.players
        self.look.wants_options = True
        for number in range(first, first + self.most_trial_views):
            episode.choice, episode.seed = BEGIN, first_state(0, number, 0)
            for move in range(TRIAL_STEPS):
                episode.viewer = random.randrange(players) if move % 4 == number % 4 else NO_SEAT
                self.step()
                if episode.status == FAILED and self.host.block.machine.interrupt:
                    return
                if episode.status != FAILED and not on_view():
                    return
                if episode.status != WAITING:
                    break
                episode.choice = random.randrange(episode.option_count)


class PythonFeatures(FeatureHost):
    is_native, most_trial_views = False, 500

    def __init__(self, setup: Setup, secrets: Secrets) -> None:
        super().__init__(setup, secrets)
        self._worker = PythonWorker(Setup(setup.game, setup.agents, setup.max_steps))
        self.sit_at(self._worker.table)
        self._worker.front = self._front = FeatureTable(_Counting(self.table), Viewer(setup.game, Recall(self.layout)))
        self._worker.on_start = self._begin
        self.write_view = self._front.write_view
        self.features.row = self.look.mask = 0

    def _begin(self) -> None:
        self._front.viewer.recall = Recall(self.layout)
        self._front.viewer.recall.start()
        self.record.cursor, self.look.mover = 0, 0

    def at_chance(self) -> None:
        self._write_at_the_end()
        self.table.stop()

    def _write_at_the_end(self) -> None:
        look, self.outliner.calls = self.look, []
        look.viewer, look.mover = look.mover if look.viewer == NO_SEAT else look.viewer, NO_SEAT
        self.write_view()
        self.outliner.calls = None

    def _during(self, work: Callable[[], object]) -> None:
        with redirect_stdout(io.StringIO()), playing_with(account=self):
            self._worker.try_out(work)

    def _follow_script(self, seat: int) -> bool:
        def follow() -> None:
            if self._worker.play_trial(0) is not None or self.table.steps >= self.table.max_steps:
                self._write_at_the_end()

        stamp, self.look.viewer, self.at_stop = self.features.view_stamp, seat, self.table.stop
        self._during(follow)
        return self.features.view_stamp != stamp and self.features.length < outline.MOST_TOKENS

    def play_trials(self, first: int, on_view: Callable[[], bool]) -> None:
        random, look, is_wanted = Random(first), self.look, True

        def at_stop() -> None:
            nonlocal is_wanted
            if not (is_wanted := on_view()) or self.table.steps > TRIAL_STEPS:
                self.table.stop()
            look.choice = random.randrange(look.option_count)
            look.viewer = random.randrange(self.features.players) if random.random() < 0.25 else NO_SEAT

        def play() -> None:
            nonlocal is_wanted
            for number in range(first, first + self.most_trial_views):
                if is_wanted and self._worker.play_trial(number) is not None:
                    self._write_at_the_end()
                    is_wanted = on_view()

        self.at_stop, look.viewer, look.wants_options = at_stop, NO_SEAT, True
        self._during(play)


class _Counting(Relay):
    """CPython's table, which counts a decision only as it answers it."""

    def count_decision(self, options: Sequence[Any]) -> None:
        self.inner.take_step()
