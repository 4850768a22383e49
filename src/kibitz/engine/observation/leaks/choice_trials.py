"""Finds which choices pick a hidden card, and which questions give a secret away.

A choice picks a card if another answer moves another card out of the chooser's hand, and all before looks the same.
Its options stand for the cards, whatever they are called, if they differ in a twin with other hidden cards.
"""

import dataclasses
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Any

from kibitz.engine.core.streams import first_state
from kibitz.engine.observation.account.records import CHOICE, DRAW, PICK, SAME_OPTION, CardNote, History
from kibitz.engine.observation.choice_secrecy import ChoiceSecrecy
from kibitz.engine.observation.leaks.runners import PLAY_AT_RANDOM, REPLAY_CHANGED, Runner

_MOST_GAMES = 200
_DEALS_PER_GAME = 4
_ENOUGH_PROOFS, _ENOUGH_FOR_WORDS = 8, 60
_ENOUGH_TRIES_OF_A_WORD = 6


@dataclass(slots=True)
class _Line:
    """What is known of one line's choices."""

    holding: int = 0  # options that held a hidden card
    moved: int = 0  # of those cards, the ones that were then moved
    tries: int = 0  # of other answers, in which the twin came as far as a move
    proofs: int = 0  # in which it moved another card
    held: int = 0  # in which both options held their cards
    telling: int = 0  # of the options in proofs, those that held any hidden card, as "pass" does not
    fitting: int = 0  # and those that held the one that was moved
    named: int = 0  # or had their names in them
    is_covered: bool = False  # whether the card went face down, or another seat chose before it moved
    options_vary: bool = False
    items_vary: bool = False  # those of `choose_some`
    ask_varies: bool = False
    words: Counter[str] = field(default_factory=Counter)  # how often each has been tried
    moving: set[str] = field(default_factory=set)  # the words that have moved a card

    @property
    def offers_cards(self) -> bool:
        if self.proofs or self.tries > 1:
            return 3 * self.held > self.proofs or self.fitting > 0.7 * self.telling
        return self.moved > 0.3 * self.holding

    @property
    def offers_names(self) -> bool:
        is_telling = self.options_vary or self.named == self.proofs > 1
        return self.items_vary or (self.is_covered and is_telling and not self.offers_cards)

    @property
    def open_words(self) -> frozenset[str]:
        """Those, such as "pass", that never pick a card."""
        return frozenset(word for word, tries in self.words.items() if tries >= _ENOUGH_TRIES_OF_A_WORD) - self.moving


def find_choice_secrecy(runner: Runner) -> ChoiceSecrecy:
    return _ChoiceTrials(runner).secrecy()


