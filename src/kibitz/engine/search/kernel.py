"""The table at which search players think natively. It is compiled with the rules, and mirrors `cpython`.

The real game suspends at a search player's choice. Its memory is then kept, and put back for each rollout.
"""

import dataclasses
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Annotated, Any

from kibitz.compiler import machine
from kibitz.compiler.intrinsics import (
    attempt,
    by_case,
    from_word,
    in_strategy,
    is_fixed_tuple,
    keep_block,
    put_block_back,
    restart,
    save_position,
    suspend,
    symbol_number,
    trap,
)
from kibitz.compiler.library.instances import compared_key
from kibitz.compiler.library.sort import family_of
from kibitz.compiler.machine import MACHINE
from kibitz.compiler.program import Source
from kibitz.engine.core.interface import Setup
from kibitz.engine.core.streams import below, next_word, scramble, search_state, streams_from
from kibitz.engine.learned import choices, restrictions
from kibitz.engine.learned.native import learned_overloads
from kibitz.engine.learned.records import PUPIL, learned_table
from kibitz.engine.native import kernel, resumable
from kibitz.engine.native.resumable import STOPPING, SteppingTable
from kibitz.engine.native.table import OUT_OF_STEPS, TABLE, take_step
from kibitz.engine.observation.account.follower import Follower
from kibitz.engine.observation.account.host import NATIVE_OVERLOADS
from kibitz.engine.observation.account.records import PASSING, RECORDING, account
from kibitz.engine.observation.account.tracker import TableLayout
from kibitz.engine.observation.account.witness import Witness, is_replay
from kibitz.engine.observation.features.recall import Recall
from kibitz.engine.observation.features.viewer import Viewer
from kibitz.engine.observation.knowledge import Knowledge, Redeal
from kibitz.engine.search import playouts
from kibitz.engine.search.replays import MOST_DEALS, begin_recording, make_deals, needs_replays
from kibitz.engine.search.secrecy import replaying
from kibitz.players.agent import AT_RANDOM
from kibitz.players.search import turns
from kibitz.players.search.arena import (
    AT_RANDOM_NOW,
    ENDLESS,
    IN_TREE,
    MC,
    NO_SEARCH,
    RolloutCounts,
    SearchArena,
    may_grow_trees,
    search_arena,
)
from kibitz.players.search.tree_search import note_chance
from kibitz.rules import dialect, value_order
from kibitz.rules.dialect import add_words, apart, shared
from kibitz.rules.records import Array, Pointer, Record, Registers, Words, address
from kibitz.rules.referee import Verdict
from kibitz.rules.table import observer, table

NOBODY_THINKS = -1

_ROOM_FOR_DEALS = 1 << 24  # bytes


