"""Steps many games natively, and writes a view of each. It is compiled with the rules."""

import dataclasses
from typing import Any

from kibitz.compiler import machine
from kibitz.compiler.intrinsics import attempt, from_word, restart, save_position, suspend, trap
from kibitz.compiler.intrinsics import machine as instruction
from kibitz.compiler.library.host import ask as ask_host
from kibitz.compiler.machine import MACHINE
from kibitz.compiler.outline import MOST_TOKENS
from kibitz.compiler.program import Source
from kibitz.engine.core.interface import Setup
from kibitz.engine.native.kernel import source_for
from kibitz.engine.native.resumable import STOPPING, SteppingTable, resume_from
from kibitz.engine.native.table import OUT_OF_STEPS, TABLE, clear_tallies
from kibitz.engine.observation.account.host import NATIVE_OVERLOADS
from kibitz.engine.observation.account.records import NO_SEAT, account
from kibitz.engine.observation.account.tracker import TableLayout
from kibitz.engine.observation.features import counting, nodes, table, writer
from kibitz.engine.observation.features.counting import Groups
from kibitz.engine.observation.features.nodes import Features
from kibitz.engine.observation.features.recall import Recall
from kibitz.engine.observation.features.table import LOOK_AGAIN, FeatureTable, Look
from kibitz.engine.observation.features.viewer import Viewer
from kibitz.rules.dialect import add_words
from kibitz.rules.judged_ending import JudgedEnding
from kibitz.rules.records import Array, Pointer, Record, Registers, Word, Words, overlay
from kibitz.rules.table import observer
from kibitz.rules.table import table as table_in_use

BEGIN = -2  # in place of a choice
# How a game stands. One that has failed must go on in CPython.
WAITING, ENDED, CUT_SHORT, FAILED = range(4)

_AT_CHANCE = OUT_OF_STEPS + 1


class Episode(Record):
    choice: int  # the index of an option, LOOK_AGAIN or BEGIN
    seed: Word
    viewer: int  # NO_SEAT for the seat to move, or at the end for the seat that moved last
    status: int
    mover: int
    option_count: int
    lacks_actions: bool
    needs_cpython: bool  # for its view
    stops: Word  # a key of where the rules are waiting
    move_count: int
    # What it takes to go on.
    packed: int
    dice: Word
    shuffles: Word
    steps_left: int


class ViewRegisters(Registers):
    features: Pointer[Features]
    groups: Pointer[Groups]
    wants_view: bool


class EpisodeRegisters(Registers):
    look: Pointer[Look]
    count: int
    episodes: Pointer[Array[Episode]]
    endings: Pointer[Array[JudgedEnding]]
    free: int  # the address at which the next position is packed, and the last at which one may be
    last_free: int
    # Each game has a row of each. The first two are addresses, or 0.
    rows: int
    masks: int
    options_of_actions: Pointer[Words]
    moves: Pointer[Words]
    row_size: int
    action_count: int
    most_moves: int


VIEWS, EPISODES = ViewRegisters.in_native_code(), EpisodeRegisters.in_native_code()