class _ChoiceTrials:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._record = runner, runner.record
        self._lines: dict[int, _Line] = defaultdict(_Line)
        self._random = Random(0)

    def secrecy(self) -> ChoiceSecrecy:
        runner, lines = self._runner, self._lines
        self._record.is_probing = True
        runner.during(self._play_trials)
        self._record.is_probing = False
        # RECYCLE offers the cards themselves.
        names = [at for at, line in lines.items() if line.offers_names and not runner.layout.offers_unseen_cards]
        return dataclasses.replace(
            runner.choices,
            open_lines=frozenset(at for at, line in lines.items() if not line.offers_cards),
            stand_ins={at: lines[at].open_words for at in names},
            private_asks=frozenset(at for at, line in lines.items() if line.ask_varies),
        )

    def _play_trials(self) -> None:
        runner, record = self._runner, self._record
        for number in range(_MOST_GAMES):
            if runner.steps > runner.budget_for_choices or runner.is_stuck:
                return
            record.seat, record.stream = number % runner.layout.players, first_state(0, number, 0)
            runner.run(PLAY_AT_RANDOM)
            choices = self._count(record.history)
            self._try_answers(choices)
            self._try_deals(choices)

    def _count(self, history: History) -> list[int]:
        """Gives the forks at which other seats have chosen."""
        choices = []
        for at in range(history.length):
            fork = history.forks[at]
            if fork.kind in (CHOICE, PICK) and fork.line:
                self._lines.setdefault(fork.line, _Line())
                choices += [at] if fork.kind == CHOICE and fork.seat != self._record.seat else []
        for note in _notes(history, are_moves=False):
            fork = history.forks[note.fork]
            # Only the moves out of piles that the seat does not see are noted.
            if fork.seat != self._record.seat and not (fork.is_subset and fork.index):
                self._lines[fork.line].holding += 1
                self._lines[fork.line].moved += note.is_moved
        return choices

    def _try_answers(self, choices: list[int]) -> None:
        history, by_line = self._record.history, defaultdict(list)
        last_move = max((move.fork for move in _notes(history, are_moves=True)), default=-1)
        for at in choices:
            fork = history.forks[at]
            line = self._lines[fork.line]
            enough = _ENOUGH_FOR_WORDS if line.words and not line.offers_cards else _ENOUGH_PROOFS
            if fork.count > 1 and not fork.is_subset and at <= last_move and line.proofs < enough:
                by_line[fork.line].append(at)
        for number, forks in by_line.items():
            at = self._random.choice(forks)
            self._replay_with_another(at)
            if self._record.twin.length > at:
                self._weigh(self._lines[number], at)

    def _weigh(self, line: _Line, at: int) -> None:
        games = self._record.history, self._record.twin
        forks = [game.forks[at] for game in games]
        options = [self._runner.values.get(fork.key) for fork in forks]
        words = [option for option in options if isinstance(option, str)]
        line.words.update(words)
        ours, theirs = (
            {move.sights: move for move in _notes(game, are_moves=True) if move.fork >= at} for game in games
        )
        pairs = [(ours[sights], move) for sights, move in theirs.items() if sights in ours]
        line.tries += bool(pairs)
        moves = next(((one, other) for one, other in pairs if one.key != other.key), None)
        if moves is None:
            return
        held = [[note.key for note in _notes(game, are_moves=False) if note.fork == at] for game in games]
        fits = [move.key in cards for cards, move in zip(held, moves, strict=True)]
        is_held = all(fits)
        if not is_held and not moves[0].viewers >> forks[0].seat & 1:
            # To ask another seat for a card, one must say which.
            return
        cards = [self._runner.values.get(move.key) for move in moves]
        line.proofs, line.held = line.proofs + 1, line.held + is_held
        line.telling, line.fitting = line.telling + sum(map(bool, held)), line.fitting + sum(fits)
        line.named += all(map(_has_name_of, options, cards))
        line.moving.update(words)
        between = (games[0].forks[each] for each in range(at, moves[0].fork + 1))
        line.is_covered |= not moves[0].is_seen or any(f.kind == CHOICE and f.seat != forks[0].seat for f in between)

    def _try_deals(self, choices: list[int]) -> None:
        history, twin = self._record.history, self._record.twin
        forks = ((at, history.forks[at]) for at in range(max(choices, default=0)))
        hidden = [at for at, fork in forks if not fork.is_open and fork.kind != CHOICE and fork.count > 1]
        holding = {note.fork for note in _notes(history, are_moves=False)}
        for changed in self._random.sample(hidden, min(_DEALS_PER_GAME, len(hidden))):
            self._replay_with_another(changed)
            for at in (at for at in choices if changed < at < twin.length):
                ours, theirs = history.forks[at], twin.forks[at]
                if (ours.kind, ours.sights, ours.seat, ours.line) == (
                    theirs.kind,
                    theirs.sights,
                    theirs.seat,
                    theirs.line,
                ):
                    line = self._lines[ours.line]
                    line.ask_varies |= ours.ask != theirs.ask
                    line.options_vary |= ours.offer != theirs.offer
                    line.items_vary |= ours.is_subset and ours.about != theirs.about and at not in holding

    def _replay_with_another(self, at: int) -> None:
        change = self._record.change
        change.count, change.forks[0], change.later_choices = 1, at, SAME_OPTION
        change.is_redrawn = change.must_differ = True
        change.relabels = self._record.history.forks[at].kind == DRAW
        self._runner.run(REPLAY_CHANGED)


def _notes(history: History, *, are_moves: bool) -> list[CardNote]:
    return [note for at in range(history.note_count) if (note := history.notes[at]).is_move == are_moves]


def _has_name_of(option: Any, card: Any) -> bool:
    if isinstance(option, tuple):
        return any(_has_name_of(part, card) for part in option)
    with suppress(Exception):
        return isinstance(option, str) and (str(card) in option or str(card.name) in option)
    return False
