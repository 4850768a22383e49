"""What a table does for learned players. Both engines run this source."""

from collections.abc import Sequence
from typing import Any

from kibitz.engine.core.relay import Relay, is_yes_or_no
from kibitz.engine.core.streams import first_state, scramble
from kibitz.engine.learned import journal, restrictions
from kibitz.engine.learned.encoding import (
    add_known_option,
    add_likenesses,
    add_written_option,
    begin_decision,
    clear_view,
)
from kibitz.engine.learned.records import ABSENT, PLAYS, PUPIL, decision_in_hand, game_in_hand, learned_table
from kibitz.engine.observation.account.follower import give_up, is_in_strategy
from kibitz.engine.observation.account.outlines import key_of, may_change
from kibitz.engine.observation.account.tracker import mixed
from kibitz.engine.observation.account.witness import is_replay
from kibitz.engine.observation.features.nodes import ACTION, child, features, kind_of
from kibitz.engine.observation.features.recall import Recall
from kibitz.engine.observation.features.table import stop_for_view
from kibitz.engine.observation.features.viewer import Viewer
from kibitz.players.learned.experience import EXPERIENCE_WORDS, PlayedGame
from kibitz.players.learned.network import MOST_SCORED, TAUGHT, Decision, Network, evaluate, sampled
from kibitz.rules.dialect import add_words, apart, multiply_words, shared, shift_word
from kibitz.rules.judged_ending import win_share
from kibitz.rules.records import address, size_of
from kibitz.rules.referee import LOWEST_WINS, Referee
from kibitz.rules.table import current


def is_climbed(name: str, at: Any) -> bool:
    """Whether training rewards this tally."""
    found: bool = current.account.is_climbed(name, at)
    return found


class RecallTable(Relay):
    """Tells the seats of each roll and choice, whoever makes it."""

    def __init__(self, inner: Any, recall: Recall) -> None:
        super().__init__(inner)
        self.recall = recall

    def chance(self, outcomes: int) -> int:
        index = super().chance(outcomes)
        if _is_recalling():
            self.recall.after_roll(+outcomes, index)
        return index

    def decide(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None, sealed: bool
    ) -> int:
        index = super().decide(seat, options, ask, about, lean, sealed)
        if _is_recalling():
            self.recall.after_answer(+seat, options, index, ask, about, lean, sealed)
        return index

    def count(self, name: str, amount: float, at: Any, seat: int | None) -> None:
        super().count(name, amount, at, seat)
        if learned_table().is_training and is_climbed(name, at):
            _add_to_tally(amount, -1 if seat is None else seat, self.players)


def _is_recalling() -> bool:
    return not is_in_strategy() and learned_table().is_recalling and not is_replay()


@shared
def _add_to_tally(amount: float, seat: int, players: int) -> None:
    for each in range(players):
        game_in_hand().results[each].tally += amount if seat in (each, -1) else 0.0


@apart
def begin_game(number: int, players: int) -> None:
    table, experience = learned_table(), learned_table().experience
    table.choices, table.opening = 0, shift_word(first_state(table.luck, number, 1), 32) % (table.longest_opening + 1)
    restrictions.begin_game(number, players)
    if table.is_journaled:
        journal.begin_game(number)
    if not table.is_training:
        return
    # A game that is begun again, with more memory or in CPython, takes the place of its first try.
    if experience.used == 0 or (game_in_hand().number != number and experience.used < EXPERIENCE_WORDS):
        experience.latest_game = experience.used
    game = game_in_hand()
    game.number, game.is_finished = number, False
    game.end = experience.used = experience.latest_game + size_of(PlayedGame, players)
    for seat in range(players):
        game.results[seat].tally, game.results[seat].last_decision = 0.0, 0


@apart
def end_game(scores: list[float], winners: int, terms: int, referee: Referee) -> None:
    table, players = learned_table(), len(scores)
    for seat in range(players if table.is_training or table.is_journaled else 0):
        side, ours, theirs = referee.side_of(seat), 0.0, 0.0
        for other, score in enumerate(scores):
            signed = -float(score) if terms & LOWEST_WINS else float(score)
            ours, theirs = (ours + signed, theirs) if side >> other & 1 else (ours, theirs + signed)
        share, partners = win_share(winners, side), side.bit_count()
        if table.is_journaled and not table.is_skipped:
            journal.write_result(seat, share, ours / partners)
        if table.is_training:
            game_in_hand().is_finished, result = True, game_in_hand().results[seat]
            result.share, result.score = share, ours / partners
            result.lead = result.score - theirs / max(players - partners, 1)