class Deals(Record):
    """The positions that replays have found for the search in hand."""

    count: int
    starts: Annotated[Array[int], MOST_DEALS + 1]  # their addresses
    packed: Annotated[Words, (_ROOM_FOR_DEALS + 2 * machine.LONGEST_PACKED) // 8]


class SearchRegisters(Registers):
    arena: Pointer[SearchArena]  # its `ending` is that of the `StoppingRegisters`
    kept: Pointer[Words]  # the real game's memory, during a search
    wants_knowledge: bool
    tracks_knowledge: bool  # the same, except during a search
    thinker: int
    thinkers_options: int
    # A game that is begun again, with more memory or in CPython, must not count its rollouts twice.
    counted_game: int
    counts_before: RolloutCounts
    deals: Pointer[Deals]


SEARCH = SearchRegisters.in_native_code()


class NativeSearchTable(SteppingTable):
    def __init__(self, setup: Setup, *, for_solver: bool) -> None:
        super().__init__(setup, may_stop_at_chance=for_solver, may_stop_at_choices=for_solver)
        self.known, self.redeal = Knowledge(self.players), Redeal()
        self.follower: Follower | None = None  # only where search players may deal by replay
        self.viewer: Viewer | None = None  # only where a learned player has a seat
        if (secrecy := replaying(setup)) is not None:
            self.known = Witness(secrecy.layout(setup))
            self.follower = Follower(self, self.known)
        if setup.learned is not None:
            self.known = Recall(TableLayout(setup.game))
            self.viewer = Viewer(setup.game, self.known)
            if self.follower is not None:
                self.follower.tracker = self.known
        self.has_playouts = any(agent.search and agent.answer for agent in setup.agents)
        self.has_guides = any(agent.search and agent.lesson for agent in setup.agents)
        self.searches = any(agent.search for agent in setup.agents)
        self.may_skip_answer = any(agent.search or agent.aim for agent in setup.agents)
        self.grows_trees = any(agent.search and agent.search.kind != MC for agent in setup.agents)

    def start(self) -> None:
        super().start()
        turns.start_afresh()
        self.track(SEARCH.wants_knowledge)
        SEARCH.thinker = NOBODY_THINKS
        if self.follower is not None:
            begin_recording()
        if self.viewer is not None:
            if SEARCH.wants_knowledge:
                self.viewer.recall.start()
            choices.begin_game(TABLE.game, self.players)
        SEARCH.arena.begin_game(TABLE.max_steps)
        if SEARCH.arena.is_watched:
            SEARCH.arena.log.empty()
        if SEARCH.counted_game == TABLE.game:
            SEARCH.arena.counts.restore(SEARCH.counts_before.saved())
        SEARCH.counts_before.restore(SEARCH.arena.counts.saved())
        SEARCH.counted_game = TABLE.game

    def chance(self, outcomes: int) -> int:
        index = super().chance(outcomes)
        note_chance(index)
        return index

    def weighted(self, weights: list[float]) -> int:
        index = super().weighted(weights)
        note_chance(index)
        return index

    def draw(self, cards: list[Any], start: int, count: int) -> int:
        index = super().draw(cards, start, count)
        if self.grows_trees and SEARCH.arena.mode >= IN_TREE:
            note_chance(dialect.value_key(cards[start + index], index))
        return index

    def foresee(self, seat: int, options: int) -> None:
        if self.searches and not in_strategy() and not turns.is_in_rollout() and turns.has_to_think(+seat, options):
            SEARCH.thinker = +seat
            SEARCH.thinkers_options = options
            suspend()

    def decide(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None, sealed: bool
    ) -> int:
        if SEARCH.arena.mode == AT_RANDOM_NOW and not self.has_playouts and not self.has_guides:
            take_step()
            return self.at_random(len(options), lean)
        if not sealed:
            self.foresee(seat, len(options))
        if turns.is_in_rollout():
            take_step()
            if self.has_guides and self.viewer is not None and playouts.thinks_by_network(SEARCH.arena.seat):
                return playouts.choice_in_rollout(self, self.viewer, +seat, options, ask, about, lean, sealed)
            index = turns.choice_in_rollout(self, +seat, options, sealed)
            if self.has_playouts and index == AT_RANDOM:
                index = self.consult_agent_of(SEARCH.arena.seat, seat, options, ask, about)
            return self.at_random(len(options), lean) if index == AT_RANDOM else index
        if SEARCH.arena.seats[seat].kind == NO_SEARCH:
            index = super().decide(seat, options, ask, about, lean, sealed)
        else:
            self.count_decision(options)
            index = SEARCH.arena.seats[seat].plan
            if index == AT_RANDOM:
                index = self.at_random(len(options), lean)
        if self.may_skip_answer and self.viewer is not None and choices.is_unnoted(+seat, len(options)):
            choices.consider(self.viewer, +seat, +seat, options, ask, about, lean is not None)
            choices.note_choice(+seat, len(options), index)
        if self.may_skip_answer and self.viewer is not None:
            learned_table().is_noted = False
        turns.note_decision(+seat, len(options), index)
        return index

    def answer(self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None) -> int:
        is_learned = self.viewer is not None and choices.has_network(+seat, len(options))
        if self.viewer is not None and is_learned:
            choices.consider(self.viewer, +seat, +seat, options, ask, about, lean is not None)
        if self.viewer is not None and is_learned and learned_table().seats[+seat].role != PUPIL:
            index = choices.pick(+seat, len(options), TABLE.players.state, TABLE.decisions)
        else:
            index = super().answer(seat, options, ask, about, lean)
        if self.viewer is not None and is_learned:
            if restrictions.is_at_fork():
                index = learned_table().fork_option
                _new_luck(restrictions.luck_after_fork(), TABLE.steps_left)
            choices.note_choice(+seat, len(options), index)
        return index

    def count(self, name: str, amount: float, at: Any, seat: int | None) -> None:
        if not turns.is_in_rollout():
            super().count(name, amount, at, seat)

    @apart
    def think(self) -> None:
        seat, real = SEARCH.thinker, _streams()
        SEARCH.thinker = NOBODY_THINKS
        SEARCH.arena.stream = search_state(TABLE.seed, TABLE.game, TABLE.decisions, seat)
        if self.viewer is not None:
            self.viewer.recall.keep_memories(seat)
        frame = MACHINE.frame
        is_open = self.redeal.plan(self.known, seat)
        MACHINE.frame = frame
        # Packing leaves the garbage behind, which every rollout would otherwise copy.
        save_position(address(SEARCH.kept), False)
        resumable.resume_from(address(SEARCH.kept))
        keep_block(address(SEARCH.kept))
        if self.follower is not None:
            SEARCH.deals.starts[0], account().mode = address(SEARCH.deals.packed), PASSING
            is_needed = needs_replays(self.follower.tracker, seat)
            SEARCH.deals.count = make_deals(self, seat, SEARCH.thinkers_options) if is_needed else 0
            is_open &= SEARCH.deals.count == 0
        self.track(self.has_guides and playouts.thinks_by_network(seat))
        plan = turns.think(self, seat, SEARCH.thinkers_options, is_open)
        self.track(SEARCH.wants_knowledge)
        if self.follower is not None:
            account().mode = RECORDING
        may_go_on = turns.adopt(seat, plan, TABLE.max_steps)
        put_block_back(address(SEARCH.kept))
        _set_streams(real[0], real[1], real[2], real[3] if may_go_on else 0)

    def track(self, is_tracking: bool) -> None:
        SEARCH.tracks_knowledge = is_tracking
        if self.viewer is not None:
            learned_table().is_recalling = is_tracking

    def guided_plan(self, seat: int, options: int, is_open: bool) -> int:
        return playouts.guided_plan(self, seat, options, is_open) if self.has_guides else 0

    def rollout(self) -> bool:
        is_dealt = self.follower is not None and SEARCH.deals.count > 0
        if is_dealt:
            resumable.resume_from(SEARCH.deals.starts[self.below(SEARCH.deals.count)])
        else:
            put_block_back(address(SEARCH.kept))
        TABLE.pulse = add_words(TABLE.pulse, 1)
        bits, SEARCH.arena.stream = next_word(SEARCH.arena.stream)
        _new_luck(bits, SEARCH.arena.step_limit)
        if not is_dealt:
            self.redeal.deal(self.below)
        if self.has_guides and self.viewer is not None:
            frame, recall = MACHINE.frame, self.viewer.recall
            recall.imagine(self.follower.witness if self.follower is not None and is_dealt else recall)
            MACHINE.frame = frame
        if not resumable.attempt_with_views(self.play_to_ending):
            if MACHINE.reason in (machine.INTERRUPTED, machine.OUT_OF_MEMORY):
                trap(MACHINE.reason)
            if MACHINE.reason == OUT_OF_STEPS:
                SEARCH.arena.steps_taken = ENDLESS
            MACHINE.depth = 0
            MACHINE.reason = machine.FAULT
            return False
        SEARCH.arena.steps_taken = SEARCH.arena.step_limit - TABLE.steps_left
        return True

    @apart
    def replay(self) -> bool:
        assert self.follower is not None
        restart()
        TABLE.pulse = add_words(TABLE.pulse, 1)
        self.follower.begin_replay()
        if not attempt(self.play_to_ending) and MACHINE.reason in (machine.INTERRUPTED, machine.OUT_OF_MEMORY):
            trap(MACHINE.reason)
        MACHINE.depth, MACHINE.reason = 0, machine.FAULT
        return account().has_stopped

    def keep_deal(self, number: int) -> bool:
        starts = SEARCH.deals.starts
        if starts[number] - starts[0] > _ROOM_FOR_DEALS:
            return False
        starts[number + 1] = save_position(starts[number], False)
        return True

    def below(self, bound: int) -> int:
        index, SEARCH.arena.stream = below(SEARCH.arena.stream, bound)
        return index


def with_thinking(native: SteppingTable, at_other_stop: Callable[[], None]) -> Callable[[], Verdict]:
    """A function that plays one game through all its stops."""

    def play() -> Verdict:
        while not resumable.has_ended(native.play_to_ending):
            if isinstance(native, NativeSearchTable) and native.searches and SEARCH.thinker != NOBODY_THINKS:
                native.think()
            else:
                at_other_stop()
        scores, winners, terms = STOPPING.ending.judged(native.players)
        if isinstance(native, NativeSearchTable) and native.viewer is not None:
            choices.end_game(scores, winners, terms, native.referee)
        return scores, winners, terms

    return play


def search_source(setup: Setup) -> Source:
    native = NativeSearchTable(setup, for_solver=False)
    entry = kernel.batch_entry(setup, native, with_thinking(native, lambda: trap(machine.FAULT)))
    return with_search_arena(resumable.stepping_source(setup, native, entry, for_solver=False), native)


def with_search_arena(source: Source, native: NativeSearchTable) -> Source:
    def known() -> Knowledge | None:
        if (not native.searches and native.viewer is None) or in_strategy() or not SEARCH.tracks_knowledge:
            return None
        if native.viewer is not None and native.follower is not None and is_replay():
            return native.follower.witness
        return native.known

    overloads: dict[Any, Any] = {
        **source.overloads,
        observer: known,
        may_grow_trees: lambda: native.grows_trees,
        search_arena: lambda: SEARCH.arena,
        dialect.value_key: _value_key,
    }
    front, memories = source.overloads[table](), (*source.memories, native.known, native.redeal)
    if (viewer := native.viewer) is not None:
        front = choices.RecallTable(front, viewer.recall)
        overloads |= {**learned_overloads(viewer), table: lambda: front}
        source = dataclasses.replace(source, merges_equal_objects=True, is_outlined=True)
    if (follower := native.follower) is not None:
        follower.inner, memories = front, (*memories, follower.witness)
        overloads |= {**NATIVE_OVERLOADS, table: lambda: follower}
        source = dataclasses.replace(source, merges_equal_objects=True, packs_quickly=True)
    return dataclasses.replace(source, overloads=overloads, memories=memories)


def _streams() -> tuple[int, int, int, int]:
    return (
        TABLE.dice.state,
        TABLE.shuffles.state,
        TABLE.players.state,
        TABLE.steps_left,
    )


def _set_streams(dice: int, shuffles: int, players: int, steps_left: int) -> None:
    TABLE.dice.state = dice
    TABLE.shuffles.state = shuffles
    TABLE.players.state = players
    TABLE.steps_left = steps_left


def _new_luck(bits: int, steps_left: int) -> None:
    dice, shuffles, players = streams_from(bits)
    _set_streams(dice, shuffles, players, steps_left)


def _value_key(value: Any, otherwise: int) -> int:
    key: int = by_case(_key_of_one_type, value, otherwise)
    return key


@shared
def _key_of_one_type(value: Any, otherwise: int) -> int:
    """Not the numbers that the Python twin gives, but equal for just the same values."""
    family = family_of(value)[0]
    if value is None:
        return _salted(0, 0)
    if isinstance(value, (Enum, str)):
        return _salted(1 + isinstance(value, Enum), symbol_number(value))
    if isinstance(value, (int, float)):
        return _salted(3, +value) if isinstance(value, int) else _salted(4, from_word(int, value))
    if family == value_order.DATACLASS:
        return _key_of_items(5, compared_key(value), otherwise)
    if isinstance(value, (tuple, list, frozenset)):
        return _key_of_items(6, value, otherwise)
    return _salted(7, otherwise)


def _key_of_items(key: int, items: Any, otherwise: int) -> int:
    if is_fixed_tuple(items):
        return _key_of_items(_salted(key, _value_key(items[0], otherwise)), items[1:], otherwise) if len(items) else key
    for item in items:
        key = _salted(key, _value_key(item, otherwise))
    return key


@shared
def _salted(salt: int, number: int) -> int:
    return scramble(add_words(scramble(add_words(salt, 0x632BE59BD9B4E019)), number))