def features_source(setup: Setup, layout: TableLayout) -> Source:
    native = SteppingTable(setup, may_stop_at_chance=False, may_stop_at_choices=False)
    recall = Recall(layout)
    front = FeatureTable(native, Viewer(setup.game, recall))

    def play_on() -> int:
        while not attempt(native.play_to_ending):
            if MACHINE.reason == machine.INTERRUPTED:
                trap(MACHINE.reason)
            if MACHINE.reason != machine.SUSPENDED:
                reason, MACHINE.reason, MACHINE.depth, MACHINE.frame = MACHINE.reason, machine.FAULT, 0, 0
                return CUT_SHORT if reason in (OUT_OF_STEPS, _AT_CHANCE) else FAILED
            MACHINE.reason = machine.FAULT
            if not VIEWS.wants_view:
                return WAITING
            VIEWS.wants_view = False
            front.write_view()
        return ENDED

    def step(episode: Episode, number: int) -> None:
        look = EPISODES.look
        look.choice, look.viewer, look.mover = episode.choice, episode.viewer, episode.mover
        if episode.choice == BEGIN:
            restart()
            TABLE.seed, account().cursor, look.mover = episode.seed, 0, 0
            episode.move_count, episode.status = 0, WAITING
            native.start()
            recall.start()
        else:
            resume_from(episode.packed)
            TABLE.dice.state, TABLE.shuffles.state, TABLE.steps_left = (
                episode.dice,
                episode.shuffles,
                episode.steps_left,
            )
            if episode.choice != LOOK_AGAIN:
                EPISODES.moves[number * EPISODES.most_moves + episode.move_count] = episode.choice
                episode.move_count += 1
        if episode.status == WAITING:
            episode.status = play_on()
        episode.mover, episode.option_count, episode.lacks_actions = look.mover, look.option_count, look.lacks_actions
        if episode.status in (ENDED, CUT_SHORT):
            look.viewer, look.mover = look.mover if look.viewer == NO_SEAT else look.viewer, NO_SEAT
            front.write_view()
        state = VIEWS.features
        if state.length >= MOST_TOKENS or EPISODES.free > EPISODES.last_free:
            episode.status = FAILED
        if episode.status != FAILED:
            episode.needs_cpython, episode.stops = state.needs_cpython, state.stops
            episode.dice, episode.shuffles, episode.steps_left = (
                TABLE.dice.state,
                TABLE.shuffles.state,
                TABLE.steps_left,
            )
            episode.packed, EPISODES.free = EPISODES.free, save_position(EPISODES.free, False)

    def step_all() -> None:
        for number in range(EPISODES.count):
            episode, look = EPISODES.episodes[number], EPISODES.look
            TABLE.pulse = add_words(TABLE.pulse, 1)
            clear_tallies()
            STOPPING.ending = EPISODES.endings.at(number, native.players)
            VIEWS.features.row = EPISODES.rows and EPISODES.rows + 4 * number * EPISODES.row_size
            look.mask = EPISODES.masks and EPISODES.masks + number * EPISODES.action_count
            look.options_of_actions = overlay(Words, EPISODES.options_of_actions, number * EPISODES.action_count)
            if EPISODES.rows:
                # Cleared here, the row is in the processor's cache when it is written to.
                instruction("clear_bytes", int, VIEWS.features.row, 4 * EPISODES.row_size)
            if episode.status != FAILED or episode.choice == BEGIN:
                step(episode, number)

    source = source_for(setup, native, step_all)
    overloads = {**source.overloads, **NATIVE_OVERLOADS, **VIEW_OVERLOADS, **_OVERLOADS}
    overloads |= {table_in_use: lambda: front, observer: lambda: recall}
    return dataclasses.replace(
        source,
        overloads=overloads,
        memories=(recall,),
        may_draft=True,
        merges_equal_objects=True,
        is_outlined=True,
        packs_quickly=True,
    )


def _stop_for_view() -> None:
    VIEWS.wants_view = True
    suspend()


VIEW_OVERLOADS: dict[Any, Any] = {
    nodes.features: lambda: VIEWS.features,
    nodes.new_node: lambda parent, how, step: ask_host(nodes.new_node, int, (parent, how, step)),
    nodes.add_to_row: lambda row, column, value: instruction("add_to_single", int, row, column, value),
    counting.groups: lambda: VIEWS.groups,
    writer.as_float: lambda bits: from_word(float, bits),
    table.stop_for_view: _stop_for_view,
}
_OVERLOADS = {
    table.look: lambda: EPISODES.look,
    table.stop_for_choice: suspend,
    table.give_up_at_chance: lambda: trap(_AT_CHANCE),
    table.set_byte: lambda address, index: instruction("store_byte", int, address, index, 1),
}