def has_network(seat: int, options: int) -> bool:
    return options > 1 and learned_table().seats[seat].role != ABSENT


def is_unnoted(seat: int, options: int) -> bool:
    """Whether a search or the solver has made a choice that the journal is to have."""
    return learned_table().is_journaled and not learned_table().is_noted and has_network(seat, options)


def consider(
    viewer: Viewer, network_of: int, seat: int, options: Sequence[Any], ask: str | None, about: Any, is_subset: bool
) -> None:
    """Leaves the value and the policy in the table's `layers`."""
    if learned_table().is_skipped:
        give_up()
    clear_view()
    learned_table().mover, features().row = seat, learned_table().row
    stop_for_view()
    viewer.write_question(seat, ask, about, is_subset)
    features().row = 0
    network, has_subjects = learned_table().seats[network_of].network, learned_table().subject_count > 0
    restrictions.show_bars(seat)
    begin_decision(network, seat)
    question = viewer.begin_options(ask)
    # To say yes is to take whatever the question is about.
    is_about = has_subjects and about is not None and is_yes_or_no(options)
    for index in range(0, len(options), stride(len(options))):
        option, start = options[index], decision_in_hand().length
        is_plain = not is_subset and not is_about and not may_change(option)
        key = _key_of_option(network, question, key_of(option)) if is_plain else 0
        if not is_plain or not add_known_option(key):
            viewer.write_option(question, index, option, about, is_subset)
            subject = 0
            if is_about and option is True and not may_change(about):
                subject = _subject_of(question, kind_of(about, features().length))
            elif has_subjects and is_plain and not viewer.recall.layout.offers_unseen_cards:
                subject = _subject_of(question, kind_of(option, features().length))
            add_written_option(network, key, subject)
        if network.joins.count:
            add_likenesses(network, start)
    learned_table().is_narrowed = False
    if has_subjects:
        restrictions.narrow(seat)
    evaluate(network.weights, decision_in_hand(), learned_table().layers)


@shared
def _subject_of(question: int, kind: int) -> int:
    return features().nodes[child(question, ACTION, kind)].subject


@shared
def _key_of_option(network: Network, question: int, key: int) -> int:
    return mixed(mixed(address(network.traits), question * 64 + features().seat), key) | 1


def write_view(viewer: Viewer) -> None:
    viewer.write_view(learned_table().mover, learned_table().mover)


def stride(options: int) -> int:
    return (options + MOST_SCORED - 1) // MOST_SCORED


@apart
def pick(seat: int, options: int, players_stream: int, decisions: int) -> int:
    """Of the options that have just been considered, in the real game.

    It takes nothing from the stream, so the game can be retold from its picks alone.
    """
    table = learned_table()
    network = table.seats[seat].network
    bits = scramble(add_words(scramble(players_stream), multiply_words(decisions, 0x632BE59BD9B4E019)))
    cut = network.cut if table.choices < network.patience else 0.0
    chosen = sampled(table.layers, decision_in_hand().options, cut, shift_word(bits, 11) * 2.0**-53)
    if table.choices < table.opening:
        chosen = shift_word(bits, 32) % decision_in_hand().options
    return (table.places[chosen] if table.is_narrowed else chosen) * stride(options)


@shared
def pick_freely(options: int, fraction: float) -> int:
    return sampled(learned_table().layers, decision_in_hand().options, 0.0, fraction) * stride(options)


@apart
def note_choice(seat: int, options: int, index: int) -> None:
    """In the real game, of the options that have just been considered."""
    table, decision = learned_table(), decision_in_hand()
    table.choices, table.is_noted = table.choices + 1, True
    chosen = index // stride(options)
    if table.is_journaled:
        journal.write_choice(seat, table.subjects[chosen], options, index, table.layers.value)
    is_learned_from = table.is_training and table.seats[seat].role != PLAYS and table.choices > table.opening
    if is_learned_from and table.experience.used < EXPERIENCE_WORDS:
        decision.chosen = 0 if table.is_narrowed else chosen
        while table.is_narrowed and table.places[decision.chosen] != chosen:
            decision.chosen += 1
        decision.probability = TAUGHT if table.seats[seat].role == PUPIL else table.layers.policy[decision.chosen]
        decision.value, decision.gain = table.layers.value, table.layers.gain
        game_in_hand().results[seat].last_decision = table.experience.used
        game_in_hand().end = table.experience.used = table.experience.used + size_of(Decision, decision.length)
    if table.choices > table.most_choices:
        give_up()
